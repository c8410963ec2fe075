"""A whole circuit, checked as one, and its file."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import BaseModel, model_validator

from basalganglia import catalog
from basalganglia.anatomy.channels import features
from basalganglia.anatomy.includes import is_table, locate, read_with_includes
from basalganglia.anatomy.parameters import Count, Parameter
from basalganglia.anatomy.parts import (
    Body,
    Box,
    Cell,
    Clocks,
    Defaults,
    Dopamine,
    Light,
    Name,
    Population,
    Prediction,
    Projection,
)
from basalganglia.anatomy.rules import Association, Plasticity
from basalganglia.description import Description
from basalganglia.errors import DescriptionError, require_known


class Pathway(NamedTuple):
    """A projection between two populations."""

    source: str
    target: str
    projection: Projection

    @property
    def name(self) -> str:
        """A name that no other pathway has."""
        return f"pathway_{self.source}__{self.target}"


class Circuit(Description):
    """The anatomy and parameters of a spiking model.

    Examples
    --------
    >>> circuit = load_circuit("two_loops").with_parameters({"dopamine.reuptake": "200 ms"})
    >>> float(circuit.dopamine.reuptake)
    0.2
    """

    title: str
    sources: dict[str, str] = {}  # noqa: RUF012
    scale: Count = Count(value=1, note="Multiplies the cells, at a fixed number of inputs to each.")
    clocks: Clocks
    cell: Cell
    defaults: Defaults
    body: Body
    light: Light
    dopamine: Dopamine
    prediction: Prediction | None = None
    populations: dict[Name, Population]
    projections: dict[Name, dict[Name, Projection]] = {}  # noqa: RUF012
    plasticity: dict[Name, Plasticity] = {}  # noqa: RUF012
    associations: dict[Name, Association] = {}  # noqa: RUF012
    diagram: dict[Name, Box] = {}  # noqa: RUF012

    @property
    def regions(self) -> list[str]:
        """The names of the regions, sorted."""
        return sorted({population.region for population in self.populations.values()})

    def members(self, name: str) -> list[str]:
        """List the populations that `name`, a population or a region, stands for."""
        return [key for key, cells in self.populations.items() if name in (key, cells.region)]

    def require_members(self, name: str, where: str) -> list[str]:
        """List them too, but refuse a name that stands for none."""
        if name not in self.populations:
            require_known(name, self.regions, kind="region", where=where)
        return self.members(name)

    def pathways(self) -> Iterator[Pathway]:
        """Yield each projection, once for each population of a target region."""
        for source, targets in self.projections.items():
            for name, projection in targets.items():
                for target in self.members(name):
                    yield Pathway(source, target, projection)

    def rule(self, projection: Projection) -> Plasticity | Association:
        """Return the rule of a projection that learns."""
        if projection.association:
            return self.associations[projection.association]
        return self.plasticity[str(projection.plasticity)]

    def setting(self, population: str, key: str) -> float:
        """Return a population's own value of one of the `defaults`, or else the default."""
        return float(getattr(self.populations[population], key) or getattr(self.defaults, key))

    def parameters(self) -> dict[str, Parameter]:
        """Return every parameter by its dotted key."""
        return dict(_walk(self, ""))

    def parameter_table(self) -> list[dict[str, str]]:
        """Return each parameter's key, value, basis and note."""
        return [
            {"key": key, "value": str(item.value), "basis": item.basis, "note": item.note}
            for key, item in self.parameters().items()
        ]

    def with_parameters(self, changes: Mapping[str, object]) -> "Circuit":
        """Return the circuit with new values, which count as assumed, under dotted keys."""
        if not changes:
            return self
        data = self.model_dump(mode="json")
        for key, value in changes.items():
            table, last = locate(data, key, where=f"parameter {key}")
            if is_table(table[last]) and not isinstance(value, Mapping | None):
                raise DescriptionError(
                    f"parameter {key}: this is a table. Add one of its keys after a dot: "
                    f"{', '.join(sorted(table[last]))}."
                )
            table[last] = value
        return Circuit.from_data(data, where="parameters")

    @model_validator(mode="after")
    def _check_references(self) -> Self:
        for key, parameter in self.parameters().items():
            if parameter.source is not None:
                require_known(parameter.source, self.sources, kind="source", where=key)
        for name in self.populations:
            if self.members(name) != [name]:
                raise DescriptionError(
                    f"populations.{name}: a region with other populations has this name. Rename it."
                )
        for region, target in self.dopamine.targets.items():
            where = f"dopamine.targets.{region}"
            require_known(region, self.regions, kind="region", where=where)
            self._require_population(target.source, f"{where}.source")
        for name, cells in self.populations.items():
            if cells.dopamine_receptor:
                where = f"populations.{name}.dopamine_receptor"
                require_known(
                    cells.region, self.dopamine.targets, kind="dopamine target", where=where
                )
        if self.body.response:
            self._require_population(self.body.response, "body.response")
        if self.prediction:
            self._require_population(self.prediction.population, "prediction.population")
        if self.body.command:
            self._require_population(self.body.command, "body.command")
            if self.populations[self.body.command].per != "action":
                raise DescriptionError('body.command: choose a population with per = "action".')
        for source, targets in self.projections.items():
            self._require_population(source, "projections")
            for name in targets:
                known = {*self.populations, *self.regions}
                require_known(name, known, kind="population", where=f"projections.{source}")
        for pathway in self.pathways():
            self._check_pathway(pathway)
        self._check_time_steps()
        return self

    def _require_population(self, name: str, where: str) -> None:
        require_known(name, self.populations, kind="population", where=where)

    def _check_pathway(self, pathway: Pathway) -> None:
        source, target, projection = pathway
        where = f"projections.{source}.{target}"
        cells = self.populations[target]
        if sum(target in self.members(name) for name in self.projections[source]) > 1:
            raise DescriptionError(f"{where}: its region is a target too. Keep one of the two.")
        kinds = self.populations[source].per, cells.per
        shared = {*features(kinds[0])} & {*features(kinds[1])} or kinds == ("instruction", "place")
        if projection.channels == "others" and not shared:
            raise DescriptionError(f'{where}: for channels = "others", give both the same `per`.')
        if projection.triggers and cells.sequence is None:
            raise DescriptionError(f"{where}: nothing to {projection.receptor}. Target a sequence.")
        if projection.association:
            require_known(projection.association, self.associations, kind="rule", where=where)
        if projection.plasticity:
            require_known(projection.plasticity, self.plasticity, kind="rule", where=where)
            if cells.dopamine_receptor is None:
                raise DescriptionError(f"{where}: to learn, give {target} a dopamine_receptor.")
        if projection.learns and projection.weight:
            rule = self.rule(projection)
            if not float(rule.lowest) <= float(projection.weight) <= float(rule.highest):
                raise DescriptionError(
                    f"{where}.weight: outside its rule's bounds. "
                    f"Give a value from {rule.lowest.value} to {rule.highest.value}."
                )

    def _check_time_steps(self) -> None:
        """Refuse a time constant that Euler's method could not follow."""
        step = {"fast_decay", "slow_decay", "floor_time", "membrane_time", "reuptake", "adaptation"}
        step |= {"sensor_rise", "sensor_decay"}
        slow = {"dendrite_decay", "rate_window", "lag_stage", "eligibility_decay"}
        for key, parameter in self.parameters().items():
            for names, clock in ((step, "step"), (slow, "plasticity_step")):
                limit = getattr(self.clocks, clock)
                if key.rpartition(".")[2] in names and float(parameter) < float(limit):
                    raise DescriptionError(
                        f"{key}: shorter than clocks.{clock}. Give at least {limit.value}."
                    )


def _walk(node: Any, key: str) -> Iterator[tuple[str, Parameter]]:
    if isinstance(node, Parameter):
        yield key.removeprefix("."), node
    elif isinstance(node, BaseModel | dict):
        for name, child in dict(node).items():
            yield from _walk(child, f"{key}.{name}")


def load_circuit(name: str | Path) -> Circuit:
    """Read a shipped circuit by name, or a circuit file by path.

    Examples
    --------
    >>> load_circuit("critic").members("dopamine")
    ['vta', 'snc']
    """
    return Circuit.from_data(read_with_includes(catalog.find("circuits", name)), where=str(name))
