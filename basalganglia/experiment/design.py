"""The whole experiment: who gets what, and the checks that span its parts."""

import itertools
import math
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import StrictStr, model_validator

from basalganglia import catalog
from basalganglia.description import Description, read_toml
from basalganglia.errors import DescriptionError, require_known
from basalganglia.experiment import limits
from basalganglia.experiment.columns import RESERVED
from basalganglia.experiment.fields import (
    Count,
    FrozenTable,
    Group,
    Name,
    Names,
    Number,
    Regions,
    Restricted,
    Signals,
    SomeNames,
    Table,
    repeated,
)
from basalganglia.experiment.manipulation import Manipulation
from basalganglia.experiment.maze import Maze
from basalganglia.experiment.phase import Phase
from basalganglia.experiment.replay import ANIMAL
from basalganglia.experiment.runs import check_runs
from basalganglia.experiment.size import check_animal_size
from basalganglia.experiment.trial import Trial
from basalganglia.experiment.triggers import check_triggers


class Experiment(Description):
    """An experiment: what the animals can meet, their groups, and the phases they go through.

    It takes the keys of an experiment file and passes the same checks.

    Examples
    --------
    >>> schedule = {"kind": "fixed_ratio", "ratio": 1, "outcome": "pellet"}
    >>> experiment = Experiment(
    ...     actions=["press"],
    ...     outcomes={"pellet": 1},
    ...     factors={"surgery": ["sham", "lesion"]},
    ...     phases=[Phase(name="training", duration="10 min", schedules={"press": schedule})],
    ... )
    >>> experiment.groups
    [{'surgery': 'sham'}, {'surgery': 'lesion'}]
    """

    title: StrictStr = ""
    citation: StrictStr = ""
    departures: tuple[StrictStr, ...] = ()
    cues: Names = ()
    actions: Names = ()
    response: Name | None = None
    outcomes: Table[Number] = FrozenTable()
    factors: Table[SomeNames] = FrozenTable()
    subjects: Count | None = None
    record: Regions = ()
    signals: Signals = FrozenTable()
    maze: Maze | None = None
    manipulations: tuple[Manipulation, ...] = ()
    phases: tuple[Phase, ...]

    @property
    def groups(self) -> list[dict[str, str]]:
        """Every crossing of the factors' levels. With no factors there is one group."""
        crossings = itertools.product(*self.factors.values())
        return [dict(zip(self.factors, levels, strict=True)) for levels in crossings]

    @property
    def behaviours(self) -> tuple[str, ...]:
        """The actions, and then the conditioned response."""
        return self.actions if self.response is None else (*self.actions, self.response)

    def phases_of(self, group: Group) -> list[Phase]:
        """List the phases that `group` goes through."""
        return [phase for phase in self.phases if phase.runs_in(group)]

    def signals_in(self, phase: Phase) -> Mapping[str, float]:
        """Return the rate in Hz of each signal that `phase` asks for."""
        return self.signals if phase.signals is None else phase.signals

    def in_force(self, group: Group, phase: Phase) -> list[Manipulation]:
        """List the manipulations that act on `group` in `phase`."""
        names = [each.name for each in self.phases]
        reached = set(names[: names.index(phase.name) + 1])
        return [
            manipulation
            for manipulation in self.manipulations
            if manipulation.applies_to(group)
            and (manipulation.before in reached or phase.name in (manipulation.during or ()))
        ]

    def unused_factors(self) -> list[str]:
        """List the factors of several levels on which nothing in the experiment depends."""
        used = {factor for _, part in _restricted_parts(self) for factor in part.only}
        used |= {ANIMAL for phase in self.phases if phase.replay}
        return [name for name, levels in self.factors.items() if levels[1:] and name not in used]

    def longest_s(self, group: Group) -> float:
        """Return the most simulated time that one animal of `group` can need."""
        return sum(phase.longest_s(group, self.maze) for phase in self.phases_of(group))

    def to_data(self) -> dict[str, Any]:
        """Return the experiment as the plain data that its file would hold."""
        return self.model_dump(mode="json", by_alias=True, exclude_defaults=True)

    @model_validator(mode="after")
    def _check(self) -> Self:
        _check_outline(self)
        _check_names(self)
        check_runs(self.maze, self.phases)
        _check_groups(self)
        check_animal_size(self)
        _check_everything_applies(self)
        check_triggers(self)
        return self


def load_experiment(name_or_path: str | os.PathLike[str]) -> Experiment:
    """Read and check an experiment.

    Parameters
    ----------
    name_or_path
        The name of a shipped protocol, or the path of a TOML file.

    Raises
    ------
    DescriptionError
        For the first mistake, with its place and its fix.

    Examples
    --------
    >>> load_experiment("yin2004").actions
    ('press',)
    """
    source = name_or_path if isinstance(name_or_path, str) else Path(name_or_path)
    return Experiment.from_data(read_toml(catalog.find("protocols", source)), where=str(source))


