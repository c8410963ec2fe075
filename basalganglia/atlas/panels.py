"""The panels that the atlas's figures are made of."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from basalganglia.atlas.moments import Moment, Moments, onsets_of
from basalganglia.plot import style
from basalganglia.plot.aligned import histogram
from basalganglia.plot.keys import Pen, pen
from basalganglia.plot.means import whiskers
from basalganglia.results import Results, statistics

IN_U = "Response (U)"
FIRING = "Dopamine (spikes/s)"


@contextmanager
def sheet(title: str, columns: int, rows: int = 1) -> Iterator[tuple[Figure, list[Axes]]]:
    """Make a titled figure, and letter its panels."""
    with style.styled():
        figure = style.new_figure(min(3.5 * columns, 12), 0.4 + 2.8 * rows)
        figure.suptitle(title, fontweight="bold", fontsize=11)
        panels = list(figure.subplots(rows, columns, squeeze=False).flat)
        for axes in panels:
            style.tidy(axes)
        yield figure, panels
        for axes, letter in zip(panels, "abcdefghijklmnopqrstuvwxyz", strict=False):
            if axes.get_visible() and len(panels) > 1:
                axes.set_title(letter, loc="left", fontweight="bold", x=-0.14)


def traces(
    axes: Axes,
    results: Results,
    moments: Moments | Moment,
    span_s: tuple[float, float],
    marks: Mapping[str, float],
    name: str = "dopamine",
    label: str = FIRING,
    bin_width: str = "50 ms",
) -> None:
    """Draw the mean around each of several moments, or around one by group, and mark events."""
    if isinstance(moments, Moment):
        onsets, by = moments.onsets(results), None
    else:
        onsets, by = onsets_of(results, moments), "moment"
    window = (f"{span_s[0]} s", f"{span_s[1]} s")
    histogram(results, name, onsets, window, bin_width, by=by, axes=axes)
    bottom = axes.get_ylim()[0] if name in results.recipe.signals else 0
    axes.set(xlabel="Time (s)", ylabel=label, ylim=(bottom, 1.2 * axes.get_ylim()[1]))
    mark(axes, marks)


def mark(axes: Axes, marks: Mapping[str, float]) -> None:
    """Draw a named line at each event."""
    for text, x in marks.items():
        axes.axvline(x, color=style.GREY, linewidth=0.6, linestyle=":", zorder=0)
        axes.text(
            x, 1.01, text, size=7.5, color=style.GREY, ha="center", va="bottom",
            transform=axes.get_xaxis_transform(),
        )  # fmt: skip


def dots(axes: Axes, table: pd.DataFrame, label: str = IN_U, *, zero: bool = True) -> None:
    """Draw each column's animals beside their mean and its 95% interval."""
    for place, (_, column) in enumerate(table.items()):
        values = column.dropna()
        beside = place - 0.2 + np.linspace(-0.06, 0.06, len(values))
        axes.plot(beside, values, "o", color=style.SKY, markersize=3)
    curve(axes, range(table.shape[1]), table, pen(0, marked=True, linestyle="none"))
    axes.set_xticks(range(table.shape[1]), [str(key).replace(", ", "\n") for key in table])
    if zero:
        axes.axhline(0, color=style.GREY, linewidth=0.5)
    axes.set(xlim=(-0.6, table.shape[1] - 0.5), ylabel=label)


def curve(axes: Axes, x: Sequence[float], table: pd.DataFrame, look: Pen) -> Line2D:
    """Draw each column's mean and 95% interval at its `x`."""
    means = pd.DataFrame([statistics.mean(column.dropna()) for _, column in table.items()])
    return whiskers(axes, x, means, look)
