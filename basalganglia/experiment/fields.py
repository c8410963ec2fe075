"""The kinds of value that an experiment is written in, each with its check."""

from collections.abc import Collection, Iterable, Mapping
from numbers import Integral, Real
from typing import Annotated, Any, NoReturn, TypeVar, cast

from pydantic import AfterValidator, BeforeValidator, PlainSerializer

from basalganglia.description import Description
from basalganglia.errors import DescriptionError
from basalganglia.experiment import limits
from basalganglia.units import to_si

SHORTEST_S = 0.001
LARGEST_NUMBER = 1_000_000_000

Group = Mapping[str, str]
"""One level of each factor."""


class FrozenTable(dict[str, Any]):
    """A table that cannot change once it has been checked."""

    def _refuse(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise TypeError("A description is frozen. Make a new one with the change.")

    __setitem__ = __delitem__ = __ior__ = _refuse
    clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self),)


def _name(written: object) -> str:
    if isinstance(written, list | tuple):
        raise ValueError(f"got {written!r}. Give one name here, and repeat the entry for another")
    if not isinstance(written, str):
        raise ValueError(f"got {written!r}. A name is text: put it in quotes")
    if not written or written != written.strip() or not written.isprintable():
        raise ValueError(f"got {written!r}. Write a name in visible text, with no space around it")
    if len(written) > limits.NAME_LENGTH:
        raise ValueError(f"this name is too long. Use at most {limits.NAME_LENGTH} characters")
    return written


def _region(name: str) -> str:
    return " -> ".join(part.strip() for part in name.lower().replace("→", "->").split("->"))


def _keyword(written: object) -> object:
    return (
        "_".join(written.lower().replace("-", " ").split()) if isinstance(written, str) else written
    )


def _count(written: object) -> int:
    if isinstance(written, bool) or not isinstance(written, Integral) or int(written) < 1:
        raise ValueError(f"got {written!r}. Write a whole number, 1 or more, without quotes")
    return int(_number(written))


def _number(written: object) -> float:
    if isinstance(written, bool) or not isinstance(written, Real):
        raise ValueError(f"got {written!r}. Write a plain number, without quotes")
    if not abs(cast(float, written)) < LARGEST_NUMBER:
        raise ValueError(f"got {written!r}. Write a number of size below {LARGEST_NUMBER:,}")
    return float(written)


def _fraction(number: float) -> float:
    if not 0 <= number <= 1:
        raise ValueError(f"got {number:g}. Write a number from 0 to 1, such as 0.5 for 50%")
    return number


def _amount(amount: float) -> float:
    if amount <= 0:
        raise ValueError(
            f"got {amount:g}. Write an amount above 0. To omit the outcome, set probability "
            "= 0; to make it aversive, declare it with a negative value"
        )
    return amount


def _time(written: object) -> float:
    time_s = to_si(written, "time")
    if not 0 <= time_s <= limits.HOURS_PER_SUBJECT * 3600:
        raise ValueError(f"got {written!r}. Write a time from 0 s to {limits.HOURS_PER_SUBJECT} h")
    return time_s


def read_duration(written: object) -> float:
    """Read a length of time in seconds, or raise `ValueError` with the fix."""
    duration_s = _time(written)
    if duration_s < SHORTEST_S:
        raise ValueError(f"got {written!r}. Write a time of 1 ms or more")
    return duration_s


def duration_argument(written: object, name: str) -> float:
    """Read the argument `name` as a length of time in seconds."""
    try:
        return read_duration(written)
    except ValueError as error:
        raise DescriptionError(f"{name}: {error}.") from None


def _sampling_rate(written: object) -> float:
    try:
        rate_hz = to_si(written, "rate")
    except ValueError:
        try:
            rate_hz = 1 / read_duration(written)
        except ValueError:
            rate_hz = 0
    if not 1 / (limits.HOURS_PER_SUBJECT * 3600) <= rate_hz <= 1 / SHORTEST_S:
        raise ValueError(
            f'got {written!r}. Write a rate of up to 1000 Hz, such as "50 Hz", or the time between '
            'samples, such as "10 s"'
        )
    return rate_hz


