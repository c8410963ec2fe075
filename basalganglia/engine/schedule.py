"""Groups the blocks that can share one pass over their cells."""

from collections.abc import Sequence

from basalganglia.engine.blocks import ArrayKey, Block


def passes(blocks: Sequence[Block]) -> list[list[Block]]:
    """Let a block join an earlier update of its elements, where that cannot change the result."""
    grouped: list[list[Block]] = []
    for block in blocks:
        needed = (each for each in reversed(grouped) if any(_shared(block, b) for b in each))
        last = next(needed, None)
        if last and all(_can_join(update, block) for update in last):
            last.append(block)
        else:
            grouped.append([block])
    return grouped


def _shared(a: Block, b: Block) -> set[ArrayKey | None]:
    """Return what makes the order of two blocks matter."""
    reads = [{access.array for access in block.accesses.values()} for block in (a, b)]
    return {*(a.written & reads[1]), *(b.written & reads[0]), *({a.events} & {b.events} - {None})}


def _can_join(update: Block, later: Block) -> bool:
    both, shared = (update, later), _shared(update, later)
    return (
        (update.kind, update.period) == ("stateupdate", later.period)
        and later.kind in ("stateupdate", "threshold")
        and all(list(block.indices) == ["_idx"] for block in both)
        and update.indices["_idx"].size == later.indices["_idx"].size
        and all(by for block in both for array, by in block.accesses.values() if array in shared)
    )
