"""Response rates."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from basalganglia.errors import DescriptionError
from basalganglia.experiment.fields import duration_argument
from basalganglia.experiment.trial import TIME_DECIMALS
from basalganglia.results.onsets import events_named
from basalganglia.results.statistics import over_animals
from basalganglia.results.tables import SESSION_KEY, Selection, Tables, select

MOST_BINS = 10_000_000


def offered(tables: Tables, action: str, phase: Selection) -> list[str]:
    """Check an action or the conditioned response, and list the selected phases that allow it."""
    experiment = tables.experiment
    select(action, experiment.behaviours, kind="action")
    allowing = [
        each.name
        for each in experiment.phases
        if action in each.schedules or action == experiment.response
    ]
    phases = allowing if phase is None else tables.phases(phase)
    for name in phases:
        if name not in allowing:
            raise DescriptionError(
                f"phase: {action!r} is unavailable in {name!r}. Choose from: {', '.join(allowing)}."
            )
    return phases


def rates(
    tables: Tables, action: str, phase: Selection = None, bin_width: str | None = None
) -> pd.DataFrame:
    """Count an action in each session that offered it, or in each bin. See `Results.rates`."""
    phases = offered(tables, action, phase)
    rows = tables.sessions
    rows = rows[rows["phase"].isin(phases)].reset_index(drop=True)
    made = events_named(tables, "action", action)[[*SESSION_KEY, "time_s"]]
    made = made.merge(rows[SESSION_KEY].reset_index(names="row"))
    positions = made["row"].to_numpy(dtype=int)
    if bin_width is not None:
        width_s, bins = _bins(rows["duration_s"].to_numpy(), bin_width)
        elapsed_s = made["time_s"].to_numpy() - origins_s(tables, rows)[positions]
        within = (elapsed_s / width_s).round(TIME_DECIMALS).astype(int)
        # An action at the very end of a session belongs to its last bin.
        positions = (bins.cumsum() - bins)[positions] + np.minimum(within, bins[positions] - 1)
        rows = rows.loc[rows.index.repeat(bins)]
        start_s = (rows.groupby(level=0).cumcount() * width_s).round(TIME_DECIMALS)
        rows = rows.assign(
            duration_s=(rows["duration_s"] - start_s).clip(upper=width_s), start_s=start_s
        ).reset_index(drop=True)
    rows["responses"] = np.bincount(positions, minlength=len(rows))
    rows["per_minute"] = rows["responses"] / rows["duration_s"] * 60
    return rows


def origins_s(tables: Tables, rows: pd.DataFrame) -> np.ndarray:
    """Return when each row's session starts: at 0, except on the clock of a replayed log."""
    spans_s = tables.session_spans()
    return np.array([spans_s[key][0] for key in rows[SESSION_KEY].itertuples(index=False)])


def pooled(rows: pd.DataFrame, by: list[str]) -> pd.Series:
    """Pool rows of `rates` into one rate a minute for each value of `by`."""
    totals = rows.groupby(by, sort=False)[["responses", "duration_s"]].sum()
    return (totals["responses"] / totals["duration_s"] * 60).rename("per_minute")


def pooled_means(rows: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Pool each animal's rows of `rates`, then average the animals, for each value of `by`."""
    return over_animals(pooled(rows, [*by, "subject"]).reset_index(), by, "per_minute")


def mean_rates(tables: Tables, action: str, phase: Selection = None) -> pd.DataFrame:
    """Average the rates of each group in each phase. See `Results.mean_rates`."""
    keys = [*tables.factors, "phase"]
    means = pooled_means(rates(tables, action, phase), keys)
    names = {"value": "per_minute", "low": "per_minute_low", "high": "per_minute_high"}
    return means[[*keys, "animals", *names]].rename(columns=names)


def animal_keys(tables: Tables, subjects: Iterable[int]) -> np.ndarray:
    """Give each subject a key that it shares with other copies of the same saved animal."""
    # In a large run, two animals' body seeds can be equal by chance.
    keys = {
        each.number: (each.number_in_group << 32) + each.body_seed
        for each in tables.recipe.subjects
    }
    return np.array([keys[number] for number in subjects], dtype=np.int64)


def rewards_earned(tables: Tables) -> dict[tuple[int, str, str], int]:
    """Count the outcomes that actions earned, by subject, phase and outcome, probes apart."""
    phases = [each.name for each in tables.experiment.phases if not each.probe]
    due = tables.deliveries
    earned = due[due["delivered"] & due["earned_by"].notna() & due["phase"].isin(phases)]
    return dict(earned.groupby(["subject", "phase", "name"]).size().to_dict())


def _bins(durations_s: np.ndarray, bin_width: str) -> tuple[float, np.ndarray]:
    """Return the width in seconds, and the number of bins in each session."""
    width_s = duration_argument(bin_width, "bin_width")
    bins = np.ceil((durations_s / width_s).round(TIME_DECIMALS)).astype(int).clip(min=1)
    if bins.sum() > MOST_BINS:
        raise DescriptionError(
            f"bin_width: {bin_width!r} gives {bins.sum():,} bins, and the limit is {MOST_BINS:,}. "
            "Choose wider bins or fewer phases."
        )
    return width_s, bins
