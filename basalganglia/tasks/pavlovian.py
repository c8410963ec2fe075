"""Trials: cues and outcomes that come at their times, between intertrial intervals."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from basalganglia.experiment import Intertrial, Trial, TrialOutcome
from basalganglia.experiment.trial import TIME_DECIMALS
from basalganglia.tasks.box import Box
from basalganglia.tasks.task import Event


class Trials:
    """Runs trials in `box`. An intertrial interval opens the session, and another closes it."""

    def __init__(
        self,
        box: Box,
        trials: Sequence[Trial],
        intertrial: Intertrial,
        random: np.random.Generator,
        *,
        shuffled: bool = True,
    ) -> None:
        self._box, self._intertrial = box, intertrial
        # Separate streams: a change to a probability moves no trial.
        ordering, self._waits, self._chances, self._timing = random.spawn(4)
        sequence = [trial for trial in trials for _ in range(trial.count)]
        if shuffled:
            sequence = [sequence[index] for index in ordering.permutation(len(sequence))]
        self._waiting = iter(sequence)
        self._cues: list[str] = []
        self._done_in_cue: set[str] = set()
        box.listeners.append(self._notice)
        self._queue_next(0.0)

    def _queue_next(self, end_s: float) -> None:
        wait_s = draw_time_s(self._intertrial.min_s, self._intertrial.max_s, self._waits)
        if (trial := next(self._waiting, None)) is None:
            self._box.end_at(end_s + wait_s)
        else:
            self._box.at(end_s + wait_s, partial(self._begin, trial))

    def _begin(self, trial: Trial) -> None:
        box, end_s = self._box, trial.end_s
        box.emit(Event("trial", trial.name))
        self._cues, self._done_in_cue = [cue.name for cue in trial.cues], set()
        due_s = [draw_time_s(each.at_s, each.last_s, self._timing) for each in trial.outcomes]
        # At one instant, things happen in the order of this list.
        script: list[tuple[float, Callable[[], None]]] = [
            (min(due_s, default=end_s), partial(box.emit, Event("predict"))),
            *((cue.end_s, partial(box.cue_off, cue.name)) for cue in trial.cues),
            *((cue.at_s, partial(box.cue_on, cue.name)) for cue in trial.cues),
            *(
                (at_s, partial(self._give, outcome, self._chances.random() < outcome.probability))
                for at_s, outcome in zip(due_s, trial.outcomes, strict=True)
            ),
        ]
        for offset_s, act in script:
            box.at(box.now_s + offset_s, act)
        self._queue_next(box.now_s + end_s)

    def _notice(self, name: str) -> None:
        if any(map(self._box.is_on, self._cues)):
            self._done_in_cue.add(name)

    def _give(self, outcome: TrialOutcome, drawn: bool) -> None:
        given = drawn and outcome.cancelled_by not in self._done_in_cue
        self._box.emit(Event("outcome" if given else "omitted", outcome.name, outcome.amount))


def draw_time_s(shortest_s: float, longest_s: float, random: np.random.Generator) -> float:
    """Draw a time uniformly, in whole milliseconds from the shortest, as a box's clock would."""
    extra_s = round((longest_s - shortest_s) * random.random(), 3)
    return round(min(shortest_s + extra_s, longest_s), TIME_DECIMALS)
