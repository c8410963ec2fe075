"""The reference engine: the same network on Brian2 itself, in closed loop."""

import queue
import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray

from basalganglia.engine.blocks import live_array
from basalganglia.engine.brian import brian2
from basalganglia.engine.simulator import Simulator

_UNTIL_STOPPED = 1e6 * brian2.second


class StockSimulator(Simulator):
    """Runs the network in place, with the user's Brian2 preferences.

    Starting `Network.run` costs as much as hundreds of steps, so one long run goes on in a thread.
    A network operation pauses it at the end of a step, and only one thread is ever active.
    """

    def __init__(self, network: Any, watched: str) -> None:
        self._network, self._group = network, network[watched]
        super().__init__(network, watched)
        network.add(
            brian2.NetworkOperation(
                self._after_step, clock=self._group.clock, when="after_end", name="closed_loop"
            )
        )
        self._thread: threading.Thread | None = None
        self._orders: queue.SimpleQueue[None] = queue.SimpleQueue()
        self._replies: queue.SimpleQueue[list[int] | BaseException] = queue.SimpleQueue()
        self._end = 0
        self._releasing = False
        self._users_random_state: dict[str, Any] | None = None

    def array(self, group: str, variable: str) -> NDArray[Any]:
        return live_array(self._network[group], variable)

    def seed(self, seed: int) -> None:
        # Brian2 draws from NumPy's global generator, which is the user's too.
        self._users_random_state = self._users_random_state or np.random.get_state(legacy=False)
        brian2.seed(seed % 2**32)

    def run(self, steps: int) -> list[int]:
        if steps <= 0:
            return []
        self._end = self.step + steps
        if self._thread is None:
            self._releasing = False
            self._orders, self._replies = queue.SimpleQueue(), queue.SimpleQueue()
            self._thread = threading.Thread(target=self._run_network, daemon=True)
            self._thread.start()
        else:
            self._orders.put(None)
        reply = self._replies.get()
        if isinstance(reply, BaseException):
            self.release()
            raise reply
        return reply

    def release(self) -> None:
        if self._thread is not None:
            self._releasing, self._end = True, 0
            self._orders.put(None)
            self._thread.join()
            self._thread = None
        if self._users_random_state is not None:
            np.random.set_state(self._users_random_state)
            self._users_random_state = None

    def _run_network(self) -> None:
        try:
            while not self._releasing:
                self._network.run(_UNTIL_STOPPED, namespace={})
        except BaseException as error:  # Raised again in the caller's thread.
            self._replies.put(error)

    def _after_step(self) -> None:
        cells = self._group.spikes
        kept = cells[self.recorded[cells]]
        if kept.size:
            self._spikes.append(np.column_stack([np.full(kept.size, self.step), kept]))
        self.step += 1
        stopping = cells[self.stops[cells]]
        if stopping.size or self.step >= self._end:
            self._replies.put(stopping.tolist())
            self._orders.get()
            if self._releasing:
                self._network.stop()
