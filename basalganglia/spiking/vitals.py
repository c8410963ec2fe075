"""Stops a circuit whose activity has run away, before it can give a wrong table."""

import math

import numpy as np

from basalganglia.anatomy.layout import Layout
from basalganglia.engine.simulator import Simulator
from basalganglia.errors import DivergenceError

HIGHEST_RATE_HZ = 400
CHECK_EVERY_S = 10


class Vitals:
    """Watches one session. A burst passes, but not a rate that is too high twice running."""

    def __init__(self, layout: Layout, simulator: Simulator) -> None:
        self._layout, self._simulator = layout, simulator
        self._voltages, self._rates = (simulator.array("cells", name) for name in ("v", "rate"))
        self._origin = self.due = simulator.step
        self._racing: set[str] = set()

    def check(self) -> None:
        """Raise `DivergenceError`, naming the population and the time, or set the next check."""
        self.due = self._simulator.step + self._simulator.steps(CHECK_EVERY_S)
        self.check_voltages()
        before, self._racing = self._racing, set()
        if self._rates.max() > HIGHEST_RATE_HZ:
            self._racing = {
                name
                for name, channels in self._layout.channels.items()
                if any(self._rates[cells].mean() > HIGHEST_RATE_HZ for cells in channels)
            }
        if lasting := sorted(before & self._racing):
            raise self._error(f"{', '.join(lasting)}: runaway firing, over {HIGHEST_RATE_HZ} Hz")

    def check_voltages(self) -> None:
        """Raise `DivergenceError` if one is not a number."""
        if not math.isfinite(self._voltages.sum()):
            for name in self._layout.channels:
                if not np.isfinite(self._voltages[self._layout.cells(name)]).all():
                    raise self._error(f"{name}: its voltage is not a number")

    def _error(self, problem: str) -> DivergenceError:
        time_s = (self._simulator.step - self._origin) * self._simulator.dt_s
        return DivergenceError(
            f"{problem}, {time_s:g} s into a session. "
            "Weaken what excites it, such as a very large reward, or undo the last change to the "
            "circuit."
        )
