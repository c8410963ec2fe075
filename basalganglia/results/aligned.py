"""Activity around onsets. Silent cells and silent trials count in every mean."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from basalganglia.errors import DescriptionError, require_known
from basalganglia.experiment.trial import TIME_DECIMALS
from basalganglia.results import activity
from basalganglia.results.activity import Activity, Values
from basalganglia.results.onsets import TRIAL_KEY, read_time
from basalganglia.results.statistics import over_animals
from basalganglia.results.tables import Tables

Window = tuple[str, str]
Columns = str | Sequence[str] | None
MOST_BINS = 100_000
MOST_ROWS = 20_000_000
_BINS_AT_ONCE = 1_000_000


def raster(tables: Tables, name: str, onsets: pd.DataFrame, window: Window) -> pd.DataFrame:
    """List each spike around each onset. See `Results.raster`."""
    source, edges_s = event_source(tables, name, onsets), edges(window)
    onsets_s = onsets["time_s"].to_numpy()
    found = [np.empty((3, 0))]
    for positions, series in source.sessions(tables, onsets):
        first, last = series.between(onsets_s[positions, None] + edges_s).T
        counts = last - first
        spike = np.arange(counts.sum()) + np.repeat(last - counts.cumsum(), counts)
        onset = np.repeat(positions, counts)
        found.append(np.stack([onset, series.marks[spike], series.time_s[spike] - onsets_s[onset]]))
    spikes = np.hstack(found)
    onset, neuron, time_s = spikes[:, np.argsort(spikes[0], kind="stable")]
    rows = onsets.iloc[onset.astype(int)].drop(columns="time_s").reset_index(drop=True)
    return rows.assign(
        onset=onset.astype(int), neuron=neuron.astype(int), time_s=time_s.round(TIME_DECIMALS)
    )


def spike_counts(tables: Tables, name: str, onsets: pd.DataFrame, window: Window) -> pd.DataFrame:
    """Count the spikes in a window around each onset. See `Results.spike_counts`."""
    source = event_source(tables, name, onsets)
    counts, exposure = _by_onset(tables, source, onsets, _around(onsets, edges(window)))[..., 0]
    return onsets.assign(
        spike_count=counts.astype(int),
        spikes_per_neuron=counts / source.sources,
        rate_hz=_mean(counts, exposure),
    )


def histogram(
    tables: Tables, name: str, onsets: pd.DataFrame, window: Window, bin_width: str
) -> pd.DataFrame:
    """Average each animal's firing rate around its onsets. See `Results.histogram`."""
    source, edges_s = event_source(tables, name, onsets), edges(window, bin_width)
    _, rates_hz = _by_animal(tables, source, onsets, edges_s, [])
    animals = tables.subjects.drop(columns="number_in_group")
    rows = _each_bin(animals[animals["subject"].isin(onsets["subject"])], edges_s)
    return rows.assign(
        rate_hz=rates_hz.ravel(), onsets=rows["subject"].map(onsets["subject"].value_counts())
    )


def sweeps(
    tables: Tables,
    name: str,
    onsets: pd.DataFrame,
    window: Window,
    bin_width: str,
    channel: str | None = None,
) -> pd.DataFrame:
    """Bin the activity around each onset. See `Results.sweeps`."""
    source, edges_s = activity.find(tables, name, onsets, channel), edges(window, bin_width)
    if len(onsets) * (len(edges_s) - 1) > MOST_ROWS:
        raise DescriptionError(
            f"sweeps: over {MOST_ROWS:,} rows. Use fewer onsets or wider bins, or results.average."
        )
    rows = _each_bin(onsets.drop(columns="time_s").assign(onset=range(len(onsets))), edges_s)
    values = _mean(*_by_onset(tables, source, onsets, _around(onsets, edges_s)))
    return _with_unit(rows.assign(value=values.ravel()), source)


def average(
    tables: Tables,
    name: str,
    onsets: pd.DataFrame,
    window: Window,
    bin_width: str,
    by: Columns = None,
    channel: str | None = None,
) -> pd.DataFrame:
    """Average the activity around onsets over animals. See `Results.average`."""
    source, edges_s = activity.find(tables, name, onsets, channel), edges(window, bin_width)
    keys = grouping(tables, onsets, by)
    if onsets.empty:
        raise DescriptionError("onsets: there are none to average. Widen their selection.")
    firsts, means = _by_animal(tables, source, onsets, edges_s, keys)
    animals = _each_bin(firsts[keys], edges_s).assign(value=means.ravel())
    return _with_unit(over_animals(animals, [*keys, "time_s"]), source)


def responses(
    tables: Tables,
    name: str,
    onsets: pd.DataFrame,
    window: Window,
    baseline: Window | None,
    channel: str | None = None,
) -> pd.DataFrame:
    """Measure the response to each onset. See `Results.responses`."""
    source = activity.find(tables, name, onsets, channel)
    onsets = onsets.reset_index(drop=True)
    windows_s = [_around(onsets, edges(window))]
    if baseline is not None:
        windows_s.append(_around(_trial_starts(tables, onsets), edges(baseline, where="baseline")))
    # Both windows are measured in one reading of the recording.
    means = _mean(*_by_onset(tables, source, onsets, np.stack(windows_s, axis=1)))[..., 0]
    level, resting = means[:, 0], 0.0 if baseline is None else means[:, 1]
    order = onsets["phase"].map({phase: place for place, phase in enumerate(tables.phases(None))})
    in_order = onsets.assign(phase=order).sort_values(["phase", "session", "time_s"])
    rows = onsets.assign(
        presentation=in_order.groupby("subject").cumcount() + 1,
        level=level,
        baseline=resting,
        response=level - resting,
    )
    return _with_unit(rows, source)


