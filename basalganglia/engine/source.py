"""Writes the one loop that runs a whole network."""

from contextlib import AbstractContextManager, nullcontext

from basalganglia.engine.blocks import ArrayKey, Program
from basalganglia.engine.cache import PARAMETERS, RECORD_ROWS
from basalganglia.engine.code import Code
from basalganglia.engine.events import Events
from basalganglia.engine.kernels import Kernel
from basalganglia.engine.schedule import passes
from basalganglia.engine.tiles import WIDTH
from basalganglia.engine.updates import write_update

_FLUSH_PERIOD = 512


def write_loop(program: Program, watched: ArrayKey) -> tuple[Code, int]:
    """Write ``loop``, which runs until `stop`, a spike in `stops` or a full `record`.

    Also return where in `n` the latest `watched` events are listed.
    """
    code = Code(program)
    with code.nested(f"def loop({PARAMETERS}):"):
        start = code.gap()
        code.write("rows = 0", "stopped = 0")
        seed = code.scramble("seed")
        with code.nested(f"while (step < stop) & (stopped == 0) & (rows < {RECORD_ROWS}):"):
            code.write(f"key = {code.scramble(f'{seed} + step - origin')}")
            events = _write_step(code, start, program)
            with events[watched].each() as cell:
                code.write(
                    f"stopped |= stops[{cell}]",
                    "record[2 * rows] = step",
                    f"record[2 * rows + 1] = {cell}",
                    f"rows += recorded[{cell}]",
                )
            _write_flush(code, program)
            code.write("step += 1")
        code.write("return step, rows, stopped")
    return code, events[watched].list


def _every(code: Code, period: int) -> AbstractContextManager[None]:
    return code.nested(f"if step % {period} == 0:") if period > 1 else nullcontext()


def _write_step(code: Code, start: Code, program: Program) -> dict[ArrayKey, Events]:
    changing = {array for block in program.blocks for array in block.written}
    used = {access.array for block in program.blocks for access in block.accesses.values()}
    for clock, period in program.clocks.items():
        for variable, unit in (("t", period * program.dt_s), ("timestep", 1.0)):
            if (clock, variable) in used:
                changing.add((clock, variable))
                time = f"step // {period} * {start.constant('unit', unit)}"
                code.write(f"f[{code.starts[clock, variable]}] = {time}")

    keys = sorted({block.events for block in program.blocks if block.events})
    events = {key: Events(code, key) for key in keys}
    for blocks in passes(program.blocks):
        code.write(f"# {', '.join(block.name for block in blocks)}")
        last = blocks[-1]
        with _every(code, last.period):
            kernels = [Kernel(code, start, block, changing) for block in blocks]
            if last.events is None:
                write_update(code, kernels)
            elif last.kind == "threshold":
                events[last.events].write_threshold(kernels)
            elif last.kind == "reset":
                events[last.events].write_reset(*kernels)
            else:
                events[last.events].write_pathway(*kernels)
    return events


def _write_flush(code: Code, program: Program) -> None:
    """Zero what has decayed to nothing, before it turns denormal and slows the processor."""
    code.write("# flush")
    blocks = sorted(program.blocks, key=lambda block: -block.period)
    periods = {array: block.period for block in blocks for array in block.written}
    for period in sorted({*periods.values()}):
        with code.nested(f"if (step - origin) % {_FLUSH_PERIOD * period} == 0:"):
            for array in sorted(array for array in periods if periods[array] == period):
                first = code.starts[array]
                with code.each("at", first, first + code.sizes[array], WIDTH) as at:
                    code.write(f"f[{at}:] = where(fabs(f[{at}:]) < 1e-100, 0.0, f[{at}:])")
