"""One experiment at every point of a grid of parameters, lesion sizes or protocol values."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from basalganglia.errors import DescriptionError
from basalganglia.experiment import Experiment
from basalganglia.logs import write_csv
from basalganglia.results import Results
from basalganglia.results.folders import claimed
from basalganglia.results.recipe import Recipe
from basalganglia.runner import arguments, dispatch
from basalganglia.runner.job import Job, prepare
from basalganglia.runner.model import Model, checked_parameters
from basalganglia.studies import grid, measures, totals
from basalganglia.studies.measures import Measure

_POINTS_TO_JUDGE_BY = 100


def sweep(
    experiment: str | os.PathLike[str] | Experiment,
    model: "Model | None" = None,
    *,
    vary: Mapping[str, Iterable[Any] | str],
    measure: Measure | None = None,
    subjects: int | None = None,
    seed: int | None = None,
    parameters: Mapping[str, Any] | None = None,
    engine: str | None = None,
    start: Results | str | os.PathLike[str] | None = None,
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    scheduler: Any = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Run an experiment at every crossing of some values, with the same animals at each.

    Parameters
    ----------
    vary
        Values by key: a list, or text such as ``"1 s,2 s"`` or ``"0:1:5"`` (five steps from 0
        to 1). A key is one of the model's `parameters`, the size of a manipulation
        (``lesion.dls``), or a path into the experiment (``phases.training.sessions``).
    measure
        The name of one built-in measure, or a function from `Results` to a table of `subject`
        and numbers. The default is every built-in measure.
    out
        The folder to write: `sweep.csv`, and each point as an ordinary run under `points/`.
        Repeating an interrupted sweep finishes it.
    experiment, model, subjects, seed, parameters, engine, start, workers, scheduler, progress
        As in `run`.

    Returns
    -------
    pandas.DataFrame
        `point` (from 1), a column for each key, `subject`, the factors, `measure`, `phase` and
        `value`.

    Examples
    --------
    >>> table = sweep("yin2004", vary={"lesion.dls": [0, 0.5, 1]})  # doctest: +SKIP
    """
    points, folder = grid.points(vary), arguments.out_folder(out)
    dispatch.check_workers(workers, scheduler)
    experiment, _ = arguments.experiment_and_name(experiment)
    start, parameters = arguments.saved_animals(start), checked_parameters(parameters)
    for key in set(vary) & set(parameters):
        raise DescriptionError(f"vary {key}: it is also set to one value. Keep one of the two.")

    jobs: list[Job] = []
    for number, point in enumerate(points, start=1):
        design, changes = grid.apply(point, experiment)
        job = prepare(
            design, model, subjects=subjects, seed=seed, engine=engine, start=start,
            parameters={**parameters, **changes},
            out=folder and folder / "points" / f"{number:05d}",
        )  # fmt: skip
        measures.check(measure, job.recipe)
        if not jobs:
            _check_whole(job.recipe, points, experiment)
        jobs.append(replace(job, name=f"at {grid.label(point)}"))

    identity = {"points": points, "runs": [job.store.digest for job in jobs]}
    with claimed(folder, "sweep", identity):
        dispatch.simulate(jobs, workers=workers, scheduler=scheduler, progress=progress)
        table = _table(points, jobs, measure)
        if folder is not None:
            write_csv(table, folder / "sweep.csv")
    return table


def _table(points: list[grid.Point], jobs: list[Job], measure: Measure | None) -> pd.DataFrame:
    places = pd.DataFrame({"point": at} | point for at, point in enumerate(points, start=1))
    taken = {at: measures.take(job.results(), measure) for at, job in enumerate(jobs, start=1)}
    # A point may lack a measure: a devaluation of strength 0 has no ratio.
    taken = {at: rows for at, rows in taken.items() if len(rows)}
    measures.require_some(taken, measure)
    return places.merge(pd.concat(taken, names=["point"]).reset_index("point"), on="point")


def _check_whole(recipe: Recipe, points: list[grid.Point], experiment: Experiment) -> None:
    """Refuse a huge sweep at once, from its first run and a sample of its points."""
    for name in {"point", *points[0]} & set(recipe.factors):
        raise DescriptionError(f"factors.{name}: the table has a column of this name. Rename it.")
    sample = sorted(np.random.default_rng(0).permutation(len(points))[:_POINTS_TO_JUDGE_BY])
    designs = [grid.apply(points[at], experiment)[0] for at in sample]
    totals.require_within_limits(
        len(points), designs, [each.group for each in recipe.subjects], where="vary",
        fix="Use fewer values or subjects, or split the sweep",
    )  # fmt: skip
