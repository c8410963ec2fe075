"""Checks of a design before its data are fitted: simulate known models, and fit them."""

import os
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from basalganglia.errors import DescriptionError, require_known
from basalganglia.experiment import Experiment
from basalganglia.runner import arguments, dispatch
from basalganglia.runner.job import prepare
from basalganglia.seeds import derive
from basalganglia.studies import grid, totals
from basalganglia.studies.fitting.candidates import (
    CHOICE_MODELS,
    adjustable,
    candidates,
    model_names,
)
from basalganglia.studies.fitting.choices import Choices, choices_in, read_choices
from basalganglia.studies.fitting.estimation import estimate, is_best

Ranges = Mapping[str, tuple[float, float]]
USUAL_RANGES: Ranges = {
    "learning_rate": (0.05, 0.8),
    "inverse_temperature": (2, 10),
    "trace_decay": (0, 1),
    "weight": (0, 1),
}


def parameter_recovery(
    model: str = "q_learning",
    experiment: str | os.PathLike[str] | Experiment = "bandit_drift",
    *,
    subjects: int = 50,
    trials: int | None = None,
    ranges: Ranges | None = None,
    seed: int = 0,
    workers: int | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Simulate subjects with known parameters, and fit them.

    Parameters
    ----------
    model
        A model of choice.
    experiment
        A bandit or two-step task, as in `run`.
    subjects
        How many to simulate, each with its own parameters.
    trials
        Runs in each session, in place of the experiment's.
    ranges
        The lowest and highest true value, by parameter. Values are drawn uniformly. A parameter
        that is not usually fitted is fitted if it is named here.
    seed, workers, progress
        As in `run`.

    Returns
    -------
    pandas.DataFrame
        One row per subject and `parameter`: `true`, `fitted`, the interval's `low` and `high`,
        and whether the subject was `identifiable`.

    Examples
    --------
    >>> table = parameter_recovery("q_learning", trials=600)  # doctest: +SKIP
    >>> table.groupby("parameter")[["true", "fitted"]].corr()  # doctest: +SKIP
    """
    names, ranges = model_names(model), ranges or {}
    if len(names) > 1:
        raise DescriptionError("model: give one. To tell several apart, use model_recovery.")
    design = _design(experiment, trials, names, ranges)
    truth, data = _simulate(names[0], design, subjects, ranges, seed, workers, progress)
    chosen = candidates(names, data, list(ranges), {})
    fits = estimate(data, chosen, workers=workers, progress=progress).fits
    return pd.DataFrame(
        {
            "subject": number,
            "parameter": key,
            "true": true,
            "fitted": row[key],
            "low": row[f"{key}_low"],
            "high": row[f"{key}_high"],
            "identifiable": row["identifiable"],
        }
        for number, (row, values) in enumerate(zip(fits.iloc, truth, strict=True), start=1)
        for key, true in values.items()
    )


def model_recovery(
    models: Iterable[str] = ("sarsa", "model_based", "hybrid"),
    experiment: str | os.PathLike[str] | Experiment = "two_step",
    *,
    subjects: int = 20,
    trials: int | None = None,
    ranges: Ranges | None = None,
    seed: int = 0,
    workers: int | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Simulate `subjects` of each model, and count which model has the lowest BIC for them.

    Parameters
    ----------
    models
        Models of choice. Each is simulated, and all are fitted to its subjects.
    experiment, subjects, trials, ranges, seed, workers, progress
        As in `parameter_recovery`. A range applies to each model that has the parameter.

    Returns
    -------
    pandas.DataFrame
        One row for each `simulated` and `fitted` model, with the `share` of subjects that it fits
        best. Models that tie split the subject.
    """
    names, ranges = model_names(models), ranges or {}
    design = _design(experiment, trials, names, ranges)
    rows = []
    for name in names:
        _, data = _simulate(name, design, subjects, ranges, seed, workers, progress)
        chosen = candidates(names, data, list(ranges), {})
        fits = estimate(data, chosen, intervals=False, workers=workers, progress=progress).fits
        best = is_best(fits)
        credit = best / best.groupby(fits["subject"]).transform("sum")
        shares = credit.groupby(fits["model"], sort=False).mean()
        rows += [(name, fitted, share) for fitted, share in shares.items()]
    return pd.DataFrame(rows, columns=["simulated", "fitted", "share"])


def _design(
    experiment: str | os.PathLike[str] | Experiment,
    trials: int | None,
    names: Sequence[str],
    ranges: Ranges,
) -> Experiment:
    design, where = arguments.experiment_and_name(experiment)
    require_known(names[0], CHOICE_MODELS, kind="model of choice", where="model")
    if design.factors or not all(phase.runs for phase in design.phases):
        raise DescriptionError(f"{where}: give a bandit or two-step task with one group.")
    known = {key for name in names for key in adjustable(name, _is_two_step(design))[1]}
    for key, ends in ranges.items():
        require_known(key, known, kind="parameter that acts in this task", where="ranges")
        is_pair = np.shape(ends) == (2,) and all(isinstance(end, Real) for end in ends)
        if not is_pair or not ends[0] <= ends[1]:
            raise DescriptionError(f"ranges, {key}: got {ends!r}. Give (lowest, highest).")
    if trials is None:
        return design
    runs = arguments.whole_number(trials, "trials", least=1)
    return grid.apply({f"phases.{phase.name}.runs": runs for phase in design.phases}, design)[0]


def _is_two_step(design: Experiment) -> bool:
    moves = design.maze.moves if design.maze else ()
    return len({move.origin for move in moves if move.actions}) > 1


def _simulate(
    model: str,
    design: Experiment,
    subjects: int,
    ranges: Ranges,
    seed: int,
    workers: int | None,
    progress: bool,
) -> tuple[list[dict[str, Any]], dict[str, Choices]]:
    subjects = arguments.whole_number(subjects, "subjects", least=1)
    totals.require_within_limits(
        subjects, [design], [{}], where="subjects", fix="Use fewer subjects or trials"
    )
    seed = arguments.whole_number(seed, "seed", least=0)
    usual, every = adjustable(model, _is_two_step(design))
    ends = {key: {**USUAL_RANGES, **ranges}[key] for key in every if key in (*usual, *ranges)}
    truth, jobs = [], []
    for number in range(subjects):
        own = derive(seed, "recovery", model, number)
        random = np.random.default_rng(own)
        truth.append({key: random.uniform(*each) for key, each in ends.items()})
        jobs.append(prepare(design, model, subjects=1, seed=own, parameters=truth[-1]))
    dispatch.simulate(jobs, workers=workers, progress=progress)
    table = pd.concat(choices_in(job.results()).assign(subject=at) for at, job in enumerate(jobs))
    return truth, read_choices(table, {}, {}, (), reset=False)
