"""Turns the `model`, `parameters` and `engine` arguments into the agent to copy for each animal."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from basalganglia import catalog, models
from basalganglia.errors import DescriptionError
from basalganglia.experiment import Experiment
from basalganglia.interface import Agent
from basalganglia.models.model import Model as Textbook

if TYPE_CHECKING:
    from basalganglia.anatomy import Circuit

Model: TypeAlias = "str | os.PathLike[str] | Circuit | Agent"
DEFAULT_CIRCUIT = "two_loops"
DEFAULT_ENGINE = "fused"


def template_for(
    model: "Model | None",
    parameters: Mapping[str, Any] | None,
    engine: str | None,
    saved: Mapping[str, Any] | None,
    experiment: Experiment | None = None,
) -> Agent:
    """Return the agent to run. `saved` describes the model of the animals to start from."""
    parameters = checked_parameters(parameters)
    if model is None and saved is not None and saved.get("kind") == "model":
        model = saved["name"]
    if isinstance(model, str) and model.strip().lower() in models.NAMES:
        model = _named(model.strip().lower(), saved or {}, experiment)
    if isinstance(model, Textbook):
        if engine is not None:
            raise DescriptionError(
                f"engine: only circuits have one. Leave it out for {model.name}."
            )
        textbook = model.with_parameters(parameters)
        agent: Agent = textbook if experiment is None else textbook.instructed(experiment)
    elif isinstance(model, Agent):
        if parameters or engine is not None:
            raise DescriptionError(
                f"{'parameters' if parameters else 'engine'}: does not apply to your own agent. "
                f"Leave it out, and set {type(model).__name__} up when you make it."
            )
        agent = model
    else:
        agent = _circuit_agent(model, parameters, engine, saved or {})
    if saved is not None and _kind(agent.describe()) != _kind(saved):
        raise DescriptionError(
            f"model: the saved animals are of the model {_kind(saved)}. "
            "Give that model, or leave out start."
        )
    return agent


def checked_parameters(parameters: Mapping[str, Any] | None) -> Mapping[str, Any]:
    """Return the argument `parameters`, which must be a mapping or None."""
    if not isinstance(parameters, Mapping | None):
        raise DescriptionError(f"parameters: got {parameters!r}. Give a dict of keys and values.")
    return parameters or {}


def _named(name: str, saved: Mapping[str, Any], experiment: Experiment | None) -> Textbook:
    kind = models.named(name, experiment)
    kept = saved.get("parameters", {}) if saved.get("name") == name else {}
    return kind(**kept)


def _require_circuit(name: str) -> None:
    circuits = catalog.shipped("circuits")
    if name.lower() not in circuits and not Path(name).is_file():
        raise DescriptionError(
            f"{name}: no such file, and no shipped model has this name. Give the path of a circuit "
            f"file, or choose from: {', '.join([*circuits, *models.NAMES])}."
        )


def _kind(description: Mapping[str, Any]) -> str:
    return str(description.get("name", description.get("kind")))


def _circuit_agent(
    model: object,
    parameters: Mapping[str, Any],
    engine: str | None,
    saved: Mapping[str, Any],
) -> Agent:
    if isinstance(model, str):
        _require_circuit(model)
    # Imported here so that a run of the user's own agent does not wait for the simulator.
    from basalganglia.anatomy import Circuit, load_circuit
    from basalganglia.spiking import SpikingAgent

    if isinstance(model, Circuit):
        circuit = model
    elif isinstance(model, str | os.PathLike):
        circuit = load_circuit(model if isinstance(model, str) else Path(model))
    elif model is not None:
        raise DescriptionError(
            f"model: got {model!r}. Give a shipped name, a circuit file, a Circuit, or an "
            "instance of your own subclass of Agent."
        )
    elif saved.get("kind") == "circuit":
        circuit = Circuit.from_data(saved["circuit"], where="start")
    elif saved:
        raise DescriptionError(
            f"model: the saved animals are of your own agent, {_kind(saved)}, and code is never "
            "saved. Pass an instance of it to run() as the model."
        )
    else:
        circuit = load_circuit(DEFAULT_CIRCUIT)
    if parameters:
        circuit = circuit.with_parameters(parameters)
    chosen = saved.get("engine", DEFAULT_ENGINE) if engine is None else engine
    return SpikingAgent(circuit, engine=chosen)
