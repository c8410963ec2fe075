"""Responses and weights across learning."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from basalganglia.errors import DescriptionError, require_known
from basalganglia.plot import style
from basalganglia.plot.means import curves, in_blocks
from basalganglia.plot.panel import figure_of, labelled, panel
from basalganglia.results import Results
from basalganglia.results.aligned import Columns, Window, grouping
from basalganglia.results.statistics import over_animals
from basalganglia.results.tables import Selection


def learning(
    results: Results,
    name: str,
    onsets: pd.DataFrame,
    window: Window = ("0 s", "400 ms"),
    *,
    baseline: Window | None = ("-1 s", "0 s"),
    by: Columns = None,
    block: int = 1,
    channel: str | None = None,
    axes: Axes | None = None,
) -> Figure:
    """Draw the response to each presentation in turn, with its 95% interval over animals.

    Parameters
    ----------
    results, name, onsets, window, baseline, channel
        As for `Results.responses`.
    by
        Columns of `onsets` that each get a curve, counted on its own. The default is the factors.
    block
        How many presentations each point averages.
    axes
        Where to draw. The default is a new figure.

    Examples
    --------
    >>> learning(results, "dopamine", results.onsets(cue="light"), block=5)  # doctest: +SKIP
    """
    if not isinstance(block, int) or block < 1:
        raise DescriptionError(f"block: got {block!r}. Give a whole number, 1 or more.")
    rows = results.responses(name, onsets, window, baseline=baseline, channel=channel)
    keys, unit = grouping(results, onsets, by), rows.attrs["unit"]
    turn = rows.groupby([*keys, "subject"], dropna=False)["presentation"].rank()
    means = in_blocks(rows.assign(position=turn, value=rows["response"]), keys, block)
    with panel(axes) as axes:
        curves(axes, means, "position", keys)
        axes.axhline(0, color=style.GREY, linewidth=0.5)
        change = name if baseline is None else f"{name}, from baseline"
        axes.set(xlabel="Presentation", ylabel=labelled(change, unit))
    return figure_of(axes)


def course(
    results: Results,
    name: str,
    phase: Selection = None,
    *,
    points: int = 50,
    channel: str | None = None,
    axes: Axes | None = None,
) -> Figure:
    """Draw a sampled signal, such as a weight, through training: a curve per group and channel.

    The arguments are those of `Results.course`, one `channel` to keep, and the `axes` to draw in.
    Phases lie side by side, each as wide as its longest mean duration in any group.

    Examples
    --------
    >>> course(results, "weight.cue_time.value")  # doctest: +SKIP
    """
    rows = results.course(name, phase, points=points)
    unit, channels = rows.attrs["unit"], results.recipe.signals[name].channels
    if channel is not None:
        require_known(channel, channels, kind="channel", where="channel")
        rows = rows[rows["channel"] == channel]
    keys = results.factors + ["channel"] * (channel is None and len(channels) > 1)
    same_point = rows.groupby([*keys, "phase", "point"])["phase_time_s"]
    rows = rows.assign(minutes=same_point.transform("mean") / 60)
    widths = rows.groupby("phase")["minutes"].max().reindex(results.phases(None)).dropna()
    starts = widths.cumsum() - widths
    rows["minutes"] += rows["phase"].map(starts)
    with panel(axes) as axes:
        curves(axes, over_animals(rows, [*keys, "minutes"]), "minutes", keys)
        for each, start in starts.items():
            if start > 0:
                axes.axvline(start, color=style.GREY, linewidth=0.5)
            if widths[each] > 0.15 * widths.sum():
                where = axes.get_xaxis_transform()
                axes.text(start, 1, f" {each}", size=7, color=style.GREY, transform=where)
        axes.set(xlabel="Time in the box (min)", ylabel=labelled(name, unit))
    return figure_of(axes)
