"""Hidden states in the textbook models.

`belief_td` infers where it is. The others take the last thing that they sensed for the state.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from basalganglia.claims import Measure
from basalganglia.claims.topics._matrix import REAL_TIME, SLIDES, row
from basalganglia.claims.topics._rows import per_animal
from basalganglia.results import Results, statistics
from basalganglia.results.onsets import TRIAL_KEY

CHOOSERS = ("belief_td", "q_learning", "model_based")


def _listening(results: Results) -> Iterator[Measure]:
    runs = results.runs().query("trial > 300")
    runs = runs.assign(gold=runs["goal"] == "pot", listened=runs["first_choice"] == "listen")
    gold, listened = (statistics.mean(per_animal(runs, name)) for name in ("gold", "listened"))
    yield Measure("late runs that find the gold (one sound allows 0.75)", gold, above=0.8)
    yield Measure("late runs that listen first", listened, at_least=0.8)


def weighed_shapes(results: Results) -> pd.DataFrame:
    """Return each shape that was shown, with its `evidence`: the log likelihood ratio for red."""
    assert results.experiment.maze is not None
    red, green = (results.experiment.maze.places[x].cue or {} for x in ("red_pays", "green_pays"))
    shapes = results.events.query("kind == 'cue_on'")
    ratios = {name: np.log10(red[name] / green[name]) for name in red}
    return shapes.assign(evidence=shapes["name"].map(ratios).astype(float))


def evidence(results: Results) -> Iterator[Measure]:
    """Check that all four shapes pull on the choice, and that it follows their sum."""
    ratios = weighed_shapes(results).query("trial > 100")["evidence"]
    runs = results.runs().query("trial > 100")
    animals = runs["subject"].nunique()
    weights = ratios.to_numpy(float).reshape(animals, -1, 4)
    chose_red = (runs["first_choice"] == "red").to_numpy(float).reshape(animals, -1)
    slopes = np.array(
        [np.linalg.lstsq(x, y - 0.5)[0] for x, y in zip(weights, chose_red, strict=True)]
    )
    early = statistics.ratio(slopes[:, :3].mean(axis=1), slopes[:, 3], paired=True)
    yield Measure("pull of an earlier shape / the last", early, at_least=0.7, at_most=1.3)
    sums = weights.sum(axis=2)
    agreed = np.average(chose_red == (sums > 0), weights=np.abs(sums) > 0.05, axis=1)
    yield Measure("choices that follow the sign of the sum", statistics.mean(agreed), at_least=0.85)


def _uncertain_timing(results: Results) -> Iterator[Measure]:
    errors = results.signals("error")
    rewards = results.events.query("phase == 'recording' and kind == 'outcome'")
    rewards = rewards.astype({"trial": int}).merge(results.trials[[*TRIAL_KEY, "start_s"]])
    slopes: dict[str, list[float]] = {"100%": [], "90%": []}
    for (subject, level), own in rewards.groupby(["subject", "rewarded"]):
        trace = errors[errors["subject"] == subject]
        # A model answers at its next step, which the sample after that one shows.
        at = np.searchsorted(trace["time_s"], own["time_s"] - 1e-9) + 1
        delay_s = own["time_s"] - own["start_s"]
        slopes[level].append(np.polyfit(delay_s, trace["value"].to_numpy()[at], 1)[0])
    yield Measure("error against delay (a second), 100%", statistics.mean(slopes["100%"]), below=0)
    yield Measure("error against delay (a second), 90%", statistics.mean(slopes["90%"]), above=0)


CLAIMS = [
    *row(
        "cliff_and_gold",
        "In the dark, the agent listens until it is sure, and then commits.",
        SLIDES,
        _listening,
        CHOOSERS,
        fails=CHOOSERS[1:],
    ),
    *row(
        "summed_evidence",
        "Choice follows the summed log likelihood ratio of all four shapes.",
        "Yang & Shadlen 2007",
        evidence,
        CHOOSERS,
        runs="yang2007",
        fails=CHOOSERS[1:],
    ),
    *row(
        "uncertain_timing",
        "A later reward gives a smaller error if it is certain, and a larger one if it is not.",
        "Starkweather et al. 2017",
        _uncertain_timing,
        ("belief_td", *REAL_TIME),
        runs="starkweather2017",
        fails=REAL_TIME,
        own={"td_csc": {"persistence": "2 s"}},
    ),
]
