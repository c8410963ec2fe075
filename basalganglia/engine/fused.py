"""The fast engine: a Brian2 network as one Numba loop."""

import copy
import sys
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from basalganglia.engine import noise
from basalganglia.engine.cache import RECORD_ROWS, compile_loop
from basalganglia.engine.memory import aligned
from basalganglia.engine.simulator import Simulator

# Compiled code cannot be interrupted, so it returns after this much work to let Ctrl+C through.
_LONGEST_CALL_CELL_STEPS = 100_000_000


class FusedSimulator(Simulator):
    """Runs a copy of the network's variables, all as float64. The network is left as it was."""

    def __init__(self, network: Any, watched: str) -> None:
        # These import Brian2, which a simulator that comes from a pickle can do without.
        from basalganglia.engine.blocks import read_network
        from basalganglia.engine.source import write_loop

        program = read_network(network)
        super().__init__(network, watched)
        code, self._events = write_loop(program, (watched, "_spikespace"))
        self.source = sys.intern(str(code))
        self._floats, self._integers = code.floats.pack(), code.integers.pack()
        self._marks = code.marks.pack()
        self._places = {key: slice(at, at + code.sizes[key]) for key, at in code.starts.items()}
        self._record = np.zeros(2 * (self.recorded.size + RECORD_ROWS), np.int64)
        self._longest_call = max(1, _LONGEST_CALL_CELL_STEPS // max(self.recorded.size, 1000))
        self._seed = self._origin = 0

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(
            state, _floats=aligned(state["_floats"]), source=sys.intern(state["source"])
        )

    def copy(self) -> Self:
        """Return an independent simulator in the same state."""
        return copy.deepcopy(self)

    def array(self, group: str, variable: str) -> NDArray[Any]:
        return self._floats[self._places[group, variable]]

    def seed(self, seed: int) -> None:
        self._seed, self._origin = seed % 2**63, self.step

    def run(self, steps: int) -> list[int]:
        loop, end, stopped = compile_loop(self.source), self.step + steps, False
        while self.step < end and not stopped:
            self.step, rows, stopped = loop(
                self.step, min(end, self.step + self._longest_call), self._origin, self._seed,
                self._floats, self._integers, self._marks, noise.tables(),
                self.recorded, self.stops, self._record,
            )  # fmt: skip
            if rows:
                self._spikes.append(self._record[: 2 * rows].reshape(rows, 2).copy())
        if not stopped:
            return []
        first = self._events + 1
        cells = self._integers[first : first + self._integers.item(self._events)]
        return [*filter(self.stops.item, cells.tolist())]
