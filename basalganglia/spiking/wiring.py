"""Which cell connects to which, and how strongly, as plain arrays."""

import zlib
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from basalganglia.anatomy.circuit import Pathway
from basalganglia.anatomy.layout import Layout


class Bundle(NamedTuple):
    """The synapses of one Brian2 object: one plastic pathway, or all fixed ones of a receptor."""

    receptor: str
    plastic: bool
    pre: NDArray[np.int32]
    post: NDArray[np.int32]
    jump: NDArray[np.float64]
    """What a spike adds to its target; at a plastic synapse, for each unit of weight."""


class Wiring:
    """Every synapse of a circuit in a world."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.bundles: dict[str, Bundle] = {}
        self.places: dict[str, tuple[str, NDArray[np.intp]]] = {}
        """For each pathway that has synapses, its bundle and their places in it."""
        grouped: dict[str, list[Pathway]] = {}
        for pathway in layout.circuit.pathways():
            if layout.blocks(pathway):
                receptor = pathway.projection.receptor
                name = pathway.name if pathway.projection.learns else f"{receptor}_synapses"
                grouped.setdefault(name, []).append(pathway)
        for name, pathways in grouped.items():
            self._bundle(name, pathways)

    def _bundle(self, name: str, pathways: list[Pathway]) -> None:
        pairs = [self._pairs(pathway) for pathway in pathways]
        pre, post = np.hstack(pairs).astype(np.int32)
        owner = np.repeat(np.arange(len(pathways)), [pair.shape[1] for pair in pairs])
        jump = np.array([self._jump(pathway) for pathway in pathways])[owner]
        projection = pathways[0].projection
        # Plastic synapses stay block after block, which is how they are saved.
        order = np.arange(pre.size) if projection.learns else np.lexsort((post, pre))
        self.bundles[name] = Bundle(
            projection.receptor, projection.learns, pre[order], post[order], jump[order]
        )
        for index, pathway in enumerate(pathways):
            self.places[pathway.name] = (name, np.flatnonzero(owner[order] == index))

    def _pairs(self, pathway: Pathway) -> NDArray[np.int64]:
        """Join each column of a target channel to all cells of one column of the source's."""
        layout, (source, target, _) = self.layout, pathway
        sizes = (layout.columns(target), layout.column_size(source), layout.column_size(target))
        column, pre, post = np.indices(sizes).reshape(3, -1)
        # Each pathway shifts the columns differently, so that they form one network.
        shift = 0 if source == target else zlib.crc32(pathway.name.encode())
        block = [
            (column + shift) % layout.columns(source) * sizes[1] + pre,
            column * sizes[2] + post,
        ]
        starts = [
            (layout.channels[source][pre].start, layout.channels[target][post].start)
            for pre, post in layout.blocks(pathway)
        ]
        return (np.transpose(starts)[:, :, None] + np.array(block)[:, None, :]).reshape(2, -1)

    def _jump(self, pathway: Pathway) -> float:
        projection, inputs = pathway.projection, self.layout.column_size(pathway.source)
        if projection.advance is not None:
            return float(projection.advance) / inputs
        if projection.weight is None:
            return 1.0
        # A weight is in volts for each Hz of the whole source.
        per_weight = 1 / (self.layout.circuit.cell.decay_s(projection.receptor) * inputs)
        return per_weight if projection.learns else per_weight * float(projection.weight)
