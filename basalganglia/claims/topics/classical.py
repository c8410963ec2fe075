"""Classical conditioning in the textbook models.

A cue's strength is the model's prediction at the end of that cue, unless a peak is named. Each
model runs with its defaults, except where a note says otherwise.
"""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from basalganglia.claims import Measure
from basalganglia.claims.topics._matrix import (
    CHAPTER,
    REAL_TIME,
    SLIDES,
    TRIAL_LEVEL,
    but,
    row,
)
from basalganglia.claims.topics._rows import per_animal
from basalganglia.results import Results, statistics

MODELS = (*TRIAL_LEVEL, *REAL_TIME)
STANDARD = "A standard result"
LEARNED = 0.1
"""The least strength that counts as conditioning, where the food is worth 1."""


def _strength(results: Results, trial_type: str, phase: str = "test", **levels: str) -> pd.Series:
    return per_animal(results.trials, "prediction", phase=phase, trial_type=trial_type, **levels)


def _curves(results: Results, trial_type: str, phase: str) -> np.ndarray:
    """Return the predictions, one row for each animal."""
    trials = results.trials.query("phase == @phase and trial_type == @trial_type")
    return trials["prediction"].to_numpy().reshape(trials["subject"].nunique(), -1)


def _traces(results: Results, signal: str, phase: str) -> pd.DataFrame:
    samples = results.signals(signal, phase).dropna(subset="trial").astype({"trial": int})
    return samples.merge(results.trials.drop(columns=results.factors))


def _peaks(results: Results, signal: str, phase: str = "test") -> pd.DataFrame:
    samples = _traces(results, signal, phase)
    peaks = samples.loc[samples.groupby(["subject", "trial"])["value"].idxmax()]
    return peaks.assign(latency_s=peaks["time_s"] - peaks["start_s"])


def _share(name: str, top: pd.Series, bottom: pd.Series, **target: float) -> Measure:
    return Measure(name, statistics.ratio(top, bottom, paired=True), **target)


def _weaker(cue: str, control: str) -> Callable[[Results], Iterator[Measure]]:
    def check(results: Results) -> Iterator[Measure]:
        usual = _strength(results, control)
        yield _share(f"{cue} / {control}", _strength(results, cue), usual, at_most=0.8)
        yield Measure(f"strength of {control}", statistics.mean(usual), at_least=LEARNED)

    return check


