"""What the plots share: their axes, their groups, and their limits."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import cast

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from basalganglia.errors import DescriptionError
from basalganglia.plot import style


@contextmanager
def panel(axes: Axes | None) -> Iterator[Axes]:
    """Draw in the user's axes, or in those of a new figure."""
    with style.styled():
        axes = style.new_figure(4.8, 3.2).subplots() if axes is None else axes
        style.tidy(axes)
        yield axes


def figure_of(axes: Axes) -> Figure:
    """Return the whole figure that holds `axes`."""
    return cast(Figure, axes.figure.figure)


def labelled(name: str, unit: str) -> str:
    """Return an axis label."""
    return f"{name} ({unit})" if unit else name


def split(rows: pd.DataFrame, keys: Sequence[str]) -> list[tuple[str, pd.DataFrame]]:
    """Split `rows` by `keys` in order of appearance, and name each part. No keys make one part."""
    if not keys:
        return [("", rows)]
    parts = rows.groupby(list(keys), sort=False, dropna=False)
    return [(", ".join(map(str, levels)), part) for levels, part in parts]


def require_room(count: int, most: int, what: str, fix: str) -> None:
    """Refuse to draw more of something than a reader could tell apart."""
    if count > most:
        raise DescriptionError(
            f"plot: {count} {what} do not fit in one figure (the limit is {most}). {fix}."
        )
