"""The closed loop: one agent, one task, one session."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from basalganglia.errors import DescriptionError
from basalganglia.experiment import Manipulation
from basalganglia.experiment.fields import FrozenTable
from basalganglia.interface import Action, Agent, Delivery, Observation, Spikes
from basalganglia.tasks import Event, Task
from basalganglia.tasks.lasers import Lasers
from basalganglia.tasks.sampler import Sampler

HANDOVER_S = 60.0
"""Spikes leave the agent this often, so that a long session needs no more memory than a short."""
ROUNDING_S = 0.05
"""How far outside the time it was given an agent may act, by rounding to its own step."""
MOST_ACTIONS_AT_ONCE = 1_000


class Log(Protocol):
    """Where a session writes what happens, as it happens."""

    def trial(self, trial: int, trial_type: str, start_s: float, prediction: float) -> None: ...

    def event(
        self, trial: int | None, time_s: float, kind: str, name: str, value: float
    ) -> None: ...

    def delivery(self, trial: int | None, time_s: float, event: Event) -> None: ...

    def sample(
        self, trial: int | None, signal: str, time_s: float, values: NDArray[np.float64]
    ) -> None: ...

    def spikes(self, spikes: Mapping[str, Spikes], until_s: float) -> None: ...


def run_session(
    agent: Agent,
    task: Task,
    log: Log,
    *,
    seed: int,
    worth: Mapping[str, float],
    manipulations: Sequence[Manipulation] = (),
    record: Sequence[str] = (),
    signals: Mapping[str, float] | None = None,
    response: str | None = None,
) -> float:
    """Let `agent` behave in `task` until the task ends, and return the duration in seconds.

    Of the `manipulations`, this applies those on the brain. `signals` gives rates in Hz.
    """
    lasting = [each.intervention for each in manipulations if each.on is None]
    agent.begin_session(seed, tuple(filter(None, lasting)), record)
    try:
        lasers = Lasers(manipulations)
        return _Session(agent, task, log, worth, lasers, signals or {}, response).run()
    finally:
        agent.end_session()


class _Session:
    def __init__(
        self,
        agent: Agent,
        task: Task,
        log: Log,
        worth: Mapping[str, float],
        lasers: Lasers,
        signals: Mapping[str, float],
        response: str | None,
    ) -> None:
        self.agent, self.task, self.log = agent, task, log
        self.worth, self.lasers, self.response = FrozenTable(worth), lasers, response
        self.sampler = Sampler(agent, signals, self.keep_sample)
        self.now_s = 0.0
        self.ended = False
        self.cues: frozenset[str] = frozenset()
        self.deliveries: list[Delivery] = []
        self.arrived = False
        self.trial = 0
        self.trial_type = ""
        self.trial_start_s = 0.0
        self.actions_at_once = 0

    def run(self) -> float:
        handover_s = HANDOVER_S
        while not self.ended:
            if self.task.timer_s <= self.now_s:
                self.apply(self.task.on_timer())
            elif self.lasers.timer_s <= self.now_s:
                self.switch_light()
            elif handover_s <= self.now_s:
                self.log.spikes(self.agent.take_spikes(), self.now_s)
                handover_s += HANDOVER_S
            else:
                self.advance(min(self.task.timer_s, self.lasers.timer_s, handover_s))
        self.sampler.catch_up(self.now_s)
        for light in self.lasers.shining():
            self.write("light_off", light.label)
        if self.deliveries:
            # An outcome earned in the last instant has its row, so the animal gets it too.
            self.agent.advance(self.observe(frozenset()), self.now_s)
        self.log.spikes(self.agent.take_spikes(), self.now_s)
        return self.now_s

    def observe(self, actions: frozenset[str]) -> Observation:
        deliveries, self.deliveries = tuple(self.deliveries), []
        arrived, self.arrived = self.arrived, False
        place = self.task.place
        return Observation(self.cues, actions, deliveries, self.worth, place, arrived)

    def advance(self, until_s: float) -> None:
        action = self.live(self.observe(self.task.actions), until_s)
        if action is None:
            self.now_s = until_s
            return
        if fault := self.fault(action, until_s):
            name = type(self.agent).__name__
            raise DescriptionError(f"{name}.advance returned {action!r}{fault}")
        self.now_s = min(max(float(action.time_s), self.now_s), until_s)
        self.write("action", action.name)
        self.notice("action", action.name)
        answer = self.task.on_response if action.name == self.response else self.task.on_action
        self.apply(answer(Action(action.name, self.now_s)))

    def live(self, observation: Observation, until_s: float) -> Action | None:
        """Advance the agent, with pauses for samples that the task and its clock never see."""
        self.sampler.catch_up(self.now_s)
        while (pause_s := self.sampler.timer_s) < until_s:
            if (action := self.agent.advance(observation, pause_s)) is not None:
                return action
            self.sampler.catch_up(pause_s)
            if observation.outcomes or observation.arrived:
                observation = replace(observation, outcomes=(), arrived=False)
        return self.agent.advance(observation, until_s)

    def keep_sample(self, signal: str, time_s: float, values: NDArray[np.float64]) -> None:
        self.log.sample(self.trial or None, signal, time_s, values)

    def switch_light(self) -> None:
        _, on, _, light = self.lasers.take()
        self.write("light_on" if on else "light_off", light.label, light.dose if on else math.nan)
        if on and light.dose and light.intervention and light.duration_s:
            self.agent.stimulate(light.intervention, light.duration_s)

    def notice(self, kind: str, name: str) -> None:
        self.lasers.notice(kind, name, self.trial_type, self.now_s)

    def fault(self, action: Action, until_s: float) -> str | None:
        """Say what is wrong with what the agent returned, if anything."""
        if not isinstance(action, Action):
            return ". Return an Action(name, time_s), or None."
        if action.name not in self.task.actions and action.name != self.response:
            return ", which is unavailable. Use observation.actions."
        if not self.now_s - ROUNDING_S <= action.time_s <= until_s + ROUNDING_S:
            return f". Act from {self.now_s:g} s to until_s ({until_s:g} s), or return None."
        self.actions_at_once = self.actions_at_once + 1 if action.time_s <= self.now_s else 0
        if self.actions_at_once > MOST_ACTIONS_AT_ONCE:
            return " again and again. Let time pass between actions."
        return None

    def apply(self, events: Sequence[Event]) -> None:
        for event in events:
            match event.kind:
                case "cue_on":
                    self.cues |= {event.name}
                    self.write(event.kind, event.name)
                    self.notice("cue", event.name)
                case "cue_off":
                    self.cues -= {event.name}
                    self.write(event.kind, event.name)
                case "outcome":
                    self.deliveries.append(Delivery(event.name, event.amount))
                    self.write(event.kind, event.name, event.amount * self.worth[event.name])
                    self.notice("outcome", event.name)
                    self.note_due(event)
                case "omitted":
                    self.note_due(event)
                case "enter" | "leave" | "timeout":
                    self.arrived = event.kind == "enter"
                    self.write(event.kind, event.name)
                    self.notice(event.kind, event.name)
                case "logged":
                    self.write(event.kind, event.name)
                case "trial":
                    self.trial += 1
                    self.trial_type, self.trial_start_s = event.name, self.now_s
                    self.notice("trial", "")
                case "predict":
                    prediction = float(self.agent.prediction())
                    self.log.trial(self.trial, self.trial_type, self.trial_start_s, prediction)
                case "end":
                    self.ended = True

    def note_due(self, event: Event) -> None:
        self.log.delivery(self.trial or None, self.now_s, event)
        self.notice("due", event.name)

    def write(self, kind: str, name: str, value: float = math.nan) -> None:
        self.log.event(self.trial or None, self.now_s, kind, name, value)
