"""One model on one subject's data: which parameters are free, and their likelihood."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from basalganglia import models
from basalganglia.interface import World
from basalganglia.models import td
from basalganglia.models.stepper import ENDED
from basalganglia.studies.fitting import choice_likelihood, curve_likelihood
from basalganglia.studies.fitting.choice_likelihood import FORGET_ALL, FORGET_CHOICES
from basalganglia.studies.fitting.choices import MISSED, Choices
from basalganglia.studies.fitting.curves import Curve
from basalganglia.studies.fitting.search import DEVIANCE, Floats, Range

WAIT_S = 30.0
"""Between trials, for the TD models."""

_RATE = Range(0, 1, bend=3)
_SLOW_RATE = Range(1e-4, 1, bend=7)
_VARIANCE = Range(1e-4, 1e4, bend=18, open_ended=True)


class Problem(ABC):
    """Holds the `fixed` parameters still, and the model's defaults where none is given."""

    solved = 0
    """How many more parameters the likelihood solves for by itself."""
    deviance = DEVIANCE
    """Twice the fall in log likelihood at the ends of a 95% interval."""

    def __init__(
        self, model: str, order: Collection[str], free: list[str], fixed: Mapping[str, Any]
    ) -> None:
        self.agent, self.free = models.named(model)(**fixed), free
        self._point = np.array([getattr(self.agent, key, 0.0) for key in order], float)
        self._columns = np.array([list(order).index(key) for key in free], int)
        self.ranges = [self._range(key) for key in free]

    def __call__(self, values: Floats) -> Floats:
        """Return the log likelihood for each row of the free parameters' `values`."""
        points = self._point[None].repeat(len(values), axis=0)
        points[:, self._columns] = values
        return self._log_likelihoods(points)

    @abstractmethod
    def details(self, values: Floats) -> tuple[dict[str, float], dict[str, Any]]:
        """Return further columns of the subject's row, and its rows of the table of trials."""

    @abstractmethod
    def _range(self, key: str) -> Range: ...

    @abstractmethod
    def _log_likelihoods(self, points: Floats) -> Floats: ...


class ChoiceProblem(Problem):
    """A model of choice, on a bandit or a two-step task."""

    def __init__(
        self, model: str, data: Choices, free: list[str], fixed: Mapping[str, Any]
    ) -> None:
        rewards = np.append(np.nan_to_num(data.reward), 0)
        self._span = float(np.ptp(rewards)) or 1.0
        super().__init__(model, choice_likelihood.PARAMETERS, free, fixed)
        self._data, self._model = data, choice_likelihood.MODELS.index(model)
        widths = np.array([data.options] + [data.second_options] * data.states)
        self._offered = (np.arange(widths.max()) < widths[:, None]).astype(float)
        self._trial, self._steps, self._rewards = _steps(data)
        self._chances = np.empty(len(self._steps))

    def details(self, values: Floats) -> tuple[dict[str, float], dict[str, Any]]:
        self(values[None])
        state = self._steps[:, choice_likelihood.STATE]
        chance = -float(np.log(self._offered.sum(axis=1))[state].sum())
        return {"chance_log_likelihood": chance}, {
            "trial": self._trial + 1,
            "stage": 1 + (state > 0),
            "probability": self._chances,
        }

    def _range(self, key: str) -> Range:
        # Values are in the units of the rewards, and so are the ranges that depend on them.
        return {
            "inverse_temperature": Range(0, 100 / self._span, bend=5, open_ended=True),
            "perseveration": Range(-2 * self._span, 2 * self._span, open_ended=True),
        }.get(key, _RATE if key.endswith("_rate") else Range(0, 1))

    def _log_likelihoods(self, points: Floats) -> Floats:
        trials = self._steps, self._rewards, self._chances
        if self._model in choice_likelihood.DELTA_RULE and not self._data.states:
            return choice_likelihood.bandit_log_likelihoods(points, self._data.options, *trials)
        return choice_likelihood.log_likelihoods(points, self._model, self._offered, *trials)


