"""Goal-directed action and habit.

Pressing is tested in extinction, with the food valued and devalued. A group is goal-directed if
devalued / valued is at most 0.6, and habitual if it is at least 0.85. Moderate training is 100
rewards and extended training 500, on a random interval of 20 s unless a claim says otherwise.
"""

from collections.abc import Iterator

from basalganglia.claims import Claim, Measure, Run
from basalganglia.claims.topics._pressing import HABITS, Tested, dissociation, habit
from basalganglia.claims.variants import Data, part
from basalganglia.results import Results


def _on_60_s(data: Data) -> Data:
    for phase in data["phases"]:
        if phase["schedules"]["press"]["kind"] == "random_interval":
            phase["schedules"]["press"]["mean"], phase["duration"] = "60 s", "90 min"
    return data


def _dls_lesion(results: Results) -> Iterator[Measure]:
    lesioned = Tested("DLS lesion, extended", results, "extended", surgery="DLS lesion")
    sham = Tested("sham, extended", results, "extended", surgery="sham")
    yield from dissociation(lesioned, sham, habitual=False)
    early = Tested("DLS lesion, moderate", results, "moderate", surgery="DLS lesion")
    yield from early.goal_directed()


def _dms_lesion(results: Results) -> Iterator[Measure]:
    lesioned, sham = (Tested(s, results, "moderate", surgery=s) for s in ("DMS lesion", "sham"))
    return dissociation(lesioned, sham, habitual=True)


def _effect_size(results: Results) -> Iterator[Measure]:
    sham = Tested("sham", results, "moderate")
    yield Measure("dz, valued minus devalued", sham.rates.effect_size, at_least=1, at_most=1.6)
    yield from sham.goal_directed()


_TABLE = [
    (
        "habit", habit, "Adams 1982; Killcross & Coutureau 2003",
        "Pressing is goal-directed after moderate training, and habitual after extended training",
    ),
    (
        "dls_lesion", _dls_lesion, "Yin, Knowlton & Balleine 2004",
        "With a DLS lesion, pressing stays goal-directed however long the training",
    ),
    (
        "dms_lesion", _dms_lesion, "Yin, Ostlund, Knowlton & Balleine 2005",
        "With a DMS lesion, pressing is habitual after only moderate training",
    ),
]  # fmt: skip
_SHAMS = part("shaping", "moderate", "early_valued", "early_devalued", surgery="sham")

CLAIMS = [
    *(
        Claim(
            name=f"{name}_ri{interval_s}",
            finding=f"{finding}, on a random interval of {interval_s} s.",
            source=source,
            runs=[run],
            check=check,
            mark="tuned",
            headline=run is HABITS,
        )
        for interval_s, run in ((20, HABITS), (60, Run("habits", edit=_on_60_s)))
        for name, check, source, finding in _TABLE
    ),
    Claim(
        name="effect_size",
        finding="Shams differ enough that devaluation's effect size is that of real rats.",
        source="Data of Panayi & Killcross 2022, where dz is 1.07, 1.45 and 1.63",
        runs=[Run("habits", edit=_SHAMS, subjects=32)],
        check=_effect_size,
        mark="tuned",
        note="It runs 32 animals, since with 8 the standard error of dz is as wide as the target.",
    ),
]
