"""A replay's predicted signal under its events, with the recorded trace where there is one."""

from typing import Protocol

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from basalganglia.errors import DescriptionError
from basalganglia.plot import style
from basalganglia.plot.aligned import FROM_ONSET
from basalganglia.plot.keys import legend_below, pen
from basalganglia.plot.panel import labelled
from basalganglia.results import Results

STRETCH_S = 120.0
MOST_PANELS = 4
_LAGS_S = np.arange(-1, 3.001, 0.02)
_COLOURS = {"recorded": style.SKY, "predicted": style.INK}
_MOST_NAMED = 10


class Fit(Protocol):
    """What `compare_trace` returns."""

    @property
    def signal(self) -> str: ...
    @property
    def sessions(self) -> pd.DataFrame: ...
    @property
    def samples(self) -> pd.DataFrame: ...


def replay(results: Results, fit: Fit | None = None, *, subject: int | None = None) -> Figure:
    """Draw the last two minutes of one animal's trials, and its mean trace around each event.

    Parameters
    ----------
    results
        What `replay` returned.
    fit
        What `compare_trace` returned, to draw the recorded trace too.
    subject
        The animal. The default is the first. Its last session is drawn.
    """
    signal, samples = _samples(results, fit, subject)
    subject, session = samples[["subject", "session"]].iloc[-1]
    samples = samples[samples["session"] == session]
    events = results.events.query("subject == @subject and session == @session")
    events = events[events["kind"] != "logged"]
    events = events[events["time_s"].between(*samples["time_s"].iloc[[0, -1]])]
    onsets = dict(list(events[events["kind"] != "cue_off"].groupby(["kind", "name"])["time_s"]))
    shown = list(onsets)[:MOST_PANELS]
    unit = labelled(signal, results.recipe.signals[signal].unit)
    with style.styled():
        figure = style.new_figure(7.2, 4.2)
        grid = figure.add_gridspec(2, max(len(shown), 1))
        top = figure.add_subplot(grid[0, :])
        _stretch(top, samples, events, [name for _, name in onsets])
        top.set(xlabel="Time on the log's clock (s)", ylabel="Recorded units" if fit else unit)
        group = next(each.group for each in results.recipe.subjects if each.number == subject)
        title = f"Animal {', '.join(group.values()) or subject}, session {session}"
        if fit is not None:
            row = fit.sessions.query("subject == @subject and session == @session").iloc[0]
            title += f": {signal} explains {row['variance_explained']:.1%} of the variance"
        top.set_title(title, loc="left")
        named = top.lines[:_MOST_NAMED]
        legend_below(figure, named, [str(line.get_label()) for line in named])
        first = None
        for index, key in enumerate(shown):
            axes = figure.add_subplot(grid[1, index], sharey=first)
            _mean_around(axes, samples, onsets[key].to_numpy())
            axes.set_title(f"{key[1]} (n = {len(onsets[key])})", loc="left")
            axes.set(xlabel=FROM_ONSET, ylabel="" if first else top.get_ylabel())
            first = first or axes
    return figure


def _samples(results: Results, fit: Fit | None, subject: int | None) -> tuple[str, pd.DataFrame]:
    if fit is not None:
        number = fit.samples["subject"].iloc[0] if subject is None else subject
        samples = fit.samples[fit.samples["subject"] == number]
        if samples.empty:
            raise DescriptionError(f"subject: got {subject!r}. Give one that has a trace.")
        return fit.signal, samples
    single = [name for name, info in results.recipe.signals.items() if len(info.channels) == 1]
    if not single:
        raise DescriptionError("replay: this model gives no signal over time. See results.trials.")
    signal = min(single, key=lambda name: not name.startswith(("photometry.", "error")))
    number = results.recipe.subjects[0].number if subject is None else subject
    return signal, results.signals(signal, subject=number).rename(columns={"value": "predicted"})


def _stretch(axes: Axes, samples: pd.DataFrame, events: pd.DataFrame, names: list[str]) -> None:
    times_s = samples["time_s"].to_numpy()
    end_s = min(times_s[-1], events["time_s"].max() + 5)
    start_s = max(times_s[0], end_s - STRETCH_S)
    inside = (times_s >= start_s) & (times_s <= end_s)
    # A line does not cross a stretch in which nothing was recorded.
    gaps = np.diff(times_s, prepend=times_s[0]) > 10 * np.median(np.diff(times_s))
    for column in samples.columns.intersection(list(_COLOURS)):
        values = samples[column].mask(gaps)[inside]
        axes.plot(times_s[inside], values, color=_COLOURS[column], linewidth=0.7, label=column)
    for index, name in enumerate(dict.fromkeys(names)):
        look = pen(index + 1, marked=True, linestyle="none", label=name)
        own = events[(events["name"] == name) & events["time_s"].between(start_s, end_s)]
        onsets_s = own.loc[own["kind"] != "cue_off", "time_s"]
        heights = np.full(len(onsets_s), 0.97)
        axes.plot(onsets_s, heights, transform=axes.get_xaxis_transform(), **look)
    axes.set_xlim(start_s, end_s)
    axes.margins(y=0.15)
    axes.ticklabel_format(axis="x", style="plain", useOffset=False)
    style.tidy(axes)


def _mean_around(axes: Axes, samples: pd.DataFrame, onsets_s: np.ndarray) -> None:
    times_s = samples["time_s"].to_numpy()
    moments_s = onsets_s[:, None] + _LAGS_S
    following = np.searchsorted(times_s, moments_s).clip(1, len(times_s) - 1)
    reach_s = 2 * np.median(np.diff(times_s))
    covered = (
        np.maximum(times_s[following] - moments_s, moments_s - times_s[following - 1]) <= reach_s
    )
    for column in samples.columns.intersection(list(_COLOURS)):
        sweeps = np.ma.array(np.interp(moments_s, times_s, samples[column]), mask=~covered)
        axes.plot(_LAGS_S, sweeps.mean(axis=0), color=_COLOURS[column], linewidth=1.3)
    axes.set_xlim(_LAGS_S[0], _LAGS_S[-1])
    axes.axvline(0, color=style.INK, linewidth=0.5, linestyle=":")
    style.tidy(axes)
