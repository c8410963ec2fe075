"""Finds what in a circuit an intervention acts on."""

from typing import NamedTuple

from basalganglia.anatomy.circuit import Circuit, Pathway
from basalganglia.errors import DescriptionError, require_known
from basalganglia.interface import Intervention


class Targets(NamedTuple):
    """Cells, the synapses of projections, and the dopamine terminals in regions."""

    populations: tuple[str, ...] = ()
    pathways: tuple[Pathway, ...] = ()
    terminals: tuple[str, ...] = ()


def find_targets(circuit: Circuit, intervention: Intervention, *, where: str = "region") -> Targets:
    """Resolve an intervention's region, or say why nothing there can undergo it."""
    kind = intervention.kind
    names = [name.strip() for name in intervention.region.split("->", 1)]
    members, *reached = (circuit.require_members(name, where) for name in names)

    if reached:
        if kind not in ("lesion", "inactivate", "excite", "inhibit"):
            raise DescriptionError(f"{where}: {kind} acts on a region. Name one, with no arrow.")
        return _projection(circuit, intervention, members, reached[0], where)
    if kind == "deplete":
        # Depleting the dopamine cells themselves empties all of their targets.
        choices = circuit.dopamine.targets
        regions = [
            key for key, target in choices.items() if names[0] == key or target.source in members
        ]
        if not regions:
            require_known(names[0], choices, kind="dopamine target", where=where)
        return Targets(terminals=tuple(regions))
    if kind in ("block_d1", "block_d2"):
        receptor = kind.removeprefix("block_")
        bearing = {
            name: cells.region
            for name, cells in circuit.populations.items()
            if cells.dopamine_receptor == receptor
        }
        # A drug given to the whole animal reaches every target of the dopamine cells.
        members = [
            name
            for name, region in bearing.items()
            if name in members or circuit.dopamine.targets[region].source in members
        ]
        if not members:
            kind_of_region = f"region with {receptor.upper()} receptors"
            require_known(names[0], set(bearing.values()), kind=kind_of_region, where=where)
    return Targets(populations=tuple(members))


def _projection(
    circuit: Circuit, intervention: Intervention, sources: list[str], targets: list[str], where: str
) -> Targets:
    leaving = [path for path in circuit.pathways() if path.source in sources]
    released = [key for key, target in circuit.dopamine.targets.items() if target.source in sources]
    found = Targets(
        pathways=tuple(path for path in leaving if path.target in targets),
        terminals=tuple(key for key in released if set(circuit.members(key)) & set(targets)),
    )
    if not any(found):
        reached = sorted({*(path.target for path in leaving), *released})
        raise DescriptionError(
            f"{where}: no projection {intervention.region!r}. "
            f"That source reaches: {', '.join(reached) or 'nothing'}."
        )
    excitable = all(path.projection.carries_current for path in found.pathways)
    if intervention.kind == "excite" and not excitable:
        raise DescriptionError(f"{where}: these synapses carry no current. Excite their source.")
    return found
