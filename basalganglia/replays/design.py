"""Makes an ordinary `Experiment` of a lab's event log."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from basalganglia.errors import DescriptionError
from basalganglia.experiment import Experiment, limits
from basalganglia.experiment.fields import read_duration, repeated
from basalganglia.experiment.replay import ANIMAL
from basalganglia.logs.events import Sources, listed, read_events
from basalganglia.replays.script import Roles, assumed_lengths, script

PHASE = "replay"
Names = str | Iterable[str]
_MOST_LISTED = 40


def replay_experiment(
    log: Sources,
    *,
    cue: Names = (),
    outcome: Names | Mapping[str, float] = (),
    cue_end: Mapping[str, str] | None = None,
    cue_duration: str | Mapping[str, str] | None = None,
    trial_gap: str = "3 s",
    columns: Mapping[str, str] | None = None,
    time_unit: str | None = None,
    layout: str | None = None,
    codes: Mapping[int | str, str] | None = None,
    record: Names = (),
    signals: Mapping[str, str] | None = None,
    manipulations: Sequence[Mapping[str, Any]] = (),
) -> Experiment:
    """Describe a log as an experiment, which `run` and `sweep` take like any other.

    The log's subjects are the levels of the factor `animal`, with one virtual animal each.

    Parameters
    ----------
    log, columns, time_unit, layout, codes
        The files, and how to read them. See `read_events`.
    cue
        The events that start a cue. ``tone`` also finds ``tone_on``, and ends at ``tone_off``.
    outcome
        The events that deliver an outcome, or their values: ``{"pellet": 1, "shock": -1}``.
    cue_end
        The event that ends each cue, where it has another name: ``{"tone": "silence"}``.
    cue_duration
        How long cues last where the log does not say: one time, or one for each cue. By default
        a cue lasts until its outcome usually comes.
    trial_gap
        The longest wait from a cue's end to an outcome of the same trial.
    record, signals
        As in an experiment file.
    manipulations
        As in an experiment file. They act from the start: ``{"kind": "lesion", "region": "dls"}``.

    Examples
    --------
    >>> import pandas as pd
    >>> log = pd.DataFrame({"time_s": [5, 7, 7.5], "event": ["tone", "pellet", "lick"]})
    >>> replay_experiment(log, cue="tone", outcome="pellet").cues
    ('tone',)
    """
    sources, cues, outcomes = listed(log), _names(cue), _names(outcome)
    values = list(outcome.values()) if isinstance(outcome, Mapping) else [1] * len(outcomes)
    ends = {str(name).casefold(): str(event) for name, event in (cue_end or {}).items()}
    files = [os.fspath(source) for source in sources if isinstance(source, str | os.PathLike)]
    where = ", ".join(files[:3]) or "the data frame"
    events = read_events(
        sources, columns=columns, time_unit=time_unit, layout=layout, codes=codes,
        names=[*cues, *outcomes, *ends.values()],
    )  # fmt: skip
    _require_few_labels(events, where)
    known = {name.casefold(): name for name in events["event"].cat.categories}
    roles = _roles(cues, outcomes, ends, known, where)
    given_s = _lengths(cue_duration, roles)
    sessions = {}
    for animal, rows in events.groupby("subject", observed=True):
        parts = [part for _, part in rows.groupby("session", sort=False, observed=True)]
        lengths_s = assumed_lengths(parts, roles) | given_s
        sessions[animal] = [script(part, roles, lengths_s, where) for part in parts]
    replay = {"codes": roles.described(), "sessions": sessions, "trial_gap": trial_gap}
    names = [Path(file).name for file in files]
    description = {
        "title": f"Replay of {names[0] if len(names) == 1 else 'a lab log'}",
        "cues": list(dict.fromkeys(roles.cues.values())),
        "outcomes": dict(zip(roles.outcomes, values, strict=True)),
        "factors": {} if "" in sessions else {ANIMAL: list(sessions)},
        "subjects": 1,
        "record": _names(record),
        "signals": signals or {},
        "manipulations": [
            each if "during" in each else {"before": PHASE, **each} for each in manipulations
        ],
        "phases": [{"name": PHASE, "replay": replay}],
    }
    return Experiment.from_data(description, where=where)


def _require_few_labels(events: pd.DataFrame, where: str) -> None:
    """Refuse too many events, subjects or sessions, which is what a wrong column gives."""
    sessions = events.groupby("subject", observed=True)["session"].nunique()
    for column, what, amount, limit in (
        ("event", "different events", events["event"].nunique(), limits.NAMES),
        ("subject", "subjects", len(sessions), limits.GROUPS),
        ("session", "sessions of one subject", sessions.max(), limits.SESSIONS_PER_PHASE),
    ):
        limits.require_within(
            amount, limit, what=what, where=where,
            fix=f"Check that the {column} column is the right one, or split the log",
        )  # fmt: skip


def _names(given: object) -> list[str]:
    several = isinstance(given, Iterable) and not isinstance(given, str)
    return [str(name).strip() for name in (given if several else [given])]  # type: ignore[attr-defined]


def _roles(
    cues: list[str], outcomes: list[str], ends: dict[str, str], known: dict[str, str], where: str
) -> Roles:
    """Find the log's spelling of each event that has a role."""
    shown = sorted(known.values())
    choices = ", ".join(shown[:_MOST_LISTED]) + ", ..." * (len(shown) > _MOST_LISTED)

    def find(name: str, role: str, *endings: str) -> str:
        for spelling in _spellings(name, *endings):
            if spelling in known:
                return known[spelling]
        raise DescriptionError(f"{where}: no event {name!r} for the {role}. It has: {choices}.")

    if not cues and not outcomes:
        raise DescriptionError(f"{where}: name at least one cue or outcome. It has: {choices}.")
    onsets = [find(cue, "cue", "", "on", "onset", "start") for cue in cues]
    names = [event[: len(cue)] for cue, event in zip(cues, onsets, strict=True)]
    closers = []
    for name in names:
        stem = re.sub(r"(?i)[ _-](on|onset|start)$", "", name)
        usual = [known[each] for each in _spellings(stem, "off", "offset", "end") if each in known]
        end = ends.pop(name.casefold(), None)
        closers += [(e, name) for e in (usual[:1] if end is None else [find(end, "cue's end")])]
    if ends:
        raise DescriptionError(f"cue end: {next(iter(ends))!r} is not a cue. Name it as one too.")
    delivered = [find(outcome, "outcome") for outcome in outcomes]
    taken = [*onsets, *(event for event, _ in closers), *delivered]
    if (twice := repeated(taken)) is not None:
        raise DescriptionError(f"{where}: the event {twice!r} has two roles. Give it one.")
    others = [name for name in shown if name not in taken]
    return Roles(dict(zip(onsets, names, strict=True)), dict(closers), delivered, others)


def _spellings(name: str, *endings: str) -> list[str]:
    return [
        f"{name}{joint}{ending}".casefold()
        for ending in endings or [""]
        for joint in (("_", " ", "-", "") if ending else [""])
    ]


def _lengths(written: str | Mapping[str, str] | None, roles: Roles) -> dict[str, float]:
    cues = {cue.casefold(): cue for cue in roles.cues.values()}
    if not isinstance(written, Mapping):
        written = {} if written is None else dict.fromkeys(cues, written)
    try:
        return {cues[str(cue).casefold()]: read_duration(time) for cue, time in written.items()}
    except KeyError as error:
        raise DescriptionError(f"cue duration: {error} is not a cue. Name it as one too.") from None
    except ValueError as error:
        raise DescriptionError(f"cue duration: {error}.") from None
