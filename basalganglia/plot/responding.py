"""Responding over time: cumulative records and learning curves."""

import math

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from basalganglia.errors import DescriptionError
from basalganglia.plot import style
from basalganglia.plot.keys import MOST_PENS, legend_below, pen
from basalganglia.plot.means import band, whiskers
from basalganglia.plot.panel import require_room
from basalganglia.results import Results
from basalganglia.results.onsets import events_named
from basalganglia.results.rates import offered, origins_s, pooled_means, rates
from basalganglia.results.tables import SESSION_KEY, Selection

MOST_PHASES, MOST_RECORDS = 24, 12


def cumulative_record(
    results: Results, action: str, phase: Selection = None, *, animals: int = 1
) -> Figure:
    """Draw the running total of an action against time, with a tick at each outcome that it earned.

    Sessions follow one another, and the total starts again from zero in each. The slope is the
    rate of responding.

    Parameters
    ----------
    action
        One of the experiment's actions, or its response.
    phase
        One phase or several. The default is all that offer the action, probes apart.
    animals
        How many of each group to draw, from the first. Each has its own row.

    Examples
    --------
    >>> cumulative_record(bg.run("yin2005"), "press").savefig("record.png")  # doctest: +SKIP
    """
    if isinstance(animals, bool) or not isinstance(animals, int) or animals < 1:
        raise DescriptionError(f"animals: got {animals!r}. Give a whole number, 1 or more.")
    sessions = rates(results, action, _phases(results, action, phase))
    subjects = results.subjects
    subjects = subjects[subjects["number_in_group"] <= animals]
    subjects = subjects[subjects["subject"].isin(sessions["subject"])]
    require_room(len(subjects), MOST_RECORDS, "records", "Draw fewer animals")
    labels = _group_labels(subjects, results)
    groups = list(labels.unique())
    due = results.deliveries
    made = _minutes_in_session(results, events_named(results, "action", action), subjects)
    paid = due[due["delivered"] & (due["earned_by"] == action)]
    earned = _minutes_in_session(results, paid, subjects)

    with style.styled():
        figure = style.new_figure(7.2, 1 + 1.35 * len(subjects))
        rows = figure.subplots(len(subjects), sharex=True, sharey=True, squeeze=False)[:, 0]
        ordered = sorted(
            zip(labels, subjects["subject"], strict=True), key=lambda a: groups.index(a[0])
        )
        for axes, (label, subject) in zip(rows, ordered, strict=True):
            colour = pen(groups.index(label))["color"]
            _record(axes, sessions[sessions["subject"] == subject], made, earned, colour)
            axes.set_ylabel(f"{label}\nsubject {subject}".strip(), color=colour)
            axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
            style.tidy(axes)
        rows[0].set_xlim(left=0)
        rows[0].set_ylim(0, 1.08 * max(1, *(axes.dataLim.y1 for axes in rows)))
        rows[-1].set_xlabel("Time in the box (min). Ticks are earned outcomes")
        figure.supylabel(f"Responses in the session ({action})", size=9)
    return figure


