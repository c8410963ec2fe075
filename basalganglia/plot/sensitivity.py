"""The devaluation figure: raw rates above, and their ratio below."""

from itertools import groupby
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from basalganglia.plot import style
from basalganglia.plot.keys import pen
from basalganglia.plot.panel import require_room
from basalganglia.results import Results, statistics
from basalganglia.results.devaluation import Sensitivity, contrasts
from basalganglia.results.statistics import Estimate

MOST_CONTRASTS = 48
_BAR_WIDTH = 0.36
_DEVALUED_OPACITY = 0.35


class _Contrast(NamedTuple):
    valued: pd.DataFrame
    devalued: pd.DataFrame

    def get(self, column: str) -> str:
        return str(self.devalued[column].iloc[0])


def devaluation(results: Results) -> Figure:
    """Draw responding in extinction with the outcome valued and devalued, by training and group.

    Points are animals, joined where one animal had both tests. Bars are means over animals, and
    diamonds the ratio of the two means. Both have 95% intervals.

    Examples
    --------
    >>> devaluation(bg.run("yin2004")).savefig("devaluation.png")  # doctest: +SKIP
    """
    table = results.devaluation()
    rewards = table.groupby("training_stage")["rewards_earned"].mean()
    cells = sorted(
        (_Contrast(*pair) for pair in contrasts(table)),
        key=lambda cell: (rewards[cell.get("training_stage")], cell.get("training_stage")),
    )
    fix = "Draw the rows that you need from results.devaluation()"
    require_room(len(cells), MOST_CONTRASTS, "comparisons", fix)
    stages = {
        stage: list(of_stage)
        for stage, of_stage in groupby(cells, key=lambda cell: cell.get("training_stage"))
    }
    groups = list(table["comparison"].unique())

    with style.styled():
        figure = style.new_figure(max(4.5, 1.2 + 1.3 * len(cells)), 5.4)
        grid = figure.subplots(
            2, len(stages), sharex="col", sharey="row", squeeze=False, height_ratios=(3, 2),
            width_ratios=[len(of_stage) for of_stage in stages.values()],
        )  # fmt: skip
        for (stage, of_stage), (above, below) in zip(stages.items(), grid.T, strict=True):
            for position, cell in enumerate(of_stage):
                colour = pen(groups.index(cell.get("comparison")))["color"]
                ratio = Sensitivity.of(cell.valued, cell.devalued, results).ratio
                _rates(above, position, cell, colour)
                _ratios(below, position, cell, ratio, colour)
            above.set_title(f"After {rewards[stage]:.0f} rewards\n({stage})", fontweight="bold")
            below.axhline(1, color=style.GREY, linewidth=0.8, linestyle="--", zorder=0)
            labels = [_label(cell, table) for cell in of_stage]
            below.set_xticks(range(len(of_stage)), labels, parse_math=False)
            below.set_xlim(-0.6, len(of_stage) - 0.4)
            style.tidy(above)
            style.tidy(below)
        for row, least_top in zip(grid, (1, 1.2), strict=True):
            row[0].set_ylim(0, max(least_top, 1.08 * max(axes.dataLim.y1 for axes in row)))
        grid[0, 0].set_ylabel("Responses per minute\nin extinction")
        grid[1, 0].set_ylabel("Devalued / valued\n(1 is a habit)")
        keys = [
            Patch(facecolor="white", edgecolor=style.INK, label="Valued"),
            Patch(facecolor=(style.INK, _DEVALUED_OPACITY), edgecolor=style.INK, label="Devalued"),
        ]
        figure.legend(
            handles=keys, loc="outside lower center", ncols=2, fontsize=8, title_fontsize=8,
            title="Points are animals; means with 95% intervals",
        )  # fmt: skip
    return figure


def _label(cell: _Contrast, table: pd.DataFrame) -> str:
    """Name a cell by its group, and by whatever else sets it apart."""
    lines = [cell.get("comparison")]
    if table["tested_action"].nunique() > 1:
        lines.append(cell.get("tested_action"))
    if table.groupby("comparison")["test_interventions"].nunique().max() > 1:
        lines.append(cell.get("test_interventions"))
    if table["devaluation_strength"].nunique() > 1:
        lines.append(f"strength {cell.get('devaluation_strength')}")
    counts = dict.fromkeys(str(len(rows)) for rows in cell)
    return "\n".join([*lines, f"n = {', '.join(counts)}"])


def _rates(axes: Axes, position: int, cell: _Contrast, colour: str) -> None:
    points = []
    for rows, column, side, face in (
        (cell.valued, "valued_per_minute", -1, "white"),
        (cell.devalued, "devalued_per_minute", 1, (colour, _DEVALUED_OPACITY)),
    ):
        x, rates = position + side * _BAR_WIDTH * 0.55, rows.set_index("subject")[column]
        if len(rates):
            axes.bar(x, rates.mean(), _BAR_WIDTH, facecolor=face, edgecolor=colour, linewidth=1)
            _interval(axes, x + side * 0.09, statistics.mean(rates), colour)
        points.append(
            pd.DataFrame({"x": _animals(axes, x - side * 0.06, rates, colour), "y": rates})
        )
    both = pd.concat(points, axis="columns", join="inner")
    if len(both):
        xs, ys = both["x"].to_numpy().T, both["y"].to_numpy().T
        axes.plot(xs, ys, color=colour, alpha=0.35, linewidth=0.6)


def _ratios(axes: Axes, position: int, cell: _Contrast, ratio: Estimate, colour: str) -> None:
    ratios = cell.devalued["devaluation_ratio"].dropna()
    if ratios.empty:
        axes.text(position, 0.5, "no valued\nresponses", ha="center", size=7, color=style.GREY)
        return
    _animals(axes, position - 0.1, ratios, colour)
    _interval(axes, position + 0.1, ratio, colour)
    axes.plot(position + 0.1, ratio.value, "D", color=colour, markersize=5, clip_on=False)


def _animals(axes: Axes, x: float, values: pd.Series, colour: str) -> np.ndarray:
    """Draw one point per animal, spread a little so that equal values stay visible."""
    xs = x + (np.linspace(-0.05, 0.05, len(values)) if len(values) > 1 else np.zeros(len(values)))
    axes.scatter(
        xs, values, s=12, color=colour, edgecolor="white", linewidth=0.4, zorder=3, clip_on=False
    )
    return xs


def _interval(axes: Axes, x: float, estimate: Estimate, colour: str) -> None:
    value, low, high, _ = estimate
    if np.isinf(high):
        axes.axvline(x, color=colour, linewidth=1.2)
    elif np.isfinite(high):
        lengths = np.abs([[value - low], [high - value]])
        axes.errorbar(x, value, lengths, color=colour, linewidth=1.2, capsize=2.5)
