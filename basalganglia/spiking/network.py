"""Assembles a circuit's Brian2 network."""

import logging
from pathlib import Path
from typing import Any

from basalganglia.engine.brian import brian2, preferences
from basalganglia.spiking.dopamine import dopamine_pool, modulate
from basalganglia.spiking.equations import Equations
from basalganglia.spiking.neurons import neurons
from basalganglia.spiking.plasticity import plastic_synapses
from basalganglia.spiking.synapses import static_synapses
from basalganglia.spiking.wiring import Wiring

# A mistake in a user's equations leaves a network half built. Brian2 would warn of each unused
# object, naming the file that made it, and bury the mistake.
logging.getLogger("brian2.core.base.unused_brian_object").addFilter(
    lambda record: str(Path(__file__).parent) not in record.getMessage()
)


def build_network(wiring: Wiring, equations: Equations) -> Any:
    """Return the circuit as an ordinary `brian2.Network`, whose neurons are the group ``cells``."""
    layout, circuit = wiring.layout, wiring.layout.circuit
    clocks = {
        name: brian2.Clock(float(step) * brian2.second, name=f"{name}_clock")
        for name, step in circuit.clocks
    }
    # Brian2 would otherwise look for a compiler, only to fill in arrays.
    with preferences({"codegen.target": "numpy"}):
        cells = neurons(layout, equations, clocks)
        network = brian2.Network(cells, list(static_synapses(wiring, cells)))
        for region in circuit.dopamine.targets:
            network.add(dopamine_pool(layout, region, cells))
        for name, population in circuit.populations.items():
            if population.dopamine_drive and layout.channels[name]:
                modulate(layout, name, cells, clocks["plasticity_step"])
        for pathway in layout.plastic_pathways():
            clock = clocks["plasticity_step"]
            network.add(plastic_synapses(wiring, pathway, equations, network, clock))
    return network
