"""A phase: sessions of trials, of free actions on schedules, or of both."""

from collections.abc import Iterator, Mapping, Sequence
from operator import itemgetter
from typing import Annotated, Literal, Self

from pydantic import Field, StrictBool, field_validator, model_validator

from basalganglia.description import Description
from basalganglia.errors import DescriptionError
from basalganglia.experiment import limits
from basalganglia.experiment.fields import (
    ANY_SPELLING,
    Count,
    Duration,
    FrozenTable,
    Group,
    Name,
    Names,
    Regions,
    Restricted,
    Signals,
    Table,
    read_duration,
    require_keys,
)
from basalganglia.experiment.maze import Maze
from basalganglia.experiment.own_task import OwnTask
from basalganglia.experiment.replay import Replay
from basalganglia.experiment.runs import Runs
from basalganglia.experiment.schedule import TIME_KINDS, Schedule, one_or_several
from basalganglia.experiment.trial import Trial

_FREE_KINDS = (*TIME_KINDS, "contingency")
_BOX = ("sessions", "context", "schedules", "free")
_MAZE = ("sessions", "baits", "timeout", "start", "moves", "blocked", "ends")
_KINDS = {
    "replay": ("a replay", ("replay",), ()),
    "runs": ("a phase with runs", ("runs", "intertrial"), _MAZE),
    "trials": ("a phase with trials", ("trials", "intertrial"), ("order", *_BOX)),
    "task": ("a phase with your own task", ("task", "duration"), ("sessions",)),
    "duration": ("a phase without trials", ("duration",), ("max_outcomes", "max_pause", *_BOX)),
}
"""By the key that marks it: each kind of phase in words, with its needed and optional keys."""


class Intertrial(Description):
    """The wait from the end of a trial to the start of the next, uniform from `min` to `max`."""

    min_s: Duration = Field(alias="min")
    max_s: Duration = Field(alias="max")

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.min_s > self.max_s:
            raise ValueError(f"min ({self.min_s:g} s) is above max ({self.max_s:g} s). Swap them")
        return self


