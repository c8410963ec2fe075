"""Fits models to every subject, and compares them."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from rich.console import Console
from rich.progress import track

from basalganglia.runner.local import spread
from basalganglia.studies.fitting.candidates import Candidate
from basalganglia.studies.fitting.choices import Choices
from basalganglia.studies.fitting.curves import Curve
from basalganglia.studies.fitting.problems import ChoiceProblem, CurveProblem
from basalganglia.studies.fitting.search import Optimum, Range, maximise

STARTS = 6
_TIED_BIC = 1e-3


class Fit(NamedTuple):
    """The tables of a fit."""

    fits: pd.DataFrame
    """One row per subject and model: each parameter with its 95% interval, `log_likelihood`,
    `aic`, `bic`, and whether it is `identifiable` or else the `flag` that says why not."""
    comparison: pd.DataFrame
    """One row per model, best first: sums over subjects, and for how many it has the lowest BIC."""
    trials: pd.DataFrame
    """The `probability` of each choice that was made, or the `fitted` value of each response."""


def estimate(
    subjects: Mapping[str, Choices | Curve],
    chosen: Sequence[Candidate],
    *,
    starts: int = STARTS,
    intervals: bool = True,
    workers: int | None = None,
    progress: bool = True,
) -> Fit:
    """Fit every candidate to every subject."""
    tasks = [
        (name, data, candidate, starts, intervals)
        for name, data in subjects.items()
        for candidate in chosen
    ]
    done = dict(
        track(
            spread(_fit_one, tasks, workers), "Fitting", len(tasks),
            console=Console(stderr=True), disable=not progress,
        )
    )  # fmt: skip
    rows, trials = zip(*(done[position] for position in range(len(tasks))), strict=True)
    fits = pd.DataFrame(list(rows))
    keys = list(dict.fromkeys(key for candidate in chosen for key in candidate.free))
    ends = [f"{key}_{end}" for key in keys for end in ("low", "high")]
    first = ["subject", "model", *keys, "log_likelihood", "aic", "bic", "identifiable", "flag"]
    fits = fits.reindex(columns=list(dict.fromkeys([*first, *ends, *fits])))
    return Fit(fits, _comparison(fits), pd.concat(trials, ignore_index=True))


def is_best(fits: pd.DataFrame) -> pd.Series:
    """Mark each subject's lowest BIC. Models that tie, as several do on a bandit, all count."""
    return fits["bic"] < fits.groupby("subject")["bic"].transform("min") + _TIED_BIC


def _fit_one(
    subject: str, data: Choices | Curve, candidate: Candidate, starts: int, intervals: bool
) -> tuple[dict[str, Any], pd.DataFrame]:
    model, free, fixed = candidate
    problem = (
        ChoiceProblem(model, data, free, fixed)
        if isinstance(data, Choices)
        else CurveProblem(model, data, free, fixed)
    )
    labels, count = {"subject": subject, "model": model}, len(free) + problem.solved
    sizes = {"observations": data.observations, "missed": data.missed, "free_parameters": count}
    if not data.observations:
        return labels | sizes | {"identifiable": False, "flag": "no data"}, pd.DataFrame()
    optimum = maximise(problem, problem.ranges, starts, problem.deviance if intervals else None)
    more, trials = problem.details(optimum.values)
    flag = "too few trials" if data.observations <= count else data.fault()
    flag = flag or _unbounded(free, problem.ranges, optimum)
    row = {
        "log_likelihood": optimum.log_likelihood,
        "aic": 2 * count - 2 * optimum.log_likelihood,
        "bic": math.log(data.observations) * count - 2 * optimum.log_likelihood,
        "identifiable": not flag,
        "flag": flag,
    }
    for key, value, low, high in zip(free, *optimum[1:], strict=True):
        row |= {key: value, f"{key}_low": low, f"{key}_high": high}
    return labels | row | more | sizes, pd.DataFrame(labels | trials)


def _unbounded(free: Sequence[str], ranges: Sequence[Range], optimum: Optimum) -> str:
    """Name the parameters whose interval is their whole range, or runs to where the search ends."""
    loose = []
    for key, allowed, low, high in zip(free, ranges, optimum.low, optimum.high, strict=True):
        at_low, at_high = np.isclose([low, high], allowed[:2], rtol=1e-4)
        runs_out = allowed.open_ended and (at_high or (at_low and allowed.low < 0))
        if runs_out or (at_low and at_high):
            loose.append(key)
    return f"the data do not bound {', '.join(loose)}" if loose else ""


def _comparison(fits: pd.DataFrame) -> pd.DataFrame:
    fitted = fits.dropna(subset="bic")
    table = fitted.groupby("model", sort=False)[["log_likelihood", "aic", "bic"]].sum()
    return (
        table.assign(
            delta_bic=table["bic"] - table["bic"].min(),
            best_for=is_best(fitted).groupby(fitted["model"]).sum(),
            subjects=fitted["subject"].nunique(),
        )
        .sort_values("bic", kind="stable")
        .reset_index()
    )
