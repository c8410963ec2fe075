"""Writes the code that runs one block on its elements."""

import itertools
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

import numpy as np

from basalganglia.engine import noise
from basalganglia.engine.blocks import ArrayKey, Assignment, Block, UnsupportedError
from basalganglia.engine.code import Code
from basalganglia.engine.expressions import translate
from basalganglia.engine.tiles import WIDTH, Runs

_AWAKE, _TRUTHS = "not_refractory", ("1.0", "0.0")


class Tile(NamedTuple):
    """The tile that lies `along` elements into run number `run`, as names in the loop."""

    runs: Runs
    run: str
    along: str
    head: Code
    """Where to write what the whole run shares."""


@contextmanager
def each_tile(code: Code, runs: Runs) -> Iterator[Tile]:
    """Loop over all the tiles of `runs`."""
    with code.each("run", 0, runs.first.size) as run:
        head = code.gap()
        with code.each("along", 0, code.lookup(runs.lengths, run), runs.width) as along:
            yield Tile(runs, run, along, head)


class Kernel:
    """A block's code. Each value is loaded in the outermost loop in which it stays the same.

    Making a kernel writes what all its elements share. `start` lies before the loop over time,
    during which only the arrays in `changing` change.
    """

    def __init__(
        self, code: Code, start: Code, block: Block, changing: Collection[ArrayKey]
    ) -> None:
        self.block, self._code, self._start, self._changing = block, code, start, changing
        self._draws = itertools.count()
        self._shared = {name: start.constant(name, x) for name, x in block.constants.items()}
        places = {}
        for name, (array, index) in block.accesses.items():
            if index is None:
                places[name] = f"f[{code.starts[array]}]"
                self._shared[name] = (code if array in changing else start).let(name, places[name])
        only = Tile(Runs(1, np.zeros(1, int), np.ones(1, int)), "0", "0", code)
        self._assign(block.shared, self._shared, places, only)

    def write(self, tile: Tile, known: Mapping[str, str] | None = None) -> dict[str, str]:
        """Write the code for one tile, and return its names. Those `known` are loaded."""
        code, block, runs = self._code, self.block, tile.runs
        firsts = {
            index: tile.head.let("first", code.lookup(values[runs.first], tile.run))
            for index, values in block.indices.items()
            if any(index == by for _, by in block.accesses.values())
        }
        names, places = {**self._shared, **(known or {})}, {}
        for name, (array, index) in block.accesses.items():
            if index is None or name in names:
                continue
            if index in runs.counting:
                at = f"{firsts[index]} + {tile.along}"
                if self._is_parameter(array) and not np.any(
                    block.indices[index][runs.first] % WIDTH
                ):
                    at = f"n[{self._write_repeats(array)} + ({at}) // {WIDTH}]"
                places[name] = f"f[{code.starts[array]} + {at}:]"
                names[name] = code.let(name, places[name])
            else:
                places[name] = f"f[{code.starts[array]} + {firsts[index]}]"
                names[name] = (tile.head if runs.width > 1 else code).let(name, places[name])
        self._assign(block.each, names, places, tile)
        return names

    def prefetch(self, runs: Runs, run: str) -> None:
        """Start to load the tables of a later `run`, and the variables that lie in their order."""
        code, block, entries = self._code, self.block, set()
        for array, index in block.accesses.values():
            if index is not None:
                at = code.lookup(block.indices[index][runs.first], run)
                entries.add(at if at.startswith("n[") else f"f[{code.starts[array]} + {at}]")
        code.write(*(f"prefetch({entry})" for entry in sorted(entries)))

    def translate(
        self, expression: str, known: Mapping[str, str], draw: Callable[[str], str] = str
    ) -> str:
        """Rewrite an expression in shared and `known` variables."""
        try:
            return translate(expression, {**self._shared, **known}, draw)
        except NotImplementedError as error:
            raise UnsupportedError(self.block.name, str(error)) from None

    def _is_parameter(self, array: ArrayKey) -> bool:
        """Tell whether every step reads all of an array that only the caller can change."""
        every_step = self.block.kind == "stateupdate" and self.block.period == 1
        return every_step and array not in self._changing

    def _write_repeats(self, array: ArrayKey) -> int:
        """Make a table that sends each tile to the first of its equal neighbours.

        Neighbouring cells mostly share their parameters, which then stay in the fastest cache.
        """
        code, size, first = self._start, self._start.sizes[array], self._start.starts[array]
        table = code.integers.add(np.zeros(size // WIDTH))
        last = code.let("last", 0)
        with code.each("at", 0, size - size % WIDTH, WIDTH) as at:
            code.write(
                f"{last} = where(bits(f[{first} + {at}:] != f[{first} + {last}:]), {at}, {last})",
                f"n[{table} + {at} // {WIDTH}] = {last}",
            )
        return table

    def _assign(
        self, lines: list[Assignment], names: dict[str, str], places: Mapping[str, str], tile: Tile
    ) -> None:
        draw = partial(self._draw, tile)
        for line in lines:
            if f"int({_AWAKE})" in line.expression:
                # Brian2 puts this factor inside exponentials, which are constant in either case.
                both = (self.translate(line.expression, names | {_AWAKE: x}, draw) for x in _TRUTHS)
                value = f"where({names[_AWAKE]}, {', '.join(both)})"
            else:
                value = self.translate(line.expression, names, draw)
            if line.guard is not None:
                value = f"where({names[line.guard]}, {value}, {names[line.name]})"
            names[line.name] = self._code.let(line.name, value)
        for name in sorted({line.name for line in lines} & places.keys()):
            self._code.write(f"{places[name]} = {names[name]}")

    def _draw(self, tile: Tile, function: str) -> str:
        """Name a random number that depends on the step, this call and the element."""
        code, lanes = self._code, ":" * (tile.runs.width > 1)
        stream = zlib.crc32(f"{self.block.name} {next(self._draws)}".encode()) << 31
        key = f"key + {stream} + {code.lookup(tile.runs.first, tile.run)}"
        if function == "rand":
            word = code.scramble(f"{key} + {tile.along} + n[{code.lanes}{lanes}]")
            return code.let("uniform", f"({word} >> 11) * {2.0**-53!r}")
        word = tile.head.scramble(key)
        first, second = (
            f"tables[{table} + ({word} >> {shift} & {noise.SIZE - 1}) + {tile.along}{lanes}]"
            for table, shift in ((0, 0), (noise.SECOND_TABLE, 32))
        )
        return code.let("normal", f"{first} + {second}")
