"""Power against animals per group, from experiments drawn out of one pool of simulated animals.

Animals drawn from the pool without replacement are an honest sample of the model's population,
so the estimate is unbiased at any pool size, and assumes no distribution.
"""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from basalganglia.errors import DescriptionError
from basalganglia.experiment import Experiment, limits
from basalganglia.logs import write_csv
from basalganglia.results import Results
from basalganglia.results.folders import claimed
from basalganglia.results.recipe import Recipe
from basalganglia.runner import arguments, dispatch
from basalganglia.runner.job import prepare
from basalganglia.runner.model import Model
from basalganglia.seeds import derive
from basalganglia.studies import measures
from basalganglia.studies.contrast import Cell, Contrast, p_values, planned
from basalganglia.studies.measures import Measure

SIZES = (4, 6, 8, 12, 16)
LARGEST_SIZE = 500
# The pool, in multiples of the largest size. A spiking animal costs seconds.
_LEAST_POOL, _SPIKING_POOL, _CHEAP_POOL = 2, 4, 25
_EXPERIMENTS, _BOOTSTRAPS, _EXPERIMENTS_PER_BOOTSTRAP = 4000, 200, 400


def power(
    experiment: str | os.PathLike[str] | Experiment | Results,
    model: "Model | None" = None,
    *,
    measure: Measure,
    contrast: Mapping[str, Sequence[str] | str],
    only: Mapping[str, str] | None = None,
    phase: str | None = None,
    sizes: Iterable[int] = SIZES,
    alpha: float = 0.05,
    subjects: int | None = None,
    seed: int | None = None,
    parameters: Mapping[str, Any] | None = None,
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    scheduler: Any = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Estimate how often a two-sided t test of a contrast is significant, at each group size.

    Parameters
    ----------
    experiment
        The design, as in `run`; or `Results`, whose animals are then the pool.
    measure
        The name of a built-in measure, or a function from `Results` to a table of `subject` and
        one column of numbers.
    contrast
        Two levels of a factor, as in ``{"surgery": ["sham", "lesion"]}``. Two factors give their
        interaction. The factor ``phase`` compares two phases within each animal.
    only
        One level of other factors. Those that are not named are averaged over.
    phase
        The phase to measure. The default is the last that has the measure.
    sizes
        Numbers of animals per group.
    alpha
        The test's level.
    subjects
        The pool, per group: at least twice the largest size. The default is 4 times it for a
        circuit, and 25 times it for other models.
    parameters
        As in `run`. ``body.variation`` (``variation`` in a textbook model) states how much
        animals differ.
    out
        The folder to write: `power.csv`, and the pool as an ordinary run in `pool/`. Another
        contrast of the same pool needs no simulation, and replaces the table.
    model, seed, workers, scheduler, progress
        As in `run`.

    Returns
    -------
    pandas.DataFrame
        One row per size: `animals_per_group`, `power`, and `power_low` and `power_high`, a 95%
        interval for the pool's own chance. Then the contrast's mean `effect`, the
        `standard_deviation` between animals, and the `missing` share that gave no value.

    Examples
    --------
    >>> power(
    ...     "yin2004", measure="press_per_minute", only={"surgery": "lesion"},
    ...     contrast={"reward": ["valued", "devalued"]},
    ... )  # doctest: +SKIP
    """
    sizes, folder = _checked(sizes, alpha), arguments.out_folder(out)
    dispatch.check_workers(workers, scheduler)
    if isinstance(experiment, Results):
        if any(each is not None for each in (model, subjects, seed, parameters or None)):
            raise DescriptionError(
                "experiment: these results are the pool. Leave out the model, subjects, seed and "
                "parameters."
            )
        jobs, pool = [], experiment
    else:
        job_of = partial(
            prepare, experiment, model, seed=seed, parameters=parameters,
            out=folder and folder / "pool",
        )  # fmt: skip
        if subjects is None:
            spiking = job_of(subjects=1).recipe.populations
            subjects = sizes[-1] * (_SPIKING_POOL if spiking else _CHEAP_POOL)
        jobs = [job_of(subjects=subjects)]
        pool = jobs[0].results()
    _check_pool(pool.recipe, measure, sizes[-1])
    plan = partial(planned, pool.recipe, contrast, only or {}, phase)
    if callable(measure):
        plan([*pool.phases(None), "all"])
    else:
        plan(measures.available(pool.recipe)[measure])

    with claimed(folder, "power", {"pool of animals": pool.store.digest}):
        dispatch.simulate(jobs, workers=workers, scheduler=scheduler, progress=progress)
        taken = measures.take(pool, measure)
        measures.require_some(taken, measure)
        order = [name for name in [*pool.phases(None), "all"] if name in set(taken["phase"])]
        table = _table(taken, plan(order), sizes, alpha, derive(pool.recipe.seed, "power"))
        if folder is not None:
            write_csv(table, folder / "power.csv")
    return table


def curve(cells: Sequence[Cell], sizes: Sequence[int], alpha: float, seed: int) -> pd.DataFrame:
    """Return the share of significant experiments at each size, with its bootstrap interval."""
    random = np.random.default_rng(seed)
    draws = [
        np.array([random.choice(len(scores), max(sizes), False) for _ in range(_EXPERIMENTS)])
        for _, scores in cells
    ]

    def significant(pools: Sequence[Cell], count: int) -> list[float]:
        drawn = [Cell(w, pool[rows[:count]]) for (w, pool), rows in zip(pools, draws, strict=True)]
        tests = (p_values(Cell(w, scores[:, :size]) for w, scores in drawn) for size in sizes)
        return [float(np.mean(p < alpha)) for p in tests]

    estimate = significant(cells, _EXPERIMENTS)
    again = [
        significant(
            [Cell(weight, random.choice(scores, len(scores))) for weight, scores in cells],
            _EXPERIMENTS_PER_BOOTSTRAP,
        )
        for _ in range(_BOOTSTRAPS)
    ]
    low, high = np.quantile(again, [0.025, 0.975], axis=0)
    return pd.DataFrame(
        {
            "animals_per_group": sizes,
            "power": estimate,
            "power_low": np.minimum(low, estimate),
            "power_high": np.maximum(high, estimate),
        }
    )


def _table(
    taken: pd.DataFrame, contrast: Contrast, sizes: list[int], alpha: float, seed: int
) -> pd.DataFrame:
    names = list(taken["measure"].unique())
    if len(names) > 1:
        raise DescriptionError(
            f"measure: gave {', '.join(names)}. Pass a function that returns just one of them."
        )
    cells = contrast.cells(taken)
    scores = [pd.Series(cell.scores) for cell in cells]
    if min(map(len, scores)) < _LEAST_POOL * sizes[-1]:
        raise DescriptionError("measure: some animals have no row. Give them one, with NaN.")
    if not any(each.std() > 1e-9 * each.abs().max() for each in scores):
        raise DescriptionError(
            f"measure: {names[0]} is the same in every animal of a group, so there is nothing to "
            "test. State how animals differ, with the parameter variation=0.2, say."
        )
    return curve(cells, sizes, alpha, seed).assign(
        effect=sum(cell.weight * each.mean() for cell, each in zip(cells, scores, strict=True)),
        standard_deviation=np.sqrt(np.mean([each.var() for each in scores])),
        missing=pd.concat(scores).isna().mean(),
        pool_per_group=min(map(len, scores)),
        alpha=alpha,
        measure=names[0],
        contrast=contrast.label,
    )


def _checked(sizes: Iterable[int], alpha: float) -> list[int]:
    if not isinstance(alpha, Real) or not 0 < alpha < 1:
        raise DescriptionError(f"alpha: got {alpha!r}. Give a level between 0 and 1, such as 0.05.")
    checked = set()
    for size in sizes if isinstance(sizes, Iterable) else [sizes]:
        checked.add(arguments.whole_number(size, "sizes", least=2))
        limits.require_within(
            size, LARGEST_SIZE, what="animals per group", where="sizes", fix="Use fewer"
        )
    if not checked:
        raise DescriptionError("sizes: there are none. Give numbers of animals, such as [8, 12].")
    return sorted(checked)


def _check_pool(recipe: Recipe, measure: Measure, largest: int) -> None:
    measures.check(measure if callable(measure) else str(measure), recipe)
    pool = min(Counter(tuple(each.group.values()) for each in recipe.subjects).values())
    if pool < _LEAST_POOL * largest:
        raise DescriptionError(
            f"sizes: {largest} animals a group need a pool of {_LEAST_POOL * largest} or more, and "
            f"it has {pool}. Use more subjects, or smaller sizes."
        )
    devaluations = [each for each in recipe.experiment.manipulations if each.intervention is None]
    if measure == measures.DEVALUATION and any(each.only for each in devaluations):
        raise DescriptionError(
            "measure: here the ratios share one control mean, which a test would take as exact. "
            "Contrast the valued and devalued groups on the response rate."
        )
