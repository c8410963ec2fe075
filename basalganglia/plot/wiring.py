"""A circuit's wiring diagram, drawn from its description."""

import math
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch, Patch

from basalganglia.anatomy import Circuit, load_circuit
from basalganglia.anatomy.parts import Box, Projection
from basalganglia.plot.style import BLUE, GREEN, INK, PALE, VERMILION, new_figure, styled

_WIDTH, _HEIGHT = 1.0, 0.42
_FAR = 3.2
_LESIONED = "#F9DCC8"
_LINES: dict[str, dict[str, Any]] = {
    "excites": {"color": INK, "arrowstyle": "-|>"},
    "inhibits": {"color": VERMILION, "arrowstyle": "|-|,widthA=0,widthB=0.35"},
    "learns": {"color": BLUE, "arrowstyle": "-|>", "linewidth": 2.0},
    "dopamine": {"color": GREEN, "arrowstyle": "->", "linewidth": 1.4},
}


def circuit(
    circuit: Circuit | str | Path, lesions: Collection[str] = (), *, mazes: bool = False
) -> Figure:
    """Draw a circuit's populations and projections.

    Parameters
    ----------
    circuit
        A circuit, a shipped name or a file. Its ``diagram`` table places the boxes, and
        populations that it leaves out go in rows below.
    lesions
        Regions or populations to mark.
    mazes
        Whether to draw the populations that have cells only in a maze.
    """
    circuit = circuit if isinstance(circuit, Circuit) else load_circuit(circuit)
    lesioned = {cells for name in lesions for cells in circuit.require_members(name, "lesions")}
    shown = [name for name, cells in circuit.populations.items() if mazes or not cells.needs_places]
    boxes = _boxes(circuit, shown)
    xs, ys = zip(*(box.at for box in boxes.values()), strict=True)
    left, right, bottom, top = min(xs) - 0.8, max(xs) + 0.8, min(ys) - 0.5, max(ys) + 0.5
    with styled():
        figure = new_figure(max(0.85 * (right - left), 7), 0.85 * (top - bottom) + 0.8)
        axes = figure.subplots()
        axes.set(xlim=(left, right), ylim=(bottom, top), aspect="equal", title=circuit.title)
        axes.set_axis_off()
        patches = {
            box: _draw_box(axes, box, any(boxes.get(name) == box for name in lesioned))
            for box in dict.fromkeys(boxes.values())
        }
        for source, target, kind, hypothesis in _connections(circuit, boxes):
            far = math.dist(source.at, target.at) > _FAR
            dashes = (0, (3, 2)) if hypothesis else "-"
            style: dict[str, Any] = {"linewidth": 0.9, "linestyle": dashes, **_LINES[kind]}
            axes.add_patch(
                FancyArrowPatch(
                    source.at, target.at, patchA=patches[source], patchB=patches[target],
                    connectionstyle=f"arc3,rad={_bend(source, target, patches)}", mutation_scale=9,
                    shrinkA=0, shrinkB=1.5, alpha=0.4 if far else 1, zorder=1, **style,
                )
            )  # fmt: skip
        _draw_legend(figure, bool(lesioned))
    return figure


def _boxes(circuit: Circuit, shown: list[str]) -> dict[str, Box]:
    placed = {name: box for key, box in circuit.diagram.items() for name in circuit.members(key)}
    boxes = {name: placed[name] for name in shown if name in placed}
    floor = min((box.at[1] for box in boxes.values()), default=0)
    for index, name in enumerate(name for name in shown if name not in placed):
        row, column = divmod(index, 6)
        boxes[name] = Box(label=name, at=(1.6 * column + 0.8 * (row % 2), floor - 1 - row))
    return boxes


def _connections(circuit: Circuit, boxes: dict[str, Box]) -> list[tuple[Box, Box, str, bool]]:
    synaptic = [
        (source, target, _kind(projection), projection.hypothesis)
        for source, target, projection in circuit.pathways()
    ]
    released = [
        (target.source, name, "dopamine", False)
        for region, target in circuit.dopamine.targets.items()
        for name in circuit.members(region)
    ]
    lines = (
        (boxes[source], boxes[target], kind, hypothesis)
        for source, target, kind, hypothesis in synaptic + released
        if source in boxes and target in boxes and boxes[source] != boxes[target]
    )
    return list(dict.fromkeys(lines))


def _bend(source: Box, target: Box, boxes: Collection[Box]) -> float:
    """Return the gentlest arc that passes behind the fewest other boxes."""
    start, end = complex(*source.at), complex(*target.at)
    others = np.array([complex(*box.at) for box in boxes if box not in (source, target)])
    along = np.linspace(0, 1, 80)[:, None]

    def crossings(bend: float) -> int:
        # Matplotlib's arc3 is this quadratic Bezier curve.
        control = (start + end) / 2 - 1j * bend * (end - start)
        curve = (1 - along) ** 2 * start + 2 * along * (1 - along) * control + along**2 * end
        gap = curve - others
        inside = (abs(gap.real) < 0.55 * _WIDTH) & (abs(gap.imag) < 0.65 * _HEIGHT)
        return int(inside.any(axis=0).sum())

    return min((0.1, 0.0, -0.1, 0.2, -0.2, 0.3, -0.3, 0.4, -0.4), key=crossings)


def _kind(projection: Projection) -> str:
    if projection.learns:
        return "learns"
    inhibits = projection.receptor == "stop" or float(projection.weight or 0) < 0
    return "inhibits" if inhibits else "excites"


def _draw_box(axes: Axes, box: Box, lesioned: bool) -> Patch:
    x, y = box.at
    patch = FancyBboxPatch(
        (x - _WIDTH / 2, y - _HEIGHT / 2), _WIDTH, _HEIGHT, "round,pad=0,rounding_size=0.08",
        zorder=2, **_box_style(lesioned),
    )  # fmt: skip
    axes.text(x, y, box.label, ha="center", va="center", fontsize=7.5, linespacing=1, zorder=3)
    return axes.add_patch(patch)


def _box_style(lesioned: bool) -> dict[str, Any]:
    if lesioned:
        return {"facecolor": _LESIONED, "edgecolor": VERMILION, "linewidth": 2.2}
    return {"facecolor": PALE, "edgecolor": INK, "linewidth": 0.7}


def _draw_legend(figure: Figure, lesioned: bool) -> None:
    handles: list[Any] = [
        Line2D(
            [], [], label=kind, color=line["color"], linewidth=line.get("linewidth", 0.9),
            marker="|" if kind == "inhibits" else ">", markersize=5,
        )
        for kind, line in _LINES.items()
    ]  # fmt: skip
    handles.append(Line2D([], [], label="hypothesis", color=INK, linewidth=0.9, linestyle="--"))
    if lesioned:
        handles.append(Patch(label="lesioned", **_box_style(True)))
    figure.legend(handles=handles, loc="outside lower center", ncols=len(handles), fontsize=8)
