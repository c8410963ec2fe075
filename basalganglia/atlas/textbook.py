"""The circuit's responses beside the errors of a textbook TD model that got the same events."""

from collections.abc import Callable

import pandas as pd
from matplotlib.figure import Figure

from basalganglia.atlas import compounds, learning, prediction
from basalganglia.atlas.moments import Moments, bursts
from basalganglia.atlas.panels import sheet
from basalganglia.experiment import Experiment
from basalganglia.plot import style
from basalganglia.plot.keys import pen
from basalganglia.results import Results
from basalganglia.runner import run

MODEL = "td_csc"
PARAMETERS = {"discount": 0.99, "persistence": "3 s"}
"""A discount of 0.2 a second, and a memory of each cue that bridges a trace interval."""

DESIGNS: dict[str, Callable[[Results], Moments]] = {
    "dopamine_extinction": lambda _: learning.ACQUISITION,
    "fiorillo2003": prediction.probability_moments,
    "eshel2015_size": prediction.size_moments,
    "kobayashi2008": prediction.delay_moments,
    "hollerman1998": lambda _: prediction.TIMING,
    "waelti2001": lambda _: compounds.BLOCKING,
    "tobler2003": lambda _: compounds.INHIBITION,
    "dopamine_second_order": lambda _: compounds.SECOND_ORDER,
    "dopamine_serial": lambda _: compounds.SERIAL,
    "matsumoto2009": lambda _: prediction.AVERSIVE,
}
"""The designs that act on no part of the brain, with the events of each."""


def twin(results: Results) -> Results:
    """Give the TD model the trials that the animals of `results` had, and sample its error."""
    data = results.experiment.to_data()
    for phase in data["phases"]:
        phase["signals"] = {"error": "20 Hz"} if results.recipe.recorded[phase["name"]] else {}
    return run(
        Experiment.from_data(data | {"signals": {}}, where="TD model"), MODEL,
        parameters=PARAMETERS, seed=results.recipe.seed, workers=1, progress=False,
        subjects=int(results.subjects["number_in_group"].nunique()),
    )  # fmt: skip


def pairs(*runs: Results) -> pd.DataFrame:
    """Return the mean response to each event of `DESIGNS`, in U, by the circuit and by TD."""
    parts = {}
    for (design, moments_of), results in zip(DESIGNS.items(), runs, strict=True):
        moments = moments_of(results)
        parts[design] = pd.DataFrame({
            "circuit": bursts(results, moments).mean(),
            "td": bursts(twin(results), moments, "error").mean(),
        })  # fmt: skip
    return pd.concat(parts, names=["design", "event"])


def td_error(*runs: Results) -> Figure:
    """Draw every event's response against the TD error."""
    table = pairs(*runs)
    with sheet("Dopamine and the TD error", 1) as (figure, (axes,)):
        figure.set_size_inches(6.2, 4.3)
        axes.axline((0, 0), slope=1, color=style.GREY, linewidth=0.5)
        for place, (design, part) in enumerate(table.groupby("design", sort=False)):
            look = pen(place, marked=True, linestyle="none")
            # Shapes come round again after the colours do, and are then left open.
            fill = "full" if place < len(style.GROUP_COLOURS) else "none"
            axes.plot(part["td"], part["circuit"], fillstyle=fill, label=design, **look)
        axes.legend(fontsize=7.5, loc="center left", bbox_to_anchor=(1, 0.5))
        axes.set(xlabel="TD error (U)", ylabel="Dopamine response (U)")
        axes.set_title(f"r = {table['circuit'].corr(table['td']):.2f}, {len(table)} events", size=9)
    return figure
