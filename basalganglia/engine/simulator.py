"""What both engines offer."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray


class Simulator(ABC):
    """A network that runs step by step while its caller reads and writes its variables.

    One `NeuronGroup` is watched: its spikes can be recorded, and can end a `run` early.
    """

    def __init__(self, network: Any, watched: str) -> None:
        size = len(network[watched])
        self.dt_s = min(float(item.clock.dt_) for item in network.sorted_objects)
        self.variables = {
            item.name: {
                equation.varname
                for equation in item.equations.values()
                if equation.type != "subexpression"
                and not {"constant", "linked"} & {*equation.flags}
            }
            for item in network.objects
            if hasattr(item, "equations")
        }
        """The names of what can change during a run, by group."""
        self.step = 0
        """Steps taken since the network was made."""
        self.recorded = np.zeros(size, bool)
        """Which watched cells have their spikes kept for `take_spikes`."""
        self.stops = np.zeros(size, bool)
        """Which watched cells end a `run` when they spike."""
        self._spikes: list[NDArray[np.int64]] = []

    @abstractmethod
    def array(self, group: str, variable: str) -> NDArray[Any]:
        """Return a variable's live values, in SI units."""

    @abstractmethod
    def seed(self, seed: int) -> None:
        """Make the noise from here on depend on `seed` alone."""

    @abstractmethod
    def run(self, steps: int) -> list[int]:
        """Take `steps` steps, or fewer if cells in `stops` spike. Return those cells."""

    def steps(self, seconds: float) -> int:
        """Return the nearest whole number of steps."""
        return round(seconds / self.dt_s)

    def release(self) -> None:  # noqa: B027
        """Give back whatever running holds. The network keeps its state and can run again."""

    def take_spikes(self) -> NDArray[np.int64]:
        """Hand over the spikes recorded since the last call, as rows of (step, cell)."""
        spikes, self._spikes = self._spikes, []
        return np.concatenate([np.empty((0, 2), np.int64), *spikes])
