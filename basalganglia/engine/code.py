"""The text of the generated loop, and the memory that it refers to."""

import copy
import hashlib
import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

import numpy as np
from numpy.typing import NDArray

from basalganglia.engine.blocks import Program
from basalganglia.engine.memory import Arena
from basalganglia.engine.tiles import WIDTH

# Written out, these let the compiler drop a bound that is infinite.
_UNITS = {("inf", np.inf): "1e999", ("second", 1.0): "1.0", ("volt", 1.0): "1.0"}


class Code:
    """Source under construction, in the language of `lowering`.

    The source works on `f`, which holds every variable and constant, on `n`, which holds tables
    and lists, and on `marks`, which holds one bit for each cell's event. It has no parameter of the
    model in it, so networks that differ only in parameters share one compilation.
    """

    def __init__(self, program: Program) -> None:
        self.floats, self.integers, self.marks = map(Arena, (np.float64, np.int32, np.int8))
        self._lines: list[str | Code] = []
        self._depth = 0
        self._serial = itertools.count()
        self._tables: dict[bytes, int] = {}
        self.lanes = self.integers.add(np.arange(WIDTH))
        """Where in `n` the number of each lane lies."""
        self.sizes = {key: values.size for key, values in program.arrays.items()}
        events = {block.events for block in program.blocks}
        self.starts = {
            key: self.floats.add(values)
            for key, values in program.arrays.items()
            if key not in events
        }

    def __str__(self) -> str:
        return "".join(map(str, self._lines))

    def write(self, *lines: str) -> None:
        """Add lines at the current depth."""
        self._lines += [f"{'    ' * self._depth}{line}\n" for line in lines]

    def gap(self) -> Self:
        """Leave room here, and return the means to write in it later."""
        gap = copy.copy(self)
        gap._lines = []
        self._lines.append(gap)
        return gap

    @contextmanager
    def nested(self, header: str) -> Iterator[None]:
        """Indent what is written inside, under `header`."""
        self.write(header)
        self._depth += 1
        yield
        self._depth -= 1

    def let(self, stem: str, expression: object) -> str:
        """Assign `expression` to a name that is not yet in use, and return the name."""
        name = f"{stem}_{next(self._serial)}"
        self.write(f"{name} = {expression}")
        return name

    def constant(self, stem: str, value: float) -> str:
        """Name a constant of the model."""
        if (stem, value) in _UNITS:
            return _UNITS[stem, value]
        return self.let(stem, f"f[{self.floats.add(value)}]")

    def scramble(self, key: str) -> str:
        """Name 64 random bits: the output function of the SplitMix64 generator at `key`."""
        word = self.let("word", key)
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
            self.write(f"{word} = ({word} ^ {word} >> {shift}) * {factor}")
        return word

    def lookup(self, values: NDArray[np.int64], at: str) -> str:
        """Return an expression for ``values[at]``: a formula if there is one, or else a table."""
        steps = np.diff(values)
        if np.all(steps == steps[:1]):
            return f"({values[0]} + {steps[:1].sum()} * {at})"
        digest = hashlib.sha256(values.tobytes()).digest()
        if digest not in self._tables:
            self._tables[digest] = self.integers.add(values)
        return f"n[{self._tables[digest]} + {at}]"

    @contextmanager
    def each(self, stem: str, start: object, stop: object, step: int = 1) -> Iterator[str]:
        """Loop over ``range(start, stop, step)``."""
        name, end = self.let(stem, start), self.let("end", stop)
        with self.nested(f"while {name} < {end}:"):
            yield name
            self.write(f"{name} += {step}")