def _steps(data: Choices) -> tuple[NDArray[np.int64], NDArray[np.int64], Floats]:
    """Return the trial of each choice that was made, and what `log_likelihoods` takes of it."""
    made = data.choice != MISSED
    # A missed trial passes on its place as the start of a session.
    fresh = np.zeros(len(made), bool)
    fresh[made] = np.diff(np.cumsum(data.fresh)[made], prepend=-1) > 0
    parted = ~(data.follows & np.roll(made, 1))
    forget = np.select([fresh, parted], [FORGET_ALL, FORGET_CHOICES])
    onward = np.where(data.state == MISSED, ENDED, data.state + 1)
    first = np.broadcast_arrays(0, data.choice, onward, data.second_choice, forget)
    second = np.broadcast_arrays(onward, data.second_choice, ENDED, MISSED, 0)
    # Each trial's first choice, then its second.
    steps = np.column_stack([*first, *second]).astype(np.int64).reshape(-1, len(first))
    first_reward = np.where(onward == ENDED, np.nan, 0) if data.states else data.reward
    rewards = np.column_stack([first_reward, data.reward]).ravel()
    kept = np.flatnonzero(steps[:, choice_likelihood.ACTION] != MISSED)
    return kept // 2, steps[kept], rewards[kept]


class CurveProblem(Problem):
    """A model of prediction, on responses that are a straight line in its prediction."""

    def __init__(self, model: str, data: Curve, free: list[str], fixed: Mapping[str, Any]) -> None:
        # Only the product of the two rates matters, so alpha stands for it.
        whole_rate = {"beta": 1} if model == "rescorla_wagner" else {}
        super().__init__(model, curve_likelihood.PARAMETERS[model], free, whole_rate | dict(fixed))
        self._data, self._model, self._fitted = data, model, np.empty(len(data.response))
        self._outcomes, self._outcome = np.unique(data.outcome, return_inverse=True)
        self._gains, self.solved = np.empty(len(self._outcomes)), 2 + len(self._outcomes)
        # Curves have few points and an unknown noise, so the limit comes from Student's t.
        spare = max(1, data.observations - len(free) - self.solved + 1)
        self.deviance = data.observations * np.log1p(stdtrit(spare, 0.975) ** 2 / spare)
        if isinstance(self.agent, td.TemporalDifference):
            self._timing = _timing(self.agent, data.cue_duration_s)

    def details(self, values: Floats) -> tuple[dict[str, float], dict[str, Any]]:
        self(values[None])
        names = ["baseline", "noise", *(f"gain_{each}".rstrip("_") for each in self._outcomes)]
        return dict(zip(names, [*self._line, *self._gains], strict=True)), {
            "trial": self._data.trial,
            "cue": self._data.cue,
            "response": self._data.response,
            "fitted": self._fitted,
        }

    def _range(self, key: str) -> Range:
        if key.endswith("_variance"):
            return _VARIANCE
        return _SLOW_RATE if key in ("alpha", "beta", "learning_rate") else _RATE

    def _log_likelihoods(self, points: Floats) -> Floats:
        totals, data = np.empty(len(points)), self._data
        for at, point in enumerate(points):
            totals[at], *self._line = curve_likelihood.regress(
                self._predictions(point), data.row, data.response, self._outcome, self._gains,
                self._fitted,
            )  # fmt: skip
        return totals

    def _predictions(self, point: Floats) -> Floats:
        agent, trials = self.agent, (self._data.present, self._data.reward, self._data.row)
        if not isinstance(agent, td.TemporalDifference):
            model = curve_likelihood.TRIAL_MODELS.index(self._model)
            return curve_likelihood.trial_predictions(point, model, *trials)
        constants = np.concatenate([point, agent.constants[len(point) :]])
        return curve_likelihood.td_predictions(
            constants, agent.basis, agent.features(), self._timing, *trials
        )


def _timing(agent: td.TemporalDifference, cue_duration_s: float) -> tuple[int, int, int, int]:
    """Show the agent one cue and one outcome, to see for how long it represents each."""
    agent.create(World(cues=("cue",), outcomes=("outcome",)), 0)
    agent.begin_session(0, (), ())
    cue_steps = agent.steps_in(cue_duration_s)
    agent.cue_on(0)
    agent.clocks[0, td.AGE] = cue_steps
    agent.cue_off(0)
    agent.outcome(1)
    cue_end, outcome_end = agent.clocks[:, td.END].tolist()
    return cue_steps, agent.steps_in(WAIT_S), cue_end, outcome_end
