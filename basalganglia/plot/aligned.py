"""Rasters, histograms and heat maps around any onsets."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from basalganglia.errors import DescriptionError
from basalganglia.plot import style
from basalganglia.plot.means import curves
from basalganglia.plot.panel import figure_of, labelled, panel
from basalganglia.results import Results
from basalganglia.results.aligned import Columns, Window, edges, event_source, grouping

FROM_ONSET = "Time from onset (s)"
_SPIKES_PER_LINE = 2000


def raster(
    results: Results,
    name: str,
    onsets: pd.DataFrame,
    window: Window,
    *,
    neuron: int | None = 0,
    axes: Axes | None = None,
) -> Figure:
    """Draw one neuron's spikes, or an animal's responses, with a row for each onset.

    Parameters
    ----------
    results, name, onsets, window
        As for `Results.raster`. Rows follow the order of `onsets`.
    neuron
        Which neuron of the region. None draws all of them in each row.
    axes
        Where to draw. The default is a new figure.

    Examples
    --------
    >>> raster(results, "dopamine", results.onsets(cue="light"), ("-1 s", "2 s"))  # doctest: +SKIP
    """
    spikes = results.raster(name, _some(onsets), window)
    if neuron is not None:
        size = event_source(results, name, onsets).sources or 1
        if neuron not in range(size):
            raise DescriptionError(f"neuron: got {neuron!r}. Give a number from 0 to {size - 1}.")
        spikes = spikes[spikes["neuron"] == neuron]
    with panel(axes) as axes:
        spike_marks(axes, spikes["time_s"], spikes["onset"] + 0.5, 1)
        axes.set(xlim=edges(window), ylim=(len(onsets) + 0.5, 0.5), xlabel=FROM_ONSET)
        axes.set_ylabel("Trial")
    return figure_of(axes)


def histogram(
    results: Results,
    name: str,
    onsets: pd.DataFrame,
    window: Window,
    bin_width: str = "50 ms",
    *,
    by: Columns = None,
    channel: str | None = None,
    axes: Axes | None = None,
) -> Figure:
    """Draw the mean of spikes, behaviour or a signal, with its 95% interval over animals.

    The arguments are those of `Results.average`, and the `axes` to draw in.

    Examples
    --------
    >>> onsets = results.onsets(at="0 s", phase="test")  # doctest: +SKIP
    >>> histogram(results, "dopamine", onsets, ("-1 s", "3 s"), by="trial_type")  # doctest: +SKIP
    """
    means = results.average(name, onsets, window, bin_width, by=by, channel=channel)
    with panel(axes) as axes:
        curves(axes, means, "time_s", grouping(results, onsets, by))
        axes.set(xlim=edges(window), xlabel=FROM_ONSET, ylabel=labelled(name, means.attrs["unit"]))
    return figure_of(axes)


def heat_map(
    results: Results,
    name: str,
    onsets: pd.DataFrame,
    window: Window,
    bin_width: str = "50 ms",
    *,
    channel: str | None = None,
    axes: Axes | None = None,
) -> Figure:
    """Draw activity by trial and time. Row n is the mean over animals of each one's n-th onset.

    The arguments are those of `Results.sweeps`, and the `axes` to draw in.

    Examples
    --------
    >>> onsets = results.onsets(cue="light")  # doctest: +SKIP
    >>> heat_map(results, "dopamine", onsets, ("-1 s", "3 s"))  # doctest: +SKIP
    """
    sweeps = results.sweeps(name, _some(onsets), window, bin_width, channel=channel)
    values = pd.DataFrame(sweeps["value"].to_numpy().reshape(len(onsets), -1))
    image = values.groupby(np.asarray(onsets.groupby("subject").cumcount())).mean()
    with panel(axes) as axes:
        start_s, end_s = edges(window)
        extent = (start_s, end_s, len(image) + 0.5, 0.5)
        shown = axes.imshow(image, "magma", aspect="auto", extent=extent, interpolation="nearest")
        bar = axes.figure.colorbar(shown, ax=axes, label=labelled(name, sweeps.attrs["unit"]))
        bar.outline.set_visible(False)
        axes.set(xlabel=FROM_ONSET, ylabel="Trial")
    return figure_of(axes)


def spike_marks(axes: Axes, time_s: pd.Series, top: pd.Series, height: float) -> None:
    """Draw an upright stroke for each spike."""
    # Matplotlib is slow for each line that it draws, so many strokes are one line with gaps.
    x, y = np.repeat(time_s.to_numpy(), 3), np.add.outer(top.to_numpy(), [0, height, np.nan])
    points = np.column_stack([x, y.ravel()])
    lines = np.split(points, range(3 * _SPIKES_PER_LINE, len(points), 3 * _SPIKES_PER_LINE))
    strokes = LineCollection(lines, color=style.INK, linewidth=0.8, snap=True)
    axes.add_collection(strokes, autolim=False)


def _some(onsets: pd.DataFrame) -> pd.DataFrame:
    if isinstance(onsets, pd.DataFrame) and onsets.empty:
        raise DescriptionError("onsets: there are none to draw. Widen their selection.")
    return onsets
