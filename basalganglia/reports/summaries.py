"""The table that most findings share: each group's mean, and its difference from the first."""

import math
from collections.abc import Sequence

import pandas as pd

from basalganglia.experiment.replay import ANIMAL
from basalganglia.reports.parts import Column, Table
from basalganglia.results import Results, statistics


def unit_and_factors(results: Results) -> tuple[str, list[str]]:
    """Return the column that tells animals apart, and those that tell groups apart.

    In a replay the real animals are the sample, however many virtual ones stand for each.
    """
    if ANIMAL in results.factors and any(phase.replay for phase in results.experiment.phases):
        return ANIMAL, [factor for factor in results.factors if factor != ANIMAL]
    return "subject", results.factors


def group_names(results: Results, rows: pd.DataFrame) -> pd.Series:
    """Name the group of each row."""
    _, factors = unit_and_factors(results)
    names = {
        subject.number: ", ".join(subject.group[factor] for factor in factors)
        for subject in results.recipe.subjects
    }
    return rows["subject"].map(names)


def summary(
    results: Results, rows: pd.DataFrame, value: str, by: Sequence[str], *, name: str, caption: str
) -> Table:
    """Average `value` within animals and then over them, and hold each group against the first."""
    unit, factors = unit_and_factors(results)
    # Only the columns in use are kept, so that a factor may share a name with one made here.
    rows = rows[[*dict.fromkeys([*by, value, unit, "subject"])]].dropna(subset=value)
    rows = rows.assign(group=group_names(results, rows))
    found = []
    for key, cell in rows.groupby(list(by), sort=False):
        animals = cell.groupby(["group", unit], sort=False)[value].mean()
        groups = list(animals.groupby(level="group", sort=False))
        for position, (group, values) in enumerate(groups):
            gap = statistics.difference(values, groups[0][1]) if position else [math.nan] * 4
            against = groups[0][0] if position else ""
            found.append((*key, group, len(values), *statistics.mean(values)[:3], against, *gap))
    estimates = ["mean", "low", "high", "against", "difference", "gap_low", "gap_high", "p"]
    frame = pd.DataFrame(found, columns=[*by, "group", "animals", *estimates])
    columns: dict[str, Column] = {key.replace("_", " ").capitalize(): key for key in by}
    columns |= {"Group": "group"} if factors else {}
    columns |= {"n": "animals", "Mean [95% CI]": ("mean", "low", "high")}
    if frame["difference"].abs().sum() > 0:
        columns |= {"Against": "against"} if frame["against"].nunique() > 2 else {}
        control = frame["against"].max() if frame["against"].nunique() == 2 else "it"
        columns |= {f"Difference from {control}": ("difference", "gap_low", "gap_high")}
        columns |= {"p": "p"} if frame["p"].notna().any() else {}
    return Table(name, caption, frame, columns)
