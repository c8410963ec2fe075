"""Lesions of the two loops.

Goal-directed, habitual, moderate and extended mean what they do for the topic `devaluation`. Where
a protocol repeats the training of `habits`, its claim reuses those animals.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from basalganglia.claims import Claim, Measure, Run
from basalganglia.claims.claim import Mark
from basalganglia.claims.topics._pressing import (
    GOAL_DIRECTED,
    HABITS,
    HABITUAL,
    MODERATE,
    Tested,
    dissociation,
    enough,
    pressing,
    ratio,
)
from basalganglia.claims.variants import Data, part
from basalganglia.results import Results, statistics

_YIN = "Yin, Ostlund, Knowlton & Balleine 2005"
_KILLCROSS = "Killcross & Coutureau 2003"
_SLIDES = "Niv's lecture slides on reinforcement learning"
_TESTS = ("valued", "devalued")
_REPEATS = ("valued_again", "devalued_again")
_EXTENTS = ("0%", "25%", "50%", "75%", "100%")

_on_devaluation = partial(Claim, uses=["devaluation"])


def _before(name: str, surgery: str, stage: str, source: str, mark: Mark = "built in") -> Claim:
    """Claim that surgery before training reverses what shams show after it."""
    habitual = stage == "moderate"

    def check(results: Results, habits: Results) -> Iterator[Measure]:
        sham = Tested("sham", habits, stage, surgery="sham")
        return dissociation(Tested(surgery, results, stage), sham, habitual=habitual)

    return _on_devaluation(
        name=name,
        finding=f"{surgery} before {stage} training leaves pressing "
        f"{'habitual' if habitual else 'goal-directed'}.",
        source=source,
        runs=[Run(f"lesions_before_{stage}", edit=part(surgery=surgery)), HABITS],
        check=check,
        mark=mark,
    )


def _after(region: str, source: str, *, habitual: bool) -> Claim:
    def check(results: Results, shams: Results) -> Iterator[Measure]:
        lesioned = Tested(f"{region} lesion", results, "moderate")
        sham = Tested("sham", shams, "moderate", surgery="sham")
        if habitual:
            yield from dissociation(lesioned, sham, habitual=True)
        else:
            yield from (*lesioned.goal_directed(), *sham.goal_directed())
            vigour = ratio(lesioned.rates.valued, sham.rates.valued)
            yield Measure("valued: lesion / sham", vigour, at_least=0.75, at_most=1.33)

    tests = (*_TESTS, *_REPEATS) if habitual else _TESTS
    return _on_devaluation(
        name=f"{region.lower()}_lesion_after",
        finding=f"{region} lesion after moderate training leaves pressing "
        f"{'habitual' if habitual else 'goal-directed'}.",
        source=source,
        runs=[
            Run("lesions_after_training", edit=part(*tests, lesion=region), start=MODERATE),
            HABITS,
        ],
        check=check,
        mark="built in",
    )


def _il_inactivation(results: Results) -> Iterator[Measure]:
    silenced, vehicle = (
        Tested(s, results, "extended", infusion=s) for s in ("muscimol", "vehicle")
    )
    return dissociation(silenced, vehicle, habitual=False)


def _graded(results: Results) -> Iterator[Measure]:
    groups = [Tested(f"{extent} lesion", results, "moderate", extent=extent) for extent in _EXTENTS]
    ratios = np.array([group.rates.ratio.value for group in groups])
    yield groups[-1].less_sensitive_than(groups[0])
    varies = np.ptp(ratios) > 0
    order = np.corrcoef(range(len(ratios)), pd.Series(ratios).rank())[0, 1] if varies else np.nan
    yield Measure("rank correlation of ratio with extent", round(order, 9), at_least=0.9)
    step = np.diff(ratios).max() / np.ptp(ratios) if varies else np.nan
    yield Measure("largest step, as a share of the range", step, at_most=0.75)
    for group in groups:
        yield Measure(f"{group.name}: devalued / valued", group.rates.ratio)
        yield enough(f"{group.name}: valued", group.rates.valued)


def _early_pressing(results: Results) -> Iterator[Measure]:
    lesioned, sham = (
        pressing(results, "moderate", session=1, surgery=each) for each in ("DMS lesion", "sham")
    )
    yield Measure("first interval session: DMS lesion / sham", ratio(lesioned, sham), below=1)
    yield enough("sham", sham)
    yield Measure("DMS lesion, presses/min", statistics.mean(lesioned), above=0)


_LEVERS = {"left": ("pellet", "sucrose"), "right": ("sucrose", "pellet")}
"""Each lever's own food, and the other."""


