"""One animal's way through an experiment. This is the unit of work that a worker gets."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from basalganglia.experiment import Experiment, Phase
from basalganglia.experiment.manipulation import worth
from basalganglia.experiment.replay import CLOCK_DECIMALS
from basalganglia.interface import Agent, Spikes, World
from basalganglia.results.recipe import Subject, manipulations_on
from basalganglia.results.store import Store, write_state
from basalganglia.results.writer import TableWriter
from basalganglia.runner.progress import Meter, expected_session_s
from basalganglia.seeds import derive
from basalganglia.session import run_session
from basalganglia.tasks import Event, task_for


@dataclass(frozen=True)
class Lab:
    """What all the animals of a run share."""

    template: Agent
    experiment: Experiment
    world: World
    values: Mapping[str, float]
    recorded: Mapping[str, tuple[str, ...]]
    seed: int
    store: Store
    start: Store | None

    def expected_s(self, subject: Subject) -> float:
        """Guess how much simulated time an animal needs."""
        return sum(
            phase.sessions_of(subject.group) * expected_session_s(phase, subject.group)
            for phase in self.experiment.phases_of(subject.group)
        )


def live(lab: Lab, subject: Subject) -> None:
    """Take one animal through all its phases, and store it."""
    animal = copy.deepcopy(lab.template)
    animal.create(lab.world, subject.body_seed)
    if lab.start is not None and subject.saved_as is not None:
        animal.restore(lab.start.read_state(subject.saved_as))
    meter = Meter(lab.store.unfinished, subject.number, lab.expected_s(subject))
    with lab.store.writing(subject.number) as folder:
        with TableWriter(folder) as writer:
            log = _Log(writer, meter)
            for phase in lab.experiment.phases_of(subject.group):
                _run_phase(lab, subject, phase, animal.fork() if phase.probe else animal, log)
        write_state(folder, animal.state())


def _run_phase(lab: Lab, subject: Subject, phase: Phase, animal: Agent, log: "_Log") -> None:
    experiment, group = lab.experiment, subject.group
    manipulations = manipulations_on(subject, experiment, phase)
    wanted = experiment.signals_in(phase)
    offered = animal.signals(lab.world) if wanted else {}
    signals = {name: rate_hz for name, rate_hz in wanted.items() if name in offered}
    expected_s = expected_session_s(phase, group)
    # A saved animal that goes on in a phase of the same name gets new sessions, not a replay.
    earlier = subject.history.sessions.get(phase.name, 0)
    for session in range(1, phase.sessions_of(group) + 1):
        seed_of = partial(
            derive, lab.seed, group, subject.number_in_group, phase.name, earlier + session
        )
        log.begin(phase.name, session, phase.origin_s(group, session), expected_s)
        duration_s = run_session(
            animal,
            task_for(phase, group, seed_of("task"), experiment.maze, session, lab.world),
            log,
            seed=seed_of("agent"),
            worth=worth(lab.values, manipulations),
            manipulations=manipulations,
            record=lab.recorded[phase.name],
            signals=signals,
            response=lab.world.response,
        )
        log.end(duration_s)


class _Log:
    """Labels a session's rows for the writer, and keeps the progress bar informed."""

    def __init__(self, writer: TableWriter, meter: Meter) -> None:
        self._writer, self._meter = writer, meter
        self._done_s = 0.0

    def begin(self, phase: str, session: int, origin_s: float, expected_s: float) -> None:
        self._session, self._origin_s, self._expected_s = (phase, session), origin_s, expected_s

    def _clock(self, time_s: float) -> float:
        """Put a time on the clock of a replayed log."""
        return round(time_s + self._origin_s, CLOCK_DECIMALS) if self._origin_s else time_s

    def end(self, duration_s: float) -> None:
        self._writer.add_row("sessions", (*self._session, duration_s))
        self._done_s += self._expected_s
        self._meter.reach(self._done_s)

    def trial(self, trial: int, trial_type: str, start_s: float, prediction: float) -> None:
        self._writer.add_row(
            "trials", (*self._session, trial, trial_type, self._clock(start_s), prediction)
        )

    def event(self, trial: int | None, time_s: float, kind: str, name: str, value: float) -> None:
        self._writer.add_row(
            "events", (*self._session, trial, self._clock(time_s), kind, name, value)
        )

    def delivery(self, trial: int | None, time_s: float, event: Event) -> None:
        details = (event.name, event.amount, event.kind == "outcome", event.earned_by)
        self._writer.add_row("deliveries", (*self._session, trial, self._clock(time_s), *details))

    def sample(
        self, trial: int | None, signal: str, time_s: float, values: NDArray[np.float64]
    ) -> None:
        self._writer.add_sample(signal, (*self._session, trial, self._clock(time_s)), values)

    def spikes(self, spikes: Mapping[str, Spikes], until_s: float) -> None:
        if self._origin_s:
            spikes = {
                name: Spikes(neuron, np.round(np.add(time_s, self._origin_s), CLOCK_DECIMALS))
                for name, (neuron, time_s) in spikes.items()
            }
        self._writer.add_spikes(*self._session, spikes)
        self._meter.reach(self._done_s + min(until_s, self._expected_s))
