"""Synapses that do not learn, merged into one Brian2 object for each kind of receptor."""

from collections.abc import Iterator
from typing import Any

from basalganglia.engine.brian import brian2
from basalganglia.spiking.neurons import OVER
from basalganglia.spiking.wiring import Wiring

# A synapse that starts or stops a sequence works in full unless it is cut.
_TRIGGERS = {
    "start": "elapsed_post *= (1 - ceil(jump))",
    "hasten": "elapsed_post += jump*second",
    "stop": "elapsed_post += over*jump",
}


def static_synapses(wiring: Wiring, cells: Any) -> Iterator[Any]:
    """Make the synapses of every projection that has no plasticity."""
    for name, bundle in wiring.bundles.items():
        if not bundle.plastic:
            receptor = bundle.receptor
            synapses = brian2.Synapses(
                cells, cells, "jump : 1" if receptor in _TRIGGERS else "jump : volt",
                on_pre=_TRIGGERS.get(receptor, f"{receptor}_post += jump"),
                namespace={"over": OVER}, clock=cells.clock, name=name,
            )  # fmt: skip
            synapses.connect(i=bundle.pre, j=bundle.post)
            synapses.jump_ = bundle.jump
            yield synapses
