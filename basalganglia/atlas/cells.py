"""The parts of the circuit: VTA GABA neurons, D1 synapses, and each nucleus at rest."""

import pandas as pd
from matplotlib.figure import Figure

from basalganglia.atlas.moments import Moment, bursts, by_level, changes, outcome
from basalganglia.atlas.panels import dots, sheet, traces
from basalganglia.plot import style
from basalganglia.plot.training import course
from basalganglia.results import Results

EXPECTED = {
    "100%": Moment("recording", "cued"),
    "50%": Moment("recording", "50%"),
    "10%": Moment("recording", "10%"),
}
LIGHT = {
    name: outcome("light", name)
    for name in ("uncued", "uncued, excited", "cued", "cued, inhibited")
}
RESTING_HZ = {
    "dopamine": (3, 8),
    "dls": (0.1, 2),
    "dms": (0.1, 2),
    "gpe": (25, 52),
    "stn": (10, 15),
    "snr": (20, 40),
    "va": (5, 20),
    "vm": (5, 20),
}
"""Ranges in awake rodents. That of GPe runs from the rat's lowest to the mouse's mean + SEM."""
_WRITTEN = {name: name.upper() for name in RESTING_HZ} | {
    "dopamine": "Dopamine", "gpe": "GPe", "snr": "SNr",
}  # fmt: skip
_WEIGHT = "weight.stimulus.dls_d1"


def gaba_responses(results: Results) -> pd.DataFrame:
    """Return the GABA cells' rise in each third of the wait, and dopamine's bursts under light."""
    thirds = {"early": ("0 s", "0.5 s"), "middle": ("0.5 s", "1 s"), "late": ("1 s", "1.5 s")}
    rises = [
        changes(results, EXPECTED, "vta_gaba", window).add_suffix(f", {third}")
        for third, window in thirds.items()
    ]
    return pd.concat([*rises, bursts(results, LIGHT)], axis=1)


def gaba(results: Results) -> Figure:
    """Draw the GABA cells' firing, and what light on them does to the reward response."""
    with sheet("VTA GABA neurons (Eshel et al. 2015)", 3) as (figure, panels):
        marks = {"odour": 0, "reward": 1.5}
        traces(panels[0], results, EXPECTED, (-0.5, 3.5), marks, "vta_gaba", "VTA GABA (spikes/s)")
        traces(panels[1], results, LIGHT, (-0.3, 1), {"reward": 0})
        dots(panels[2], bursts(results, LIGHT))
    return figure


def potentiation(results: Results) -> pd.DataFrame:
    """Return each animal's change of weight, in mV/Hz, over all the pairings."""
    weights = results.signals(_WEIGHT).groupby([*results.factors, "subject"])["value"]
    return (weights.last() - weights.first()).to_frame("change")


def window(results: Results) -> Figure:
    """Draw the change in D1 synapses against the delay of dopamine."""
    with sheet("The plasticity window (Yagishita et al. 2014)", 2) as (figure, panels):
        course(results, _WEIGHT, points=100, axes=panels[0])
        panels[0].set_ylabel("Weight on D1 cells (mV/Hz)")
        change = by_level(results, potentiation(results)["change"])
        dots(panels[1], change, "Change of weight (mV/Hz)")
        panels[1].set_xlabel("Dopamine, from the start of the pairing")
    return figure


def resting_rates(results: Results) -> pd.DataFrame:
    """Return each nucleus's mean rate through the first session."""
    starts = results.sessions.drop_duplicates("subject").assign(time_s=0.0)
    whole = ("0 s", f"{starts['duration_s'].min()} s")
    counts = {name: results.spike_counts(name, starts, whole) for name in RESTING_HZ}
    return pd.DataFrame(
        {name: each.set_index("subject")["rate_hz"] for name, each in counts.items()}
    )


def rest(results: Results) -> Figure:
    """Draw each nucleus's resting rate over the range recorded in rodents."""
    with sheet("Firing at rest", 1) as (figure, (axes,)):
        figure.set_figwidth(6)
        low, high = pd.DataFrame(RESTING_HZ).to_numpy()
        ranges = axes.bar(
            range(len(low)), high - low, 0.7, low, color=style.PALE, edgecolor=style.GREY, lw=0.5
        )
        dots(axes, resting_rates(results).rename(columns=_WRITTEN), "Spikes/s", zero=False)
        axes.legend([ranges], ["range in awake rodents"], loc="lower right", fontsize=8)
        axes.set(yscale="log", ylim=(0.05, 100))
    return figure
