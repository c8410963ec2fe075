"""The dopamine figure: rasters over histograms, as Schultz and colleagues drew them."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from basalganglia.errors import DescriptionError, require_known
from basalganglia.plot import style
from basalganglia.plot.aligned import spike_marks
from basalganglia.plot.panel import require_room, split
from basalganglia.results import Results
from basalganglia.results.activity import SPIKES, neurons_in

TITLES = {
    "unpredicted": "Unpredicted reward",
    "predicted": "Predicted reward",
    "omitted": "Reward omitted",
}
MOST_GROUPS = 8
RASTER_NEURONS = 4
RASTER_TRIALS = 15
_CONDITION = "reward_condition"


def dopamine(
    results: Results, region: str = "dopamine", *, only: Mapping[str, str] | None = None
) -> Figure:
    """Draw the responses to unpredicted reward, predicted reward and omission.

    Each condition comes from the last recorded phase that has it. Rasters show a few neurons of
    the first animal. Histograms are means over all trials, neurons and animals. Each group gets
    a row.

    Parameters
    ----------
    results
        A run with Pavlovian trials in which `region` was recorded.
    region
        The region or population to draw.
    only
        One level of some factors, to draw only those groups.

    Examples
    --------
    >>> dopamine(bg.run("schultz1997")).savefig("dopamine.png")  # doctest: +SKIP
    """
    rows = _rows(results, region, only or {})
    lead_s = max(
        np.nan_to_num(trials["cue_lead_s"].max())
        for row in rows.values()
        for trials in row.values()
    )
    bin_ms = 25 * math.ceil((lead_s + 1.5) / 5)
    bins_before, bins_after = (math.ceil(1000 * span_s / bin_ms) for span_s in (lead_s + 0.5, 1))
    window = (f"{-bins_before * bin_ms} ms", f"{bins_after * bin_ms} ms")

    with style.styled():
        figure = style.new_figure(9, 0.3 + 3.7 * len(rows))
        grid = figure.subplots(2 * len(rows), 3, sharex=True, sharey="row", squeeze=False)
        for (group, row), rasters, histograms in zip(
            rows.items(), grid[::2], grid[1::2], strict=True
        ):
            chosen = pd.concat(row.values())
            means = results.average(SPIKES + region, chosen, window, f"{bin_ms} ms", by=_CONDITION)
            for condition, above, below in zip(TITLES, rasters, histograms, strict=True):
                trials = row[condition]
                above.set_title(f"{TITLES[condition]}\n{group}".strip(), fontweight="bold", pad=16)
                above.spines[:].set_visible(False)
                above.tick_params(left=False, labelleft=False, bottom=False)
                style.tidy(below)
                if trials.empty:
                    above.text(0.5, 0.5, "No such trials", ha="center", transform=above.transAxes)
                    continue
                _raster(above, results, region, trials, window)
                _histogram(below, means[means[_CONDITION] == condition], trials, bin_ms)
                _mark_events(above, below, trials)
            rasters[0].set_ylabel("Trials, by neuron")
            histograms[0].set_ylabel(f"Spikes/s ({region})")
        top_hz = max(axes.dataLim.y1 for axes in grid[1::2].flat)
        for axes in grid[1::2].flat:
            axes.set_ylim(0, 1.3 * max(top_hz, 1))
        for axes in grid[-1]:
            axes.set_xlabel("Time from reward (s)")
        grid[-1, -1].set_xlabel("Time from expected reward (s)")
        grid[0, 0].set_xlim(-bins_before * bin_ms / 1000, bins_after * bin_ms / 1000)
    return figure


def _rows(
    results: Results, region: str, only: Mapping[str, str]
) -> dict[str, dict[str, pd.DataFrame]]:
    """Choose the trials of each group and condition."""
    trials = results.reward_trials()
    trials = trials[trials["phase"].isin(results.recording(region, None)[1])]
    for factor, level in only.items():
        require_known(factor, results.factors, kind="factor", where="only")
        require_known(level, results.recipe.factors[factor], kind="level", where=f"only.{factor}")
        trials = trials[trials[factor] == level]
    if trials.empty:
        raise DescriptionError(
            f"plot.dopamine: no trial with a reward was run while {region!r} was recorded. "
            "Use a Pavlovian experiment, such as schultz1997."
        )
    groups = split(trials, results.factors)
    require_room(len(groups), MOST_GROUPS, "groups", "Choose some with only={factor: level}")
    return {
        group: {condition: _latest(of_group, condition) for condition in TITLES}
        for group, of_group in groups
    }


def _latest(trials: pd.DataFrame, condition: str) -> pd.DataFrame:
    """Keep a condition's trials in its last phase, and of those the commonest cue timing."""
    trials = trials[trials[_CONDITION] == condition]
    if trials.empty:
        return trials
    # Rows are in the order of each animal's life.
    trials = trials[trials["phase"] == trials["phase"].iloc[-1]]
    leads_s = trials["cue_lead_s"].fillna(0)
    return trials[leads_s == leads_s.mode().iloc[0]]


def _raster(
    axes: Axes, results: Results, region: str, trials: pd.DataFrame, window: tuple[str, str]
) -> None:
    shown = trials[trials["subject"] == trials["subject"].iloc[0]].tail(RASTER_TRIALS)
    spikes = results.raster(SPIKES + region, shown, window)
    size = neurons_in(results, region)
    count = min(size, RASTER_NEURONS)
    for band, neuron in enumerate(((np.arange(count) + 0.5) * size / count).astype(int)):
        of_neuron = spikes[spikes["neuron"] == neuron]
        top = band + of_neuron["onset"] / len(shown)
        spike_marks(axes, of_neuron["time_s"], top, 1 / len(shown))
        if band % 2 == 0:
            axes.axhspan(band, band + 1, color=style.PALE, linewidth=0, zorder=0)
    axes.set_ylim(count, 0)


def _histogram(axes: Axes, means: pd.DataFrame, trials: pd.DataFrame, bin_ms: int) -> None:
    mean_hz = means.set_index("time_s")["value"].fillna(0)
    edges_s = np.append(mean_hz.index, mean_hz.index[-1] + bin_ms / 1000) - bin_ms / 2000
    axes.stairs(mean_hz, edges_s, fill=True, color=style.INK, linewidth=0)
    counts = f"{trials['phase'].iloc[0]}: {len(trials)} trials, n = {trials['subject'].nunique()}"
    axes.text(0.02, 0.98, counts, va="top", size=7, color=style.GREY, transform=axes.transAxes)


def _mark_events(above: Axes, below: Axes, trials: pd.DataFrame) -> None:
    lead_s, delivered = trials["cue_lead_s"].iloc[0], trials["delivered"].iloc[0]
    marks = [(0.0, "reward" if delivered else "no reward", style.VERMILION, delivered)]
    if not math.isnan(lead_s):
        marks.append((-lead_s, "cue", style.BLUE, True))
    for time_s, label, colour, happened in marks:
        dashes = "-" if happened else "--"
        for axes, height in ((above, 1), (below, 0.88)):
            axes.axvline(time_s, 0, height, color=colour, linewidth=0.9, linestyle=dashes)
        above.text(
            time_s, 1.02, label, color=colour, size=8, ha="center", va="bottom",
            transform=above.get_xaxis_transform(),
        )  # fmt: skip
