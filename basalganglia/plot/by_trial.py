"""A value that each trial has, such as the prediction, through the phases of an experiment."""

import math

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from basalganglia.plot import style
from basalganglia.plot.keys import legend_below, pen
from basalganglia.plot.means import band, in_blocks
from basalganglia.plot.panel import require_room

MOST_POINTS, MOST_PHASES, MOST_ROWS, MOST_CURVES = 40, 10, 12, 14
_MOST_MARKED = 11


def by_trial(
    rows: pd.DataFrame, value: str, label: str, *, unit: str = "subject", step: str = "Trial"
) -> Figure:
    """Draw means with 95% intervals, in a panel for each `row` and `phase` and a line per `curve`.

    `rows` holds those three columns, `value` and the `unit` of analysis, with trials in order.
    """
    phases, panels, curves = (list(rows[key].unique()) for key in ("phase", "row", "curve"))
    for names, most, what in (
        (phases, MOST_PHASES, "phases"),
        (panels, MOST_ROWS, "groups"),
        (curves, MOST_CURVES, "curves"),
    ):
        require_room(len(names), most, what, "Draw those that you need from the tables")
    position = rows.groupby(["subject", "phase", "curve"]).cumcount() + 1
    lengths = position.groupby(rows["phase"]).max()[phases]
    size = rows["phase"].map((lengths / MOST_POINTS).map(math.ceil))
    curve_key = ["row", "phase", "curve"]
    means = in_blocks(rows.assign(position=position, value=rows[value]), curve_key, size, unit)
    widths = [0.9 + 0.3 * math.sqrt(min(length, 100)) for length in lengths]
    with style.styled():
        figure = style.new_figure(max(6, 1 + sum(widths)), 0.9 + 1.8 * len(panels))
        grid = figure.subplots(
            len(panels), len(phases), sharex="col", sharey=True, squeeze=False, width_ratios=widths
        )
        for (row, phase, curve), points in means.groupby(curve_key):
            look = pen(curves.index(curve), marked=len(points) <= _MOST_MARKED)
            band(grid[panels.index(row), phases.index(phase)], points["position"], points, look)
        for axes in grid.flat:
            axes.xaxis.set_major_locator(MaxNLocator(4, integer=True, min_n_ticks=1))
            style.tidy(axes)
        for top, bottom, phase in zip(grid[0], grid[-1], phases, strict=True):
            top.set_title(phase, size=9)
            bottom.set(xlabel=step, xlim=(0.5, lengths[phase] + 0.5))
        for axes, row in zip(grid[:, 0], panels, strict=True):
            axes.set_ylabel(f"{row}\n{label}".strip())
        if any(curves):
            marked = bool(means.groupby(curve_key).size().min() <= _MOST_MARKED)
            keys = [Line2D([], [], **pen(index, marked=marked)) for index in range(len(curves))]
            legend_below(figure, keys, curves)
    return figure
