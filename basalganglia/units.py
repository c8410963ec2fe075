"""Quantities written with their unit, such as ``"1.5 s"``, read as floats in SI units."""

import math
import re
from decimal import Decimal

UNITS: dict[str, dict[str, str]] = {
    "time": {"s": "1", "ms": "1e-3", "min": "60", "h": "3600"},
    "voltage": {"mV": "1e-3", "V": "1"},
    "rate": {"Hz": "1", "/s": "1"},
    "weight": {"mV/Hz": "1e-3"},
    # One mol per cubic metre is 1 mM.
    "concentration": {"nM": "1e-6", "uM": "1e-3"},
    "release": {"nM/Hz": "1e-6"},
}
_SPELLINGS = {
    "s": ("sec", "secs", "second", "seconds"),
    "ms": ("msec", "millisecond", "milliseconds"),
    "min": ("mins", "minute", "minutes"),
    "h": ("hr", "hrs", "hour", "hours"),
}
_QUANTITY = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?)\s*(.*)")


def to_si(written: object, dimension: str) -> float:
    """Read a quantity, or raise `ValueError` with the way to write it.

    >>> to_si("150 ms", "time")
    0.15
    """
    units = UNITS[dimension]
    usual = next(iter(units))
    choices = f"Units of {dimension}: {', '.join(units)}"
    match = _QUANTITY.fullmatch(str(written).strip())
    if match and not match[2]:
        raise ValueError(f'{written!r} has no unit. Write it as "{match[1]} {usual}". {choices}')
    factors = {
        spelling.lower(): factor
        for unit, factor in units.items()
        for spelling in (unit, *_SPELLINGS.get(unit, ()))
    }
    factor = factors.get(match[2].replace(" ", "").lower()) if match else None
    if match is None or factor is None:
        raise ValueError(
            f"{written!r} is not a {dimension}. Write a number with a decimal point and a unit, "
            f'such as "1.5 {usual}". {choices}'
        )
    value = float(Decimal(match[1]) * Decimal(factor))
    if not math.isfinite(value):
        raise ValueError(f"{written!r} is too large. Write a finite {dimension}")
    return value


def counted(number: int, noun: str) -> str:
    """Write a count with its noun: ``1 session``, ``2 sessions``."""
    return f"{number} {noun}{'' if number == 1 else 's'}"


def split_quantity(written: object) -> tuple[float, str] | None:
    """Return the number and the unit, which may be empty, or None if no number comes first."""
    match = _QUANTITY.fullmatch(str(written).strip())
    return (float(match[1]), match[2]) if match else None