def _check_outline(experiment: Experiment) -> None:
    if not experiment.phases:
        raise DescriptionError("phases: there are none. Add at least one phase.")
    groups = math.prod(len(levels) for levels in experiment.factors.values())
    for where, what, amount, limit in (
        ("factors", "factors", len(experiment.factors), limits.FACTORS),
        ("factors", "groups", groups, limits.GROUPS),
        ("outcomes", "outcomes", len(experiment.outcomes), limits.NAMES),
        ("phases", "phases", len(experiment.phases), limits.PHASES),
    ):
        limits.require_within(amount, limit, what=what, where=where, fix="Use fewer")
    if (name := repeated(phase.name for phase in experiment.phases)) is not None:
        raise DescriptionError(f"phases: two are named {name!r}. Give each its own name.")
    if experiment.response in experiment.actions:
        raise DescriptionError(
            f"response: {experiment.response!r} is also an action. A conditioned response is "
            "always possible and has no schedule, so give it a name of its own."
        )
    for factor in experiment.factors:
        if factor in RESERVED:
            raise DescriptionError(
                f"factors.{factor}: the results tables already have a column {factor!r}. "
                f"Rename the factor, for example to '{factor}_group'."
            )


def _restricted_parts(experiment: Experiment) -> Iterator[tuple[str, Restricted]]:
    for index, phase in enumerate(experiment.phases):
        yield f"phases[{index}]", phase
        for number, trial in enumerate(phase.trials):
            yield f"phases[{index}].trials[{number}]", trial
    for index, manipulation in enumerate(experiment.manipulations):
        yield f"manipulations[{index}]", manipulation


def _references(experiment: Experiment) -> Iterator[tuple[str, str, str | None]]:
    """Yield the place, kind and name of each use of a cue, action, outcome or phase."""
    if experiment.maze is not None:
        yield from experiment.maze.references()
    for index, phase in enumerate(experiment.phases):
        yield from phase.run_references(f"phases[{index}]")
        for place, kind, name in phase.references():
            yield f"phases[{index}].{place}", kind, name
    for index, manipulation in enumerate(experiment.manipulations):
        yield f"manipulations[{index}].outcome", "outcome", manipulation.outcome
        yield f"manipulations[{index}].before", "phase", manipulation.before
        for name in manipulation.during or ():
            yield f"manipulations[{index}].during", "phase", name
        if manipulation.on is not None and manipulation.on.at_s is None:
            key, name = manipulation.on.event
            kind = {"due": "outcome", "action": "response", "enter": "place"}.get(key, key)
            yield f"manipulations[{index}].on.{key}", kind, name


def _check_names(experiment: Experiment) -> None:
    declared = {
        "cue": set(experiment.cues),
        "action": set(experiment.actions),
        "response": set(experiment.behaviours),
        "outcome": set(experiment.outcomes),
        "place": set(experiment.maze.names if experiment.maze else ()),
        "phase": {phase.name for phase in experiment.phases},
    }
    for place, kind, name in _references(experiment):
        if name is None:
            continue
        if not declared[kind]:
            home = {"response": "actions or response", "place": "maze"}.get(kind, f"{kind}s")
            raise DescriptionError(
                f"{place}: no {kind} {name!r}. Declare it in {home}, at the top."
            )
        require_known(name, declared[kind], kind=kind, where=place)
    factors = {factor: set(levels) for factor, levels in experiment.factors.items()}
    for place, part in _restricted_parts(experiment):
        for factor, levels in part.only.items():
            require_known(factor, factors, kind="factor", where=f"{place}.only")
            for level in levels:
                require_known(level, factors[factor], kind="level", where=f"{place}.only.{factor}")


def _check_groups(experiment: Experiment) -> None:
    groups = experiment.groups
    idle = set(range(len(groups)))
    for index, phase in enumerate(experiment.phases):
        for cohort in phase.cohorts(groups):
            _check_trials(phase.trials_of(groups[cohort[0]]), f"phases[{index}].trials")
            idle.difference_update(cohort)
    if idle:
        levels = ", ".join(f"{key} = {level!r}" for key, level in groups[min(idle)].items())
        raise DescriptionError(
            f"factors: the group {levels} has no phase. Give it one, or remove the level."
        )


def _check_trials(trials: list[Trial], where: str) -> None:
    """Check the trials that a group gets in one session."""
    if (name := repeated(trial.name for trial in trials)) is not None:
        raise DescriptionError(f"{where}: two are named {name!r}. Give each its own name.")
    limits.require_within(
        sum(trial.count for trial in trials), limits.TRIALS_PER_SESSION,
        what="trials in a session", where=where, fix="Lower the count",
    )  # fmt: skip


def _check_everything_applies(experiment: Experiment) -> None:
    groups = experiment.groups
    for index, phase in enumerate(experiment.phases):
        for number, trial in enumerate(phase.trials):
            if not any(phase.applies_to(group) and trial.applies_to(group) for group in groups):
                raise DescriptionError(
                    f"phases[{index}].trials[{number}].only: none of these groups has the phase "
                    f"{phase.name!r}, so the trial never runs. Change one of the two restrictions."
                )
    names = [phase.name for phase in experiment.phases]
    for index, manipulation in enumerate(experiment.manipulations):
        treated = [group for group in groups if manipulation.applies_to(group)]
        spans = {name: [experiment.phases[names.index(name)]] for name in manipulation.during or ()}
        if manipulation.before is not None:
            spans[manipulation.before] = list(experiment.phases[names.index(manipulation.before) :])
        for name, phases in spans.items():
            if not any(phase.runs_in(group) for phase in phases for group in treated):
                raise DescriptionError(
                    f"manipulations[{index}].only: none of these groups has the phase {name!r}, so "
                    "it never applies there. Name a phase they have, or change a restriction."
                )
