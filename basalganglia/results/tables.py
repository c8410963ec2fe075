"""The long tables of a run, read from its folder when first asked for."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from basalganglia.errors import DescriptionError, require_known
from basalganglia.experiment import Experiment, limits
from basalganglia.interface import PopulationInfo, SignalInfo
from basalganglia.results.recipe import Recipe, Subject, populations_named
from basalganglia.results.store import Store

SESSION_KEY = ["subject", "phase", "session"]
Selection = str | Iterable[str] | None
"""One name, several, or None for all."""
_IN_PARTS = "Read it in parts, by phase and subject"


class Tables:
    """What a run recorded. Each access gives a frame that the caller is free to change."""

    def __init__(self, recipe: Recipe, store: Store) -> None:
        self.recipe = recipe
        self.store = store

    @property
    def experiment(self) -> Experiment:
        """The experiment that was run."""
        return self.recipe.experiment

    @property
    def factors(self) -> list[str]:
        """The names of the factor columns."""
        return list(self.recipe.factors)

    @property
    def subjects(self) -> pd.DataFrame:
        """One row per animal: its factors and its `number_in_group`."""
        return pd.DataFrame(
            self.labels(subject) | {"number_in_group": subject.number_in_group}
            for subject in self.recipe.subjects
        )

    @property
    def populations(self) -> pd.DataFrame:
        """One row per population of the model, recorded or not: `name`, `region` and `size`."""
        return pd.DataFrame(list(self.recipe.populations), columns=list(PopulationInfo._fields))

    @property
    def sessions(self) -> pd.DataFrame:
        """One row per session, with its `duration_s`."""
        return self._sessions.copy()

    @property
    def trials(self) -> pd.DataFrame:
        """One row per trial: `trial`, `trial_type`, `start_s` and `prediction`."""
        return self._trials.copy()

    @property
    def events(self) -> pd.DataFrame:
        """One row per event: `trial`, `time_s`, `kind`, `name` and `value`."""
        return self._events.copy()

    @property
    def deliveries(self) -> pd.DataFrame:
        """One row per outcome that was due, whether `delivered` or not.

        It has `trial`, `time_s`, `name`, `amount` and `earned_by`, the action that it paid for.
        """
        return self._deliveries.copy()

    def signals(
        self, name: str, phase: Selection = None, *, subject: int | Iterable[int] | None = None
    ) -> pd.DataFrame:
        """Return one row per sample and channel, with `trial`, `time_s`, `channel` and `value`.

        The frame's ``attrs["unit"]`` is the unit of `value`.

        Parameters
        ----------
        name
            One of the experiment's `signals`.
        phase
            One phase or several. The default is every phase in which it was sampled.
        subject
            One animal or several, to read a large recording in parts. The default is all.
        """
        info, phases = self.sampling(name, phase)
        animals = self._animals(subject)
        self._check_samples(name, phases, animals)
        channels = pa.array(info.channels, pa.string())

        def long(animal: Subject) -> pa.Table:
            moments, values = self.samples_of(animal.number, name, phases)
            row, channel = np.indices(values.shape).reshape(2, -1)
            table = moments.take(row).append_column("channel", channels.take(channel))
            return table.append_column("value", [values.ravel()])

        frame = self._labelled(map(long, animals), animals)
        frame.attrs["unit"] = info.unit
        return frame

    def spikes(
        self, name: str, phase: Selection = None, *, subject: int | Iterable[int] | None = None
    ) -> pd.DataFrame:
        """Return one row per spike of a region or population, with `neuron` and `time_s`.

        Neurons count from 0 through the region's populations, in the order of `populations`.

        Parameters
        ----------
        name
            A region or population that was recorded.
        phase
            One phase or several. The default is every phase in which it was recorded.
        subject
            One animal or several, to read a large recording in parts. The default is all.
        """
        populations, phases = self.recording(name, phase)
        animals = self._animals(subject)
        self._check_spikes(name, _spike_filters(populations, phases), animals)
        tables = (self.spikes_of(animal.number, populations, phases) for animal in animals)
        return self._labelled(tables, animals)

    def session_spans(self) -> dict[tuple[int, str, int], tuple[float, float]]:
        """Return when each session starts and ends, by subject, phase and session."""
        groups = {subject.number: subject.group for subject in self.recipe.subjects}
        phases = {phase.name: phase for phase in self.experiment.phases}
        rows = self._sessions[[*SESSION_KEY, "duration_s"]].itertuples(index=False)
        spans = {}
        for subject, phase, session, duration_s in rows:
            origin_s = phases[phase].origin_s(groups[subject], session)
            spans[subject, phase, session] = origin_s, origin_s + duration_s
        return spans

    def labels(self, subject: Subject) -> dict[str, Any]:
        """Return the first columns of an animal's rows."""
        return {"subject": subject.number} | {name: subject.group[name] for name in self.factors}

    def phases(self, phase: Selection) -> list[str]:
        """Check a selection of phases, and list them."""
        return select(phase, [each.name for each in self.experiment.phases], kind="phase")

    def recording(self, name: str, phase: Selection) -> tuple[list[PopulationInfo], list[str]]:
        """Return the populations called `name` and the selected phases, which recorded them."""
        if not self.recipe.populations:
            raise DescriptionError("spikes: this model has no neurons. Run a circuit instead.")
        populations = populations_named(name, self.recipe.populations, where="spikes")
        wanted = {population.name for population in populations}
        recorded = [each for each, names in self.recipe.recorded.items() if wanted <= set(names)]
        if not recorded:
            raise DescriptionError(
                f'spikes: {name!r} was not recorded. Add record = ["{name}"] to the experiment.'
            )
        return populations, self._among(phase, recorded, f"spikes: {name!r}")

    def sampling(self, name: str, phase: Selection) -> tuple[SignalInfo, list[str]]:
        """Return the signal called `name` and the selected phases, which sampled it."""
        experiment = self.experiment
        sampled = [each.name for each in experiment.phases if name in experiment.signals_in(each)]
        if name not in self.recipe.signals:
            fix = f'Add signals = {{ "{name}" = "50 Hz" }} to the experiment'
            raise DescriptionError(
                f"signals: {name!r} was not sampled. {'This model lacks it' if sampled else fix}. "
                f"This run has: {', '.join(self.recipe.signals) or 'none'}."
            )
        return self.recipe.signals[name], self._among(phase, sampled, f"signals: {name!r}")

    def samples_of(
        self, number: int, name: str, phases: list[str]
    ) -> tuple[pa.Table, NDArray[np.float64]]:
        """Read one animal's samples in time order: their moments, and a row of channels each."""
        filters = [("signal", "=", name), ("phase", "in", pa.array(phases, pa.string()))]
        table = self.store.read_table(number, "signals", filters)
        shape = len(table), len(self.recipe.signals[name].channels)
        values = pc.list_flatten(table["values"]).to_numpy().reshape(shape)
        return table.drop_columns(["signal", "values"]), values

    def spikes_of(
        self, number: int, populations: list[PopulationInfo], phases: list[str]
    ) -> pa.Table:
        """Read one animal's spikes in time order, with neurons numbered across `populations`."""
        names = pa.array([population.name for population in populations])
        table = self.store.read_table(number, "spikes", _spike_filters(populations, phases))
        first_neurons = np.cumsum([0, *(population.size for population in populations)])
        neuron = table["neuron"].to_numpy() + first_neurons[_positions(table["population"], names)]
        phase_order = _positions(table["phase"], pa.array(self.phases(None)))
        # Complex numbers sort by time and then by neuron, and one key keeps the file's sorted runs.
        moment = table["time_s"].to_numpy() + 1j * neuron
        order = np.lexsort((moment, table["session"], phase_order))
        table = table.select(["phase", "session", "time_s"]).add_column(2, "neuron", [neuron])
        return table.take(order)

    @cached_property
    def _sessions(self) -> pd.DataFrame:
        return self._read("sessions")

    @cached_property
    def _trials(self) -> pd.DataFrame:
        return self._read("trials")

    @cached_property
    def _events(self) -> pd.DataFrame:
        return self._read("events")

    @cached_property
    def _deliveries(self) -> pd.DataFrame:
        return self._read("deliveries")

    def _check_samples(self, name: str, phases: list[str], animals: Sequence[Subject]) -> None:
        sessions, numbers = self._sessions, [animal.number for animal in animals]
        times_s = sessions[sessions["subject"].isin(numbers)].groupby("phase")["duration_s"].sum()
        samples = sum(
            times_s.get(phase.name, 0) * self.experiment.signals_in(phase)[name]
            for phase in self.experiment.phases
            if phase.name in phases
        )
        limits.require_within(
            samples * len(self.recipe.signals[name].channels), limits.ROWS_PER_TABLE,
            what="rows", where=f"signals({name!r})", fix=_IN_PARTS,
        )  # fmt: skip

    def _check_spikes(self, name: str, filters: Any, animals: Sequence[Subject]) -> None:
        count, rows = self.store.count_rows, 0
        # Counting the selected spikes takes a scan, which a small recording is spared.
        if sum(count(animal.number, "spikes") for animal in animals) > limits.ROWS_PER_TABLE:
            for animal in animals:
                rows += count(animal.number, "spikes", filters)
                limits.require_within(
                    rows, limits.ROWS_PER_TABLE, what=f"rows up to subject {animal.number}",
                    where=f"spikes({name!r})", fix=_IN_PARTS,
                )  # fmt: skip

    def _among(self, phase: Selection, recorded: list[str], what: str) -> list[str]:
        phases = recorded if phase is None else self.phases(phase)
        for each in phases:
            if each not in recorded:
                raise DescriptionError(
                    f"{what} was not recorded in the phase {each!r}. "
                    f"Choose phases from: {', '.join(recorded)}."
                )
        return phases

    def _animals(self, subject: int | Iterable[int] | None) -> Sequence[Subject]:
        if subject is None:
            return self.recipe.subjects
        numbers = set(subject) if isinstance(subject, Iterable) else {subject}
        animals = [animal for animal in self.recipe.subjects if animal.number in numbers]
        if not animals or len(animals) < len(numbers):
            raise DescriptionError(f"subject: got {subject!r}. Give numbers from results.subjects.")
        return animals

    def _read(self, table: str) -> pd.DataFrame:
        animals = self.recipe.subjects
        limits.require_within(
            sum(self.store.count_rows(animal.number, table) for animal in animals),
            limits.ROWS_PER_TABLE, what="rows", where=table,
            fix=f"Read each animal's {table}.parquet from {self.store.folder}, or split the run",
        )  # fmt: skip
        tables = (self.store.read_table(animal.number, table) for animal in animals)
        return self._labelled(tables, animals)

    def _labelled(self, tables: Iterable[pa.Table], animals: Sequence[Subject]) -> pd.DataFrame:
        parts = []
        for subject, table in zip(animals, tables, strict=True):
            for position, (column, label) in enumerate(self.labels(subject).items()):
                table = table.add_column(position, column, pa.repeat(label, len(table)))
            parts.append(table)
        frame = pa.concat_tables(parts).to_pandas()
        # Outside the table of trials, a row may belong to no trial.
        return frame.astype({"trial": "Int64"}) if "trial" in frame and "time_s" in frame else frame


def select(selection: Selection, known: Collection[str], *, kind: str) -> list[str]:
    """List the names in `selection`, each of which must be `known`."""
    if selection is None:
        return list(known)
    several = isinstance(selection, Iterable) and not isinstance(selection, str)
    names = list(selection) if several else [str(selection)]
    for name in names:
        require_known(name, known, kind=kind, where=kind)
    return names


def _spike_filters(populations: list[PopulationInfo], phases: list[str]) -> list[Any]:
    names = pa.array([population.name for population in populations])
    return [("population", "in", names), ("phase", "in", pa.array(phases, pa.string()))]


def _positions(values: pa.ChunkedArray, among: pa.Array) -> np.ndarray:
    return pc.index_in(values, value_set=among).to_numpy()
