"""Dopamine and the conditioned response as they are learned, kept and lost."""

import pandas as pd
from matplotlib.figure import Figure

from basalganglia.atlas.compounds import groups_at_test
from basalganglia.atlas.moments import (
    Moment,
    bursts,
    by_level,
    levels,
    outcome,
    pauses,
    trial_types,
)
from basalganglia.atlas.panels import dots, mark, sheet, traces
from basalganglia.plot.aligned import heat_map, raster
from basalganglia.plot.training import course, learning
from basalganglia.results import Results

_FIRST, _LAST = slice(2), slice(-20, None)
ACQUISITION = {
    "cue, first": Moment("acquisition", trials=_FIRST),
    "reward, first": Moment("acquisition", at=None, trials=_FIRST),
    "cue, trained": Moment("acquisition", trials=_LAST),
    "reward, trained": Moment("acquisition", at=None, trials=_LAST),
    "cue, extinguished": Moment("extinction", trials=_LAST),
}


def acquisition(results: Results) -> Figure:
    """Draw dopamine, licking and weights through acquisition and extinction."""
    phases, window = ["acquisition", "extinction"], ("-0.5 s", "3 s")
    cues = results.onsets(cue="light", phase=phases)
    events = pd.concat([cues.assign(event="cue"), results.onsets(due="juice", phase=phases)])
    switch = {"extinction": trial_types(results, "acquisition")[0].count + 0.5}
    with sheet("Acquisition and extinction", 3, 2) as (figure, panels):
        first_animal = cues[cues["subject"] == cues["subject"].iloc[0]]
        raster(results, "dopamine", first_animal, window, neuron=16, axes=panels[0])
        heat_map(results, "dopamine", cues, window, axes=panels[1])
        events = events.fillna({"event": "reward time"})
        learning(results, "dopamine", events, by="event", block=2, axes=panels[2])
        raster(results, "lick", first_animal, window, axes=panels[3])
        learning(results, "lick", cues, ("0 s", "1.5 s"), baseline=None, block=2, axes=panels[4])
        course(results, "weight.cue_time.value", phases, axes=panels[5])
        for axes in (panels[0], panels[1], panels[3]):
            mark(axes, {"cue": 0, "reward": 1.5})
            axes.set_xlabel("Time (s)")
        for axes in (panels[2], panels[4]):
            mark(axes, switch)
            axes.set_xlabel("Trial")
        panels[0].set_ylabel("Trial (one dopamine neuron)")
        panels[2].set_ylabel("Dopamine response (spikes/s)")
        panels[3].set_ylabel("Trial (one animal's licks)")
        panels[4].set_ylabel("Licks/s in the cue")
        panels[5].set_ylabel("Mean cue weight (mV/Hz)")
    return figure


def classic_responses(results: Results) -> pd.DataFrame:
    """Return schultz1997's baseline in spikes/s, its bursts in U and its omission's pause."""
    baseline = levels(results, {"baseline": Moment("naive")}, "dopamine", ("-1 s", "0 s"))
    moments = {
        "new cue": Moment("naive", "new_cue"),
        "cue": Moment("test", "predicted"),
        "reward": outcome("test", "predicted"),
    }
    omitted = pauses(results, {"omission": outcome("test", "omitted")})
    return baseline.join([bursts(results, moments, unit=Moment("naive", "unpredicted")), omitted])


def after_training(results: Results, phase: str) -> pd.DataFrame:
    """Return the cue's and the reward's bursts in U, and the omission's share of baseline."""
    moments = {"cue": Moment(phase), "reward": outcome(phase, delivered=True)}
    omitted = {"omission": outcome(phase, delivered=False)}
    return bursts(results, moments).join(pauses(results, omitted))


def overtraining_responses(results: Results) -> pd.DataFrame:
    """Return `after_training` for 200 and 1,500 pairings."""
    tables = [after_training(results, f"after_{n}").add_suffix(f", {n}") for n in (200, 1500)]
    return pd.concat(tables, axis=1)


def overtraining(results: Results) -> Figure:
    """Draw rewarded trials and omissions at each interval, early and late in training."""
    trials = [each for each in trial_types(results, "after_200") if each.outcomes[0].probability]
    with sheet("Three intervals, after 200 and 1,500 pairings", len(trials), 2) as (figure, panels):
        for place, axes in enumerate(panels):
            trial, omitted = trials[place % len(trials)], place >= len(trials)
            name = trial.name.replace("predicted", "omitted") if omitted else trial.name
            shown = {f"{n:,} pairings": Moment(f"after_{n}", name) for n in (200, 1500)}
            marks = {"cue": 0, "no reward" if omitted else "reward": trial.end_s}
            traces(axes, results, shown, (-0.5, trial.end_s + 1.5), marks)
    return figure


def antagonist(results: Results) -> Figure:
    """Draw what a cue learned under each dose of a D1 antagonist."""
    title = "Conditioning under a dopamine antagonist, tested without it"
    return groups_at_test(results, title, "Share of D1 receptors blocked")


_KEY_LIGHT = ("0 s", "3 s")


def pecking(results: Results) -> pd.DataFrame:
    """Return the pecks a second, and the share of key lights pecked, in the last session."""
    lights = results.onsets(cue="key")
    last = lights[lights["session"] == lights["session"].max()]
    rows = results.responses("peck", last, _KEY_LIGHT, baseline=None)
    rows = rows.assign(pecks=rows["level"], share=rows["level"] > 0)
    return rows.groupby([*results.factors, "subject"])[["pecks", "share"]].mean()


def autoshaping(results: Results) -> Figure:
    """Draw pecking when the key light is paired with food, cancels it, or is unpaired."""
    lights = results.onsets(cue="key")
    with sheet("Autoshaping and omission (Williams & Williams 1969)", 2) as (figure, panels):
        learning(results, "peck", lights, _KEY_LIGHT, baseline=None, block=6, axes=panels[0])
        panels[0].set(xlabel="Key light", ylabel="Pecks/s")
        shares = by_level(results, pecking(results)["share"])
        dots(panels[1], shares, "Share of lights pecked, last session")
    return figure
