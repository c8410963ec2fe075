"""A run as NWB files, one for each session of each animal."""

import json
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from basalganglia.exports.sessions import Session
from basalganglia.logs.nwb import require_pynwb
from basalganglia.results import Results
from basalganglia.results.activity import Values

RATE_BIN_S = 0.05
_APART_S = 1e-4
"""Intervals that touch are kept this far apart, since pynapple would join them."""


def files(results: Results) -> pd.DataFrame:
    """List the sessions, each with the name of its file. No name holds a user's text."""
    require_pynwb()
    rows = results.sessions.drop(columns="duration_s")
    numbers = zip(rows["subject"], rows.groupby("subject").cumcount() + 1, strict=True)
    return rows.assign(path=[f"sub-{subject:03d}_ses-{n:03d}.nwb" for subject, n in numbers])


def write(path: Path, session: Session) -> None:
    """Write one session."""
    pynwb = require_pynwb()
    # The age is the open range "any", since a model has none and archives insist on one.
    subject = pynwb.file.Subject(species="Rattus norvegicus", sex="U", age="P0D/", **session.animal)
    about = session.about | {"session_id": _safe(session.about["session_id"])}
    file = pynwb.NWBFile(subject=subject, **about)
    names = _Names()
    start_s, end_s = session.span_s
    file.epochs = _intervals("epochs", "The whole session.", [start_s], [end_s])
    if len(trials := session.trials):
        file.trials = _intervals(
            "trials", "Each trial, up to the start of the next.",
            trials["start_s"], [*trials["start_s"][1:], end_s],
            trial=("Its number, from 1.", trials["trial"]),
            trial_type=("Its type.", trials["trial_type"].to_numpy(object)),
            prediction=("What the model expected, before learning from it.", trials["prediction"]),
        )  # fmt: skip
    _add_events(file, session, names)
    series = [*_rates(session, names), *_signals(session, names)]
    if series:
        file.create_processing_module("misc", "What the model computed.").add(series)
    if session.populations:
        _add_units(file, session)
    with pynwb.NWBHDF5IO(path, "w") as writer:
        writer.write(file)


class _Names:
    """Gives each object of a file a name of its own, which pynapple uses as its key."""

    def __init__(self) -> None:
        self._taken = {"epochs", "trials", "units", "invalid_times", "cells"}

    def new(self, name: str) -> str:
        name = _safe(name)
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        return name


def _safe(name: str) -> str:
    """Replace what HDF5 or NWB would read as part of a path."""
    return re.sub(r"[/\\:]|^\.$", "_", name)


def _table(kind: Any, name: str, about: str, rows: int, columns: dict[str, Any]) -> Any:
    from hdmf.common import VectorData

    made = [
        VectorData(name=key, description=column[0], data=_stored(column[1]))
        if isinstance(column, tuple)
        else column
        for key, column in columns.items()
    ]
    return kind(name=name, description=about, columns=made, id=np.arange(rows))


def _stored(values: Any) -> Any:
    """Compress an array that is large enough to gain from it."""
    values = np.asarray(values)
    if values.nbytes < 1_000_000 or values.dtype == object:
        return values
    return require_pynwb().H5DataIO(values, compression="gzip", compression_opts=1, shuffle=True)


def _intervals(name: str, about: str, starts_s: Any, stops_s: Any, **more: Any) -> Any:
    starts_s = np.asarray(starts_s, dtype=float)
    stops_s = np.minimum(stops_s, np.append(starts_s[1:] - _APART_S, np.inf))
    columns = {
        "start_time": ("When it starts, in seconds.", starts_s),
        "stop_time": ("When it stops, in seconds.", np.maximum(stops_s, starts_s + _APART_S / 10)),
    }
    return _table(require_pynwb().epoch.TimeIntervals, name, about, len(starts_s), columns | more)


def _add_events(file: Any, session: Session, names: _Names) -> None:
    """Write cues and lights as intervals, and every other event as a series of timestamps."""
    pynwb, series = require_pynwb(), []
    parts = dict(list(session.events.groupby(["kind", "name"], sort=False)))
    for (kind, name), rows in parts.items():
        times_s, what = rows["time_s"].to_numpy(), kind.removesuffix("_on")
        if kind.endswith("_on"):
            offs = parts.get((f"{what}_off", name), rows[:0])["time_s"].to_numpy()
            ends_s = np.append(offs, session.span_s[1])[np.searchsorted(offs, times_s, "right")]
            about = f"While the {what} {name} is on."
            file.add_time_intervals(_intervals(names.new(name), about, times_s, ends_s))
        elif not kind.endswith("_off"):
            series.append(
                pynwb.TimeSeries(
                    name=names.new(name or kind), timestamps=_stored(times_s), unit="n.a.",
                    data=_stored(rows["value"].fillna(1)), continuity="instantaneous",
                    description=f"Each {kind} event {name}. The data are its value, or else 1.",
                )
            )  # fmt: skip
    if series:
        file.create_processing_module("behavior", "The events of the session.").add(series)


