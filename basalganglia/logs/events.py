"""Event logs of any format, as one table."""

import os
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from basalganglia.errors import DescriptionError, require_known
from basalganglia.logs import medpc, nwb
from basalganglia.logs.delimited import read_text
from basalganglia.logs.labels import one_spelling, session_ranks
from basalganglia.logs.table import Source, UserTable, read_table
from basalganglia.units import split_quantity, to_si

Sources: TypeAlias = "Source | Iterable[Source]"
COLUMNS = ("subject", "session", "time_s", "event", "amount", "duration_s")
_NEEDED, _OPTIONAL = ("time_s", "event"), ("amount", "duration_s")
_CLOCK_TURNS_S = 11 * 3600
"""A 12-hour or 24-hour clock that starts again goes back by more than this."""
_SHORTEST_STRETCH = 4
"""The fewest rows in rising order that could be a session of their own."""


def read_events(
    log: Sources,
    *,
    columns: Mapping[str, str] | None = None,
    time_unit: str | None = None,
    layout: str | None = None,
    codes: Mapping[int | str, str] | None = None,
    names: Collection[str] = (),
) -> pd.DataFrame:
    """Read event logs: CSV, NWB (by the ending ``.nwb``), MED-PC (given a `layout`) or frames.

    Parameters
    ----------
    log
        One file or frame, or several.
    columns
        Your names for `time_s`, `event`, `subject`, `session`, `amount` or `duration_s`, such
        as ``{"time_s": "Timestamp"}``. The first two must be there.
    time_unit
        What 1 stands for in the times, such as ``"ms"`` or ``"10 ms"``. The default is seconds.
        MED-PC has no default, and times written as ``hh:mm:ss`` take none.
    layout
        How a MED-PC program stored its events, with the letters of its arrays.
        ``"parallel:D,E"`` has times in D and codes in E. ``"packed:B,10000"`` has
        code x 10000 + time in B. ``"decimal:C"`` has time.code in C. ``"arrays"`` has the times
        of each event in an array of its own.
    codes
        Names for the log's codes, such as ``{2: "tone"}``, or for array letters.
    names
        Further time series of an NWB file whose timestamps are events.

    Returns
    -------
    pandas.DataFrame
        Every event in time order within its session: `subject`, `session` (both empty where the
        log has none), `time_s`, `event`, `amount` and `duration_s`.

    Examples
    --------
    >>> log = pd.DataFrame({"ms": [1500, 500], "event": [6, 2]})
    >>> read_events(log, columns={"time_s": "ms"}, time_unit="ms", codes={2: "tone"})["event"][0]
    'tone'
    """
    columns = named_columns(columns, COLUMNS)
    unit_s = read_unit(time_unit)
    spelt = {str(code).strip().casefold(): name for code, name in (codes or {}).items()}
    parts: dict[str, pd.DataFrame] = {}
    for source in listed(log):
        if nwb.is_nwb(source):
            part = nwb.read_events(Path(source), columns, names)
        elif layout is not None and not isinstance(source, pd.DataFrame):
            part = medpc.read_events(Path(source), layout, time_unit, spelt)
        else:
            part = _read_csv(source, columns, unit_s)
        part[["time_s", "duration_s"]] *= unit_s
        parts[label_of(source, parts)] = part
    events = joined(parts)
    events["event"] = one_spelling(events["event"], spelt)
    return events[list(COLUMNS)]


def listed(sources: Sources) -> list[Source]:
    """List one source or several."""
    several = isinstance(sources, Iterable) and not isinstance(sources, str | pd.DataFrame)
    found = list(sources) if several else [sources]  # type: ignore[arg-type]
    if not found:
        raise DescriptionError("log: the list is empty. Give at least one file.")
    return found


def label_of(source: Source, taken: Collection[str]) -> str:
    """Name the session of a file that does not name it: the file's own name will do."""
    if not isinstance(source, str | os.PathLike):
        return str(len(taken) + 1)
    path = Path(source)
    return path.stem if path.stem not in taken else f"{path.stem} ({len(taken) + 1})"


def named_columns(columns: Mapping[str, str] | None, known: Collection[str]) -> dict[str, str]:
    """Check the keys under which a user names columns."""
    for key in columns or {}:
        require_known(key, known, kind="column", where="columns")
    return dict(columns or {})


def read_unit(time_unit: str | None) -> float:
    """Return the seconds that 1 stands for."""
    written = time_unit or "s"
    try:
        unit_s = to_si(written if split_quantity(written) else f"1 {written}", "time")
    except ValueError as error:
        raise DescriptionError(f"time unit: {error}.") from None
    if unit_s <= 0:
        raise DescriptionError(f'time unit: got {time_unit!r}. Give one above 0, such as "10 ms".')
    return unit_s


