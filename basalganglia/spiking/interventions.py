"""Lesions, drugs and light, each as one operation on any population or projection."""

from collections.abc import Sequence
from math import prod

import numpy as np
from numpy.typing import NDArray

from basalganglia.anatomy.circuit import Pathway
from basalganglia.anatomy.targets import Targets, find_targets
from basalganglia.engine.simulator import Simulator
from basalganglia.interface import Intervention
from basalganglia.spiking.individual import Individual
from basalganglia.spiking.timeline import Change, inputs
from basalganglia.spiking.wiring import Wiring


class Surgeon:
    """Sets a brain's variables to what an individual has under some interventions."""

    def __init__(self, wiring: Wiring, simulator: Simulator) -> None:
        self._wiring, self._simulator = wiring, simulator
        self._layout, self._circuit = wiring.layout, wiring.layout.circuit
        self._bias = simulator.array("cells", "tonic").copy()
        self._jitter = simulator.array("cells", "jitter").copy()

    def prepare(self, individual: Individual, interventions: Sequence[Intervention]) -> None:
        """Start from the healthy animal with no input, and apply the lasting `interventions`.

        A lesion kills its fraction of each channel's cells, or of their axons to one target; a
        second one kills its fraction of the survivors. Every other dose scales what it acts on.
        """
        array = self._simulator.array
        self._found = [(each, find_targets(self._circuit, each)) for each in interventions]
        self._vulnerability = individual.per_cell("vulnerability")
        gain = np.ones(self._layout.size)
        for name in self._circuit.populations:
            cells = self._layout.cells(name)
            gain[cells] = self._working(name, name, "populations")[cells]
            array("cells", "receptors")[cells] = self._left(
                name, "populations", "block_d1", "block_d2"
            )
        array("cells", "gain")[:] = gain
        array("cells", "dendrite_drive")[:] = 0
        array("cells", "jitter")[:] = gain * self._jitter
        array("cells", "v")[gain == 0] = float(self._circuit.cell.rest)
        array("cells", "tonic")[:] = array("cells", "drive")[:] = (
            self._bias + individual.bias_shifts()
        )

        for region in self._circuit.dopamine.targets:
            supply = self._left(region, "terminals", "lesion", "inactivate", "deplete")
            array(f"pool_{region}", "supply")[:] = supply
            array(f"pool_{region}", "evoked")[:] = 0
        for pathway in self._circuit.pathways():
            if pathway.name in self._wiring.places:
                name, places = self._wiring.places[pathway.name]
                bundle = self._wiring.bundles[name]
                working = self._working(pathway.source, pathway, "pathways")[bundle.pre[places]]
                array(name, "jump")[places] = (
                    bundle.jump[places] * individual.strength(pathway) * working
                )

    def light(self, light: Intervention) -> list[Change]:
        """Return what turning `light` on adds. On cells it is a current, and on axons release."""
        circuit, array = self._circuit, self._simulator.array
        targets, exciting = find_targets(circuit, light), light.kind == "excite"
        rate_hz = light.dose * (
            float(circuit.light.excitation) if exciting else -float(circuit.light.inhibition)
        )
        changes: list[Change] = []
        for name in targets.populations:
            span = float(circuit.cell.threshold) - float(circuit.cell.rest)
            volts = rate_hz * circuit.setting(name, "membrane_time") * span
            changes.append((inputs(self._simulator, self._layout.cells(name)), volts))
        for region in targets.terminals:
            supply, evoked = (array(f"pool_{region}", name) for name in ("supply", "evoked"))
            release = float(circuit.dopamine.targets[region].release)
            changes.append(
                ([evoked], supply * release * rate_hz) if exciting
                else ([supply], -light.dose * supply)
            )  # fmt: skip
        for pathway in targets.pathways:
            if pathway.name in self._wiring.places:
                changes.append(
                    self._axon_current(pathway, rate_hz) if exciting
                    else self._axon_block(pathway, light.dose)
                )  # fmt: skip
        return changes

    def _axon_block(self, pathway: Pathway, share: float) -> Change:
        """Return the loss of a `share` of what a pathway's axons release."""
        name, places = self._wiring.places[pathway.name]
        jump = self._simulator.array(name, "jump")
        loss = np.zeros_like(jump)
        loss[places] = share * jump[places]
        return [jump], -loss

    def _axon_current(self, pathway: Pathway, rate_hz: float) -> Change:
        """Return the steady input of a pathway's living axons as they fire `rate_hz` faster."""
        array, receptor = self._simulator.array, pathway.projection.receptor
        name, places = self._wiring.places[pathway.name]
        bundle = self._wiring.bundles[name]
        jump = array(name, "jump")[places] * (array("cells", "gain")[bundle.pre[places]] > 0)
        if bundle.plastic:
            jump *= array(name, "weight")[places]
        decay_s = self._circuit.cell.decay_s(receptor)
        volts = np.bincount(bundle.post[places], jump, self._layout.size) * rate_hz * decay_s
        if receptor == "dendrite":
            return [array("cells", "dendrite_drive")], volts
        return inputs(self._simulator, slice(None)), volts

    def _left(self, target: object, among: str, *kinds: str) -> float:
        """Return the share of `target` that interventions of these kinds leave."""
        assert among in Targets._fields
        return prod(
            1 - each.dose
            for each, found in self._found
            if each.kind in kinds and target in getattr(found, among)
        )

    def _working(self, population: str, target: object, among: str) -> NDArray[np.float64]:
        """Return how well each cell of `population`, or its axon, works."""
        working = np.zeros(self._layout.size)
        alive, awake = (self._left(target, among, kind) for kind in ("lesion", "inactivate"))
        for channel in self._layout.channels[population]:
            survivors = np.argsort(self._vulnerability[channel])[: round(alive * len(channel))]
            working[channel.start + survivors] = awake
        return working
