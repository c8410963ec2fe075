"""What the models of prediction expect on each trial, by the rules that they simulate with."""

import math

import numpy as np
from numpy.typing import NDArray

from basalganglia.models import kalman, mackintosh, pearce_hall, rescorla_wagner, td
from basalganglia.models.compiling import compiled
from basalganglia.studies.fitting.search import Floats

TRIAL_MODELS = ("rescorla_wagner", "pearce_hall", "mackintosh", "kalman")
RESCORLA_WAGNER, PEARCE_HALL, MACKINTOSH, KALMAN = range(len(TRIAL_MODELS))
TD_MODELS = ("td_presence", "td_csc", "td_microstimulus")
PARAMETERS = {
    "rescorla_wagner": ("alpha", "beta"),
    "pearce_hall": ("alpha", "learning_rate", "attention_rate"),
    "mackintosh": ("alpha", "learning_rate", "attention_rate"),
    "kalman": ("prior_variance", "diffusion_variance", "noise_variance"),
} | dict.fromkeys(TD_MODELS, ("learning_rate", "discount", "trace_decay"))
"""In the order of a `point`."""
_DIVERGED = 1e30


@compiled(error_model="numpy")
def trial_predictions(
    point: Floats, model: int, present: Floats, rewards: Floats, rows: NDArray[np.int64]
) -> Floats:
    """Return a trial-level model's prediction on each trial, before it learns from it.

    Each trial has the cues and reward of its row. Each model reads `point` as its `PARAMETERS`.
    """
    cues = present.shape[1]
    first, second, third = point[0], point[1], point[-1]
    weights, alpha, covariance = np.zeros(cues), np.full(cues, first), np.zeros((cues, cues))
    for cue in range(cues):
        covariance[cue, cue] = first
    predictions = np.empty(len(rows))
    for trial, row in enumerate(rows):
        shown, reward = present[row], rewards[row]
        predictions[trial] = rescorla_wagner.predict(weights, shown)
        if model == RESCORLA_WAGNER:
            rescorla_wagner.learn(weights, shown, reward, alpha, second)
        elif model == PEARCE_HALL:
            pearce_hall.learn(weights, alpha, shown, reward, second, third)
        elif model == MACKINTOSH:
            mackintosh.learn(weights, alpha, shown, reward, second, third)
        else:
            kalman.learn(weights, covariance, shown, reward, second, third)
    return predictions


@compiled(error_model="numpy")
def td_predictions(
    constants: Floats,
    basis: Floats,
    features: int,
    timing: tuple[int, int, int, int],
    present: Floats,
    rewards: Floats,
    rows: NDArray[np.int64],
) -> Floats:
    """Return a TD model's prediction at the end of each trial's cues, when the outcome is due.

    `timing` has the steps of the cues and of the wait after them, then the steps for which the
    model represents a cue and an outcome.
    """
    cues, (cue_steps, wait_steps, cue_end, outcome_end) = present.shape[1], timing
    weights, traces = np.zeros((cues + 1, features)), np.zeros((cues + 1, features))
    clocks, outputs = np.zeros((cues + 1, 4), np.int64), np.zeros(4)
    for stimulus in range(cues + 1):
        clocks[stimulus, td.AGE] = clocks[stimulus, td.BEFORE] = td.SILENT
    predictions = np.empty(len(rows))
    for trial, row in enumerate(rows):
        for cue in range(cues):
            if present[row, cue]:
                clocks[cue, td.AGE], clocks[cue, td.END] = 0, cue_end
        td.run_steps(weights, traces, clocks, outputs, basis, constants, 0.0, cue_steps)
        predictions[trial] = outputs[td.VALUE]
        if rewards[row] and outcome_end:
            clocks[cues, td.AGE], clocks[cues, td.END] = 0, outcome_end
        td.run_steps(weights, traces, clocks, outputs, basis, constants, rewards[row], wait_steps)
    return predictions


@compiled(error_model="numpy")
def regress(
    predictions: Floats,
    row: NDArray[np.int64],
    response: Floats,
    outcome: NDArray[np.int64],
    gains: Floats,
    fitted: Floats,
) -> tuple[float, float, float]:
    """Fit response = baseline + the outcome's gain * the row's mean prediction + Gaussian noise.

    Write the `gains` and `fitted` responses. Return the log likelihood, baseline and noise.
    """
    mean = np.zeros(len(response))
    for trial in range(len(row)):
        # A model that has diverged explains nothing.
        if abs(predictions[trial]) < _DIVERGED:
            mean[row[trial]] += predictions[trial] * len(response) / len(row)
    x, xx, xy = np.zeros(len(gains)), np.full(len(gains), 1e-100), np.zeros(len(gains))
    count = total = 0.0
    for at in range(len(response)):
        if not math.isnan(response[at]):
            count, total = count + 1, total + response[at]
            x[outcome[at]] += mean[at]
            xx[outcome[at]] += mean[at] ** 2
            xy[outcome[at]] += mean[at] * response[at]
    # Least squares, with the gains eliminated from the baseline's equation.
    top, bottom = total, count
    for kind in range(len(gains)):
        top, bottom = top - x[kind] * xy[kind] / xx[kind], bottom - x[kind] ** 2 / xx[kind]
    baseline = top / bottom if bottom > 1e-9 else total / count
    for kind in range(len(gains)):
        gains[kind] = (xy[kind] - baseline * x[kind]) / xx[kind]
    variance = 1e-20 * (total / count) ** 2 + 1e-100
    for at in range(len(response)):
        fitted[at] = baseline + gains[outcome[at]] * mean[at]
        if not math.isnan(response[at]):
            variance += (response[at] - fitted[at]) ** 2 / count
    return -count / 2 * (math.log(2 * math.pi * variance) + 1), baseline, math.sqrt(variance)
