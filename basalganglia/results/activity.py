"""Spikes, behaviour and sampled signals, read one session at a time so that they align alike."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from basalganglia.errors import DescriptionError, require_known
from basalganglia.results.onsets import events_named
from basalganglia.results.tables import SESSION_KEY, Tables

Values = NDArray[np.float64]
SPIKES = "spikes."
"""A prefix that picks a population whose name a signal or an action also has."""

# Far below any time step and above rounding, so that a time on an edge is always in the later bin.
_NUDGE_S = 1e-8


class Series(NamedTuple):
    """One session's moments, in order, each with a sample's value or a spike's neuron."""

    time_s: Values
    marks: Values
    span_s: tuple[float, float]

    def between(self, edges_s: Values) -> NDArray[np.intp]:
        """Return the position of the first moment at or after each edge."""
        return np.searchsorted(self.time_s, edges_s - _NUDGE_S)


class Activity(NamedTuple):
    """Something that can be aligned on onsets."""

    name: str
    unit: str
    sources: int | None
    """How many neurons or animals make the events. A sampled signal has None."""
    read: Callable[[int, str], tuple[NDArray[np.int64], Values, Values]]
    """Gives the sessions, times and marks of an animal in a phase."""

    def sessions(
        self, tables: Tables, onsets: pd.DataFrame
    ) -> Iterator[tuple[NDArray[np.intp], Series]]:
        """Yield each session's positions in `onsets`, and its series."""
        spans_s = tables.session_spans()
        for (subject, phase), positions in onsets.groupby(["subject", "phase"]).indices.items():
            sessions, time_s, marks = self.read(subject, phase)
            numbers = onsets["session"].to_numpy()[positions]
            for number in np.unique(numbers):
                if (subject, phase, number) not in spans_s:
                    raise DescriptionError(
                        f"onsets: subject {subject} had no session {number} of {phase!r}. "
                        "Take the onsets from these results."
                    )
                part = slice(*np.searchsorted(sessions, [number, number + 1]))
                series = Series(time_s[part], marks[part], spans_s[subject, phase, number])
                yield positions[numbers == number], series

    def totals(self, series: Series, edges_s: Values) -> tuple[Values, Values]:
        """Return the amount between each two edges, and what to divide it by for a mean."""
        positions = series.between(edges_s)
        if self.sources is None:
            running = np.append(0, np.cumsum(series.marks))
            return np.diff(running[positions]), np.diff(positions).astype(float)
        observed_s = np.diff(np.clip(edges_s, *series.span_s))
        return np.diff(positions).astype(float), observed_s * self.sources


def find(tables: Tables, name: str, onsets: pd.DataFrame, channel: str | None = None) -> Activity:
    """Look `name` up among the signals, then the actions, then the recorded regions."""
    if not isinstance(onsets, pd.DataFrame) or not {*SESSION_KEY, "time_s"} <= {*onsets.columns}:
        raise DescriptionError("onsets: give rows of results.onsets(...) or of results.events.")
    phases = list(onsets["phase"].unique())
    if name in tables.recipe.signals or "." in str(name).removeprefix(SPIKES):
        return _signal(tables, name, phases, channel)
    if channel is not None:
        raise DescriptionError(f"channel: {name!r} is not a sampled signal. Leave channel out.")
    if name in tables.experiment.behaviours:
        return _behaviour(tables, name)
    return _spikes(tables, str(name).removeprefix(SPIKES), phases)


def neurons_in(tables: Tables, name: str) -> int:
    """Count the neurons of a recorded region, silent ones included."""
    return sum(population.size for population in tables.recording(name, None)[0])


def _signal(tables: Tables, name: str, phases: list[str], channel: str | None) -> Activity:
    info, _ = tables.sampling(name, phases)
    if channel is not None:
        require_known(channel, info.channels, kind="channel", where="channel")
    chosen = slice(None) if channel is None else [info.channels.index(channel)]

    def read(subject: int, phase: str) -> tuple[NDArray[np.int64], Values, Values]:
        moments, values = tables.samples_of(subject, name, [phase])
        return (
            moments["session"].to_numpy(),
            moments["time_s"].to_numpy(),
            values[:, chosen].mean(1),
        )

    return Activity(name, info.unit, None, read)


def _behaviour(tables: Tables, name: str) -> Activity:
    made = events_named(tables, "action", name)
    rows = made.groupby(["subject", "phase"]).indices

    def read(subject: int, phase: str) -> tuple[NDArray[np.int64], Values, Values]:
        own = made.iloc[rows.get((subject, phase), [])]
        return own["session"].to_numpy(), own["time_s"].to_numpy(), np.zeros(len(own))

    return Activity(name, "per s", 1, read)


def _spikes(tables: Tables, name: str, phases: list[str]) -> Activity:
    populations, _ = tables.recording(name, phases)

    def read(subject: int, phase: str) -> tuple[NDArray[np.int64], Values, Values]:
        spikes = tables.spikes_of(subject, populations, [phase])
        return tuple(spikes[column].to_numpy() for column in ("session", "time_s", "neuron"))

    return Activity(name, "spikes/s", neurons_in(tables, name), read)
