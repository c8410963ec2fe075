"""Turns the spikes of command cells into behaviour."""

from collections import deque
from collections.abc import Collection

import numpy as np

from basalganglia.anatomy.layout import Layout
from basalganglia.engine.simulator import Simulator
from basalganglia.spiking.timeline import Timeline


class Muscles:
    """The animal's body, for one session.

    A command spike starts a movement unless one is under way. The movement is an action if that is
    still available when it ends. Each spike of the response cells is one conditioned response.
    """

    def __init__(self, layout: Layout, simulator: Simulator, timeline: Timeline) -> None:
        world, body = layout.world, layout.circuit.body
        self._simulator, self._timeline, self._response = simulator, timeline, world.response
        self._voltages = simulator.array("cells", "v")
        self._movement_steps = simulator.steps(float(body.movement_time))
        self._moving = False
        self._done: deque[str] = deque()
        self._meanings: dict[int, str] = {}
        if body.command:
            for name, cells in zip(world.actions, layout.channels[body.command], strict=True):
                self._meanings |= dict.fromkeys(cells, name)
        if body.response and world.response:
            self._meanings |= dict.fromkeys(np.r_[layout.cells(body.response)], world.response)
        simulator.stops[list(self._meanings)] = True

    def excite(self, fired: list[int]) -> None:
        """Answer spikes. Of commands in one step, the one that overshot its threshold most wins."""
        for cell in sorted(fired, key=self._voltages.item, reverse=True):
            name = self._meanings[cell]
            if name == self._response:
                self._done.append(name)
            elif not self._moving:
                self._moving = True
                self._timeline.call(self._simulator.step + self._movement_steps, self._arrive, name)

    def finished(self, available: Collection[str]) -> str | None:
        """Return the next thing that the animal has done."""
        while self._done:
            name = self._done.popleft()
            if name in available or name == self._response:
                return name
        return None

    def _arrive(self, name: str) -> None:
        self._moving = False
        self._done.append(name)
