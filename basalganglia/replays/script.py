"""Turns one session's logged events into what the box did: cues on and off, and outcomes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from basalganglia.errors import DescriptionError
from basalganglia.experiment.limits import HOURS_PER_REPLAYED_SESSION
from basalganglia.experiment.replay import CLOCK_DECIMALS, Code, RecordedSession

MARGIN_S = 10.0
"""Simulated after the last event, and before the first where the clock is far from 0."""
LONGEST_WAIT_S = 600.0
USUAL_CUE_S = 1.0
_LONGEST_DELAY_S = 120.0
_GAP_S = 0.05
_ORDER = ("cue_off", "cue_on", "outcome", "logged")
"""Of the events at one instant."""

Times = NDArray[np.float64]


@dataclass(frozen=True)
class Roles:
    """What each event of the log is. `cues` and `ends` map the names of events to cues."""

    cues: Mapping[str, str]
    ends: Mapping[str, str]
    outcomes: Sequence[str]
    others: Sequence[str]

    def codes(self) -> list[tuple[str, str]]:
        """List the kind and name of every event that a script may have."""
        cues = dict.fromkeys(self.cues.values())
        names = (cues, cues, self.outcomes, [*self.outcomes, *self.ends, *self.others])
        return [(kind, name) for kind, some in zip(_ORDER, names, strict=True) for name in some]

    def described(self) -> tuple[Code, ...]:
        """Return `codes` as a recipe holds them."""
        return tuple(Code(kind=kind, name=name) for kind, name in self.codes())


def assumed_lengths(sessions: Sequence[pd.DataFrame], roles: Roles) -> dict[str, float]:
    """Choose how long each cue lasts where one animal's log gives only its onsets.

    A cue that outcomes follow at a steady delay lasts that delay, as in delay conditioning. Any
    other lasts as long as those do, so that a CS- matches its CS+.
    """
    delays: dict[str, list[float]] = {cue: [] for cue in roles.cues.values()}
    for events in sessions:
        outcomes_s = np.append(_times(events, roles.outcomes), np.inf)
        for cue, found in delays.items():
            onsets_s = _times(events, _events_of(cue, roles.cues))
            next_s = outcomes_s[np.searchsorted(outcomes_s, onsets_s, side="right")]
            found += list((next_s - onsets_s)[next_s < np.append(onsets_s[1:], np.inf)])
    steady, once = {}, []
    for cue, found in delays.items():
        median_s = round(float(np.median(found)), CLOCK_DECIMALS) if found else math.inf
        near = np.isclose(found, median_s, rtol=0.2).sum()
        if median_s <= _LONGEST_DELAY_S and len(found) == 1:
            once.append(median_s)
        elif median_s <= _LONGEST_DELAY_S and near > len(found) / 2:
            steady[cue] = median_s
    usual_s = min(steady.values() or once, default=USUAL_CUE_S)
    return {cue: steady.get(cue, usual_s) for cue in delays}


def script(
    events: pd.DataFrame, roles: Roles, lengths_s: Mapping[str, float], where: str
) -> RecordedSession:
    """Give every one of a session's events its row, and every cue an end."""
    numbers = {code: number for number, code in enumerate(roles.codes())}
    names, times_s = events["event"], events["time_s"].to_numpy()
    amounts = np.where(names.isin(roles.outcomes), events["amount"].fillna(1), 1.0)
    codes = np.zeros(len(events), int)
    for name, rows in events.groupby("event", observed=True).indices.items():
        if name in roles.cues:
            codes[rows] = numbers["cue_on", roles.cues[name]]
        else:
            # An outcome whose amount is 0 was left out, so the animal senses nothing.
            codes[rows] = numbers["logged", name]
            if name in roles.outcomes:
                codes[rows[amounts[rows] > 0]] = numbers["outcome", name]

    parts = [(times_s, codes, amounts)]
    for cue, length_s in lengths_s.items():
        onsets = np.flatnonzero(names.isin(_events_of(cue, roles.cues)))
        ends = np.flatnonzero(names.isin(_events_of(cue, roles.ends)))
        logged_s = events["duration_s"].to_numpy()[onsets]
        used, added_s = _ends(times_s[onsets], times_s[ends], logged_s, length_s)
        codes[ends[used]] = numbers["cue_off", cue]
        added_codes = np.full(len(added_s), numbers["cue_off", cue])
        parts.append((added_s, added_codes, np.ones(len(added_s))))
    times_s, codes, amounts = map(np.concatenate, zip(*parts, strict=True))
    return _session(times_s, codes, amounts, str(events["session"].iloc[0]), where)


def _ends(
    onsets_s: Times, ends_s: Times, logged_s: Times, length_s: float
) -> tuple[NDArray[np.intp], Times]:
    """Return which logged ends close a cue, and when the remaining cues end."""
    following_s = np.append(onsets_s[1:], np.inf)
    candidates = np.searchsorted(ends_s, onsets_s, side="right")
    next_ends_s = np.append(ends_s, np.nan)[candidates]
    closed = next_ends_s <= following_s
    if closed.any():
        length_s = float(np.median((next_ends_s - onsets_s)[closed]))
    # A cue stops just short of its next onset, so that the animal senses both.
    latest_s = following_s - np.minimum((following_s - onsets_s) / 2, _GAP_S)
    added_s = np.minimum(onsets_s + np.where(logged_s > 0, logged_s, length_s), latest_s)
    # A row that is there twice is one cue to the animal, with one end.
    return candidates[closed], added_s[~closed & (following_s > onsets_s)]


def _session(
    times_s: Times, codes: NDArray[np.int_], amounts: Times, label: str, where: str
) -> RecordedSession:
    first_s = times_s.min()
    origin_s = 0 if 0 <= first_s <= LONGEST_WAIT_S else math.floor(first_s - MARGIN_S)
    times_s = (times_s - origin_s).round(CLOCK_DECIMALS)
    if (hours := times_s.max() / 3600) > HOURS_PER_REPLAYED_SESSION:
        raise DescriptionError(
            f"{where}: the events span {hours:,.0f} h, and a session may last "
            f"{HOURS_PER_REPLAYED_SESSION} h. If the times are not seconds, give the time unit. "
            "If there are several sessions, add a session column."
        )
    order = np.lexsort((codes, times_s))
    rows = zip(*(column[order].tolist() for column in (times_s, codes, amounts)), strict=True)
    return RecordedSession(
        label=label,
        origin_s=origin_s,
        duration=f"{round(float(times_s.max()) + MARGIN_S, CLOCK_DECIMALS)!r} s",
        events=" ".join(f"{time_s!r} {code} {amount:.12g}" for time_s, code, amount in rows),
    )


def _events_of(cue: str, cues: Mapping[str, str]) -> list[str]:
    return [event for event, name in cues.items() if name == cue]


def _times(events: pd.DataFrame, names: Sequence[str]) -> Times:
    return events["time_s"].to_numpy()[events["event"].isin(names)]
