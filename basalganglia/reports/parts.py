"""What a report is made of: findings, with their pictures and tables."""

import base64
import io
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from basalganglia.errors import DescriptionError

MOST_ROWS = 150
_DPI = 150

Column = str | tuple[str, str, str]
"""One column of a frame, or a value with the two ends of its interval."""


class Picture(NamedTuple):
    """A PNG image as a data address, or the reason why there is none."""

    caption: str
    address: str = ""
    width_px: int = 0
    trouble: str = ""


@dataclass(frozen=True)
class Table:
    """A frame, and the heading under which the page shows each chosen column."""

    name: str
    caption: str
    frame: pd.DataFrame
    columns: Mapping[str, Column]

    def headings(self) -> list[tuple[str, bool]]:
        """List the headings, and whether each column holds numbers."""
        return [
            (heading, isinstance(column, tuple) or self.frame[column].dtype.kind in "iuf")
            for heading, column in self.columns.items()
        ]

    def cells(self, most: int | None = MOST_ROWS) -> list[list[str]]:
        """Write out the first rows, or all."""
        return [
            [_cell(row, column) for column in self.columns.values()]
            for row in self.frame.iloc[:most].to_dict("records")
        ]


@dataclass(frozen=True)
class Finding:
    """One titled part of the results."""

    title: str
    pictures: Sequence[Picture] = ()
    tables: Sequence[Table] = ()


def drawn(caption: str, draw: Callable[..., Figure], *arguments: Any, **keywords: Any) -> Picture:
    """Make a picture. A plot that refuses, because of too many groups say, leaves its reason."""
    try:
        figure = draw(*arguments, **keywords)
    except DescriptionError as error:
        return Picture(caption, trouble=str(error))
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=_DPI)
    return embedded(caption, image.getvalue(), figure.get_figwidth())


def embedded(caption: str, png: bytes, width_in: float) -> Picture:
    """Make a picture of a PNG file's bytes."""
    address = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    return Picture(caption, address, round(110 * width_in))


def _cell(row: Mapping[Any, Any], column: Column) -> str:
    if isinstance(column, tuple):
        value, low, high = (_number(row[key]) for key in column)
        return f"{value} [{low}, {high}]" if low != high else value
    value = row[column]
    if column.rpartition("_")[2] == "p" and value < 0.001:
        return "< 0.001"
    return _number(value) if isinstance(value, float) else "" if pd.isna(value) else str(value)


def _number(value: float) -> str:
    """Write three significant figures, and no more than four decimals."""
    if math.isnan(value):
        return ""
    text = f"{value:,.0f}" if abs(value) >= 999.5 else f"{round(value, 4) + 0:.3g}"
    return text.replace("-", "\u2212").replace("inf", "\u221e")
