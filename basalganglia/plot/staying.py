"""The signature of planning in the two-step task."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from basalganglia.errors import DescriptionError
from basalganglia.plot import style
from basalganglia.plot.keys import legend_below
from basalganglia.results import statistics

MOST_PANELS = 8
_TRANSITIONS = ((True, "common", style.BLUE, -0.2), (False, "rare", style.ORANGE, 0.2))


def stays(tables: Mapping[str, pd.DataFrame]) -> Figure:
    """Draw how often a first choice is repeated, with 95% intervals and a dot for each subject.

    Parameters
    ----------
    tables
        By the title of its panel, what `Results.stay_probabilities` or `read_stays` returned.
    """
    if not isinstance(tables, Mapping) or not 0 < len(tables) <= MOST_PANELS:
        raise DescriptionError(
            f"stays: give 1 to {MOST_PANELS} tables by name, such as "
            '{"circuit": results.stay_probabilities()}.'
        )
    with style.styled():
        figure = style.new_figure(max(1.65 * len(tables) + 0.6, 3), 2.65)
        grid = figure.subplots(1, len(tables), sharey=True, squeeze=False)[0]
        for axes, (title, table) in zip(grid, tables.items(), strict=True):
            stay_bars(axes, title, table)
        grid[0].set_ylabel("First choice repeated")
        legend_below(
            figure, [Patch(color=colour) for _, _, colour, _ in _TRANSITIONS],
            [f"after a {name} transition" for _, name, _, _ in _TRANSITIONS],
        )  # fmt: skip
    return figure


def stay_bars(axes: Axes, title: str, table: pd.DataFrame) -> None:
    """Draw one panel of `stays`."""
    for common, name, colour, shift in _TRANSITIONS:
        for place, rewarded in enumerate((True, False)):
            own = table[(table["after_reward"] == rewarded) & (table["common"] == common)]
            if own.empty:
                continue
            mean, x = statistics.mean(own["stay"]), place + shift
            axes.bar(x, mean.value, 0.38, color=colour, label=None if place else name)
            dots = x + np.linspace(-0.12, 0.12, len(own))
            axes.plot(dots, own["stay"], ".", color=style.INK, markersize=2, alpha=0.5)
            axes.vlines(x, mean.low, mean.high, style.INK, linewidth=1)
    axes.set(title=f"{title}\nn = {table['subject'].nunique()}", ylim=(0, 1.02))
    axes.set_xticks([0, 1], ["rewarded", "not"])
    style.tidy(axes)
