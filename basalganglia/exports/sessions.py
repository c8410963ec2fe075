"""Gathers all that a run recorded of each session, for a file of its own."""

import json
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import pandas as pd

from basalganglia.interface import PopulationInfo, SignalInfo
from basalganglia.results import Results
from basalganglia.results.activity import Values
from basalganglia.results.recipe import Subject, manipulations_on
from basalganglia.results.store import RECIPE
from basalganglia.results.tables import SESSION_KEY


@dataclass(frozen=True)
class Session:
    """All that goes into one file. `about` and `animal` are under NWB's names."""

    about: dict[str, Any]
    animal: dict[str, str]
    span_s: tuple[float, float]
    trials: pd.DataFrame
    events: pd.DataFrame
    populations: list[PopulationInfo]
    spikes: pd.DataFrame
    signals: dict[str, tuple[SignalInfo, Values, Values]]


def sessions(results: Results) -> Iterator[Session]:
    """Yield each row of `results.sessions` in full, with one animal in memory at a time."""
    recipe, spans = results.recipe, results.session_spans()
    trials, events = (_Parts(table, SESSION_KEY) for table in (results.trials, results.events))
    by_subject = results.sessions.groupby("subject")
    for subject in recipe.subjects:
        table = results.store.read_table(subject.number, "spikes")
        spikes = _Parts(table.to_pandas(strings_to_categorical=True), SESSION_KEY[1:])
        sampled = {}
        for name in recipe.signals:
            moments, values = results.samples_of(subject.number, name, results.phases(None))
            sampled[name] = _Parts(moments.to_pandas(), SESSION_KEY[1:]), values
        group = ", ".join(f"{factor}: {level}" for factor, level in subject.group.items())
        animal = {
            "subject_id": str(subject.number),
            "description": f"A virtual rat. {group}".strip(),
        }
        own = by_subject.get_group(subject.number)[SESSION_KEY]
        for key in own.itertuples(index=False, name=None):
            _, phase, number = key
            signals = {
                name: (recipe.signals[name], rows["time_s"].to_numpy(), values[rows.index])
                for name, (parts, values) in sampled.items()
                if len(rows := parts[key[1:]])
            }
            recorded = [each for each in recipe.populations if each.name in recipe.recorded[phase]]
            yield Session(
                _about(results, subject, phase, number), animal, spans[key], trials[key],
                events[key], recorded, spikes[key[1:]], signals,
            )  # fmt: skip


def _about(results: Results, subject: Subject, phase: str, number: int) -> dict[str, Any]:
    recipe, experiment, digest = results.recipe, results.experiment, results.store.digest
    described = next(each for each in experiment.phases if each.name == phase)
    treatments = manipulations_on(subject, experiment, described)
    made = datetime.fromtimestamp((results.folder / RECIPE).stat().st_mtime, UTC)
    key = subject.number, phase, number
    return {
        "identifier": str(uuid.uuid5(uuid.NAMESPACE_OID, f"{digest} {key}")),
        "session_description": f"Simulated session {number} of the phase {phase}.",
        "session_id": f"{phase}-{number}",
        "session_start_time": made,
        "experiment_description": experiment.title or "A simulated experiment.",
        "keywords": ["simulation", "basal ganglia"],
        "surgery": "; ".join(each.label for each in treatments) or None,
        "notes": json.dumps({"run": digest, "seed": recipe.seed, "group": subject.group}),
        "was_generated_by": [list(pair) for pair in recipe.versions.items()],
    }


class _Parts:
    """A table's rows by session, which may be none."""

    def __init__(self, table: pd.DataFrame, key: list[str]) -> None:
        self._table, self._rows = table, table.groupby(key, observed=True).indices

    def __getitem__(self, key: tuple[Any, ...]) -> pd.DataFrame:
        return self._table.iloc[self._rows.get(key, [])]
