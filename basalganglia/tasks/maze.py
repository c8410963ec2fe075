"""Maze sessions: runs from a start to a goal, one move at a time."""

from collections.abc import Generator, Mapping, Sequence

import numpy as np

from basalganglia.experiment import Intertrial
from basalganglia.experiment.maze import Move, Place, shares
from basalganglia.experiment.runs import Bait, Course
from basalganglia.experiment.trial import TIME_DECIMALS
from basalganglia.interface import Action
from basalganglia.tasks.pavlovian import draw_time_s
from basalganglia.tasks.task import Event, Task

Script = Generator[None, Action | None, None]
"""Stops whenever time must pass, and goes on with the animal's action or, at the timer, None."""
_PLAIN = Place()


class _TimedOut(Exception):
    """The run has lasted too long."""


class MazeTask(Task):
    """Runs between intertrial intervals, one of which opens the session and one closes it.

    During a move the animal still senses the place that it is leaving, and has no action.
    """

    def __init__(
        self,
        course: Course,
        runs: int,
        timeout_s: float,
        intertrial: Intertrial,
        random: np.random.Generator,
    ) -> None:
        self._course, self._maze = course, course.maze
        self._timeout_s, self._intertrial = timeout_s, intertrial
        # Separate streams: starts and drift are the same whatever the animal does.
        self._waits, self._starts, self._drifts, self._chances = random.spawn(4)
        self._probabilities = {name: bait.probability for name, bait in course.baits.items()}
        self._now_s = self._deadline_s = 0.0
        self._here, self._predicted = "", False
        self._cue: str | None = None
        self._events: list[Event] = []
        self._script = self._session(runs)
        next(self._script)

    def on_timer(self) -> Sequence[Event]:
        self._now_s = self.timer_s
        return self._resume(None)

    def on_action(self, action: Action) -> Sequence[Event]:
        self._now_s = action.time_s
        return self._resume(action)

    def _resume(self, action: Action | None) -> Sequence[Event]:
        self._events = []
        self._script.send(action)
        return self._events

    def _session(self, runs: int) -> Script:
        for _ in range(runs):
            yield from self._rest(self._wait_s())
            self._deadline_s = round(self._now_s + self._timeout_s, TIME_DECIMALS)
            self._predicted = False
            start = _draw(self._course.start, self._starts)
            self._events.append(Event("trial", start))
            try:
                yield from self._run(start)
            except _TimedOut:
                self._leave(Event("timeout", self._here))
            else:
                yield from self._rest(self._maze.goal_time_s)
                self._leave(Event("leave", self._here))
            self._drift()
        yield from self._rest(self._wait_s())
        self._events.append(Event("end"))
        yield

    def _run(self, start: str) -> Script:
        yield from self._arrive(start)
        while ways := self._course.exits.get(self._here):
            if None in ways:
                move = ways[None]
            else:
                self.actions, self.timer_s = frozenset(map(str, ways)), self._deadline_s
                action = yield
                self.actions = frozenset()
                if action is None:
                    raise _TimedOut
                move = ways[action.name]
                self._predict()
                self._show(None)
            yield from self._make(move)

    def _make(self, move: Move) -> Script:
        if move.outcome is not None:
            self._events.append(Event("outcome", move.outcome))
        yield from self._spend(move.duration_s or self._maze.move_time_s)
        end = _draw(self._course.destinations(move), self._chances)
        if end in self._course.baits:
            self._predict()
        yield from self._arrive(end)

    def _arrive(self, name: str) -> Script:
        self._here, self.place = name, self._maze.look(name)
        self._events.append(Event("enter", name))
        bait = self._course.baits.get(name)
        if bait is not None:
            given = self._chances.random() < self._probabilities[name]
            self._events.append(Event("outcome" if given else "omitted", bait.outcome, bait.amount))
        place = self._maze.places.get(name, _PLAIN)
        cues = shares(place.cue) if place.cue else {}
        if place.samples is None:
            self._show(_draw(cues, self._chances) if cues else None)
        for _ in range(place.samples or 0):
            self._show(_draw(cues, self._chances))
            yield from self._spend(self._maze.sample_time_s)
            self._show(None)
            yield from self._spend(self._maze.sample_gap_s)

    def _leave(self, how: Event) -> None:
        self._predict()
        self._show(None)
        self.place = None
        self._events.append(how)

    def _predict(self) -> None:
        """Note the prediction once a run: at its first choice, or before it reaches a bait."""
        if not self._predicted:
            self._predicted = True
            self._events.append(Event("predict"))

    def _show(self, cue: str | None) -> None:
        if cue != self._cue:
            if self._cue is not None:
                self._events.append(Event("cue_off", self._cue))
            if cue is not None:
                self._events.append(Event("cue_on", cue))
            self._cue = cue

    def _wait_s(self) -> float:
        return draw_time_s(self._intertrial.min_s, self._intertrial.max_s, self._waits)

    def _rest(self, duration_s: float) -> Script:
        self.timer_s = round(self._now_s + duration_s, TIME_DECIMALS)
        yield

    def _spend(self, duration_s: float) -> Script:
        """Let time pass within a run."""
        end_s = round(self._now_s + duration_s, TIME_DECIMALS)
        self.timer_s = min(end_s, self._deadline_s)
        yield
        if end_s > self._deadline_s:
            raise _TimedOut

    def _drift(self) -> None:
        for name, bait in self._course.baits.items():
            if bait.drift:
                moved = self._probabilities[name] + self._drifts.normal(0, bait.drift)
                self._probabilities[name] = _reflect(moved, bait)


def _draw(chances: Mapping[str, float], random: np.random.Generator) -> str:
    left = random.random() if len(chances) > 1 else 0.0
    for name, chance in chances.items():
        left -= chance
        if left < 0:
            return name
    return name


def _reflect(probability: float, bait: Bait) -> float:
    low, high = bait.bounds
    width = high - low
    return high - abs((probability - low) % (2 * width) - width)