def _choice(results: Results, surgery: str) -> statistics.Pair:
    """Return each animal's rate on the devalued and the valued food's lever, over both tests."""
    devalued, valued = (
        sum(
            pressing(results, f"{foods[which]}_devalued", lever, surgery=surgery) / 2
            for lever, foods in _LEVERS.items()
        )
        for which in (0, 1)
    )
    return devalued, valued


def _two_levers(results: Results) -> Iterator[Measure]:
    choice = ratio(*_choice(results, "sham"))
    yield Measure("devalued lever / valued lever", choice, at_most=GOAL_DIRECTED)
    for lever, foods in _LEVERS.items():
        own, other, usual = (
            pressing(results, phase, lever, surgery="sham")
            for phase in (*(f"{food}_devalued" for food in foods), "both_valued")
        )
        yield Measure(f"{lever}: own food / neither", ratio(own, usual), at_most=GOAL_DIRECTED)
        yield Measure(f"{lever}: other food / neither", ratio(other, usual), at_least=HABITUAL)
        yield enough(f"{lever}: neither devalued", usual)


def _two_levers_lesioned(results: Results) -> Iterator[Measure]:
    lesioned, sham = _choice(results, "DMS lesion"), _choice(results, "sham")
    yield Measure("DMS lesion: devalued lever / valued lever", ratio(*lesioned), at_least=HABITUAL)
    yield enough("DMS lesion: valued lever", lesioned[1])
    yield Measure("sham: devalued lever / valued lever", ratio(*sham), at_most=GOAL_DIRECTED)
    gap = statistics.ratio_difference(lesioned, sham)
    yield Measure("ratio, DMS lesion minus sham", gap, above=0)


def _with_shams(data: Data) -> Data:
    """Go on with the shams of `habits` alone."""
    tests = part(*_TESTS)(data)
    return tests | {"factors": tests["factors"] | {"surgery": ["sham"]}}


CLAIMS = [
    _before("pl_lesion", "PL lesion", "moderate", _KILLCROSS),
    _before("dmpfc_lesion", "dmPFC lesion", "moderate", _SLIDES),
    _before("md_lesion", "MD lesion", "moderate", "Corbit, Muir & Balleine 2003"),
    _before("il_lesion", "IL lesion", "extended", _KILLCROSS),
    _before("va_lesion", "VA lesion", "extended", _SLIDES, "tuned"),
    _before("dls_depletion", "DLS depletion", "extended", "Faure et al. 2005"),
    _on_devaluation(
        name="il_inactivation",
        finding="Silencing IL at test makes an overtrained action goal-directed again.",
        source="Coutureau & Killcross 2003",
        runs=[Run("coutureau2003", edit=_with_shams, start=HABITS)],
        check=_il_inactivation,
        mark="built in",
    ),
    _after("DMS", _YIN, habitual=True),
    _after("PL", "Ostlund & Balleine 2005", habitual=False),
    _after("MD", "PMC2652225", habitual=False),
    _on_devaluation(
        name="graded_lesion",
        finding="The larger a DMS lesion, the less devaluation cuts pressing.",
        source=f"Our own design, after {_YIN}",
        runs=[Run("graded_lesion", edit=part(*_TESTS, *_REPEATS), start=MODERATE)],
        check=_graded,
        mark="fails",
        note="The effect grows with every step, but the last quarter of the lesion makes too much "
        "of it. A lesion removes the D2 cells' brake along with the D1 cells' drive, so a small "
        "remnant of DMS still keeps pressing goal-directed.",
    ),
    _on_devaluation(
        name="dms_early_pressing",
        finding="Early in training, animals with a DMS lesion press less than shams.",
        source=_YIN,
        runs=[HABITS],
        check=_early_pressing,
        mark="built in",
    ),
    _on_devaluation(
        name="two_levers",
        finding="With two levers and two foods, only the devalued food's lever drops.",
        source=_YIN,
        runs=[Run("two_levers")],
        check=_two_levers,
        mark="built in",
    ),
    _on_devaluation(
        name="two_levers_dms_lesion",
        finding="With a DMS lesion, the devalued food's lever is pressed as much as the other.",
        source=_YIN,
        runs=[Run("two_levers")],
        check=_two_levers_lesioned,
        mark="built in",
    ),
]
