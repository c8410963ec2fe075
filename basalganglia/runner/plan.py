"""Makes a run's recipe, and refuses what the model cannot do before anything is simulated."""

import copy
import json
import platform
import warnings
from collections.abc import Collection, Mapping, Sequence

from basalganglia.errors import DescriptionError, require_known
from basalganglia.experiment import Experiment, Maze
from basalganglia.experiment.fingerprint import (
    library_versions,
    own_fingerprint,
    package_fingerprint,
)
from basalganglia.experiment.size import RunSize
from basalganglia.interface import Agent, PopulationInfo, SignalInfo, World
from basalganglia.results import Results
from basalganglia.results.recipe import FORMAT_VERSION, Recipe, Subject, populations_named
from basalganglia.runner import cohort

DEFAULT_SEED = 0
_ByPlace = Mapping[str, tuple[str, ...]]


def plan(
    experiment: Experiment,
    agent: Agent,
    *,
    subjects: int | None,
    seed: int | None,
    start: Results | None,
    where: str,
) -> Recipe:
    """Resolve every default, and check the experiment against the agent."""
    _require_task_classes(experiment, where)
    saved, per_group = start.recipe if start else None, subjects or experiment.subjects
    if seed is None:
        seed = saved.seed if saved else DEFAULT_SEED
    if start is None:
        animals = cohort.naive(experiment, per_group, seed)
    else:
        animals = cohort.continued(experiment, per_group, start, where=where)
    size = RunSize(experiment, (animal.group for animal in animals))
    size.check()

    world = _world(experiment, saved.world if saved else World(), where)
    agent.check(world)
    populations = tuple(agent.populations(world))
    _check_interventions(experiment, animals, agent, where)
    signals = _signals(experiment, agent.signals(world), bool(populations), where)
    recorded = _recorded(experiment, populations, where)
    cells = {population.name: population.size for population in populations}
    counts = [sum(cells[name] for name in names) for names in recorded.values()]
    size.check_recording(signals, counts, where=where)
    _warn_of_treated_controls(experiment, saved.factors if saved else (), where)

    model = json.loads(json.dumps(agent.describe()))
    if start is not None and model != start.recipe.model:
        # Saved animals may not fit a changed model. Find out before a folder is made.
        first = copy.deepcopy(agent)
        first.create(world, animals[0].body_seed)
        first.restore(start.store.read_state(start.recipe.subjects[0].number))

    return Recipe(
        format_version=FORMAT_VERSION,
        versions=library_versions() | {"python": platform.python_version()},
        experiment=experiment,
        model=model,
        code=_code(agent),
        seed=seed,
        start=None if start is None else start.store.digest,
        cues=world.cues,
        actions=world.actions,
        outcomes=(saved.outcomes if saved else {}) | experiment.outcomes,
        places=world.places,
        signs=world.signs,
        factors=(saved.factors if saved else {}) | experiment.factors,
        populations=populations,
        recorded=recorded,
        signals=signals,
        subjects=tuple(animals),
    )


def _require_task_classes(experiment: Experiment, where: str) -> None:
    for index, phase in enumerate(experiment.phases):
        if isinstance(phase.task, str):
            raise DescriptionError(
                f"{where}, phases[{index}].task: a file holds no code. Make the phase in Python, "
                "with your subclass of Task."
            )


def _warn_of_treated_controls(experiment: Experiment, saved: Collection[str], where: str) -> None:
    """Point out a forgotten `only`, which would lesion the shams and still call them shams."""
    for_all = [each for each in experiment.manipulations if not each.only]
    unused = [factor for factor in experiment.unused_factors() if factor not in saved]
    if for_all and unused:
        warnings.warn(
            f"{where}: every group gets '{for_all[0].label}', and nothing depends on the factor "
            f'{unused[0]!r}. To treat some groups alone, add only = {{ {unused[0]} = "..." }}.',
            stacklevel=1,
        )


def _world(experiment: Experiment, known: World, where: str) -> World:
    """Add the experiment's names to those that the animals know already."""
    if experiment.response in known.actions:
        raise DescriptionError(
            f"{where}, response: the saved animals know {experiment.response!r} as an action. "
            "Give the response another name."
        )
    maze = experiment.maze
    return World(
        cues=_joined(known.cues, experiment.cues),
        actions=_joined(known.actions, experiment.actions),
        outcomes=_joined(known.outcomes, tuple(experiment.outcomes)),
        response=experiment.response,
        places=_grown(known.places, maze.offers if maze else {}),
        signs=_grown(known.signs, _signs(maze) if maze else {}),
    )


def _signs(maze: Maze) -> _ByPlace:
    signs: _ByPlace = {}
    for name, place in maze.places.items():
        if place.cue and place.samples is None:
            signs = _grown(signs, {maze.look(name): tuple(place.cue)})
    return signs


def _joined(known: tuple[str, ...], new: tuple[str, ...]) -> tuple[str, ...]:
    """Add names after those that are known, which keep their order."""
    return tuple(dict.fromkeys(known + new))


def _grown(known: _ByPlace, new: _ByPlace) -> _ByPlace:
    return {**known} | {place: _joined(known.get(place, ()), names) for place, names in new.items()}


def _code(agent: Agent) -> str:
    if type(agent).__module__.startswith("basalganglia."):
        return package_fingerprint()
    return f"{package_fingerprint()} {own_fingerprint(agent)}"


def _check_interventions(
    experiment: Experiment, animals: Sequence[Subject], agent: Agent, where: str
) -> None:
    treatments = {
        f"{where}, manipulations[{index}].region": manipulation
        for index, manipulation in enumerate(experiment.manipulations)
    } | {
        f"start, the saved animals' {each.kind} of {each.region}": each
        for animal in animals
        for each in animal.history.manipulations
    }
    for place, manipulation in treatments.items():
        if (intervention := manipulation.intervention) is not None:
            agent.check_intervention(intervention, where=place)


def _signals(
    experiment: Experiment, offered: Mapping[str, SignalInfo], has_neurons: bool, where: str
) -> dict[str, SignalInfo]:
    tables = {"signals": experiment.signals} | {
        f"phases[{index}].signals": phase.signals or {}
        for index, phase in enumerate(experiment.phases)
    }
    for place, table in tables.items():
        for name in table:
            # A dot names a place in the brain. A model without one skips these, as it does record.
            if has_neurons or "." not in name:
                require_known(name, offered, kind="signal", where=f"{where}, {place}")
    names = [name for phase in experiment.phases for name in experiment.signals_in(phase)]
    return {name: offered[name] for name in names if name in offered}


def _recorded(
    experiment: Experiment, populations: Sequence[PopulationInfo], where: str
) -> dict[str, tuple[str, ...]]:
    def resolve(names: Sequence[str], place: str) -> tuple[str, ...]:
        wanted = {
            population
            for name in (names if populations else ())
            for population in populations_named(name, populations, where=f"{where}, {place}")
        }
        return tuple(population.name for population in populations if population in wanted)

    usual = resolve(experiment.record, "record")
    return {
        phase.name: usual if phase.record is None else resolve(phase.record, f"phases[{i}].record")
        for i, phase in enumerate(experiment.phases)
    }