def learning_curve(
    results: Results, action: str, phase: Selection = None, *, bin_width: str | None = None
) -> Figure:
    """Draw each group's mean rate, with its 95% interval over animals, in a panel for each phase.

    Parameters
    ----------
    action
        One of the experiment's actions, or its response.
    phase
        One phase or several. The default is all that offer the action, probes apart.
    bin_width
        A time such as ``"1 min"``, to draw bins in place of whole sessions. A bin is drawn while
        all of the group are still in the box.

    Examples
    --------
    >>> learning_curve(bg.run("yin2004"), "press").savefig("curve.png")  # doctest: +SKIP
    """
    rows = rates(results, action, _phases(results, action, phase), bin_width)
    rows = rows.drop(columns=results.factors).assign(group=_group_labels(rows, results))
    groups = list(rows["group"].unique())
    phases = [name for name in results.phases(None) if name in set(rows["phase"])]
    require_room(len(groups), MOST_PENS, "groups", "Draw those that you need from results.rates()")
    require_room(len(phases), MOST_PHASES, "phases", "Choose some with phase=")
    rows["x"] = rows["session"] if bin_width is None else _minutes(rows)
    means = pooled_means(rows, ["phase", "group", "session", "x"]).sort_values("x")
    means = means[means["animals"] == means.groupby(["phase", "group"])["animals"].transform("max")]
    looks = [pen(index, marked=bin_width is None) for index in range(len(groups))]
    points = means.groupby("phase")["x"].nunique()
    widths = [0.7 + 0.5 * math.sqrt(min(points[name], 64) - 1) for name in phases]

    with style.styled():
        figure = style.new_figure(max(4.5, 1 + sum(widths)), 2.9)
        panels = figure.subplots(1, len(phases), sharey=True, squeeze=False, width_ratios=widths)[0]
        for axes, name in zip(panels, phases, strict=True):
            for group, curve in means[means["phase"] == name].groupby("group"):
                index = groups.index(group)
                if bin_width is None:
                    nudge = 0.3 * (index - (len(groups) - 1) / 2) / len(groups)
                    whiskers(axes, curve["x"] + nudge, curve, looks[index])
                else:
                    for _, session in curve.groupby("session"):
                        band(axes, session["x"], session, looks[index])
            if bin_width is None:
                axes.set_xlim(0.5, points[name] + 0.5)
                axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
            else:
                axes.set_xlim(left=0)
            axes.set_title(name, size=9)
            axes.set_xlabel("Session" if bin_width is None else "Minutes")
            style.tidy(axes)
        panels[0].set_ylim(0, max(1, panels[0].get_ylim()[1]))
        panels[0].set_ylabel(f"Responses per minute ({action})")
        sizes = rows.groupby("group")["subject"].nunique()
        legend_below(
            figure, [Line2D([], [], **look) for look in looks],
            [f"{group} (n = {sizes[group]})".strip() for group in groups],
            title="Means over animals, with 95% intervals",
        )  # fmt: skip
    return figure


def _phases(results: Results, action: str, phase: Selection) -> list[str]:
    phases = offered(results, action, phase)
    if not phases:
        raise DescriptionError(f"plot: no chosen phase offers {action!r}. Choose one that does.")
    probes = {each.name for each in results.experiment.phases if each.probe and phase is None}
    return [name for name in phases if name not in probes] or phases


def _group_labels(rows: pd.DataFrame, results: Results) -> pd.Series:
    labels = {each.number: ", ".join(each.group.values()) for each in results.recipe.subjects}
    return rows["subject"].map(labels)


def _minutes(bins: pd.DataFrame) -> pd.Series:
    """Return the middle of each bin in its phase, whose sessions are as long as their longest."""
    session = ["phase", "session"]
    widths_s = bins.groupby([*session, "start_s"])["duration_s"].max()
    middles_s = widths_s.groupby(level="phase").cumsum() - widths_s / 2
    return bins.join(middles_s.rename("middle_s"), on=[*session, "start_s"])["middle_s"] / 60


def _minutes_in_session(
    results: Results, rows: pd.DataFrame, subjects: pd.DataFrame
) -> dict[tuple, np.ndarray]:
    """Map each session of these subjects to the times of its rows, in minutes from its start."""
    rows = rows[rows["subject"].isin(subjects["subject"])]
    minutes = rows.assign(minute=(rows["time_s"] - origins_s(results, rows)) / 60)
    return {key: times.to_numpy() for key, times in minutes.groupby(SESSION_KEY)["minute"]}


def _record(
    axes: Axes,
    sessions: pd.DataFrame,
    made: dict[tuple, np.ndarray],
    earned: dict[tuple, np.ndarray],
    colour: str,
) -> None:
    start, whole = 0.0, sessions["duration_s"].sum() / 60
    spans = sessions.groupby("phase")["duration_s"].sum() / 60
    for subject, phase, session, duration_s in sessions[[*SESSION_KEY, "duration_s"]].to_numpy():
        times, outcomes = (
            each.get((subject, phase, session), np.empty(0)) for each in (made, earned)
        )
        steps = np.concatenate([[0], times, [duration_s / 60]])
        totals = np.append(np.arange(len(times) + 1), len(times))
        axes.step(start + steps, totals, where="post", color=colour, linewidth=0.9, clip_on=False)
        axes.plot(
            start + outcomes, np.searchsorted(times, outcomes, side="right"), linestyle="none",
            marker=[(0, 0), (1, -1)], markersize=7, markeredgewidth=0.5, color=colour,
        )  # fmt: skip
        if session == 1:
            axes.axvline(start, color=style.GREY, linewidth=0.5, linestyle=":")
            upright = spans[phase] / whole < 0.015 * len(phase)
            axes.annotate(
                phase, (start, 1), (2, 0), xycoords=axes.get_xaxis_transform(),
                textcoords="offset points", va="top", size=7, color=style.GREY,
                rotation=90 if upright else 0,
            )  # fmt: skip
        start += duration_s / 60
