"""The points of a sweep, and what each does to the experiment and the model."""

import itertools
import math
import operator
import re
import tomllib
from collections.abc import Iterable, Mapping
from typing import Any, get_args

import numpy as np

from basalganglia.errors import DescriptionError, require_known
from basalganglia.experiment import Experiment, Manipulation, limits
from basalganglia.units import split_quantity

MOST_POINTS = 10_000
_PROTOCOL_TABLES = ("phases", "manipulations", "outcomes", "maze")
_KINDS = get_args(Manipulation.model_fields["kind"].annotation)
Point = dict[str, Any]


def points(vary: Mapping[str, Iterable[Any] | str]) -> list[Point]:
    """Cross the values of every key. The last key changes fastest."""
    if not isinstance(vary, Mapping) or not vary or not all(isinstance(key, str) for key in vary):
        raise DescriptionError(
            f'vary: got {vary!r}. Give keys with their values, such as {{"lesion.dls": [0, 1]}}.'
        )
    axes = [_values(written, where=f"vary {key}") for key, written in vary.items()]
    _require_few_enough(math.prod(map(len, axes)))
    return [dict(zip(vary, values, strict=True)) for values in itertools.product(*axes)]


def apply(point: Point, experiment: Experiment) -> tuple[Experiment, Point]:
    """Return the experiment at `point`, and the keys that are left for the model."""
    data, parameters = experiment.to_data(), {}
    for written, phase in zip(data["phases"], experiment.phases, strict=True):
        if phase.task is not None:  # The data holds only the fingerprint of a user's own task.
            written["task"] = phase.task
    places: dict[tuple[str | int, ...], str] = {}
    for key, value in point.items():
        if not (found := _places(key, experiment)):
            parameters[key] = value
        for place in found:
            if places.setdefault(place, key) != key:
                raise DescriptionError(f"vary {key}: {places[place]} is the same value. Keep one.")
            table: Any = data
            for part in place[:-1]:
                table = table[part] if isinstance(part, int) else table.setdefault(part, {})
            table[place[-1]] = value
    if not places:
        return experiment, parameters
    return Experiment.from_data(data, where=f"at {label(point)}"), parameters


def label(point: Point) -> str:
    """Write a point as it would be typed."""
    return ", ".join(f"{key}={value}" for key, value in point.items())


def _places(key: str, experiment: Experiment) -> list[tuple[str | int, ...]]:
    """List where `key` leads in the experiment's data: nowhere, if it is the model's."""
    where = f"vary {key}"
    first = re.split(r"[.\[]", key)[0]
    if first in _PROTOCOL_TABLES:
        code = {"phases": {"__all__": {"task"}}}
        everything = experiment.model_dump(mode="json", by_alias=True, exclude=code)
        return [_follow(everything, re.sub(r"\[(\d+)\]", r".\1", key), where)]
    if first not in _KINDS:
        return []
    keys = [each.label.replace(" ", ".", 1) for each in experiment.manipulations]
    key = key if key in keys else key.lower()
    require_known(key, set(keys), kind="manipulation", where=where)
    return [
        ("manipulations", index, each.dose_key)
        for index, each in enumerate(experiment.manipulations)
        if keys[index] == key
    ]


def _follow(node: Any, key: str, where: str) -> tuple[str | int, ...]:
    """Follow a dotted key. An item of a list goes by its name, or by its position from 0."""
    children: dict[str, str | int] = {}
    if isinstance(node, dict):
        children = {name: name for name in node}
    elif isinstance(node, list):
        names = [item.get("name") if isinstance(item, dict) else None for item in node]
        children = {str(at): at for at in range(len(node))}
        children |= {name: at for at, name in enumerate(names) if name and names.count(name) == 1}
    # A name may hold a dot itself.
    matches = [name for name in children if f"{key}.".startswith(f"{name}.")]
    name = max(matches, key=len, default=key.partition(".")[0])
    require_known(name, children, kind="key", where=where)
    if name == key:
        return (children[name],)
    return (children[name], *_follow(node[children[name]], key[len(name) + 1 :], where))


def _values(written: Iterable[Any] | str, where: str) -> list[Any]:
    if isinstance(written, str):
        values = [value for part in written.split(",") for value in _read(part.strip(), where)]
    elif isinstance(written, Iterable):
        _require_few_enough(operator.length_hint(written))
        values = list(itertools.islice(written, MOST_POINTS + 1))
    else:
        raise DescriptionError(f"{where}: got {written!r}. Give a list of values.")
    values = [value.item() if isinstance(value, np.generic) else value for value in values]
    if not values or not all(isinstance(v, str | int | float) and v != "" for v in values):
        raise DescriptionError(f"{where}: got {written!r}. Give one or more numbers or texts.")
    if len(set(values)) < len(values):
        raise DescriptionError(f"{where}: a value comes twice. Give each once.")
    return values


def _read(text: str, where: str) -> list[Any]:
    """Read one typed value, or the even steps of ``first:last:count``."""
    if ":" not in text:
        try:
            return [tomllib.loads(f"value = {text}")["value"]]
        except tomllib.TOMLDecodeError:
            number, unit = split_quantity(text) or (None, "text")
            return [text if unit else number]
    *ends, count = text.split(":")
    quantities = [quantity for end in ends if (quantity := split_quantity(end))]
    units = {unit for _, unit in quantities}
    if len(ends) != 2 or len(quantities) != 2 or len(units) != 1 or not count.strip().isdecimal():
        raise DescriptionError(
            f"{where}: got {text!r}. Write FIRST:LAST:COUNT with one unit, as in 1 s:3 s:5."
        )
    _require_few_enough(int(count))
    (first, unit), (last, _) = quantities
    steps = [f"{step:.12g} {unit}".strip() for step in np.linspace(first, last, int(count))]
    return [value for step in steps for value in _read(step, where)]


def _require_few_enough(count: int) -> None:
    limits.require_within(count, MOST_POINTS, what="points", where="vary", fix="Use fewer values")
