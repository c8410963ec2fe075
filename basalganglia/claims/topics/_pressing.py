"""The animals, measures and thresholds that the claims about lever pressing share."""

from collections.abc import Iterator

import pandas as pd

from basalganglia.claims import Measure, Run
from basalganglia.claims.topics._rows import where
from basalganglia.claims.variants import part
from basalganglia.results import Results, statistics
from basalganglia.results.devaluation import Sensitivity
from basalganglia.results.rates import animal_keys, pooled, rates
from basalganglia.results.statistics import Estimate

GOAL_DIRECTED, HABITUAL = 0.6, 0.85
"""The most that a goal-directed group keeps of its valued pressing, and the least for a habit."""
FEWEST_PER_MINUTE = 3
"""Below this a group is hardly pressing, and no ratio means anything."""
REWARDS = {"moderate": 100, "extended": 500}

HABITS = Run("habits")
"""It ends with sham and DLS-lesioned animals overtrained, and DMS-lesioned ones moderately so."""
MODERATE = Run("habits", edit=part("shaping", "moderate", surgery="sham"))
"""The same shams, saved after moderate training."""


def pressing(
    results: Results,
    phase: str,
    action: str = "press",
    *,
    minutes: range | None = None,
    **columns: object,
) -> pd.Series:
    """Return each animal's rate in a phase, or in some of its minutes, which count from 0."""
    rows = where(rates(results, action, phase, None if minutes is None else "1 min"), **columns)
    if minutes is not None:
        rows = rows[(rows["start_s"] // 60).isin(minutes)]
    animals = pooled(rows, ["subject"])
    return animals.set_axis(animal_keys(results, animals.index)).sort_index()


def ratio(top: pd.Series, bottom: pd.Series) -> Estimate:
    """Return the ratio of two mean rates, within animals if they are the same ones."""
    return statistics.ratio(top, bottom, paired=top.index.equals(bottom.index))


def enough(name: str, per_minute: pd.Series) -> Measure:
    """Rule out that a group is hardly pressing."""
    return Measure(f"{name}, presses/min", statistics.mean(per_minute), at_least=FEWEST_PER_MINUTE)


class Tested:
    """One group's devaluation test after one stage of training."""

    def __init__(self, name: str, results: Results, stage: str, **levels: str) -> None:
        rows = where(results.devaluation(), training_stage=stage, **levels)
        self.name, self.rates = name, Sensitivity.of(rows, rows, results)
        self.stage, self.rewards = stage, float(rows["rewards_earned"].mean())

    def goal_directed(self) -> Iterator[Measure]:
        """Measure that the group is goal-directed."""
        yield Measure(f"{self.name}: devalued / valued", self.rates.ratio, at_most=GOAL_DIRECTED)
        yield from self.sound()

    def habitual(self) -> Iterator[Measure]:
        """Measure that the group is habitual."""
        yield Measure(f"{self.name}: devalued / valued", self.rates.ratio, at_least=HABITUAL)
        yield from self.sound()

    def sound(self, rewards: int | None = None) -> Iterator[Measure]:
        """Rule out that the group hardly presses, or was too slow to earn its training."""
        yield enough(f"{self.name}: valued", self.rates.valued)
        least = 0.9 * (rewards or REWARDS[self.stage])
        yield Measure(f"{self.name}: rewards in training", self.rewards, at_least=least)

    def less_sensitive_than(self, other: "Tested") -> Measure:
        """Measure the interaction of group and value, as a difference of ratios."""
        gap = statistics.ratio_difference(self.rates, other.rates)
        return Measure(f"ratio, {self.name} minus {other.name}", gap, above=0)


def habit(results: Results) -> Iterator[Measure]:
    """Measure that the shams of `habits` are goal-directed at first, and habitual later."""
    extended, moderate = (Tested(s, results, s, surgery="sham") for s in ("extended", "moderate"))
    return dissociation(extended, moderate, habitual=True)


def dissociation(first: Tested, control: Tested, *, habitual: bool) -> Iterator[Measure]:
    """Measure that a group is habitual and its control goal-directed, or the other way round."""
    yield from first.habitual() if habitual else first.goal_directed()
    yield from control.goal_directed() if habitual else control.habitual()
    yield first.less_sensitive_than(control) if habitual else control.less_sensitive_than(first)
