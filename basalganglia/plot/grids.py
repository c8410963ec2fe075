"""The figures of a sweep and of a power analysis."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from basalganglia.errors import require_known
from basalganglia.plot import style
from basalganglia.plot.keys import legend_below, pen
from basalganglia.plot.means import band
from basalganglia.plot.panel import require_room, split
from basalganglia.results.statistics import over_animals
from basalganglia.units import split_quantity

MOST_PANELS = 24


def sweep(table: pd.DataFrame, measure: str | None = None, phase: str | None = None) -> Figure:
    """Draw one measure of a sweep: curves for one key, and heat maps of the mean for more.

    Parameters
    ----------
    table
        What `sweep` returned, or some of its rows.
    measure
        The default is the devaluation ratio if there is one, or else the first that changes.
    phase
        The default is each phase of the devaluation ratio, and the last phase of other measures.
    """
    columns = list(table)
    keys = columns[1 : columns.index("subject")]
    factors = columns[columns.index("subject") + 1 : columns.index("measure")]
    if phase is None and "devaluation_ratio" in set(table["measure"]):
        measure = measure or "devaluation_ratio"
    measure = measure or _telling(table, phase or table["phase"].iloc[-1])
    require_known(measure, set(table["measure"]), kind="measure", where="measure")
    rows = table[table["measure"] == measure]
    if phase is not None or measure != "devaluation_ratio":
        phase = phase or rows["phase"].iloc[-1]
        require_known(phase, set(rows["phase"]), kind="measured phase", where="phase")
        rows = rows[rows["phase"] == phase]
    keys = [key for key in keys if table[key].nunique() > 1] or keys[:1]
    label = measure.replace("_", " ")
    with style.styled():
        if len(keys) == 1:
            return _curves(rows, keys[0], factors, label)
        return _heat_maps(rows, keys, factors, label)


def power(table: pd.DataFrame) -> Figure:
    """Draw power against animals per group, from one table of `power` or several joined."""
    with style.styled():
        figure = style.new_figure(4.6, 3.2)
        axes = figure.subplots()
        lines, curves = {}, table.groupby(["measure", "contrast"], sort=False)
        for index, ((measure, contrast), rows) in enumerate(curves):
            means = rows.assign(value=rows["power"], low=rows["power_low"], high=rows["power_high"])
            line = band(axes, rows["animals_per_group"], means, pen(index, marked=True))
            lines[f"{measure.replace('_', ' ')}: {contrast}"] = line
        for level in (0.8, *table["alpha"].unique()):
            axes.axhline(level, color=style.GREY, linewidth=0.8, linestyle="--", zorder=0)
        axes.set(xlabel="Animals per group", ylabel="Power", ylim=(0, 1.02))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        style.tidy(axes)
        legend_below(figure, [*lines.values()], [*lines])
    return figure


def _telling(table: pd.DataFrame, phase: str) -> str:
    means = table[table["phase"] == phase].groupby(["measure", "point"], sort=False)["value"].mean()
    changes = means.groupby("measure", sort=False).nunique() > 1
    return str(changes.idxmax() if len(changes) else table["measure"].iloc[0])


def _curves(rows: pd.DataFrame, key: str, factors: list[str], label: str) -> Figure:
    panels = list(rows.groupby("phase", sort=False))
    figure, grid = _panels(len(panels))
    groups = [group for group, _ in split(rows, factors)]
    values = list(rows[key].unique())
    places, axis_label, ticks = _positions(values, key)
    lines: dict[str, Line2D] = {}
    for axes, (phase, of_phase) in zip(grid, panels, strict=True):
        for group, of_group in split(of_phase, factors):
            x = of_group[key].map(dict(zip(values, places, strict=True)))
            means = over_animals(of_group[["value"]].assign(x=x), ["x"]).sort_values("x")
            lines[group] = band(axes, means["x"], means, pen(groups.index(group), marked=True))
        if ticks:
            axes.set_xticks(places, ticks)
        axes.set(title=phase, xlabel=axis_label)
        style.tidy(axes)
    grid[0].set_ylabel(label)
    named = lines if factors else {}
    legend_below(figure, [*named.values()], [*named], "Means over animals, with 95% intervals")
    return figure


def _heat_maps(rows: pd.DataFrame, keys: list[str], factors: list[str], label: str) -> Figure:
    across, up, *others = keys
    rows = rows.assign(**{key: key + "=" + rows[key].astype(str) for key in others})
    xs, ys = list(rows[across].unique()), list(rows[up].unique())
    maps = {
        title: panel.groupby([up, across])["value"].mean().unstack().reindex(index=ys, columns=xs)
        for title, panel in split(rows, ["phase", *factors, *others])
    }
    figure, grid = _panels(len(maps))
    means = pd.concat(maps.values()).stack()
    scale = Normalize(means.min(), means.max())
    for axes, (title, cells) in zip(grid, maps.items(), strict=True):
        image = axes.imshow(cells, origin="lower", aspect="auto", cmap="viridis", norm=scale)
        for axis, values in ((axes.xaxis, xs), (axes.yaxis, ys)):
            shown = range(0, len(values), math.ceil(len(values) / 6))
            axis.set_ticks(shown, [_short(values[at]) for at in shown], fontsize=8)
        axes.set(title=title, xlabel=across, ylabel=up)
        axes.label_outer()
    figure.colorbar(image, ax=grid, label=f"{label} (mean)")
    return figure


def _panels(count: int) -> tuple[Figure, list[Axes]]:
    require_room(count, MOST_PANELS, "panels", "Pass some of the table's rows")
    width = count if count <= 3 else math.ceil(math.sqrt(count))
    height = math.ceil(count / width)
    figure = style.new_figure(1.4 + 3 * width, 0.9 + 2.7 * height)
    grid = list(figure.subplots(height, width, sharey=True, squeeze=False).flat)
    for spare in grid[count:]:
        spare.remove()
    return figure, grid[:count]


def _positions(values: list[object], key: str) -> tuple[Sequence[float], str, list[str]]:
    """Return where the values go, the axis label and, unless they share a unit, their ticks."""
    quantities = [quantity for value in values if (quantity := split_quantity(value))]
    units = {unit for _, unit in quantities}
    if len(quantities) < len(values) or len(units) > 1:
        return list(np.arange(len(values), dtype=float)), key, [_short(each) for each in values]
    unit = units.pop()
    return [number for number, _ in quantities], f"{key} ({unit})" if unit else key, []


def _short(value: object) -> str:
    return f"{value:.3g}" if isinstance(value, float) else str(value)