def _dotted(written: object) -> object:
    """Undo the nesting that TOML makes of a key with dots and no quotes."""
    if not isinstance(written, Mapping):
        return written
    flat: dict[object, object] = {}
    for key, value in written.items():
        inner = _dotted(value)
        nested = isinstance(inner, dict) and inner
        flat |= {f"{key}.{k}": v for k, v in nested.items()} if nested else {key: inner}
    return flat


def _listed(written: object) -> object:
    return (written,) if isinstance(written, str | Real) else written


def _distinct(names: tuple[str, ...]) -> tuple[str, ...]:
    if len(names) > limits.NAMES:
        raise ValueError(f"{len(names):,} names. List at most {limits.NAMES:,}")
    if (name := repeated(names)) is not None:
        raise ValueError(f"{name!r} is listed twice. List it once")
    return names


def _some(names: tuple[str, ...]) -> tuple[str, ...]:
    if not names:
        raise ValueError("the list is empty. Give at least one name")
    return names


Value = TypeVar("Value")
_IN_SECONDS = PlainSerializer(lambda time_s: f"{time_s!r} s")

ANY_SPELLING = BeforeValidator(_keyword)
"""Reads ``"Fixed ratio"`` and ``"fixed-ratio"`` as ``"fixed_ratio"``."""

Name = Annotated[str, BeforeValidator(_name)]
Names = Annotated[tuple[Name, ...], BeforeValidator(_listed), AfterValidator(_distinct)]
SomeNames = Annotated[Names, AfterValidator(_some)]
Region = Annotated[Name, AfterValidator(_region)]
Regions = Annotated[tuple[Region, ...], BeforeValidator(_listed), AfterValidator(_distinct)]
Count = Annotated[int, BeforeValidator(_count)]
Number = Annotated[float, BeforeValidator(_number)]
Fraction = Annotated[Number, AfterValidator(_fraction)]
Amount = Annotated[Number, AfterValidator(_amount)]
Time = Annotated[float, BeforeValidator(_time), _IN_SECONDS]
Duration = Annotated[float, BeforeValidator(read_duration), _IN_SECONDS]
Table = Annotated[dict[Name, Value], AfterValidator(lambda table: FrozenTable(table))]
_Rate = Annotated[float, BeforeValidator(_sampling_rate), PlainSerializer(lambda hz: f"{hz!r} Hz")]
Signals = Annotated[Table[_Rate], BeforeValidator(_dotted)]
"""Sampling rates in Hz, by the name of the signal."""


class Restricted(Description):
    """A part of an experiment that `only` can restrict to some groups."""

    only: Table[SomeNames] = FrozenTable()

    def applies_to(self, group: Group) -> bool:
        """Tell whether `group` has one of the listed levels of every factor in `only`."""
        return all(group[factor] in levels for factor, levels in self.only.items())


def repeated(names: Iterable[str]) -> str | None:
    """Return the first name that comes twice."""
    seen: set[str] = set()
    for name in names:
        if name in seen:
            return name
        seen.add(name)
    return None


def require_keys(
    given: Mapping[str, object], *, needed: Collection[str], optional: Collection[str] = (), of: str
) -> None:
    """Check keys whose use depends on a kind. A value of None is a key that was left out."""
    allowed = [*needed, *optional]
    for key, value in given.items():
        if value is not None and key not in allowed:
            takes = f"It takes: {', '.join(allowed)}." if allowed else "Remove it."
            raise DescriptionError(f"{key}: {of} has no {key}. {takes}")
    for key in needed:
        if given[key] is None:
            raise DescriptionError(f"{key}: missing. Add this key, which {of} needs.")