def _acquisition(results: Results) -> Iterator[Measure]:
    paired, unpaired = (_curves(results, name, "training") for name in ("A+", "B-"))
    late, halfway = paired[:, -1], paired[:, paired.shape[1] // 2]
    yield Measure("A - B at the end", statistics.mean(late - unpaired[:, -1]), at_least=0.4)
    yield _share("share gained in the first half", halfway, late, at_least=0.6)


def _extinction(results: Results) -> Iterator[Measure]:
    curves = _curves(results, "A-", "extinction")
    yield _share("last / first", curves[:, -1], curves[:, 0], at_most=0.25)
    yield Measure("first", statistics.mean(curves[:, 0]), at_least=LEARNED)


def _partial(results: Results) -> Iterator[Measure]:
    half, full = (_curves(results, name, "training")[:, 100:] for name in ("B 50%", "A+"))
    yield _share("50% / 100%", half.mean(axis=1), full.mean(axis=1), at_least=0.4, at_most=0.6)


def _contingency(results: Results) -> Iterator[Measure]:
    random, contingent = (
        _strength(results, "tone", food=level) - _strength(results, "box alone", food=level)
        for level in ("random", "contingent")
    )
    ratio = statistics.ratio(random, contingent, paired=False)
    yield Measure("what the tone adds, random / contingent", ratio, at_most=0.3)
    yield Measure("what it adds, contingent", statistics.mean(contingent), at_least=LEARNED)


def _inhibition(results: Results) -> Iterator[Measure]:
    yield from _weaker("BX", "BY")(results)
    yield Measure("strength of X", statistics.mean(_strength(results, "X")), at_most=-LEARNED)


def _second_order(results: Results) -> Iterator[Measure]:
    gain = _strength(results, "X") - _strength(results, "Y")
    yield Measure("X - Y", statistics.mean(gain), at_least=0.05)


def _delay_and_trace(results: Results) -> Iterator[Measure]:
    peaks = _peaks(results, "value")
    trace, delay = (per_animal(peaks, "value", trial_type=name) for name in ("trace", "delay"))
    yield _share("peak, trace / delay", trace, delay, at_least=0.05, at_most=0.8)


def _isi_curve(results: Results) -> Iterator[Measure]:
    curve = _peaks(results, "response").groupby("interval")["value"].mean()
    best = curve.drop(["-0.5 s", "0 s"]).max()
    none = curve[["-0.5 s", "0 s"]].max()
    yield Measure("peak response at 0 s or less / the best", none / best, at_most=0.05)
    yield Measure("at 0.1 s / the best", curve["0.1 s"] / best, at_most=0.8)
    yield Measure("at 8 s / the best", curve["8 s"] / best, at_most=0.8)
    yield Measure("the best", best, at_least=LEARNED)


def _timing(results: Results) -> Iterator[Measure]:
    peaks = _peaks(results, "response")
    for due_s in (1, 2):
        share = per_animal(peaks, "latency_s", interval=f"{due_s} s") / due_s
        yield Measure(f"peak time / {due_s} s", statistics.mean(share), at_least=0.75, at_most=1.25)


def _before_and_after(results: Results, cue: str) -> list[pd.Series]:
    peaks = (_peaks(results, "value", phase) for phase in ("blocked", "overridden"))
    return [per_animal(each, "value", trial_type=cue) for each in peaks]


def _blocker_loses(results: Results) -> Iterator[Measure]:
    before, after = _before_and_after(results, "A")
    yield _share("A's peak, after / before", after, before, at_most=0.8)


def _primacy(results: Results) -> Iterator[Measure]:
    (a_before, _), (b_before, b_after) = (_before_and_after(results, cue) for cue in "AB")
    yield Measure("rise in B's peak", statistics.mean(b_after - b_before), at_least=LEARNED)
    yield _share("B / A, while blocked", b_before, a_before, at_most=0.25)


CLAIMS = [
    *row(
        "acquisition",
        "A paired cue gains strength, fastest at first. An unpaired one does not.",
        "Pavlov 1927",
        _acquisition,
        MODELS,
    ),
    *row(
        "cue_extinction",
        "Strength fades once the food stops.",
        STANDARD,
        _extinction,
        MODELS,
        runs="extinction",
    ),
    *row(
        "partial_reinforcement",
        "Food on half of the trials gives half of the strength.",
        SLIDES,
        _partial,
        MODELS,
        fails=["pearce_hall"],
        note="Pearce-Hall excites by the whole outcome and inhibits by only the shortfall.",
    ),
    *row(
        "contingency",
        "A tone gains nothing if food is as likely without it.",
        f"Rescorla's control, in {SLIDES}",
        _contingency,
        MODELS,
        runs="rescorla1968",
        fails=["mackintosh", "td_csc", "td_microstimulus"],
        note="The context must take the prediction from the tone. In Mackintosh's model no cues "
        "share an error, and timed features of a context run out within a minute.",
    ),
    *row(
        "cue_blocking",
        "A cue gains little beside one that already predicts the food.",
        "Kamin 1968",
        _weaker("X", "Y"),
        MODELS,
        runs="blocking",
    ),
    *row(
        "overshadowing",
        "A cue gains less in a compound than alone.",
        CHAPTER,
        _weaker("X", "Y"),
        MODELS,
    ),
    *row(
        "salience",
        "The more salient cue of a compound gains more.",
        CHAPTER,
        _weaker("X", "A"),
        but(TRIAL_LEVEL, "kalman"),
        runs="overshadowing",
        parameters={"alpha.A": 0.9, "alpha.X": 0.2},
    ),
    *row(
        "conditioned_inhibition",
        "A cue that signals no food subtracts from another's prediction.",
        STANDARD,
        _inhibition,
        MODELS,
        fails=["mackintosh"],
    ),
    *row(
        "overexpectation",
        "Two trained cues lose strength when one food follows both.",
        STANDARD,
        _weaker("A", "C"),
        MODELS,
        fails=["mackintosh"],
    ),
    *row(
        "latent_inhibition",
        "A cue that has been met without food conditions slowly.",
        STANDARD,
        _weaker("A", "B"),
        MODELS,
        fails=["rescorla_wagner", *REAL_TIME],
        note="It needs a learning rate that experience can change.",
    ),
    *row(
        "backward_blocking",
        "Training one cue of a trained compound weakens the other.",
        STANDARD,
        _weaker("X", "Y"),
        MODELS,
        fails=but(MODELS, "kalman"),
        note="Only the Kalman filter learns about a cue that is absent.",
    ),
    *row(
        "second_order_conditioning",
        "A cue that precedes a trained cue gains strength with no food.",
        "Pavlov 1927",
        _second_order,
        MODELS,
        runs="second_order",
        fails=[*TRIAL_LEVEL, "td_microstimulus"],
        note="To a trial-level model these are trials without food, so X becomes an inhibitor. So "
        "it does with microstimuli, since those of X last until the food fails to come.",
    ),
    *row(
        "delay_and_trace",
        "A gap between cue and food weakens conditioning, and does not end it.",
        CHAPTER,
        _delay_and_trace,
        MODELS,
        fails=[*TRIAL_LEVEL, "td_microstimulus"],
        note="Microstimuli follow a cue's onset alone, so its end changes nothing.",
    ),
    *row(
        "isi_curve",
        "Conditioning is absent at intervals of zero or less, and best at a short one.",
        CHAPTER,
        _isi_curve,
        MODELS,
        fails=[*TRIAL_LEVEL, "td_csc"],
        note="A serial compound times any interval exactly, so a long one is no worse.",
    ),
    *row(
        "response_timing",
        "The response peaks when the food is due.",
        "Ludvig et al. 2012",
        _timing,
        MODELS,
        fails=[*TRIAL_LEVEL, "td_presence"],
    ),
    *row(
        "temporal_primacy",
        "A blocked cue that is moved earlier gains strength.",
        "Kehoe et al. 1987",
        _primacy,
        MODELS,
        runs="kehoe1987",
        fails=TRIAL_LEVEL,
    ),
    *row(
        "blocker_loses",
        "The cue that had blocked it then loses strength.",
        "Kehoe et al. 1987",
        _blocker_loses,
        MODELS,
        runs="kehoe1987",
        fails=but(MODELS, "td_presence"),
        note="With timed features, the blocker still predicts the food without error.",
    ),
]
