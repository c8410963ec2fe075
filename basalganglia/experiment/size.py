"""Estimates how much an experiment simulates and records, and refuses what is past the limits."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from basalganglia.experiment import limits
from basalganglia.experiment.fields import Group
from basalganglia.experiment.maze import Maze
from basalganglia.experiment.phase import Phase
from basalganglia.interface import SignalInfo

if TYPE_CHECKING:
    from basalganglia.experiment.design import Experiment

TYPICAL_RATE_HZ = 10
_MEASURES = {
    "timed outcomes": (limits.TIMED_OUTCOMES_PER_SUBJECT, limits.TIMED_OUTCOMES_PER_RUN),
    "trials": (limits.TRIALS_PER_SUBJECT, limits.TRIALS_PER_RUN),
    "sessions": (limits.SESSIONS_PER_SUBJECT, limits.SESSIONS_PER_RUN),
    "simulated hours": (limits.HOURS_PER_SUBJECT, limits.HOURS_PER_RUN),
}
"""What `_work` counts, with the most for one animal and for a run."""


def check_animal_size(experiment: "Experiment") -> None:
    """Refuse an experiment that is too long for one animal of any group."""
    groups = experiment.groups
    work = np.zeros((len(groups), len(_MEASURES)))
    for phase in experiment.phases:
        for cohort in phase.cohorts(groups):
            work[cohort] += _work(phase, groups[cohort[0]], experiment.maze)
    for (what, (limit, _)), amount in zip(_MEASURES.items(), work.max(axis=0), strict=True):
        limits.require_within(
            amount, limit, what=f"{what} for one animal", where="phases",
            fix="Use fewer or shorter sessions",
        )  # fmt: skip


class RunSize:
    """The work of a run, phase by phase. `animals` gives the group of each."""

    def __init__(self, experiment: "Experiment", animals: Iterable[Group]) -> None:
        counts = Counter(tuple(group.items()) for group in animals)
        groups, sizes = [dict(levels) for levels in counts], np.array(list(counts.values()))
        self._experiment = experiment
        self._work = np.zeros((len(experiment.phases), len(_MEASURES)))
        for row, phase in zip(self._work, experiment.phases, strict=True):
            for cohort in phase.cohorts(groups):
                row += sizes[cohort].sum() * _work(phase, groups[cohort[0]], experiment.maze)

    @property
    def hours(self) -> float:
        """The most simulated time that all the animals can need."""
        *_, hours = self._work.T
        return float(hours.sum())

    def check(self) -> None:
        """Refuse a run that simulates too much."""
        totals = self._work.sum(axis=0)
        for (what, (_, limit)), amount in zip(_MEASURES.items(), totals, strict=True):
            limits.require_within(
                amount, limit, what=f"{what} in all", where="subjects",
                fix="Use fewer subjects, or split the run",
            )  # fmt: skip

    def check_recording(
        self, signals: Mapping[str, SignalInfo], cells: Sequence[int], *, where: str
    ) -> None:
        """Refuse a run that records too much. `cells` counts the neurons recorded in each phase."""
        experiment = self._experiment
        *_, sessions, hours = self._work.T
        samples = sum(
            (count + time_s * rate_hz) * len(signals[name].channels)
            for phase, count, time_s in zip(experiment.phases, sessions, 3600 * hours, strict=True)
            for name, rate_hz in experiment.signals_in(phase).items()
            if name in signals
        )
        limits.require_within(
            samples, limits.SAMPLES_PER_RUN, what="samples in all (up to 8 bytes each)",
            where=f"{where}, signals", fix="Lower the rates, or sample in fewer phases",
        )  # fmt: skip
        limits.require_within(
            3600 * np.dot(hours, cells) * TYPICAL_RATE_HZ, limits.SPIKES_PER_RUN,
            what=f"spikes in all, at {TYPICAL_RATE_HZ} Hz", where=f"{where}, record",
            fix="Record fewer regions, or in fewer phases",
        )  # fmt: skip


def _work(phase: Phase, group: Group, maze: Maze | None) -> NDArray[np.float64]:
    """Return the most of each of the `_MEASURES` that one animal can have in `phase`."""
    longest_s, sessions = phase.longest_s(group, maze), phase.sessions_of(group)
    timed = sum(
        longest_s / schedule.period_s
        for _, action, schedule in phase.all_schedules()
        if action is None or schedule.kind == "omission"
    )
    trials = phase.runs or sum(trial.count for trial in phase.trials_of(group))
    return np.array([timed, sessions * trials, sessions, longest_s / 3600])
