"""The virtual rat: a spiking circuit behind the `Agent` seam."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from basalganglia.anatomy.circuit import Circuit
from basalganglia.anatomy.layout import Layout
from basalganglia.anatomy.targets import find_targets
from basalganglia.errors import DescriptionError, require_known
from basalganglia.interface import (
    Action,
    Agent,
    Intervention,
    Observation,
    PopulationInfo,
    SignalInfo,
    Spikes,
    World,
)
from basalganglia.spiking.equations import Equations
from basalganglia.spiking.individual import Individual
from basalganglia.spiking.interventions import Surgeon
from basalganglia.spiking.lights import Lights
from basalganglia.spiking.muscles import Muscles
from basalganglia.spiking.senses import Senses
from basalganglia.spiking.signals import probes
from basalganglia.spiking.state import load, save
from basalganglia.spiking.timeline import Timeline
from basalganglia.spiking.vitals import Vitals

ENGINES = ("fused", "brian2")


class SpikingAgent(Agent):
    """An animal whose brain is `circuit`.

    Observations become currents in sensory cells, and spikes of command cells become actions.

    Parameters
    ----------
    circuit
        The anatomy and parameters.
    engine
        ``"fused"`` for the fast loop, or ``"brian2"`` for stock Brian2.
    equations
        Your own neuron or plasticity equations, in place of the built-in ones.
    """

    def __init__(
        self, circuit: Circuit, engine: str = "fused", equations: Equations | None = None
    ) -> None:
        require_known(engine, ENGINES, kind="engine", where="engine")
        self.circuit, self.engine, self.equations = circuit, engine, equations or Equations()

    def describe(self) -> dict[str, Any]:
        circuit = self.circuit.model_dump(mode="json", exclude_none=True)
        description = {"kind": "circuit", "circuit": circuit, "engine": self.engine}
        if self.equations != Equations():
            # Saved code is never run, so these animals go on only if it is passed again.
            description |= {
                "kind": "circuit with own equations",
                "equations": self.equations.describe(),
            }
        return description

    def populations(self, world: World) -> Sequence[PopulationInfo]:
        channels = Layout(self.circuit, world).channels
        return [
            PopulationInfo(name, population.region, sum(map(len, channels[name])))
            for name, population in self.circuit.populations.items()
        ]

    def signals(self, world: World) -> Mapping[str, SignalInfo]:
        return {name: probe.info for name, probe in probes(Layout(self.circuit, world)).items()}

    def check(self, world: World) -> None:
        for key, needed in (("command", world.actions), ("response", world.response)):
            if needed and getattr(self.circuit.body, key) is None:
                raise DescriptionError(
                    f"model: the experiment needs a circuit with body.{key}, the population whose "
                    "spikes are behaviour. Add it, or run two_loops."
                )
        Layout(self.circuit, world).check_limits()
        if self.equations != Equations():
            from basalganglia.spiking.engines import try_equations

            try_equations(self.circuit, world, self.equations, self.engine)

    def check_intervention(self, intervention: Intervention, *, where: str) -> None:
        find_targets(self.circuit, intervention, where=where)

    def create(self, world: World, seed: int) -> None:
        from basalganglia.spiking.engines import make_brain

        wiring, self.simulator = make_brain(self.circuit, world, self.equations, self.engine)
        self.layout = wiring.layout
        self._surgeon = Surgeon(wiring, self.simulator)
        self._individual = Individual(self.layout, seed)
        self._probes = probes(self.layout)
        self._condition = repr([])
        rest, threshold = float(self.circuit.cell.rest), float(self.circuit.cell.threshold)
        voltages = rest + (threshold - rest) * self._individual.per_cell("v")
        self.simulator.array("cells", "v")[:] = voltages

    def begin_session(
        self, seed: int, interventions: Sequence[Intervention], record: Sequence[str]
    ) -> None:
        simulator, body = self.simulator, self.circuit.body
        effective = sorted(each for each in interventions if each.dose)
        self._surgeon.prepare(self._individual, effective)
        # After surgery or a drug, receptors get time to adapt to the new resting dopamine.
        condition = repr([tuple(each) for each in effective])
        wait_s = float(body.home_cage if condition == self._condition else body.recovery)
        self._condition = condition
        simulator.seed(seed)
        simulator.run(simulator.steps(wait_s))

        self._origin, self._record, self._timeline = simulator.step, record, Timeline()
        self._senses = Senses(self.layout, simulator, self._timeline)
        self._lights = Lights(self._surgeon, simulator, self._timeline)
        self._muscles = Muscles(self.layout, simulator, self._timeline)
        self._vitals = Vitals(self.layout, simulator)
        for name in record:
            simulator.recorded[self.layout.cells(name)] = True

    def advance(self, observation: Observation, until_s: float) -> Action | None:
        simulator = self.simulator
        self._senses.observe(observation)
        end = self._origin + simulator.steps(until_s)
        while simulator.step < end:
            if simulator.step >= self._vitals.due:
                self._vitals.check()
            pause = min(end, self._timeline.catch_up(simulator.step), self._vitals.due)
            if name := self._muscles.finished(observation.actions):
                return Action(name, self._seconds(simulator.step))
            if fired := simulator.run(int(pause) - simulator.step):
                self._muscles.excite(fired)
        return None

    def stimulate(self, light: Intervention, duration_s: float) -> None:
        self._lights.shine(light, duration_s)

    def end_session(self) -> None:
        simulator = self.simulator
        simulator.recorded[:] = simulator.stops[:] = False
        # Every session then starts on a tick of the slowest clock, as a saved animal does.
        tick = simulator.steps(float(self.circuit.clocks.plasticity_step))
        try:
            simulator.run(-simulator.step % tick)
        finally:
            simulator.release()
        self._vitals.check_voltages()

    def read(self, signal: str) -> NDArray[np.float64]:
        return self._probes[signal].read(self.simulator)

    def prediction(self) -> float:
        return float(self.read("value")[0]) if "value" in self._probes else super().prediction()

    def take_spikes(self) -> Mapping[str, Spikes]:
        steps, cells = self.simulator.take_spikes().T
        spikes = {}
        for name in self._record:
            part = self.layout.cells(name)
            own = (cells >= part.start) & (cells < part.stop)
            spikes[name] = Spikes(
                (cells[own] - part.start).astype(np.int32), self._seconds(steps[own])
            )
        return spikes

    def fork(self) -> Self:
        twin = type(self)(self.circuit, self.engine, self.equations)
        twin.create(self.layout.world, self._individual.seed)
        twin.restore(self.state())
        return twin

    def state(self) -> dict[str, NDArray[Any]]:
        return save(self.layout, self.simulator) | {
            "seed": np.array(str(self._individual.seed)),
            "condition": np.array(self._condition),
        }

    def restore(self, state: Mapping[str, NDArray[Any]]) -> None:
        saved = dict(state)
        self._individual = Individual(self.layout, int(saved.pop("seed").item()))
        self._condition = saved.pop("condition").item()
        load(saved, self.layout, self.simulator)

    def _seconds(self, step: Any) -> Any:
        return (step - self._origin) / round(1 / self.simulator.dt_s, 6)
