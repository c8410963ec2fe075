"""Lays out any maze from its links, and draws it."""

import math
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch

from basalganglia.plot import style
from basalganglia.plot.keys import legend_below

FAINTEST = 0.03
MOST_NAMED = 60
WIDEST_LINE_PT = 4.0
LARGEST_PANEL_IN = 7.0
# A line's width is taken, and thin dashes vanish. So the colours differ in lightness, for print.
_COLOURS = (style.BLUE, style.ORANGE, style.INK)
_DASHES = ("-", "--", "-.", (0, (6, 1)))


class Arrow(NamedTuple):
    """A move. Its `action` is "" if it happens by itself."""

    origin: str
    action: str
    to: str


class FloorPlan:
    """Places in rows by their distance from the start, which is at the bottom."""

    def __init__(self, starts: Iterable[str], arrows: Iterable[Arrow], actions: Sequence[str]):
        self.arrows, self.actions = list(dict.fromkeys(arrows)), list(actions)
        self.positions = _positions(list(starts), self.arrows)
        xs, ys = zip(*self.positions.values(), strict=True)
        self._columns, self._rows = max(xs) + 1, max(ys) + 1
        self._named = len(self.positions) <= MOST_NAMED
        self._widest_pt = WIDEST_LINE_PT if self._named else WIDEST_LINE_PT / 4

    @property
    def size_in(self) -> tuple[float, float]:
        """The width and height that a panel needs."""
        longest = min(max(map(len, self.positions)), 14)
        width = self._columns * max(0.5, 0.06 * longest + 0.15)
        height = 0.6 * self._rows + 0.4
        return min(max(width, 1.8), LARGEST_PANEL_IN), min(height, LARGEST_PANEL_IN)

    def draw(self, axes: Axes, strengths: Mapping[Arrow, float], notes: Mapping[str, str]) -> None:
        """Draw each move as wide as its strength, from 0 to 1, and a note above some places."""
        axes.set(xlim=(-0.6, self._columns - 0.4), ylim=(-0.4, self._rows - 0.3))
        axes.set_axis_off()
        box = {"boxstyle": "round,pad=0.25", "facecolor": "white", "edgecolor": style.GREY}
        labels = {}
        for name, (x, y) in self.positions.items():
            text = textwrap.fill(name, 14, max_lines=3, placeholder="...") if self._named else " "
            labels[name] = axes.text(
                x, y, text, ha="center", va="center", size=7 if self._named else 3,
                bbox=box | {"linewidth": 0.6}, zorder=3,
            )  # fmt: skip
            if name in notes:
                axes.annotate(
                    notes[name], (0.5, 1), xycoords=labels[name], xytext=(0, 4), size=7, zorder=4,
                    textcoords="offset points", ha="center", va="bottom", style="italic",
                )  # fmt: skip
        drawn: dict[tuple[str, str], int] = defaultdict(int)
        for arrow in dict.fromkeys([*self.arrows, *strengths]):
            strength = min(strengths.get(arrow, 0.0), 1.0)
            if arrow.origin not in labels or arrow.to not in labels:
                continue
            if strength >= FAINTEST:
                pen = self._pen(arrow.action) | {"linewidth": 0.3 + self._widest_pt * strength}
            elif arrow in self.arrows:
                pen = {"color": "#CCCCCC", "linewidth": 0.5}
            else:
                continue
            self._link(axes, arrow, drawn[arrow.origin, arrow.to], pen)
            drawn[arrow.origin, arrow.to] += 1

    def legend(self, figure: Figure) -> None:
        """Name the colour of each action."""
        used = {arrow.action for arrow in self.arrows}
        actions = [action for action in (*self.actions, "") if action in used]
        pens = [Line2D([], [], linewidth=2.5, **self._pen(action)) for action in actions]
        legend_below(figure, pens, [action or "no choice" for action in actions])

    def _link(self, axes: Axes, arrow: Arrow, earlier: int, pen: dict) -> None:
        """Draw a straight line to the next row, an arc to any other place, or a loop."""
        start, end = self.positions[arrow.origin], self.positions[arrow.to]
        if arrow.origin == arrow.to:
            axes.plot(
                *start, marker="o", markersize=22 + 7 * earlier, fillstyle="none", zorder=2,
                color=pen["color"], markeredgewidth=pen["linewidth"] * 0.6,
            )  # fmt: skip
            return
        forwards = end[1] - start[1] == 1
        bend = 0.15 * math.ceil(earlier / 2) * (-1) ** earlier if forwards else 0.3 + 0.15 * earlier
        head = "-" if forwards else "-|>"
        axes.add_patch(
            FancyArrowPatch(
                start, end, connectionstyle=f"arc3,rad={bend}", arrowstyle=head, mutation_scale=8,
                shrinkA=2, shrinkB=2 if forwards else 12, zorder=1, capstyle="butt", **pen,
            )
        )  # fmt: skip

    def _pen(self, action: str) -> dict:
        if action not in self.actions:
            return {"color": style.GREY, "linestyle": (0, (1, 0.7))}
        dash, colour = divmod(self.actions.index(action), len(_COLOURS))
        return {"color": _COLOURS[colour], "linestyle": _DASHES[dash % len(_DASHES)]}


def _positions(starts: list[str], arrows: list[Arrow]) -> dict[str, tuple[float, int]]:
    """Span the maze with a tree. Leaves take a column each, and a place centres on its branches."""
    onward = defaultdict(list)
    for arrow in arrows:
        onward[arrow.origin].append(arrow.to)
    depths: dict[str, int] = {}
    branches: dict[str, list[str]] = {}
    roots: list[str] = []
    # A place that no start leads to, as behind a barrier, begins a tree of its own.
    for sources in (starts, *([arrow.origin] for arrow in arrows)):
        queue = [name for name in dict.fromkeys(sources) if name not in depths]
        roots += queue
        depths |= dict.fromkeys(queue, 0)
        for name in queue:
            branches[name] = [each for each in dict.fromkeys(onward[name]) if each not in depths]
            depths |= dict.fromkeys(branches[name], depths[name] + 1)
            queue += branches[name]
    columns: dict[str, float] = {}
    stack = roots[::-1]
    while stack:
        name = stack.pop()
        stack += branches[name][::-1]
        if not branches[name]:
            columns[name] = len(columns)
    for name in reversed(depths):
        if branches[name]:
            columns[name] = (columns[branches[name][0]] + columns[branches[name][-1]]) / 2
    return {name: (columns[name], depth) for name, depth in depths.items()}
