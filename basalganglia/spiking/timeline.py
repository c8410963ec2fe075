"""Changes to a running brain that are waiting for their step."""

import heapq
import itertools
import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from basalganglia.engine.simulator import Simulator

Values = NDArray[np.float64]
Change = tuple[list[Values], float | Values]
"""Live views of variables, and what is added to each."""


def inputs(simulator: Simulator, cells: slice) -> list[Values]:
    """Return the views to which a steady input to `cells` is added."""
    return [simulator.array("cells", name)[cells] for name in ("tonic", "drive")]


def add(views: Iterable[Values], amount: float | Values) -> None:
    """Add `amount` to each view, in place."""
    for view in views:
        view += amount


class Timeline:
    """Things to do at later steps, in order."""

    def __init__(self) -> None:
        self._pending: list[tuple[int, int, Callable[..., None], tuple[Any, ...]]] = []
        self._order = itertools.count()

    def call(self, step: int, action: Callable[..., None], *arguments: Any) -> None:
        """Call `action` just before `step` is taken."""
        heapq.heappush(self._pending, (step, next(self._order), action, arguments))

    def catch_up(self, step: int) -> float:
        """Do what is due, and return the step of what comes next."""
        while self._pending and self._pending[0][0] <= step:
            _, _, action, arguments = heapq.heappop(self._pending)
            action(*arguments)
        return self._pending[0][0] if self._pending else math.inf
