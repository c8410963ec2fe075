"""Dopamine in each target region: released by spikes and cleared by reuptake."""

from typing import Any

import numpy as np

from basalganglia.anatomy.layout import Layout
from basalganglia.engine.brian import brian2
from basalganglia.spiking.neurons import run_in_population

second, mmolar = brian2.second, brian2.mmolar

# Receptors adapt to the running mean, `tone`, so synapses read departures from it. `supply` is the
# share of terminals that work, and `evoked` is what light on them releases. `bound` is the share of
# a fluorescent sensor that holds dopamine, and `glow` follows it.
MODEL = """
dconcentration/dt = (evoked - concentration)/reuptake : mmolar
dtone/dt = (concentration - tone)/adaptation : mmolar
dbound/dt = (concentration*(1 - bound)/sensor_affinity - bound)/sensor_decay : 1
dglow/dt = (bound - glow)/sensor_rise : 1
supply : 1
evoked : mmolar
"""

# Dopamine also sets excitability at once, through receptors that are half occupied at `reference`.
MODULATION = """
occupied = receptors*dopamine_in_{region}/(dopamine_in_{region} + reference)
drive = tonic + {constant}*(2*occupied - 1)
"""


def dopamine_pool(layout: Layout, region: str, cells: Any) -> tuple[Any, Any]:
    """Make the dopamine of one region, and the terminals that release it."""
    dopamine = layout.circuit.dopamine
    target = dopamine.targets[region]
    source = np.r_[layout.cells(target.source)]
    times = ("reuptake", "adaptation", "sensor_rise", "sensor_decay")
    constants = {name: float(getattr(dopamine, name)) * second for name in times} | {
        "sensor_affinity": float(dopamine.sensor_affinity) * mmolar,
        "quantum": float(target.release) / (source.size * float(dopamine.reuptake)) * mmolar,
    }
    pool = brian2.NeuronGroup(
        1, MODEL, method="euler", namespace=constants, clock=cells.clock, name=f"pool_{region}"
    )
    resting = float(target.release) * float(dopamine.resting_rate)
    pool.concentration_ = pool.tone_ = resting
    pool.bound_ = pool.glow_ = dopamine.bound_at(resting)
    pool.supply_ = 1
    setattr(cells, f"dopamine_in_{region}", brian2.linked_var(pool, "concentration"))
    terminals = brian2.Synapses(
        cells, pool, on_pre="concentration_post += supply_post*quantum", namespace=constants,
        clock=cells.clock, name=f"terminals_{region}",
    )  # fmt: skip
    terminals.connect(i=source, j=0)
    return pool, terminals


def modulate(layout: Layout, name: str, cells: Any, clock: Any) -> None:
    """Let the dopamine around a population drive it."""
    population = layout.circuit.populations[name]
    constants = {
        f"cells_{name}_drive": float(population.dopamine_drive or 0) * brian2.volt,
        "reference": float(layout.circuit.dopamine.reference) * mmolar,
    }
    cells.namespace.update(constants)
    code = MODULATION.format(region=population.region, constant=f"cells_{name}_drive")
    run_in_population(layout, name, cells, code, clock)
