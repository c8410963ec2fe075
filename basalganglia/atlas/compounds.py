"""What dopamine does when cues come together or in turn."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties

from basalganglia.atlas.moments import Moment, bursts, by_level, levels, outcome
from basalganglia.atlas.panels import dots, sheet, traces
from basalganglia.results import Results

BLOCKING = {
    "X, blocked": Moment("test", "X"),
    "Y, control": Moment("test", "Y"),
    "AX": Moment("test", "AX+"),
    "reward, after AX": outcome("test", "AX+"),
}
INHIBITION = {
    "A": Moment("test", "A+"),
    "X, inhibitor": Moment("test", "X"),
    "Y, new": Moment("test", "Y"),
    "omission, after A": outcome("test", "A-"),
    "omission, after AX": outcome("test", "AX-"),
}
SECOND_ORDER = {
    "A, first order": Moment("test", "A+"),
    "B, second order": Moment("test", "B"),
    "C, control": Moment("test", "C"),
}
SERIAL = {
    "first, cue": Moment("test", "serial"),
    "second, cue": Moment("test", "serial", "1.5 s"),
    "serial, reward": outcome("test", "serial"),
    "trace, cue": Moment("test", "trace"),
    "trace, reward": outcome("test", "trace"),
}
PROBED_CUE = {"cue": Moment("test")}


def licking(results: Results) -> pd.Series:
    """Return each animal's licks a second during the 2 s cue of its test."""
    return levels(results, PROBED_CUE, "lick", ("0 s", "2 s"))["cue"]


def blocking(results: Results) -> Figure:
    """Draw the responses to a blocked cue and its control."""
    with sheet("Blocking (Waelti et al. 2001)", 2) as (figure, panels):
        shown = {key: BLOCKING[key] for key in ("Y, control", "X, blocked")}
        traces(panels[0], results, shown, (-0.5, 3), {"cue alone": 0, "no reward": 1.5})
        dots(panels[1], bursts(results, BLOCKING))
    return figure


def inhibition(results: Results) -> Figure:
    """Draw the response to an inhibitor, and omissions with and without it."""
    with sheet("Conditioned inhibition (Tobler et al. 2003)", 3) as (figure, panels):
        shown = {key: INHIBITION[key] for key in ("Y, new", "X, inhibitor")}
        traces(panels[0], results, shown, (-0.5, 3), {"cue alone": 0, "cue off": 1.5})
        shown = {"A": Moment("test", "A-"), "AX": Moment("test", "AX-")}
        traces(panels[1], results, shown, (-0.5, 3), {"cues": 0, "no reward": 1.5})
        dots(panels[2], bursts(results, INHIBITION))
        panels[2].tick_params(axis="x", labelsize=7)
    return figure


def second_order(results: Results) -> Figure:
    """Draw the response to a cue that has only ever predicted another cue."""
    with sheet("Second-order conditioning", 2) as (figure, panels):
        traces(panels[0], results, SECOND_ORDER, (-0.4, 1), {"cue": 0})
        dots(panels[1], bursts(results, SECOND_ORDER))
    return figure


def serial(results: Results) -> Figure:
    """Draw the responses to two cues in turn, and to a cue that ends before its reward."""
    with sheet("Serial and trace conditioning", 3) as (figure, panels):
        marks = {"first cue": 0, "second cue": 1.5, "reward": 3}
        traces(panels[0], results, SERIAL["first, cue"], (-0.5, 4), marks)
        marks = {"on": 0, "off": 0.5, "reward": 3}
        traces(panels[1], results, SERIAL["trace, cue"], (-0.5, 4), marks)
        dots(panels[2], bursts(results, SERIAL))
    return figure


def probed_cue(results: Results) -> pd.DataFrame:
    """Return the burst and the licking that the tested cue evokes."""
    return pd.DataFrame({"burst": bursts(results, PROBED_CUE)["cue"], "licks": licking(results)})


def groups_at_test(results: Results, title: str, factor: str) -> Figure:
    """Draw each group's dopamine and licking to the tested cue."""
    table = probed_cue(results)
    with sheet(title, 3) as (figure, panels):
        traces(panels[0], results, PROBED_CUE["cue"], (-0.4, 1.2), {"cue alone": 0})
        if legend := panels[0].get_legend():
            legend.set_title(factor, FontProperties(size=8))
        dots(panels[1], by_level(results, table["burst"]))
        dots(panels[2], by_level(results, table["licks"]), "Licks/s in the cue")
        for axes in panels[1:]:
            axes.set_xlabel(factor)
    return figure


def unblocking(results: Results) -> Figure:
    """Draw what a blocked cue learned when dopamine neurons were stimulated."""
    return groups_at_test(results, "Unblocking (Steinberg et al. 2013)", "Light on VTA")
