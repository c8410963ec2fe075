"""The routes that animals took through a maze, and the map that they learned of it."""

from collections import Counter
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from basalganglia.anatomy.channels import scene
from basalganglia.experiment.maze import Maze
from basalganglia.experiment.runs import Course
from basalganglia.plot import style
from basalganglia.plot.floor_plan import FAINTEST, Arrow, FloorPlan
from basalganglia.plot.panel import require_room, split
from basalganglia.results import Results, maze_map
from basalganglia.results.tables import Selection

MOST_PANELS = 60
_FAINTEST_BAIT = 0.1


def routes(results: Results | Mapping[str, Results], phase: Selection = None) -> Figure:
    """Draw the maze for each group and phase, each move as wide as the share of runs that made it.

    Parameters
    ----------
    results
        One run, or several by name, as `compare` returns.
    phase
        One phase or several. The default is every phase of runs.
    """
    panels: dict[tuple[str, str], tuple[Course, pd.DataFrame]] = {}
    named = results if isinstance(results, Mapping) else {"": results}
    for model, each in named.items():
        runs, maze = each.runs(phase), _maze(each)
        courses = {one.name: one.course(maze) for one in each.experiment.phases if one.runs}
        for group, own in split(runs, each.factors):
            line = "\n".join(filter(None, (model, group)))
            for name, rows in split(own, ["phase"]):
                panels[line, name] = courses[name], rows
    lines = list(dict.fromkeys(line for line, _ in panels))
    order = [one.name for each in named.values() for one in each.experiment.phases]
    columns = sorted({name for _, name in panels}, key=order.index)
    first = next(iter(named.values()))
    moves = [*_maze(first).moves, *(move for one in first.experiment.phases for move in one.moves)]
    arrows = [
        Arrow(move.origin, action, to)
        for move in moves
        for action in move.actions or ("",)
        for to in move.to
    ]
    plan = FloorPlan(_maze(first).start, arrows, first.experiment.actions)
    with style.styled():
        figure, grid = _grid(plan, lines, columns, "Choose fewer with phase=")
        for (line, name), (course, rows) in panels.items():
            notes = {place: bait.outcome for place, bait in course.baits.items()}
            notes |= dict.fromkeys(course.blocked, "blocked")
            plan.draw(grid[lines.index(line), columns.index(name)], _shares(course, rows), notes)
    return figure


def learned_map(results: Results) -> Figure:
    """Draw each group's mean map at the end of the run, beside the true one.

    A move is as wide as its probability. Places are those that the animal can tell apart, and
    outcomes are listed above them with their strengths. `Results.learned_map` has the numbers.
    """
    table, maze = maze_map.learned_map(results), _maze(results)
    means = {
        group: rows.groupby(maze_map.LINK, sort=False)[["true", "learned"]].mean().reset_index()
        for group, rows in split(table, results.factors)
    }
    links = pd.concat(means.values()).query(f"kind == '{maze_map.MOVE}'")
    shown = pd.concat([links[links["true"] > 0], links[links["learned"] >= 10 * FAINTEST]])
    order = {action: index for index, action in enumerate(results.recipe.actions)}
    arrows = sorted(_arrows(shown), key=lambda arrow: order.get(arrow.action, 0))
    looks = {maze.look(name) for name in maze.start}
    starts = [
        name
        for look in sorted(looks)
        for sign in ("", *results.recipe.signs.get(look, ()))
        if (name := scene(results.recipe.world, look, {sign})) in {*shown["place"]}
    ]
    plan = FloorPlan(starts, arrows, results.recipe.actions)
    with style.styled():
        figure, grid = _grid(plan, list(means), ["True", "Learned"], "Run fewer groups")
        for pair, mean in zip(grid, means.values(), strict=True):
            moves, baits = (mean[mean["kind"] == kind] for kind in (maze_map.MOVE, maze_map.BAIT))
            for axes, column in zip(pair, ("true", "learned"), strict=True):
                found = baits[baits[column] >= _FAINTEST_BAIT]
                texts = found["to"].astype(object) + found[column].map("\n{:.2f}".format)
                notes = texts.groupby(found["place"]).agg("\n".join).to_dict()
                plan.draw(axes, dict(zip(_arrows(moves), moves[column], strict=True)), notes)
    return figure


def _maze(results: Results) -> Maze:
    assert results.experiment.maze is not None
    return results.experiment.maze


def _arrows(links: pd.DataFrame) -> list[Arrow]:
    return list(map(Arrow, links["place"], links["action"], links["to"]))


def _shares(course: Course, runs: pd.DataFrame) -> dict[Arrow, float]:
    """Return the share of the runs that made each move at least once."""
    counts: Counter[Arrow] = Counter()
    for (route, choices), repeats in Counter(
        zip(runs["route"], runs["choices"], strict=True)
    ).items():
        actions = iter(choices)
        made = {
            Arrow(here, "" if None in course.exits[here] else next(actions), there)
            for here, there in pairwise(route)
        }
        counts.update(dict.fromkeys(made, repeats))
    return {arrow: count / len(runs) for arrow, count in counts.items()}


def _grid(plan: FloorPlan, lines: list[str], columns: list[str], fix: str) -> tuple[Figure, Any]:
    require_room(len(lines) * len(columns), MOST_PANELS, "mazes", fix)
    width_in, height_in = plan.size_in
    figure = style.new_figure(
        max(width_in * len(columns) + 0.4, 3.5), height_in * len(lines) + 0.35
    )
    grid = figure.subplots(len(lines), len(columns), squeeze=False)
    for axes in grid.flat:
        axes.set_axis_off()
    for axes, column in zip(grid[0], columns, strict=True):
        axes.set_title(column)
    for axes, line in zip(grid[:, 0], lines, strict=True):
        axes.text(0, 0.5, line, transform=axes.transAxes, rotation=90, ha="right", va="center",
                  multialignment="center")  # fmt: skip
    plan.legend(figure)
    return figure, grid
