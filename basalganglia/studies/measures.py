"""One number per animal and phase: what sweeps follow and power analysis tests."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sized
from statistics import fmean
from typing import Any, TypeAlias

import pandas as pd

from basalganglia.errors import DescriptionError, require_known
from basalganglia.results import Results
from basalganglia.results.recipe import Recipe

Measure: TypeAlias = str | Callable[[Results], pd.DataFrame]
"""A built-in name, or a function that gives `subject`, optionally `phase`, and numeric columns."""

DEVALUATION = "devaluation_ratio"
_KEY = ["subject", "phase"]
_Row = tuple[int, str, str, float]
"""A subject, measure, phase and value."""


def available(recipe: Recipe) -> dict[str, list[str]]:
    """List the built-in measures of a run, with the phases of each. Needs no simulation."""
    experiment, found = recipe.experiment, dict[str, list[str]]()
    devalues = any(each.intervention is None for each in experiment.manipulations)
    for phase in experiment.phases:
        # A maze, or a user's own task, may offer any action.
        in_box = phase.runs is None and phase.task is None
        actions = [*(phase.schedules if in_box else experiment.actions), experiment.response]
        names = [f"{action}_per_minute" for action in actions if action is not None]
        names += [f"{outcome}_per_session" for outcome in experiment.outcomes]
        names += [f"prediction_{trial.name}" for trial in phase.trials]
        names += [f"{population}_hz" for population in recipe.recorded[phase.name]]
        if devalues and any(schedule.outcome for schedule in phase.schedules.values()):
            names.append(DEVALUATION)
        for name in dict.fromkeys([*names, "session_s"]):
            found.setdefault(name, []).append(phase.name)
    return found


def check(measure: Measure | None, recipe: Recipe) -> None:
    """Refuse a measure that the run will not have."""
    if "measure" in recipe.factors:
        raise DescriptionError("factors.measure: the table has a column of this name. Rename it.")
    if measure is not None and not callable(measure):
        require_known(str(measure), available(recipe), kind="measure", where="measure")


def take(results: Results, measure: Measure | None = None) -> pd.DataFrame:
    """Return `subject`, the factors, `measure`, `phase` and `value`. None takes all built-ins."""
    rows = _own(results, measure) if callable(measure) else _built_in(results, measure)
    rows.sort(key=lambda row: row[0])
    labels = {each.number: results.labels(each).values() for each in results.recipe.subjects}
    return pd.DataFrame(
        [(*labels[number], *rest) for number, *rest in rows],
        columns=["subject", *results.factors, "measure", "phase", "value"],
    )


def require_some(taken: Sized, measure: Measure | None) -> None:
    """Refuse a study in which the measure was never taken."""
    if not len(taken):
        name = getattr(measure, "__name__", measure)
        raise DescriptionError(f"measure: this model and design give no {name}. Choose another.")


def _built_in(results: Results, only: str | None) -> list[_Row]:
    offered = available(results.recipe)
    wanted = offered if only is None else {only: offered[only]}
    rows: list[_Row] = []
    for subject in results.recipe.subjects:
        values = _of_animal(results, subject.number, wanted)
        rows += [
            (subject.number, name, phase, values[name, phase])
            for name, phases in wanted.items()
            for phase in phases
            if (name, phase) in values
        ]
    if DEVALUATION in wanted:
        rows += _devaluation(results, wanted[DEVALUATION])
    return rows


def _of_animal(
    results: Results, number: int, wanted: Mapping[str, list[str]]
) -> dict[tuple[str, str], float]:
    """Return values by measure and phase. Data frames would take longer than a small run does."""

    def rows(table: str, *columns: str) -> Iterator[tuple[Any, ...]]:
        for batch in results.store.read_table(number, table).select(columns).to_batches(100_000):
            yield from zip(*batch.to_pydict().values(), strict=True)

    durations_s, predictions = defaultdict(list), defaultdict(list)
    for phase, duration_s in rows("sessions", "phase", "duration_s"):
        durations_s[phase].append(duration_s)
    for phase, trial_type, prediction in rows("trials", "phase", "trial_type", "prediction"):
        if not math.isnan(prediction):
            predictions[f"prediction_{trial_type}", phase].append(prediction)
    events = Counter(rows("events", "phase", "kind", "name"))

    values = {key: fmean(each) for key, each in predictions.items()}
    for phase, lengths_s in durations_s.items():
        sessions, total_s = len(lengths_s), math.fsum(lengths_s) or math.nan
        values["session_s", phase] = fmean(lengths_s)
        for action in results.experiment.behaviours:
            values[f"{action}_per_minute", phase] = 60 * events[phase, "action", action] / total_s
        for outcome in results.experiment.outcomes:
            values[f"{outcome}_per_session", phase] = events[phase, "outcome", outcome] / sessions
        for name, _, size in results.recipe.populations:
            if phase in wanted.get(f"{name}_hz", ()):
                its_own = [("population", "=", name), ("phase", "=", phase)]
                spikes = results.store.count_rows(number, "spikes", its_own)
                # A population has no cells if the experiment has nothing for it to stand for.
                values[f"{name}_hz", phase] = spikes / size / total_s if size else math.nan
    return values


def _devaluation(results: Results, stages: list[str]) -> list[_Row]:
    """Give the ratio at each training stage, with a name for each kind of test if there are two."""
    try:
        table = results.devaluation().dropna(subset="devaluation_strength")
    except DescriptionError:  # Nothing is tested, or the devaluation was swept to a strength of 0.
        return []
    table = table.rename(columns={"training_stage": "phase"})
    marks = ["tested_action", "test_interventions", "devaluation_strength"]
    marks = [mark for mark in marks if table.groupby(_KEY)[mark].nunique().max() > 1]
    names = [" ".join(map(str, [DEVALUATION, *row])) for row in table[marks].to_numpy()]
    rows = zip(table["subject"], names, table["phase"], table[DEVALUATION], strict=True)
    return [row for row in rows if row[2] in stages]


def _own(results: Results, function: Callable[[Results], pd.DataFrame]) -> list[_Row]:
    table = function(results)
    fix = "Return a data frame with `subject`, optionally `phase`, and a column for each measure."
    if not isinstance(table, pd.DataFrame) or "subject" not in table:
        raise DescriptionError(f"measure: the function gave no column `subject`. {fix}")
    if not table["subject"].isin([each.number for each in results.recipe.subjects]).all():
        raise DescriptionError("measure: the function changed `subject`. Keep the run's numbers.")
    if "phase" not in table:
        table = table.assign(phase="all")
    means = table.groupby(_KEY, sort=False).mean(numeric_only=True)
    if means.columns.empty:
        raise DescriptionError(f"measure: the function gave no numbers. {fix}")
    return [
        (subject, name, phase, value)
        for name, column in means.items()
        for (subject, phase), value in column.items()
    ]
