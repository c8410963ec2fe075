"""The model and the methods in words, from the recipe alone."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from basalganglia import models
from basalganglia.anatomy import Circuit, load_circuit
from basalganglia.catalog import available
from basalganglia.experiment import Manipulation, Phase
from basalganglia.experiment.wording import manipulation_words, phase_rows, signal_words
from basalganglia.reports.parts import Table
from basalganglia.reports.summaries import unit_and_factors
from basalganglia.results import Results
from basalganglia.results.recipe import Recipe
from basalganglia.units import counted

_MOST_NAMED = 12


def circuit_of(recipe: Recipe) -> Circuit | None:
    """Return the circuit that was run, if one was."""
    data = recipe.model.get("circuit")
    return Circuit.from_data(data, where="the recipe") if isinstance(data, dict) else None


def earlier_manipulations(recipe: Recipe) -> list[Manipulation]:
    """List what saved animals brought with them, each once."""
    found = (each for subject in recipe.subjects for each in subject.history.manipulations)
    return list({manipulation_words(each): each for each in found}.values())


def parameters(recipe: Recipe, circuit: Circuit | None) -> Table:
    """List every parameter of the model, as it was run."""
    if circuit is not None:
        frame = pd.DataFrame(circuit.parameter_table())
    else:
        settings = _settings(recipe.model)
        frame = pd.DataFrame({"key": list(settings), "value": list(map(str, settings.values()))})
        if recipe.model.get("name") in models.NAMES:
            declared = models.named(recipe.model["name"], recipe.experiment).declared()
            frame["meaning"] = [getattr(declared.get(key), "meaning", "") for key in settings]
    return Table("parameters", "", frame, {name.capitalize(): name for name in frame.columns})


def methods(results: Results, circuit: Circuit | None, *, devaluation: bool) -> str:
    """Write the methods paragraph, with the statistics of `devaluation` if the page has them."""
    recipe, experiment = results.recipe, results.experiment
    values = [f"{name} ({value:g})" for name, value in experiment.outcomes.items()]
    hours = results.sessions["duration_s"].sum() / 3600
    libraries = ("python", "numpy", "numba", *(("brian2",) if circuit else ()))
    sentences = [
        _circuit(recipe, circuit) if circuit else _model(recipe.model),
        circuit and _changes(circuit),
        _animals(results),
        values and f"The outcomes, with their values, were {_listed(values)}.",
        *(_phase(phase) for phase in experiment.phases),
        experiment.manipulations
        and f"Treatments were: {'; '.join(map(manipulation_words, experiment.manipulations))}.",
        circuit
        and experiment.record
        and f"Spikes were recorded from {_listed(experiment.record)}.",
        _sampled(recipe),
        "The animal is the unit of analysis. Means have 95% t intervals, and groups are compared "
        "as independent samples by two-sided Welch tests, uncorrected for multiple comparisons.",
        devaluation
        and "Valued and devalued rates are compared by a paired t test where the same animals gave "
        "both, and their ratio has Fieller's interval.",
        "The intervals reflect only the variation that the model has.",
        f"In all, {hours:,.2f} h were simulated with seed {recipe.seed} by basalganglia "
        f"{recipe.versions.get('basalganglia')} "
        f"({', '.join(f'{name} {recipe.versions.get(name)}' for name in libraries)}).",
    ]
    return " ".join(each for each in sentences if isinstance(each, str) and each)


def _circuit(recipe: Recipe, circuit: Circuit) -> str:
    populations = [each for each in recipe.populations if each.size]
    bases = Counter(row["basis"] for row in circuit.parameter_table())
    own = "equations" in recipe.model
    neurons = "neurons with the user's own equations" if own else "leaky integrate-and-fire neurons"
    return (
        f"Each animal was the spiking circuit \u201c{circuit.title}\u201d: "
        f"{sum(each.size for each in populations):,} {neurons} in "
        f"{counted(len(populations), 'population')}, simulated in steps of "
        f"{1000 * float(circuit.clocks.step):g} ms by the {recipe.model['engine']} engine. "
        f"Of its {bases.total()} parameters, "
        f"{_listed(f'{count} were {basis}' for basis, count in bases.most_common())}."
    )


def _changes(circuit: Circuit) -> str:
    """Name the values that differ from those of the shipped circuit with the same title."""
    for name in available()["circuits"]:
        if (shipped := load_circuit(name)).title == circuit.title:
            usual = {row["key"]: row["value"] for row in shipped.parameter_table()}
            changed = _listed(
                f"{row['key']} = {row['value']}"
                for row in circuit.parameter_table()
                if usual.get(row["key"]) != row["value"]
            )
            return changed and f"It differed from the shipped circuit {name} in {changed}."
    return ""


def _settings(model: Mapping[str, Any]) -> Mapping[str, Any]:
    found = model.get("parameters", model.get("settings", model))
    return found if isinstance(found, Mapping) else model


def _model(model: Mapping[str, Any]) -> str:
    kind = "the model" if model.get("kind") == "model" else "the user's own agent"
    settings = [f"{key} = {str(value)[:60]}" for key, value in _settings(model).items()]
    details = f" ({', '.join(settings)})" if settings else ""
    return f"Each animal was {kind} {model.get('name', '')}{details}."


def _animals(results: Results) -> str:
    recipe = results.recipe
    unit, factors = unit_and_factors(results)
    sizes = Counter(tuple(subject.group.values()) for subject in recipe.subjects)
    each = " to ".join(map(str, sorted({min(sizes.values()), max(sizes.values())})))
    text = f"The run had {counted(len(recipe.subjects), 'virtual animal')}"
    if factors:
        levels = (f"{name} ({_listed(recipe.factors[name], 'or')})" for name in factors)
        text += f", {each} in each of {counted(len(sizes), 'group')} defined by {_listed(levels)}"
    elif unit != "subject":
        text += f", {each} for each subject of the log"
    if recipe.start is None:
        return f"{text}, naive at the start."
    before = dict.fromkeys(name for subject in recipe.subjects for name in subject.history.sessions)
    text += f". They went on from the run {recipe.start[:12]}"
    text += f", after the phases {_listed(before)}" if before else ""
    treated = "; ".join(map(manipulation_words, earlier_manipulations(recipe)))
    return f"{text}, with: {treated}." if treated else f"{text}."


def _phase(phase: Phase) -> str:
    (name, facts), *details = phase_rows(phase)
    parts = "; ".join(text.strip() for _, text in details)
    return f"The phase {name} had {facts}{f' ({parts})' if parts else ''}."


def _sampled(recipe: Recipe) -> str:
    rates = {name: hz for name, hz in recipe.experiment.signals.items() if name in recipe.signals}
    return f"Samples were taken of {_listed(signal_words(rates))}." if rates else ""


def _listed(items: Iterable[str], joint: str = "and") -> str:
    names = list(items)
    if len(names) > _MOST_NAMED:
        names[_MOST_NAMED - 1 :] = [f"{len(names) - _MOST_NAMED + 1} others"]
    return f" {joint} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
