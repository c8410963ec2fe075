"""One experiment on several models, side by side."""

import itertools
import math
import textwrap
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from basalganglia.errors import DescriptionError, require_known
from basalganglia.plot import style
from basalganglia.plot.keys import MOST_PENS, legend_below, pen
from basalganglia.plot.means import band, in_blocks
from basalganglia.plot.panel import require_room
from basalganglia.results.comparison import Comparison
from basalganglia.results.curves import FIRST_CHOICES, PER_MINUTE

MOST_COLUMNS = 4
MOST_POINTS = 30


def comparison(results: Comparison, measures: str | Sequence[str] | None = None) -> Figure:
    """Draw each model's learning curves in a panel of its own, on shared axes.

    Lines are means over animals, and bands 95% intervals.

    Parameters
    ----------
    results
        What `compare` returned.
    measures
        Among those of ``results.curves()``. The default is all that vary.
    """
    curves = results.curves().dropna(subset="value")
    measures = _chosen(curves, measures)
    curves, titles = _labelled(curves[curves["measure"].isin(measures)], results)
    lines = sorted(curves["line"].unique(), key=bool)
    require_room(len(lines), MOST_PENS, "groups and trial types", "Draw some of its curves()")
    spans = _spans(curves, results)
    size = np.ceil(curves["phase"].map(spans["length"]) / MOST_POINTS)
    means = in_blocks(curves, ["model", "measure", "phase", "line"], size)

    blocks = math.ceil(len(results) / MOST_COLUMNS)
    columns = math.ceil(len(results) / blocks)
    with style.styled():
        width_in = max(2.5 * columns + 0.7, 5)
        figure = style.new_figure(width_in, blocks * (1.5 * len(measures) + 0.8) + 0.8)
        grid = figure.subplots(blocks * len(measures), columns, sharex=True, squeeze=False)
        for place, model in itertools.zip_longest(range(blocks * columns), results):
            block, column = divmod(place, columns)
            for row, measure in enumerate(measures):
                axes = grid[block * len(measures) + row, column]
                if model is None:
                    axes.remove()
                    continue
                if place:
                    axes.sharey(grid[row, 0])
                chosen = means[(means["model"] == model) & (means["measure"] == measure)]
                _panel(axes, chosen, spans, lines)
                axes.tick_params(labelleft=column == 0, labelbottom=row == len(measures) - 1)
                title = titles.get(measure, measure.capitalize())
                axes.set_ylabel(textwrap.fill(title, 18) if column == 0 else "")
                axes.set_title(model if row == 0 else "")
        figure.suptitle(textwrap.fill(results.experiment.title, int(10 * width_in)), size=11)
        unit = "minutes" if measures == [PER_MINUTE] else "trials of each type"
        note = (
            f"Phases, with their lengths in {'runs' if results.experiment.maze else unit}. "
            "Means and 95% intervals"
        )
        named = {line: index for index, line in enumerate(lines) if line}
        lone = set(means.loc[means["phase"].map(spans["length"]) == 1, "line"])
        keys = [Line2D([], [], **pen(index, marked=line in lone)) for line, index in named.items()]
        legend_below(figure, keys, list(named), note)
    return figure


def _chosen(curves: pd.DataFrame, measures: str | Sequence[str] | None) -> list[str]:
    varies = curves.groupby("measure", sort=False)["value"].nunique() > 1
    if measures is None:
        measures = list(varies.index[varies | ~varies.any()])
    measures = [measures] if isinstance(measures, str) else list(measures)
    for measure in measures:
        require_known(measure, list(varies.index), kind="measure", where="measures")
    if not measures:
        raise DescriptionError("comparison: no trials, runs or schedules to draw. Use its events.")
    return measures


def _spans(curves: pd.DataFrame, results: Comparison) -> pd.DataFrame:
    """Give each phase its `length` in positions, and its `left` edge and `width` on the axis."""
    lengths = curves.groupby("phase")["position"].max()
    lengths = lengths[[each.name for each in results.experiment.phases if each.name in lengths]]
    widths = np.maximum(np.sqrt(lengths / lengths.max()), 0.3)
    return pd.DataFrame({"length": lengths, "width": widths, "left": widths.cumsum() - widths})


def _labelled(curves: pd.DataFrame, results: Comparison) -> tuple[pd.DataFrame, dict[str, str]]:
    """Name each line by its group and series. Of two first choices, one tells all."""
    choices, titles = curves["measure"] == FIRST_CHOICES, {}
    if len(actions := curves.loc[choices, "series"].unique()) == 2:
        shown = ~choices | (curves["series"] == actions[0])
        curves = curves.assign(series=curves["series"].mask(choices, ""))[shown]
        titles[FIRST_CHOICES] = f"First choice is {actions[0]}"
    parts = curves[[*results.experiment.factors, "series"]].astype(str).itertuples(index=False)
    return curves.assign(line=[", ".join(filter(None, each)) for each in parts]), titles


def _panel(axes: Axes, means: pd.DataFrame, spans: pd.DataFrame, lines: list[str]) -> None:
    for span in spans.iloc[1::2].itertuples():
        axes.axvspan(span.left, span.left + span.width, color=style.PALE, linewidth=0, zorder=0)
    for phase, in_phase in means.groupby("phase", sort=False):
        length, width, left = spans.loc[phase]
        present = [line for line in lines if line in set(in_phase["line"])]
        for number, line in enumerate(present, 1):
            points = in_phase[in_phase["line"] == line]
            # The points of a phase of one trial stand side by side.
            along = [number / (len(present) + 1)] if length == 1 else points["position"] - 0.5
            look = pen(lines.index(line), marked=len(points) == 1)
            band(axes, left + width * np.asarray(along) / length, points, look)
    labels = [f"{phase} ({length})" for phase, length in spans["length"].items()]
    centres = spans["left"] + spans["width"] / 2
    axes.set_xticks(centres, labels, rotation=35, ha="right", rotation_mode="anchor")
    axes.set_xlim(0, spans["width"].sum())
    style.tidy(axes)
