"""The figures of a fit, and of the checks that its parameters and models can be recovered."""

import math

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FixedLocator, MaxNLocator

from basalganglia.plot import style
from basalganglia.plot.keys import legend_inside, pen

MOST_CUES = 7


def fit(tables: tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]) -> Figure:
    """Draw what `fit` returned: the best model's parameters, its curves, and the comparison.

    Each point is a subject, with its 95% interval. Open points are flagged subjects.
    """
    fits, comparison, trials = tables
    model = comparison["model"].iloc[0]
    best = fits[fits["model"] == model].dropna(subset="log_likelihood")
    keys = [key for key in best if f"{key}_low" in best and best[key].notna().any()]
    count = max(1, len(keys) + ("fitted" in trials) + (len(comparison) > 1))
    width = count if count <= 3 else min(3, (count + 1) // 2)
    height = math.ceil(count / width)
    with style.styled():
        figure = style.new_figure(0.4 + 2.9 * width, 0.5 + 2.6 * height)
        panels = (figure.add_subplot(height, width, at + 1) for at in range(count))
        if "fitted" in trials:
            _curves(next(panels), trials[trials["model"] == model])
        for key in keys:
            _estimates(next(panels), best, key)
        if len(comparison) > 1:
            _comparison(next(panels), fits, list(comparison["model"]))
        for axes in figure.axes:
            style.tidy(axes)
        figure.suptitle(f"{model}, n = {len(best)}", fontsize=10, fontweight="bold")
        note = "Points are subjects, with 95% intervals. Open points are flagged."
        figure.supxlabel(note, fontsize=8)
    return figure


def recovery(table: pd.DataFrame) -> Figure:
    """Draw the table of `parameter_recovery` or of `model_recovery`."""
    with style.styled():
        return _confusion(table) if "share" in table else _true_against_fitted(table)


def _estimates(axes: Axes, fits: pd.DataFrame, key: str) -> None:
    rows = fits.sort_values(key)
    rank = np.arange(1, len(rows) + 1)
    axes.vlines(rank, rows[f"{key}_low"], rows[f"{key}_high"], color=style.SKY, linewidth=0.8)
    _points(axes, rank, rows[key], rows["identifiable"])
    # A few subjects at the end of the search would flatten all the others.
    typical = rows[key].abs().quantile(0.75)
    if rows[f"{key}_high"].max() > 8 * typical > 1e-6:
        _compress(axes, typical)
        axes.set_ylim(bottom=min(0, rows[f"{key}_low"].min()))
    axes.set(xlabel="Subjects, in order", ylabel=key.replace("_", " "))
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))


def _compress(axes: Axes, typical: float) -> None:
    """Keep the y axis linear up to about `typical`, and make it logarithmic beyond."""
    bend = 10 ** np.round(np.log10(typical))
    axes.set_yscale("symlog", linthresh=bend, linscale=2)
    ticks = bend * np.array([0.5, *10.0 ** np.arange(9)])
    axes.yaxis.set_major_locator(FixedLocator([*-ticks[::-1], 0, *ticks]))
    axes.yaxis.set_major_formatter("{x:g}")


def _points(axes: Axes, x: np.ndarray, y: pd.Series, filled: pd.Series) -> None:
    faces = np.where(filled, style.BLUE, "white")
    axes.scatter(x, y, 14, faces, edgecolors=style.BLUE, linewidth=0.8, zorder=3, clip_on=False)


def _curves(axes: Axes, trials: pd.DataFrame) -> None:
    cues = trials["cue"].value_counts(sort=False).nlargest(MOST_CUES).index
    shown = []
    for index, cue in enumerate(cues):
        rows = trials[trials["cue"] == cue].dropna(subset="response")
        mean = rows.groupby("trial")[["response", "fitted"]].mean()
        axes.plot(mean["response"], **pen(index, marked=True, linestyle="none"))
        axes.plot(mean["fitted"], **pen(index))
        shown.append(Line2D([], [], **pen(index, marked=True)))
    axes.set(xlabel="Trial or block", ylabel="Mean response (line: model)")
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    if len(cues) > 1:
        legend_inside(axes, shown, list(cues))


def _comparison(axes: Axes, fits: pd.DataFrame, models: list[str]) -> None:
    bic = fits.pivot(index="subject", columns="model", values="bic").dropna()
    for row, model in enumerate(models[1:]):
        extra = bic[model] - bic[models[0]]
        axes.barh(row, extra.mean(), 0.7, color=style.PALE, edgecolor=style.GREY, linewidth=0.6)
        axes.scatter(extra, row + np.linspace(-0.2, 0.2, len(extra)), s=6, color=style.BLUE)
    axes.axvline(0, color=style.INK, linewidth=0.8)
    axes.set_yticks(range(len(models) - 1), models[1:])
    axes.set(xlabel=f"BIC above {models[0]}\n(bar: mean)", ylim=(len(models) - 1.4, -0.6))


def _true_against_fitted(table: pd.DataFrame) -> Figure:
    parameters = table.groupby("parameter", sort=False)
    figure = style.new_figure(2.9 * len(parameters), 3)
    grid = figure.subplots(1, len(parameters), squeeze=False)[0]
    for axes, (key, rows) in zip(grid, parameters, strict=True):
        ends = rows["true"].min(), rows["true"].max()
        axes.plot(ends, ends, color=style.GREY, linewidth=0.8, linestyle="--")
        _points(axes, rows["true"], rows["fitted"], rows["identifiable"])
        if rows["fitted"].max() > 3 * ends[1] > 0:
            _compress(axes, ends[1])
        title = f"{key.replace('_', ' ')}, r = {rows['true'].corr(rows['fitted']):.2f}"
        axes.set(title=title, xlabel="True", ylabel="Fitted")
        style.tidy(axes)
    figure.supxlabel("Points are subjects. Open points are flagged.", fontsize=8)
    return figure


def _confusion(table: pd.DataFrame) -> Figure:
    models = list(table["simulated"].unique())
    shares = table.pivot(index="simulated", columns="fitted", values="share").loc[models, models]
    figure = style.new_figure(1.6 + 0.95 * len(models), 1 + 0.8 * len(models))
    axes = figure.subplots()
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for (row, column), share in np.ndenumerate(shares):
        colour = "white" if share > 0.55 else style.INK
        axes.text(column, row, f"{share:.0%}", ha="center", va="center", color=colour)
    axes.set_xticks(range(len(models)), models, fontsize=8)
    axes.set_yticks(range(len(models)), models, fontsize=8)
    axes.set(xlabel="Lowest BIC", ylabel="Simulated")
    return figure
