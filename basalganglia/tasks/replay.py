"""Plays a recorded session: its events come at their logged times, whatever the animal does."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from basalganglia.experiment.replay import RecordedSession, Replay
from basalganglia.tasks.task import Event, Task

Timed = tuple[float, Event]
VOLLEY_S = 2.0
"""Outcomes this close together, such as a run of pellets, share a trial."""


class ReplayTask(Task):
    """One recorded session, cut into trials."""

    def __init__(self, replay: Replay, session: RecordedSession) -> None:
        kinds = [(code.kind, code.name) for code in replay.codes]
        # Made one trial at a time, so that a long session needs little more than its numbers.
        events = (
            (time_s, Event(*kinds[int(code)], amount))
            for time_s, code, amount in map(np.ndarray.tolist, session.rows())
        )
        script = (step for part in _cut(events, replay.trial_gap_s) for step in _marked(part))
        self._script = itertools.chain(script, [(session.duration_s, Event("end"))])
        self.timer_s, self._next = next(self._script)

    def on_timer(self) -> Sequence[Event]:
        event = self._next
        if event.kind != "end":
            self.timer_s, self._next = next(self._script)
        return (event,)


def _cut(events: Iterable[Timed], gap_s: float) -> Iterator[list[Timed]]:
    """Start a trial at each cue that comes out of silence, and each outcome that no cue led to."""
    part: list[Timed] = []
    cues_on: set[str] = set()
    cue_end_s = open_until_s = -math.inf
    for time_s, event in events:
        follows = {"cue_on": cue_end_s, "outcome": open_until_s}.get(event.kind, math.inf)
        if not cues_on and time_s > follows:
            yield part
            part = []
        part.append((time_s, event))
        if event.kind == "cue_on":
            cues_on.add(event.name)
        elif event.kind == "cue_off":
            cues_on.discard(event.name)
            cue_end_s, open_until_s = time_s, time_s + gap_s
        elif event.kind == "outcome":
            open_until_s = time_s + VOLLEY_S
    yield part


def _marked(part: list[Timed]) -> list[Timed]:
    """Name a trial for its cues and outcomes, and note the prediction before the first outcome."""
    sensed = [entry for entry in part if entry[1].kind != "logged"]
    if not sensed:
        return part
    cues, outcomes = (
        " + ".join(dict.fromkeys(event.name for _, event in sensed if event.kind == kind))
        for kind in ("cue_on", "outcome")
    )
    due_s = next((time_s for time_s, event in sensed if event.kind == "outcome"), sensed[-1][0])
    before = sum(time_s < due_s for time_s, _ in part)
    opening = (part[0][0], Event("trial", " -> ".join(filter(None, (cues, outcomes)))))
    return [opening, *part[:before], (due_s, Event("predict")), *part[before:]]
