"""What tells a figure's curves apart, in colour and in grey: their pens, and a legend that fits."""

from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from basalganglia.plot import style

Pen = dict[str, Any]
"""Keywords for `Axes.plot`."""

MOST_PENS = 28
_DASHES = (
    "solid",
    (0, (4, 1.2)),
    (0, (1, 1)),
    (0, (5, 1.2, 1, 1.2)),
    (0, (2, 2)),
    (0, (4, 1, 1, 1, 1, 1)),
    (0, (9, 1.5)),
)
_MARKERS = "os^DvPX"
_MOST_COLUMNS, _MARGIN_IN = 4, 0.2
_LEGEND: dict[str, Any] = {"fontsize": 8, "title_fontsize": 8, "handlelength": 2.8}


def pen(index: int, *, marked: bool = False, **changes: Any) -> Pen:
    """Return the look of a curve. When the colours come round again, they get other dashes."""
    turn, colour = divmod(index, len(style.GROUP_COLOURS))
    shape = (colour + turn) % len(_DASHES)
    look = {"color": style.GROUP_COLOURS[colour], "linestyle": _DASHES[shape], "linewidth": 1.3}
    return look | {"marker": _MARKERS[shape] if marked else "", "markersize": 4} | changes


def legend_inside(axes: Axes, handles: Sequence[Artist], names: Sequence[str]) -> None:
    """Name the curves of one panel, if they have names, where they hide least."""
    if any(names):
        axes.legend(handles, _labels(names), frameon=True, edgecolor="none", **_LEGEND)


def legend_below(
    figure: Figure, handles: Sequence[Artist], names: Sequence[str], title: str | None = None
) -> None:
    """Name the curves in as many columns as fit, and grow the figure to hold the legend."""
    width_in, height_in = figure.get_size_inches()
    for columns in range(_MOST_COLUMNS, 0, -1):
        legend = figure.legend(
            handles, _labels(names), loc="outside lower center", ncols=columns, title=title,
            **_LEGEND,
        )  # fmt: skip
        box = legend.get_window_extent()
        across_in, down_in = box.width / figure.dpi, box.height / figure.dpi
        if across_in + _MARGIN_IN <= width_in or columns == 1:
            break
        legend.remove()
    figure.set_size_inches(max(width_in, across_in + _MARGIN_IN), height_in + down_in)


def _labels(names: Sequence[str]) -> list[str]:
    return [f" {name}" for name in names]  # A leading underscore would hide a name.
