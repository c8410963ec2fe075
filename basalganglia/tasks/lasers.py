"""Times optogenetic light from the events of any task."""

import heapq
import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

from basalganglia.experiment import Manipulation
from basalganglia.experiment.trial import TIME_DECIMALS


class Switch(NamedTuple):
    """The start or end of a pulse."""

    time_s: float
    on: bool
    order: int
    light: Manipulation


class Lasers:
    """The pulses that are due, for one session."""

    def __init__(self, lights: Sequence[Manipulation]) -> None:
        self._lights: dict[tuple[str, str], list[Manipulation]] = {}
        for light in lights:
            if light.on is not None:
                self._lights.setdefault(light.on.event, []).append(light)
        self._switches: list[Switch] = []
        self._order = itertools.count()

    @property
    def timer_s(self) -> float:
        """When the next switch is due."""
        return self._switches[0].time_s if self._switches else math.inf

    def notice(self, kind: str, name: str, trial_type: str, now_s: float) -> None:
        """Queue the pulses that are locked to an event, which is named as in `Trigger.event`."""
        for light in self._lights.get((kind, name), ()):
            if light.trial_types is None or trial_type in light.trial_types:
                self._queue(now_s + light.lag_s, True, light)

    def take(self) -> Switch:
        """Return the switch that is due."""
        switch = heapq.heappop(self._switches)
        if switch.on:
            self._queue(switch.time_s + (switch.light.duration_s or 0.0), False, switch.light)
        return switch

    def shining(self) -> list[Manipulation]:
        """List the light of each pulse that has started and not ended."""
        return [switch.light for switch in sorted(self._switches) if not switch.on]

    def _queue(self, time_s: float, on: bool, light: Manipulation) -> None:
        switch = Switch(round(time_s, TIME_DECIMALS), on, next(self._order), light)
        heapq.heappush(self._switches, switch)
