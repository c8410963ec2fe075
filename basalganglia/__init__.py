"""A virtual rat whose spiking basal ganglia learn from their own dopamine.

Each name is imported when first used, so that the command line starts at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from basalganglia import atlas, claims, models, plot
    from basalganglia.anatomy import Circuit, load_circuit
    from basalganglia.catalog import available
    from basalganglia.errors import DescriptionError
    from basalganglia.experiment import (
        Experiment,
        Manipulation,
        Maze,
        Phase,
        Schedule,
        Trial,
        load_experiment,
    )
    from basalganglia.exports import export
    from basalganglia.interface import Action, Agent, Observation, World
    from basalganglia.logs import read_events
    from basalganglia.replays import compare_trace, replay, replay_experiment
    from basalganglia.reports import report
    from basalganglia.results import Results, load_results
    from basalganglia.runner import run
    from basalganglia.runner.comparison import Comparison, compare
    from basalganglia.studies.fitting import fit, model_recovery, parameter_recovery
    from basalganglia.studies.sample_size import power
    from basalganglia.studies.stays import read_stays
    from basalganglia.studies.survival import robustness
    from basalganglia.studies.sweeps import sweep
    from basalganglia.tasks import Event, Task

__all__ = [
    "Action",
    "Agent",
    "Circuit",
    "Comparison",
    "DescriptionError",
    "Event",
    "Experiment",
    "Manipulation",
    "Maze",
    "Observation",
    "Phase",
    "Results",
    "Schedule",
    "Task",
    "Trial",
    "World",
    "atlas",
    "available",
    "claims",
    "compare",
    "compare_trace",
    "export",
    "fit",
    "load_circuit",
    "load_experiment",
    "load_results",
    "model_recovery",
    "models",
    "parameter_recovery",
    "plot",
    "power",
    "read_events",
    "read_stays",
    "replay",
    "replay_experiment",
    "report",
    "robustness",
    "run",
    "sweep",
]

_PARTS = (
    "atlas",
    "models",
    "claims",
    "plot",
)
_HOMES = {
    "studies.stays": ("read_stays",),
    "runner.comparison": (
        "compare",
        "Comparison",
    ),
    "studies.fitting": (
        "fit",
        "model_recovery",
        "parameter_recovery",
    ),
    "reports": ("report",),
    "exports": ("export",),
    "logs": ("read_events",),
    "replays": (
        "compare_trace",
        "replay",
        "replay_experiment",
    ),
    "studies.survival": ("robustness",),
    "tasks": (
        "Task",
        "Event",
    ),
    "studies.sample_size": ("power",),
    "studies.sweeps": ("sweep",),
    "anatomy": ("Circuit", "load_circuit"),
    "catalog": ("available",),
    "errors": ("DescriptionError",),
    "experiment": (
        "Maze",
        "Experiment",
        "Manipulation",
        "Phase",
        "Schedule",
        "Trial",
        "load_experiment",
    ),
    "interface": ("Action", "Agent", "Observation", "World"),
    "results": ("Results", "load_results"),
    "runner": ("run",),
}


def __getattr__(name: str) -> Any:
    if name in _PARTS:
        return import_module(f"{__name__}.{name}")
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    for module, names in _HOMES.items():
        if name in names:
            return globals().setdefault(name, getattr(import_module(f"{__name__}.{module}"), name))
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
