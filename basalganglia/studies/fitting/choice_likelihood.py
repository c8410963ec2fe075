"""The chance of a subject's choices, under the update rules that the models simulate with.

State 0 is the first choice, and the second-stage states of a two-step task follow it.
"""

import math

import numpy as np
from numpy.typing import NDArray

from basalganglia.models import actor_critic, q_learning, sarsa, successor
from basalganglia.models.choice import best, softmax
from basalganglia.models.cognitive_map import learn_transition
from basalganglia.models.cognitive_map import track as delta_rule
from basalganglia.models.compiling import compiled
from basalganglia.models.model_based import plan
from basalganglia.models.stepper import ENDED
from basalganglia.studies.fitting.search import Floats

MODELS = ("q_learning", "sarsa", "actor_critic", "model_based", "hybrid", "successor")
Q_LEARNING, SARSA, ACTOR_CRITIC, MODEL_BASED, HYBRID, SUCCESSOR = range(len(MODELS))
PARAMETERS = (
    "learning_rate", "inverse_temperature", "perseveration", "discount", "trace_decay", "weight",
    "transition_rate", "actor_rate",
)  # fmt: skip
"""In the order of a row of `points`."""
DELTA_RULE = (Q_LEARNING, SARSA)
"""The models that come down to the delta rule when every run is one choice."""
STATE, ACTION, NEXT_STATE, NEXT_ACTION, FORGET = range(5)
"""The columns of `steps`, which has a row for each choice. A negative state or action is none."""
FORGET_CHOICES, FORGET_ALL = 1, 2
"""What to forget before a choice, if anything: the last choices, or all that was learned too."""


@compiled(error_model="numpy")
def log_likelihoods(
    points: Floats,
    model: int,
    offered: Floats,
    steps: NDArray[np.int64],
    rewards: Floats,
    chances: Floats,
) -> Floats:
    """Return the log likelihood at each row of `points`, and leave each step's in `chances`.

    A step whose reward is NaN is scored, and teaches nothing.
    """
    totals = np.zeros(len(points))
    states, actions = offered.shape
    values, traces = np.zeros((states, actions)), np.zeros((states, actions))
    critic, critic_traces = np.zeros((states, 1)), np.zeros((states, 1))
    paid, tries = np.zeros((states, actions)), np.zeros((states, actions))
    transitions, planned = np.zeros((states, actions, states)), np.zeros((states, actions))
    successors, features = np.zeros((states, actions, states * actions)), np.zeros(states * actions)
    no_prizes, last = np.zeros(states), np.empty(states, np.int64)
    here, leaning, choosing = np.empty(actions), np.empty(actions), np.empty(actions)
    plans = model in (MODEL_BASED, HYBRID)
    for point in range(len(points)):
        rate, beta, perseveration, discount, decay, weight, transition_rate, actor = points[point]
        share = weight if model == HYBRID else 1.0 if plans else 0.0
        total, product = 0.0, 1.0
        for step in range(len(steps)):
            state, action, onward = steps[step, STATE], steps[step, ACTION], steps[step, NEXT_STATE]
            onward_action, forget, reward = (
                steps[step, NEXT_ACTION],
                steps[step, FORGET],
                rewards[step],
            )
            if forget:
                last[:] = -1
            if forget == FORGET_ALL:
                values[:] = critic[:] = paid[:] = tries[:] = traces[:] = critic_traces[:] = 0
                transitions[:] = successors[:] = 0

            if plans and state == 0:
                plan(transitions, paid, no_prizes, offered, discount, planned)
            elif model == SUCCESSOR:
                _successor_values(successors, paid, values)
            for each in range(actions):
                here[each] = offered[state, each]
                leaning[each] = (1 - share) * values[state, each] + share * planned[state, each]
            if last[state] >= 0:
                leaning[last[state]] += perseveration
            softmax(leaning, here, beta, choosing)
            last[state], chances[step] = action, choosing[action]
            total, product = _gather(total, product, choosing[action])

            known = not math.isnan(reward)
            if known and model == Q_LEARNING:
                q_learning.learn(
                    values, traces, offered, state, action, reward, onward, rate, discount, decay
                )
            elif known and model == ACTOR_CRITIC:
                actor_critic.learn(
                    values, traces, critic, critic_traces, choosing, state, action, reward, onward,
                    rate, actor, discount, decay,
                )  # fmt: skip
            elif known and model in (SARSA, HYBRID) and (onward < 0 or onward_action >= 0):
                sarsa.learn(
                    values, traces, state, action, reward, onward, onward_action, rate, discount,
                    decay,
                )  # fmt: skip
            elif known and model == SUCCESSOR:
                _features(successors, values, offered, state, action, onward, discount, features)
                successor.learn(successors, features, state, action, ENDED, 0, rate, discount)
            if known and (plans or model == SUCCESSOR):
                delta_rule(paid[state, action : action + 1], rewards[step : step + 1], rate)
                tries[state, action] += 1
                learn_transition(
                    transitions[state, action], onward, tries[state, action], transition_rate
                )
            if not known or (onward >= 0 and onward_action < 0):
                traces[:] = critic_traces[:] = 0
        totals[point] = total + math.log(product)
    return totals