class Phase(Runs, Restricted):
    """One or more like sessions.

    A session lasts for its `trials`, with an `intertrial` interval between them, or else for a
    `duration`, which `max_outcomes` and `max_pause` can cut short. Throughout either, `schedules`
    pay for actions, `free` schedules pay without them, and the `context` cues are on.
    A maze phase has `runs`. Your own `task`, a subclass of `Task`, runs for a `duration`.
    A `replay` holds recorded sessions; `replay_experiment` makes it.
    A `probe` runs on a copy of the animal. `record` and `signals` replace the experiment's.

    Examples
    --------
    >>> test = Phase(name="test", duration="5 min", schedules={"press": {"kind": "extinction"}})
    >>> test.duration_s
    300.0
    """

    name: Name
    sessions: Count = 1
    probe: StrictBool = False
    record: Regions | None = None
    signals: Signals | None = None
    context: Names = ()

    trials: tuple[Trial, ...] = ()
    intertrial: Intertrial | None = None
    order: Annotated[Literal["shuffled", "listed"], ANY_SPELLING] = "shuffled"

    schedules: Table[Schedule] = FrozenTable()
    free: tuple[Schedule, ...] = ()
    duration_s: Duration | None = Field(None, alias="duration")
    max_outcomes: Count | None = None
    max_pause_s: Duration | None = Field(None, alias="max_pause")

    task: OwnTask = None
    replay: Replay | None = None

    def all_schedules(self) -> Iterator[tuple[str, str | None, Schedule]]:
        """Yield the place, action and description of every schedule. A free one has no action."""
        for action, first in self.schedules.items():
            yield f"schedules.{action}", action, first
            for index, schedule in enumerate(first.also):
                yield f"schedules.{action}.also[{index}]", action, schedule
        for index, schedule in enumerate(self.free):
            yield f"free[{index}]", None, schedule

    def references(self) -> Iterator[tuple[str, str, str | None]]:
        """Yield the place, kind and name of each cue, action and outcome that it uses."""
        yield from (("context", "cue", cue) for cue in self.context)
        yield from (("schedules", "action", action) for action in self.schedules)
        yield from self.replay.references() if self.replay else ()
        parts: list[tuple[str, Schedule | Trial]] = [
            *((place, schedule) for place, _, schedule in self.all_schedules()),
            *((f"trials[{index}]", trial) for index, trial in enumerate(self.trials)),
        ]
        for place, part in parts:
            yield from ((f"{place}.{key}", kind, name) for key, kind, name in part.references())

    def offers(self, trials: Sequence[Trial]) -> set[tuple[str, str]]:
        """Return the kind and name of each cue, action and outcome that can come with `trials`."""
        found = {("cue", cue) for cue in self.context} | {("action", a) for a in self.schedules}
        for _, _, schedule in self.all_schedules():
            given = (("cue", schedule.cue), ("outcome", schedule.outcome))
            found |= {(kind, name) for kind, name in given if name is not None}
        if self.replay:
            found |= {(kind, name) for _, kind, name in self.replay.references()}
        for trial in trials:
            found |= {("cue", cue.name) for cue in trial.cues}
            found |= {("outcome", outcome.name) for outcome in trial.outcomes}
        return found

    def trials_of(self, group: Group) -> list[Trial]:
        """List the types of trial that `group` gets."""
        return [trial for trial in self.trials if trial.applies_to(group)]

    def runs_in(self, group: Group) -> bool:
        """Tell whether `group` has this phase. One that gets none of the trials skips it."""
        has_trials = not self.trials or bool(self.trials_of(group))
        return self.applies_to(group) and has_trials and self.sessions_of(group) > 0

    def cohorts(self, groups: Sequence[Group]) -> list[list[int]]:
        """Gather the positions of the `groups` that have this phase, where it treats them alike.

        One group can then stand for each list, which keeps the checks of a large design quick.
        """
        factors = {factor for part in (self, *self.trials) for factor in part.only}
        levels = map(itemgetter(*factors), groups) if factors else [()] * len(groups)
        alike: dict[object, list[int]] = {}
        for position, key in enumerate(range(len(groups)) if self.replay else levels):
            alike.setdefault(key, []).append(position)
        return [each for each in alike.values() if self.runs_in(groups[each[0]])]

    def sessions_of(self, group: Group) -> int:
        """Count the sessions that `group` gets."""
        return len(self.replay.of(group)) if self.replay else self.sessions

    def origin_s(self, group: Group, session: int) -> float:
        """Return the time at which a session starts: 0, except on the clock of a replayed log."""
        return self.replay.of(group)[session - 1].origin_s if self.replay else 0.0

    def longest_s(self, group: Group, maze: Maze | None = None) -> float:
        """Return the longest that all its sessions can last. A `maze` adds the time in the goal."""
        if self.replay:
            return sum(session.duration_s for session in self.replay.of(group))
        if self.intertrial is None:
            return self.sessions * (self.duration_s or 0.0)
        wait_s = self.intertrial.max_s
        if self.runs:
            run_s = self.longest_run_s + (maze.goal_time_s if maze else 0.0)
            return self.sessions * (wait_s + self.runs * (run_s + wait_s))
        trials_s = sum(trial.count * (trial.end_s + wait_s) for trial in self.trials_of(group))
        return self.sessions * (wait_s + trials_s)

    @field_validator("free", mode="before")
    @classmethod
    def _read_one_free(cls, written: object) -> object:
        return one_or_several(written)

    @field_validator("intertrial", mode="before")
    @classmethod
    def _read_fixed_intertrial(cls, written: object) -> object:
        if written is None or isinstance(written, Mapping | Intertrial):
            return written
        if isinstance(written, list | tuple):
            raise ValueError('write a range as { min = "4 s", max = "8 s" }')
        read_duration(written)
        return {"min": written, "max": written}

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        given = {
            field.alias or name: getattr(self, name)
            for name, field in Phase.model_fields.items()
            if name not in ("name", "only", "probe", "record", "signals")
            and getattr(self, name) != field.default
        }
        kind = next((key for key in _KINDS if key in given), None)
        if kind is None and not self.schedules and not self.free:
            raise ValueError("nothing happens. Add trials, runs, or schedules and a duration")
        words, needed, optional = _KINDS[kind or "duration"]
        require_keys(dict.fromkeys(needed) | given, needed=needed, optional=optional, of=words)
        limits.require_within(
            self.sessions, limits.SESSIONS_PER_PHASE, what="sessions", where="sessions",
            fix="Use fewer",
        )  # fmt: skip
        return self

    @model_validator(mode="after")
    def _check_schedules(self) -> Self:
        for place, action, schedule in self.all_schedules():
            if action is not None and schedule.kind in TIME_KINDS:
                raise DescriptionError(
                    f"{place}.kind: {schedule.kind} needs no action. List it in the phase's free."
                )
            if action is None and (schedule.also or schedule.kind not in _FREE_KINDS):
                raise DescriptionError(
                    f"{place}: a free schedule is one of {', '.join(_FREE_KINDS)}, with no also. "
                    "Put any other under schedules."
                )
        return self