def read_with_sessions(
    source: Source,
    columns: Mapping[str, str],
    needed: Collection[str],
    optional: Collection[str],
    unit_s: float,
) -> tuple[UserTable, pd.DataFrame]:
    """Read a table, and start a frame from its `subject`, `session` and `time_s`."""
    table = read_table(
        source,
        {key: key for key in needed} | dict(columns),
        {key: key for key in ("subject", "session", "box", *optional)},
    )
    labels = {
        key: table.labels(key) if key in table and not table.missing(key).all() else ""
        for key in ("subject", "session")
    }
    if isinstance(labels["subject"], str) and "box" in table and not table.missing("box").all():
        labels["subject"] = table.labels("box").rename_categories("box {}".format)
    if not table.is_clock("time_s"):
        return table, pd.DataFrame(labels | {"time_s": table.numbers("time_s")})
    table.refuse(
        "time_s", np.full(len(table), unit_s != 1),
        "Hours, minutes and seconds need no time unit. Leave it out.",
    )  # fmt: skip
    rows = pd.DataFrame(labels | {"time_s": table.clock_s("time_s")})
    steps_s = rows.groupby(["subject", "session"], observed=True)["time_s"].diff()
    table.refuse(
        "time_s", (steps_s < -_CLOCK_TURNS_S).to_numpy(),
        "The clock goes back here. If it passed midnight or noon, let the hours count on, as in "
        "24:00:05 or 13:00:05. If not, label the new session, or sort the rows by time.",
    )  # fmt: skip
    return table, rows


def joined(parts: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Stack files, by label, and sort their rows by subject, session and time."""
    owners: dict[tuple[str, str], str] = {}
    for label, part in parts.items():
        if len(parts) > 1 and (part["session"] == "").all():
            part["session"] = label
        for key in part[["subject", "session"]].drop_duplicates().itertuples(index=False):
            if owners.setdefault(tuple(key), label) != label:
                raise DescriptionError(
                    f"{label}: session {key[1]!r} of subject {key[0]!r} is also in "
                    f"{owners[tuple(key)]}. Give each session once, or label the two apart."
                )
    rows = pd.concat(parts.values(), ignore_index=True)
    subjects, sessions = one_spelling(rows["subject"]), one_spelling(rows["session"])
    if "" in subjects.categories and len(subjects.categories) > 1:
        raise DescriptionError("log: only some of the files name a subject. Name it in all.")
    rows = rows.assign(subject=subjects, session=sessions)
    order = np.lexsort((rows["time_s"], session_ranks(rows), subjects.codes))
    return rows.iloc[order].reset_index(drop=True)


def _read_csv(source: Source, columns: Mapping[str, str], unit_s: float) -> pd.DataFrame:
    try:
        table, events = read_with_sessions(source, columns, _NEEDED, _OPTIONAL, unit_s)
    except DescriptionError:
        if isinstance(source, str | os.PathLike) and medpc.looks_like(read_text(Path(source))):
            raise DescriptionError(f"{source}: {medpc.NEEDS}") from None
        raise
    events["event"] = table.labels("event")
    for key in _OPTIONAL:
        events[key] = table.numbers(key, allow_missing=True) if key in table else np.nan
        table.refuse(key, (events[key] < 0).to_numpy(), "Write 0 or more, or leave it empty.")
    _require_one_clock(table, events)
    return events


def _require_one_clock(table: UserTable, events: pd.DataFrame) -> None:
    """Refuse sessions that follow each other unlabelled, which sorting would shuffle together.

    Rows in no order, or grouped by event, are fine. Unlabelled sessions show as long rising
    stretches that have events in common and cover the same times.
    """
    all_times_s, codes = events["time_s"].to_numpy(), events["event"].cat.codes.to_numpy()
    for rows in events.groupby(["subject", "session"], observed=True).indices.values():
        if len(rows) < 2 * _SHORTEST_STRETCH:
            continue
        times_s = all_times_s[rows]
        starts = np.flatnonzero(np.diff(times_s) < 0) + 1
        if not 0 < len(starts) < len(rows) / _SHORTEST_STRETCH:
            continue
        names = np.split(codes[rows], starts)
        stretches = np.split(times_s, starts)
        for index, start in enumerate(starts):
            one, other = stretches[index : index + 2]
            shared_s = min(one[-1], other[-1]) - max(one[0], other[0])
            if (
                min(len(one), len(other)) >= _SHORTEST_STRETCH
                and shared_s > max(np.ptp(one), np.ptp(other)) / 4
                and np.intersect1d(names[index], names[index + 1]).size
            ):
                table.refuse(
                    "time_s", np.arange(len(events)) == rows[start],
                    "The clock starts again here. If another session or animal begins, add or "
                    "name its session or subject column. If not, sort the rows by time.",
                )  # fmt: skip
