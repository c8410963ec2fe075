"""The robustness study: how far claims survive changes in a circuit's tuned parameters."""

import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any

import pandas as pd
from rich.console import Console
from rich.progress import track

from basalganglia.anatomy import Circuit, load_circuit
from basalganglia.claims import SEED, Claim, Measure, Verdict, find, verify
from basalganglia.errors import DescriptionError, DivergenceError
from basalganglia.experiment import limits
from basalganglia.results.folders import claimed
from basalganglia.runner import arguments, dispatch
from basalganglia.runner.job import prepare
from basalganglia.runner.model import DEFAULT_CIRCUIT
from basalganglia.seeds import derive
from basalganglia.studies import perturbations

HOURS = 330.0
# Building a circuit and judging a run take about as long as simulating this.
_OVERHEAD_H = 0.3
_FAILED = Measure("the run gave a result", 0.0, at_least=1)


def robustness(
    *claims: str | Claim,
    model: str | os.PathLike[str] | Circuit | None = None,
    change: float = 0.2,
    hours: float = HOURS,
    subjects: int = 1,
    seed: int | None = None,
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    scheduler: Any = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Judge claims again with every tuned parameter once raised and once lowered.

    The changes are dealt at random into as many samples as `hours` can pay for, down to one
    change a sample. Every sample has the same animals, and is judged on its means.

    Parameters
    ----------
    claims
        Names of claims or topics, or `Claim` objects. The default is the circuit's headline claims.
    model
        The circuit. The default is ``two_loops``.
    change
        The share by which a parameter moves.
    hours
        The simulated hours to spend, by the estimate made before running. However few they are,
        each claim gets the unchanged circuit and two changed samples.
    subjects
        Animals per group in each sample. A single one is the average animal, with
        ``body.variation`` at 0, since one animal's oddities would otherwise colour every sample.
    seed, out, workers, scheduler, progress
        As in `claims.verify`. Repeating an interrupted study finishes it.

    Returns
    -------
    pandas.DataFrame
        One row per claim, `sample` and `measure`: the `changes`, `value`, `target` and `holds`.
        Sample 0 is the unchanged circuit. ``attrs["untried"]`` lists the changes that are none
        (a share of zero), or that leave a parameter's valid range.
    """
    for name, value, top in (("change", change, 1), ("hours", hours, limits.HOURS_PER_RUN)):
        if not isinstance(value, Real) or not 0 < value < top:
            raise DescriptionError(f"{name}: got {value!r}. Give a number between 0 and {top:,}.")
    dispatch.check_workers(workers, scheduler)
    seed = SEED if seed is None else arguments.whole_number(seed, "seed", least=0)
    subjects = arguments.whole_number(subjects, "subjects", least=1)
    folder = arguments.out_folder(out)
    if not isinstance(model, Circuit):
        model = load_circuit(os.fspath(model or DEFAULT_CIRCUIT))
    model = model.with_parameters({"body.variation": 0}) if subjects == 1 else model
    families = _families(claims)
    costs_h = [_cost_h(family[0], model, subjects) for family in families]
    judge = partial(
        verify, model=model, subjects=subjects, seed=seed, out=folder, workers=workers,
        scheduler=scheduler, progress=False,
    )  # fmt: skip
    rows: list[dict[str, Any]] = []
    with claimed(folder, "robustness", {}):
        possible, impossible = perturbations.changes(model, change)
        if not possible:
            raise DescriptionError('model: no parameter has basis = "tuned", so none would change.')
        counts = _shares(costs_h, hours, len(possible))
        work = [
            (family, number, sample)
            for family, count in zip(families, counts, strict=True)
            for number, sample in enumerate(
                [[], *perturbations.deal(model, possible, count, derive(seed, "robustness"))]
            )
        ]
        console = Console(stderr=True)
        for family, number, sample in track(work, "Samples", console=console, disable=not progress):
            try:
                verdicts = judge(*family, parameters=perturbations.settings(sample))
            except DescriptionError as error:
                # A changed circuit may diverge. A fault of the folder or cluster is no result.
                if not sample or not isinstance(error, DivergenceError):
                    raise
                verdicts = [Verdict(claim, (_FAILED,), 0) for claim in family]
            rows += _rows(verdicts, number, "; ".join(sorted(map(str, sample))))
    table = pd.DataFrame(rows)
    table.attrs = {
        "untried": [str(each) for each in impossible],
        "change": change,
        "subjects": subjects,
        "seed": seed,
        "hours": hours,
    }
    return table


def _families(claims: Sequence[str | Claim]) -> list[list[Claim]]:
    """Group the claims that have the same runs, since they share their samples."""
    names = [each for each in claims if not isinstance(each, Claim)]
    shipped = find(*names) if names else [each for each in find() if each.headline and not claims]
    chosen = [each for each in claims if isinstance(each, Claim)]
    chosen += [each for each in shipped if each.model == DEFAULT_CIRCUIT]
    if not chosen:
        raise DescriptionError("claims: none of these is about the circuit. Name one that is.")
    families: dict[str, list[Claim]] = {}
    for claim in chosen:
        runs = [(each.experiment(), each.parameters) for run in claim.runs for each in run.lineage]
        families.setdefault(repr((runs, claim.parameters)), []).append(_lenient(claim))
    return list(families.values())


def _lenient(claim: Claim) -> Claim:
    """Make a check fail, and not stop the study, when a changed animal gives nothing to measure."""

    def check(*results: Any) -> list[Measure]:
        try:
            return list(claim.check(*results))
        except (DescriptionError, ArithmeticError, LookupError) as error:
            return [replace(_FAILED, name=f"{_FAILED.name} ({error})")]

    return replace(claim, check=check)


def _cost_h(claim: Claim, circuit: Circuit, subjects: int) -> float:
    runs = [each for run in claim.runs for each in run.lineage]
    jobs = [prepare(run.experiment(), circuit, subjects=subjects) for run in runs]
    expected_s = sum(job.lab.expected_s(each) for job in jobs for each in job.recipe.subjects)
    return expected_s / 3600 + _OVERHEAD_H * len(jobs)


def _shares(costs_h: Sequence[float], hours: float, most: int) -> list[int]:
    """Return how many changed samples each family gets: 2 or more, and `most` at most."""
    counts, left_h = [0] * len(costs_h), hours - sum(costs_h)
    order = sorted(range(len(costs_h)), key=costs_h.__getitem__)
    for done, index in enumerate(order):
        # Hours are shared as the square root of cost: between equal hours and equal samples.
        share = costs_h[index] ** 0.5 / sum(costs_h[other] ** 0.5 for other in order[done:])
        counts[index] = max(2, min(most, math.floor(left_h * share / costs_h[index])))
        left_h -= counts[index] * costs_h[index]
    return counts


def _rows(verdicts: Sequence[Verdict], sample: int, changes: str) -> Iterator[dict[str, Any]]:
    for verdict in verdicts:
        for measure in verdict.measures:
            if measure.target:
                yield {
                    "topic": verdict.claim.topic,
                    "claim": verdict.claim.name,
                    "sample": sample,
                    "measure": measure.name,
                    "value": measure.value,
                    "target": measure.target.replace("interval ", ""),
                    "holds": measure.holds_on_average,
                    "changes": changes,
                }
