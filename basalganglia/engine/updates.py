"""Writes the code of a block that runs in all its elements."""

from collections.abc import Sequence
from contextlib import nullcontext

import numpy as np

from basalganglia.engine import noise
from basalganglia.engine.code import Code
from basalganglia.engine.gates import gates
from basalganglia.engine.kernels import Kernel, Tile, each_tile
from basalganglia.engine.tiles import WIDTH, Runs, cut

_TARGET = "_postsynaptic_idx"


def write_update(code: Code, kernels: Sequence[Kernel]) -> None:
    """Run `kernels` in one pass over all their elements."""
    block = kernels[0].block
    by_target = _TARGET in block.indices
    for runs in cut(block, WIDTH if by_target else noise.STRETCH):
        if by_target and _TARGET in runs.counting:
            _write_columns(code, kernels[0], runs)
        else:
            with each_tile(code, runs) as tile:
                for kernel in kernels:
                    kernel.write(tile)


def _write_columns(code: Code, kernel: Kernel, runs: Runs) -> None:
    """Take together the tiles of synapses that have the same target cells.

    What depends only on those cells is then worked out once. If it shuts a gate, the synapses are
    left untouched.
    """
    block = kernel.block
    targets = block.indices[_TARGET][runs.first]
    order = np.argsort(targets, kind="stable")
    runs = runs._replace(first=runs.first[order])
    targets, starts = np.unique(targets[order], return_index=True)
    stops = np.r_[starts[1:], order.size]
    with code.each("column", 0, targets.size) as column:
        first = code.let("first", code.lookup(targets, column))
        known = {
            name: code.let(name, f"f[{code.starts[array]} + {first}:]")
            for name, (array, index) in block.accesses.items()
            if index == _TARGET and array not in block.written
        }
        tests = [f"(bits({kernel.translate(gate, known)}) != 0)" for gate in gates(block, known)]
        with (
            code.nested(f"if {' & '.join(tests)}:") if tests else nullcontext(),
            code.each("run", code.lookup(starts, column), code.lookup(stops, column)) as run,
        ):
            kernel.write(Tile(runs, run, "0", code), known)
