"""Times pulses of optogenetic light."""

from basalganglia.engine.simulator import Simulator
from basalganglia.interface import Intervention
from basalganglia.spiking.interventions import Surgeon
from basalganglia.spiking.timeline import Change, Timeline, add


class Lights:
    """The lasers, for one session. A pulse on a light that is already on prolongs it."""

    def __init__(self, surgeon: Surgeon, simulator: Simulator, timeline: Timeline) -> None:
        self._surgeon, self._simulator, self._timeline = surgeon, simulator, timeline
        self._off_at: dict[Intervention, int] = {}
        self._changes: list[Change] = []

    def shine(self, light: Intervention, duration_s: float) -> None:
        """Turn `light` on now, and off after `duration_s`."""
        if light.dose:
            end = self._simulator.step + self._simulator.steps(duration_s)
            self._off_at[light] = max(end, self._off_at.get(light, 0))
            self._timeline.call(end, self._update)
            self._update()

    def _update(self) -> None:
        # Two lights on the same axons scale one another, so all are worked out afresh.
        for views, amount in self._changes:
            add(views, -amount)
        self._changes = []
        for light, end in self._off_at.items():
            if end > self._simulator.step:
                for change in self._surgeon.light(light):
                    add(*change)
                    self._changes.append(change)
