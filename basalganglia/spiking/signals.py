"""The quantities of a running circuit that a user can sample."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from basalganglia.anatomy.layout import Layout
from basalganglia.engine.simulator import Simulator
from basalganglia.interface import SignalInfo
from basalganglia.spiking.timeline import Values

_PER_SI_UNIT = {"nM": 1e6, "mV": 1e3, "mV/Hz": 1e3}
_ONLY = ("",)
_ALL = slice(None)


class Probe(NamedTuple):
    """A signal, and how to read it."""

    info: SignalInfo
    read: Callable[[Simulator], Values]


def probes(layout: Layout) -> dict[str, Probe]:
    """List by name every signal that has a channel."""
    found = [*_value(layout), *_dopamine(layout), *_cells(layout), *_synapses(layout)]
    return {name: probe for name, probe in found if probe.info.channels}


def _means(
    group: str, variable: str, unit: str, channels: Sequence[str], part: slice = _ALL
) -> Probe:
    """Read a variable's mean in each channel."""
    factor = _PER_SI_UNIT.get(unit, 1)

    def read(simulator: Simulator) -> Values:
        rows = simulator.array(group, variable)[part].reshape(len(channels), -1)
        return rows.sum(axis=1) * (factor / rows.shape[1])

    return Probe(SignalInfo(unit, tuple(channels)), read)


def _relative(probe: Probe, zero: float, one: float) -> Probe:
    """Read a probe's distance from `zero`, in units of `one`."""
    return probe._replace(read=lambda simulator: (probe.read(simulator) - zero) / one)


def _value(layout: Layout) -> Iterator[tuple[str, Probe]]:
    if readout := layout.circuit.prediction:
        rate = _means("cells", "rate", "rewards", _ONLY, layout.cells(readout.population))
        yield "value", _relative(rate, float(readout.resting_rate), float(readout.rate_per_reward))


def _dopamine(layout: Layout) -> Iterator[tuple[str, Probe]]:
    dopamine = layout.circuit.dopamine
    resting = dopamine.bound_at(float(dopamine.reference))
    for region in dopamine.targets:
        yield f"concentration.{region}", _means(f"pool_{region}", "concentration", "nM", _ONLY)
        glow = _means(f"pool_{region}", "glow", "dF/F", _ONLY)
        yield f"photometry.{region}", _relative(glow, resting, resting)


def _cells(layout: Layout) -> Iterator[tuple[str, Probe]]:
    for name in layout.meanings:
        cells = layout.cells(name)
        numbers = [str(number) for number in range(cells.stop - cells.start)]
        yield f"rate.{name}", _means("cells", "rate", "Hz", _labels(layout, name), cells)
        yield f"voltage.{name}", _means("cells", "v", "mV", numbers, cells)


def _synapses(layout: Layout) -> Iterator[tuple[str, Probe]]:
    for pathway in layout.plastic_pathways():
        source, target, projection = pathway
        sources, targets = _labels(layout, source), _labels(layout, target)
        blocks = [
            " -> ".join(filter(None, (sources[pre], targets[post])))
            for pre, post in layout.blocks(pathway)
        ]
        trace = "eligibility" if projection.plasticity else "pairings"
        for variable, unit in (("weight", "mV/Hz"), (trace, "")):
            yield f"{variable}.{source}.{target}", _means(pathway.name, variable, unit, blocks)


def _labels(layout: Layout, population: str) -> list[str]:
    return [" ".join(meaning.values()) for meaning in layout.meanings[population]]