def _series(name: str, about: str, unit: str, start_s: float, step_s: float, values: Values) -> Any:
    return require_pynwb().TimeSeries(
        name=name, description=about, unit=unit or "n.a.", data=_stored(values),
        starting_time=float(start_s), rate=float(1 / step_s),
    )  # fmt: skip


def _rates(session: Session, names: _Names) -> Iterator[Any]:
    start_s, end_s = session.span_s
    bins = max(int((end_s - start_s) / RATE_BIN_S), 1)
    for name, _, size in session.populations:
        times_s = session.spikes["time_s"][session.spikes["population"] == name]
        counts, _ = np.histogram(times_s, bins, (start_s, start_s + bins * RATE_BIN_S))
        yield _series(
            names.new(f"population_rate.{name}"),
            f"The mean rate of all {size} cells of {name}, silent ones included, at bin centres.",
            "Hz", start_s + RATE_BIN_S / 2, RATE_BIN_S, counts / (max(size, 1) * RATE_BIN_S),
        )  # fmt: skip


def _signals(session: Session, names: _Names) -> Iterator[Any]:
    for name, (info, times_s, values) in session.signals.items():
        step_s = (times_s[-1] - times_s[0]) / (len(times_s) - 1) if len(times_s) > 1 else 1.0
        clock = (info.unit, times_s[0], step_s)
        if 1 < len(info.channels) <= len(times_s):
            about = f"The signal {name}, in columns: {json.dumps(info.channels)}."
            yield _series(names.new(name), about, *clock, values)
            continue
        # NWB's checker takes a series with more columns than rows to be transposed.
        for channel, column in zip(info.channels, values.T, strict=True):
            label = f"{name}.{channel}" if len(info.channels) > 1 else name
            yield _series(names.new(label), f"The signal {label}.", *clock, column)


def _add_units(file: Any, session: Session) -> None:
    """List every recorded cell, silent or not."""
    from hdmf.common import DynamicTable, VectorData, VectorIndex

    populations, spikes = session.populations, session.spikes
    sizes = [population.size for population in populations]
    firsts = dict(zip((each.name for each in populations), np.cumsum([0, *sizes]), strict=False))
    names = spikes["population"].cat
    first_cells = np.array([firsts.get(name, 0) for name in names.categories], dtype=int)
    cells = first_cells[names.codes] + spikes["neuron"].to_numpy()
    counts = np.bincount(cells, minlength=sum(sizes))
    labels = np.repeat(np.array([each[:2] for each in populations], object), sizes, axis=0)
    columns: dict[str, Any] = {
        "population": ("Its population.", labels[:, 0]),
        "region": ("Its region.", labels[:, 1]),
        "neuron": ("Its number in the population.", np.concatenate([*map(np.arange, sizes)])),
        "spike_count": ("Its spikes in this session.", counts),
    }
    smallest = np.min_scalar_type(len(counts))  # NumPy sorts small integers in linear time.
    times_s = spikes["time_s"].to_numpy()[np.argsort(cells.astype(smallest), kind="stable")]
    # pynapple cannot open a table of spike times in which no cell has two.
    if counts.max(initial=0) < 2:
        lone_s = np.full(len(counts), np.nan)
        lone_s[counts > 0] = times_s
        columns["only_spike"] = ("When its one spike came, if it had one, in seconds.", lone_s)
        about = "The recorded cells. None fired twice, so the file has no units."
        file.processing["misc"].add(_table(DynamicTable, "cells", about, len(counts), columns))
        return
    times = VectorData(name="spike_times", description="In seconds.", data=_stored(times_s))
    index = VectorIndex(name="spike_times_index", data=counts.cumsum(), target=times)
    columns |= {"times": times, "index": index}
    step_s = round(float(np.diff(np.sort(spikes["time_s"].unique())).min(initial=1)), 6)
    units = partial(require_pynwb().misc.Units, resolution=step_s)
    file.units = _table(units, "units", "The recorded cells.", len(counts), columns)