def grouping(tables: Tables, onsets: pd.DataFrame, by: Columns) -> list[str]:
    """Check the columns to split by. The default is the factors, so that groups stay apart."""
    if by is None:
        return [factor for factor in tables.factors if factor in onsets]
    keys = [by] if isinstance(by, str) else list(by)
    for key in keys:
        require_known(key, list(onsets.columns.drop("time_s")), kind="column", where="by")
    return keys


def edges(window: Window, bin_width: str | None = None, *, where: str = "window") -> Values:
    """Read a window as the edges of its bins, in seconds."""
    fix = 'Give a start and a later end, such as ("0 s", "400 ms").'
    if not isinstance(window, tuple | list) or len(window) != 2:
        raise DescriptionError(f"{where}: got {window!r}. {fix}")
    start_s, end_s = (read_time(time, where=where) for time in window)
    if end_s <= start_s:
        raise DescriptionError(f"{where}: got {window!r}. {fix}")
    width_s = end_s - start_s if bin_width is None else read_time(bin_width, where="bin_width")
    bins = (end_s - start_s) / width_s if width_s > 0 else 0
    if not 0.5 < bins <= MOST_BINS or abs(bins - round(bins)) > 1e-6:
        raise DescriptionError(
            f"bin_width: got {bin_width!r}. Choose a width that divides the window "
            f"({end_s - start_s:g} s) into at most {MOST_BINS:,} whole bins."
        )
    return np.linspace(start_s, end_s, round(bins) + 1).round(TIME_DECIMALS)


def event_source(tables: Tables, name: str, onsets: pd.DataFrame) -> Activity:
    """Find spikes or behaviour. A signal has no events, so its name means its population."""
    if name in tables.recipe.signals and "." not in name:
        name = activity.SPIKES + name
    source = activity.find(tables, name, onsets)
    if source.sources is None:
        raise DescriptionError(f"{name!r} is a sampled signal, with no spikes. Use results.sweeps.")
    return source


def _around(onsets: pd.DataFrame, edges_s: Values) -> Values:
    """Return a row of edges for each onset, on its session's clock."""
    return onsets["time_s"].to_numpy()[:, None] + edges_s


def _by_onset(tables: Tables, source: Activity, onsets: pd.DataFrame, edges_s: Values) -> Values:
    """Return the totals and their divisors between each onset's own edges."""
    sums = np.zeros((2, *edges_s[..., 1:].shape))
    for positions, series in source.sessions(tables, onsets):
        sums[:, positions] = source.totals(series, edges_s[positions])
    return sums


def _by_animal(
    tables: Tables, source: Activity, onsets: pd.DataFrame, edges_s: Values, keys: list[str]
) -> tuple[pd.DataFrame, Values]:
    """Average each animal's onsets that agree in `keys`.

    Returns the first onset of each such curve and its row of means, by `keys` and then by animal.
    """
    subjects, onsets_s = onsets["subject"].to_numpy(), onsets["time_s"].to_numpy()
    cells = onsets.groupby(keys, sort=False, dropna=False).ngroup() if keys else 0 * subjects
    codes = np.asarray(cells) * (subjects.max(initial=0) + 1) + subjects
    _, firsts, curves = np.unique(codes, return_index=True, return_inverse=True)
    sums = np.zeros((2, len(firsts), len(edges_s) - 1))
    for positions, series in source.sessions(tables, onsets):
        for curve in np.unique(curves[positions]):
            own_s = onsets_s[positions[curves[positions] == curve]]
            for part_s in np.array_split(own_s, 1 + len(own_s) * len(edges_s) // _BINS_AT_ONCE):
                sums[:, curve] += np.sum(source.totals(series, part_s[:, None] + edges_s), axis=1)
    return onsets.iloc[firsts], _mean(*sums)


def _mean(total: Values, divisor: Values) -> Values:
    return total / np.where(divisor > 0, divisor, np.nan)


def _each_bin(rows: pd.DataFrame, edges_s: Values) -> pd.DataFrame:
    centres_s = ((edges_s[:-1] + edges_s[1:]) / 2).round(TIME_DECIMALS)
    repeated = rows.iloc[np.arange(len(rows)).repeat(len(centres_s))].reset_index(drop=True)
    return repeated.assign(time_s=np.tile(centres_s, len(rows)))


def _trial_starts(tables: Tables, onsets: pd.DataFrame) -> pd.DataFrame:
    """Move each onset back to the start of its trial, if it has one."""
    if "trial" not in onsets:
        return onsets
    trials = tables.trials[[*TRIAL_KEY, "start_s"]]
    start_s = onsets[TRIAL_KEY].merge(trials, on=TRIAL_KEY, how="left")["start_s"]
    return onsets.assign(time_s=start_s.fillna(onsets["time_s"]))


def _with_unit(rows: pd.DataFrame, source: Activity) -> pd.DataFrame:
    rows.attrs["unit"] = source.unit
    return rows