@compiled(error_model="numpy")
def bandit_log_likelihoods(
    points: Floats, options: int, steps: NDArray[np.int64], rewards: Floats, chances: Floats
) -> Floats:
    """Do as `log_likelihoods`, several times faster, for the `DELTA_RULE` models on a bandit.

    It needs no traces and one exponential fewer, so it alone writes its rules out again.
    """
    totals, values = np.zeros(len(points)), np.zeros(options)
    for point in range(len(points)):
        rate, beta, perseveration = points[point, 0], points[point, 1], points[point, 2]
        total, product, last = 0.0, 1.0, -1
        for step in range(len(steps)):
            action, forget, reward = steps[step, ACTION], steps[step, FORGET], rewards[step]
            if forget:
                last = -1
            if forget == FORGET_ALL:
                values[:] = 0
            own = values[action] + perseveration * (action == last)
            odds = 1.0
            for other in range(options):
                if other != action:
                    odds += math.exp(beta * (values[other] + perseveration * (other == last) - own))
            last, chances[step] = action, 1 / odds
            total, product = _gather(total, product, 1 / odds)
            if not math.isnan(reward):
                values[action] += rate * (reward - values[action])
        totals[point] = total + math.log(product)
    return totals


@compiled(forceinline=True)
def _gather(total: float, product: float, chance: float) -> tuple[float, float]:
    """Add a chance to total + log(product), so that one logarithm serves many choices."""
    product *= max(chance, 1e-200)
    return (total + math.log(product), 1.0) if product < 1e-100 else (total, product)


@compiled(error_model="numpy")
def _successor_values(successors: Floats, paid: Floats, out: Floats) -> None:
    """Weigh the expected arrivals, one for each last choice, by what each pays."""
    states, actions = out.shape
    for state in range(states):
        for action in range(actions):
            out[state, action] = 0.0
            for goal in range(states * actions):
                pays = paid[goal // actions, goal % actions]
                out[state, action] += successors[state, action, goal] * pays


@compiled(error_model="numpy")
def _features(
    successors: Floats,
    values: Floats,
    offered: Floats,
    state: int,
    action: int,
    onward: int,
    discount: float,
    out: Floats,
) -> None:
    """Write a step's arrivals. Where the animal would draw among tied actions, take their mean."""
    for goal in range(len(out)):
        out[goal] = onward < 0 and goal == state * values.shape[1] + action
    if onward < 0:
        return
    top, tied = best(values[onward], offered[onward]), 0
    for each in range(values.shape[1]):
        if offered[onward, each] > 0 and values[onward, each] == top:
            tied += 1
            for goal in range(len(out)):
                out[goal] += (discount * successors[onward, each, goal] - out[goal]) / tied
