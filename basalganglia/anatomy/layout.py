"""Where each population's cells lie, once a circuit has grown to fit a world."""

from typing import get_args

from basalganglia.anatomy.channels import Channel, Per, by_instruction, channels_in, paired
from basalganglia.anatomy.circuit import Circuit, Pathway
from basalganglia.errors import DescriptionError
from basalganglia.interface import World

MOST_CELLS = 200_000
MOST_SYNAPSES = 30_000_000
MOST_CHANNELS = {"cue": 200, "action": 50, "outcome": 50, "place": 100, "move": 400}
_TILE = 8


class Layout:
    """The cells of `circuit` in `world`, numbered in one row.

    A population with no channel in this world has no cells. At a `scale` above 1, each channel is
    that many columns of cells, all alike.
    """

    def __init__(self, circuit: Circuit, world: World) -> None:
        self.circuit, self.world = circuit, world
        kinds = {per: channels_in(world, per) for per in (None, *get_args(Per))}
        self.meanings: dict[str, list[Channel]] = {
            name: kinds[cells.per] if world.places or not cells.needs_places else []
            for name, cells in circuit.populations.items()
        }
        """What each channel stands for, by population."""
        self.channels: dict[str, list[range]] = {}
        """The cells of each channel, by population."""
        self.size = 0
        self._blocks: dict[object, list[tuple[int, int]]] = {}
        widths = {name: self.column_size(name) for name in circuit.populations}
        # Odd sizes go last, so that the rest start on the boundaries that vector code prefers.
        for name in sorted(widths, key=lambda name: widths[name] % _TILE != 0):
            size = widths[name] * self.columns(name)
            end = self.size + size * len(self.meanings[name])
            self.channels[name] = [range(at, at + size) for at in range(self.size, end, size)]
            self.size = end

    def column_size(self, population: str) -> int:
        """Return the cells in one column, which is how many inputs each target cell gets."""
        return int(self.circuit.setting(population, "size"))

    def columns(self, population: str) -> int:
        """Return the columns in a channel. Cells whose every spike is a movement have one."""
        body = self.circuit.body
        return 1 if population in (body.command, body.response) else int(self.circuit.scale)

    def cells(self, population: str, channel: int | None = None) -> slice:
        """Return the cells of a population, or of one of its channels."""
        channels = self.channels[population]
        channels = channels if channel is None else [channels[channel]]
        return slice(channels[0].start, channels[-1].stop) if channels else slice(0, 0)

    def blocks(self, pathway: Pathway) -> list[tuple[int, int]]:
        """List the source and target channel of each block of synapses."""
        sources, targets = self.meanings[pathway.source], self.meanings[pathway.target]
        if not (sources and targets):
            return []
        kinds = [self.circuit.populations[name].per for name in (pathway.source, pathway.target)]
        key = (*kinds, pathway.projection.channels)
        if key not in self._blocks:
            if kinds[0] == "instruction":
                targets = by_instruction(self.world, targets)
            self._blocks[key] = [
                (pre, post)
                for pre, source in enumerate(sources)
                for post, target in enumerate(targets)
                if paired(source, target, pathway.projection.channels)
            ]
        return self._blocks[key]

    def plastic_pathways(self) -> list[Pathway]:
        """List the pathways that learn and have synapses in this world."""
        pathways = self.circuit.pathways()
        return [path for path in pathways if path.projection.learns and self.blocks(path)]

    def check_limits(self) -> None:
        """Refuse a network too large to build."""
        for name, cells in self.circuit.populations.items():
            count, most = len(self.meanings[name]), MOST_CHANNELS.get(str(cells.per))
            if most and count > most:
                raise DescriptionError(
                    f"circuit: {count:,} {cells.per}s, over {most}. "
                    "Use fewer, or run a textbook model."
                )
        fix = "Use a smaller scale or populations, or fewer cues, actions, outcomes and places."
        if self.size > MOST_CELLS:
            raise DescriptionError(f"circuit: {self.size:,} cells, over {MOST_CELLS:,}. {fix}")
        synapses = sum(
            self.column_size(pathway.source) * len(self.channels[pathway.target][post])
            for pathway in self.circuit.pathways()
            for _, post in self.blocks(pathway)
        )
        if synapses > MOST_SYNAPSES:
            raise DescriptionError(f"circuit: {synapses:,} synapses, over {MOST_SYNAPSES:,}. {fix}")
