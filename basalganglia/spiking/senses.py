"""Turns observations into timed currents in the sensory populations."""

from typing import NamedTuple

from basalganglia.anatomy.channels import is_instructed, paired, scene, scenes
from basalganglia.anatomy.layout import Layout
from basalganglia.anatomy.parts import SIGNAL_SUBJECTS, Signal
from basalganglia.engine.simulator import Simulator
from basalganglia.interface import Observation
from basalganglia.spiking.timeline import Timeline, Values, add, inputs

Levels = dict[tuple[Signal, str], float]
"""The strength of each signal, by the name of what it is about."""


class _Receiver(NamedTuple):
    """One channel's input, and how a signal changes it. Times are in steps."""

    inputs: list[Values]
    drive: float
    latency: int
    duration: int | None


class Senses:
    """The animal's sense organs, for one session."""

    def __init__(self, layout: Layout, simulator: Simulator, timeline: Timeline) -> None:
        self._layout, self._simulator, self._timeline = layout, simulator, timeline
        self._levels: Levels = {}
        self._scene: str | None = None
        self._last: Observation | None = None
        self._receivers: dict[tuple[Signal, str], list[_Receiver]] = {}

    def observe(self, observation: Observation) -> None:
        """Schedule the input that `observation` causes."""
        if observation == self._last and not (observation.outcomes or observation.arrived):
            return
        world, place = self._layout.world, observation.place
        signs = observation.cues.intersection(world.signs.get(place or "", ()))
        if place is None:
            self._scene = None
        elif observation.arrived or self._scene is None:
            self._scene = scene(world, place, signs)
        levels = _lasting(observation, self._scene, signs)
        for key in sorted(levels.keys() | self._levels.keys()):
            if change := levels.get(key, 0.0) - self._levels.get(key, 0.0):
                self._send(*key, change)
        self._levels, self._last = levels, observation
        if observation.arrived and self._scene is not None:
            self._send("arrival", self._scene, 1.0)
        for name, amount in observation.outcomes:
            if amount:
                value = observation.worth.get(name, 0.0) * amount
                self._send("outcome", name, 1.0)
                self._send("portion", name, _saturating(amount))
                self._send("reward" if value > 0 else "punishment", "", abs(value))

    def _send(self, signal: Signal, about: str, change: float) -> None:
        if (signal, about) not in self._receivers:
            self._receivers[signal, about] = self._find_receivers(signal, about)
        for views, drive, latency, duration in self._receivers[signal, about]:
            start = self._simulator.step + latency
            if duration is None or change > 0:
                self._timeline.call(start, add, views, change * drive)
                if duration is not None:
                    self._timeline.call(start + duration, add, views, -change * drive)

    def _find_receivers(self, signal: Signal, about: str) -> list[_Receiver]:
        """List the channels that sense a signal."""
        layout, steps, subject = self._layout, self._simulator.steps, SIGNAL_SUBJECTS[signal]
        world, names = layout.world, [about]
        if subject == "place" and about in world.places and is_instructed(world, about):
            # The senses cannot tell these channels apart. That takes the circuit's memory.
            names = [*scenes(world, about).values()]
        return [
            _Receiver(
                inputs(self._simulator, layout.cells(name, index)),
                float(sense.drive),
                steps(float(sense.latency)),
                steps(float(sense.duration)) if sense.duration else None,
            )
            for name, population in layout.circuit.populations.items()
            if (sense := population.sense) and sense.signal == signal
            for index, meaning in enumerate(layout.meanings[name])
            if subject is None or any(paired({subject: name}, meaning) for name in names)
        ]


def _lasting(observation: Observation, place: str | None, signs: frozenset[str]) -> Levels:
    levels: Levels = {("context", ""): 1.0}
    levels |= {("cue", name): 1.0 for name in observation.cues}
    levels |= {("available", name): 1.0 for name in observation.actions}
    levels |= {("instruction", name): 1.0 for name in signs}
    levels |= {("sample", name): 1.0 for name in observation.cues - signs}
    if place is not None:
        levels["place", place] = 1.0
    best = max([1.0, *observation.worth.values()])
    for name, worth in observation.worth.items():
        levels["worth", name] = _saturating(max(worth, 0.0))
        levels["preference", name] = max(worth, 0.0) / best
    return levels


def _saturating(size: float) -> float:
    """Return 1 for an ordinary size, and at most 2."""
    return 2 * size / (1 + size)
