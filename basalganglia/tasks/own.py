"""Runs a user's own task for the length of a session, and names its mistakes."""

import math
from collections.abc import Sequence
from numbers import Real
from typing import get_args, get_type_hints

from basalganglia.errors import DescriptionError, require_known
from basalganglia.interface import Action, World
from basalganglia.tasks.task import Event, Task

MOST_TIMERS_AT_ONCE = 1_000
_KINDS = get_args(get_type_hints(Event)["kind"])


class TimeLimited(Task):
    """Passes everything on to `task`, and ends the session at `duration_s` if it has not."""

    def __init__(self, task: Task, duration_s: float, world: World | None = None) -> None:
        self._task, self._duration_s, self._world = task, duration_s, world
        self._timers_at_once = 0
        self._follow((), "__init__")

    def on_timer(self) -> Sequence[Event]:
        now_s = self.timer_s
        if now_s >= self._duration_s:
            return (Event("end"),)
        events = self._follow(self._task.on_timer(), "on_timer")
        self._timers_at_once = self._timers_at_once + 1 if self.timer_s <= now_s else 0
        if self._timers_at_once > MOST_TIMERS_AT_ONCE:
            raise DescriptionError(
                f"{type(self._task).__name__}.on_timer: the timer stays at {now_s:g} s. "
                "Set timer_s to a later time, or to math.inf."
            )
        return events

    def on_action(self, action: Action) -> Sequence[Event]:
        return self._follow(self._task.on_action(action), "on_action")

    def on_response(self, action: Action) -> Sequence[Event]:
        return self._follow(self._task.on_response(action), "on_response")

    def _follow(self, events: Sequence[Event] | None, method: str) -> Sequence[Event]:
        where, events = f"{type(self._task).__name__}.{method}", list(events or ())
        timer_s = getattr(self._task, "timer_s", math.inf)
        if not isinstance(timer_s, Real) or math.isnan(timer_s):
            raise DescriptionError(
                f"{where}: timer_s is {timer_s!r}. Set it to a time in seconds, or to math.inf."
            )
        self.timer_s = min(float(timer_s), self._duration_s)
        self.actions, self.place = frozenset(self._task.actions), self._task.place
        for event in events:
            if not isinstance(event, Event):
                raise DescriptionError(f"{where}: returned {event!r}. Return a list of Events.")
            require_known(event.kind, _KINDS, kind="kind of event", where=where)
        if self._world is not None:
            self._check_names(events, self._world, where)
        return events

    def _check_names(self, events: Sequence[Event], world: World, where: str) -> None:
        for action in self.actions:
            require_known(action, world.actions, kind="action", where=where)
        for event in events:
            if event.kind in ("cue_on", "cue_off"):
                require_known(event.name, world.cues, kind="cue", where=where)
            elif event.kind in ("outcome", "omitted"):
                require_known(event.name, world.outcomes, kind="outcome", where=where)
