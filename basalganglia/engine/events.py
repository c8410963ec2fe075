"""Writes the code that finds a group's events, and the code that answers them.

A processor cannot predict who spikes, so this code branches on spikes as seldom as it can.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import numpy as np
from numpy.typing import NDArray

from basalganglia.engine import noise
from basalganglia.engine.blocks import ArrayKey
from basalganglia.engine.code import Code
from basalganglia.engine.kernels import Kernel, Tile, each_tile
from basalganglia.engine.tiles import WIDTH, cut, singles

_WORD = 64
# How many events of a word, and how many tiles of a cell's synapses, are handled without a branch.
_USUAL_EVENTS = 3
_USUAL_TILES = 2 * WIDTH
_CACHED_TILES = 1 << 15
"""More than these do not stay in the processor's own cache."""


class Events:
    """The cells of a group that have an event in this step.

    They are kept twice: as one bit a cell in `marks`, and in `n` as a list after its length.
    """

    def __init__(self, code: Code, key: ArrayKey) -> None:
        self._code, self._size = code, code.sizes[key] - 1
        self.list = code.integers.add(np.zeros(1 + self._size + _USUAL_EVENTS))
        self._marks = code.marks.add(np.zeros((self._size + 2 * _WORD) // 8))

    def write_threshold(self, kernels: Sequence[Kernel]) -> None:
        """Run `kernels` in one pass over the cells. The last decides who has an event."""
        code, block = self._code, kernels[-1].block
        parts = cut(block, noise.STRETCH)
        if parts[0].width > 1 and np.any(parts[0].first % WIDTH):
            parts = [singles(block.indices["_idx"])]
        for runs in parts:
            with each_tile(code, runs) as tile:
                condition = [kernel.write(tile) for kernel in kernels][-1]["_cond"]
                cell = code.let("cell", f"{code.lookup(runs.first, tile.run)} + {tile.along}")
                byte, mask = f"marks[{self._marks} + {cell} // 8]", f"bits({condition})"
                if runs.width == 1:
                    mask = f"{byte} & (255 ^ 1 << {cell} % 8) | ({mask} & 1) << {cell} % 8"
                code.write(f"{byte} = {mask}")
        self._write_list()

    def _write_list(self) -> None:
        code = self._code
        end = code.let("end", self.list + 1)
        with code.each("first", 0, self._size, _WORD) as first:
            word = code.let("word", f"packed(marks[{self._marks} + {first} // 8])")
            at = code.let("at", end)
            code.write(f"{end} += ctpop({word})")
            take = (
                f"n[{at}] = {first} + lowest_bit({word})",
                f"{at} += 1",
                f"{word} &= {word} - 1",
            )
            code.write(*take * _USUAL_EVENTS)
            with code.nested(f"while {word}:"):
                code.write(*take)
        code.write(f"n[{self.list}] = {end} - {self.list + 1}")

    @contextmanager
    def each(self, among: NDArray[np.int64] | None = None) -> Iterator[str]:
        """Loop over the cells with an event. Those outside the sorted `among` may be left out."""
        code = self._code
        start, stop = (0, self._size) if among is None else (among[0] // 8 * 8, among[-1] + 1)
        if among is not None and stop - start <= max(_WORD, self._size // 4):
            with code.each("first", start, stop, _WORD) as first:
                beyond = f"where({first} + {_WORD} > {stop}, {-(stop - start) % _WORD}, 0)"
                word = code.let("word", f"packed(marks[{self._marks} + {first} // 8])")
                code.write(f"{word} &= -1 >> {beyond}")
                with code.nested(f"while {word}:"):
                    yield code.let("cell", f"{first} + lowest_bit({word})")
                    code.write(f"{word} &= {word} - 1")
        else:
            with code.each("event", 0, f"n[{self.list}]") as event:
                yield code.let("cell", f"n[{self.list + 1} + {event}]")

    def write_reset(self, kernel: Kernel) -> None:
        """Run `kernel` in the cells with an event."""
        with self.each() as cell:
            kernel.write(Tile(singles(kernel.block.indices["_idx"]), cell, "0", self._code))

    def write_pathway(self, kernel: Kernel) -> None:
        """Run `kernel` in the synapses of the cells with an event."""
        code, block = self._code, kernel.block
        assert block.sources is not None
        for runs in cut(block, WIDTH):
            sources = block.sources[runs.first]
            rows = code.integers.add(np.searchsorted(sources, np.arange(self._size + 1)))
            lengths = np.bincount(sources - sources[0])
            if lengths.mean() > _USUAL_TILES and sources.size > _CACHED_TILES:
                loop = self._each_fetched(rows, partial(kernel.prefetch, runs))
            elif lengths.mean() > _USUAL_TILES or np.ptp(lengths) == 0:
                loop = self._each_in_rows(rows, sources)
            else:
                loop = self._each_queued(rows, sources)
            with loop as run:
                kernel.write(Tile(runs, run, "0", code))

    # These three loop over the places in the sorted `sources` whose cell has an event. A table at
    # `rows` says where each cell's places start.

    @contextmanager
    def _each_in_rows(self, rows: int, sources: NDArray[np.int64]) -> Iterator[str]:
        with (
            self.each(sources) as cell,
            self._code.each("run", f"n[{rows} + {cell}]", f"n[{rows + 1} + {cell}]") as run,
        ):
            yield run

    @contextmanager
    def _each_fetched(self, rows: int, prefetch: Callable[[str], None]) -> Iterator[str]:
        """Fetch the next event's row from memory while this one's runs."""
        code, cells = self._code, self.list + 1
        with code.each("event", 0, f"n[{self.list}]") as event:
            cell = code.let("cell", f"n[{cells} + {event}]")
            following = f"n[{cells} + {event} + ({event} + 1 < n[{self.list}])]"
            shift = code.let("shift", f"n[{rows} + {following}] - n[{rows} + {cell}]")
            with code.each("run", f"n[{rows} + {cell}]", f"n[{rows + 1} + {cell}]") as run:
                prefetch(code.let("ahead", f"{run} + {shift}"))
                yield run

    @contextmanager
    def _each_queued(self, rows: int, sources: NDArray[np.int64]) -> Iterator[str]:
        """Queue short rows of unequal length first, so that one loop can serve them all."""
        code = self._code
        queue = code.integers.add(np.zeros(sources.size + _USUAL_TILES))
        end = code.let("end", queue)
        with self.each(sources) as cell:
            first = code.let("first", f"n[{rows} + {cell}]")
            length = code.let("length", f"n[{rows + 1} + {cell}] - {first}")
            add = f"n[{end} + {{0}}:] = {first} + {{0}} + n[{code.lanes}:]"
            code.write(*map(add.format, range(0, _USUAL_TILES, WIDTH)))
            with code.each("along", _USUAL_TILES, length, WIDTH) as along:
                code.write(add.format(along))
            code.write(f"{end} += {length}")
        with code.each("entry", queue, end) as entry:
            yield code.let("run", f"n[{entry}]")
