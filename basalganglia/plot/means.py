"""Curves of means over animals, each with its 95% interval."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from basalganglia.plot import style
from basalganglia.plot.keys import Pen, legend_inside, pen
from basalganglia.plot.panel import require_room, split
from basalganglia.results.statistics import over_animals

MOST_IN_PANEL = len(style.GROUP_COLOURS)


def in_blocks(
    rows: pd.DataFrame, keys: Sequence[str], size: int | pd.Series, unit: str = "subject"
) -> pd.DataFrame:
    """Average `value` in blocks of `size` positions, within each `unit` and then over them.

    `position` counts from 1. In the result it is the middle of the block.
    """
    keys = [*keys, "_block"]
    rows = rows.assign(_block=(rows["position"] - 1) // size)
    middles = rows.groupby(keys, sort=False, dropna=False)["position"].transform("mean")
    keys[-1] = "position"
    animals = rows.assign(position=middles).groupby(
        [*dict.fromkeys([*keys, unit])], sort=False, dropna=False
    )
    return over_animals(animals["value"].mean().dropna().reset_index(), keys)


def band(axes: Axes, x: ArrayLike, means: pd.DataFrame, look: Pen) -> Line2D:
    """Draw `value` as a line over a band from `low` to `high`, or as a point if it is alone."""
    if len(means) == 1:
        return whiskers(axes, x, means, look | {"marker": look["marker"] or "o"})
    axes.fill_between(x, means["low"], means["high"], color=look["color"], alpha=0.15, linewidth=0)
    return axes.plot(x, means["value"], **look)[0]


def whiskers(axes: Axes, x: ArrayLike, means: pd.DataFrame, look: Pen) -> Line2D:
    """Draw `value` with an upright line from `low` to `high` at each point."""
    axes.vlines(x, means["low"], means["high"], look["color"], linewidth=0.9)
    return axes.plot(x, means["value"], **look)[0]


def curves(axes: Axes, means: pd.DataFrame, x: str, keys: Sequence[str]) -> None:
    """Draw a named `band` against the column `x` for each value of `keys`."""
    parts = split(means, keys)
    require_room(len(parts), MOST_IN_PANEL, "curves", f"Keep fewer values of {', '.join(keys)}")
    lines = []
    for index, (name, part) in enumerate(parts):
        points = part.sort_values(x)
        lines.append(band(axes, points[x], points, pen(index, label=name)))
    legend_inside(axes, lines, [name for name, _ in parts])
