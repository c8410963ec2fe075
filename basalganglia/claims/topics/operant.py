"""Motivation and reinforcement in the operant box."""

from collections.abc import Iterator
from dataclasses import replace

from basalganglia.claims import Claim, Measure, Run
from basalganglia.claims.topics._pressing import MODERATE, enough, pressing, ratio
from basalganglia.claims.variants import part
from basalganglia.results import Results, statistics
from basalganglia.results.rates import rewards_earned

_CHAPTER = "Sutton & Barto, Reinforcement Learning, the chapter on psychology"
_DELAYS = Run("delayed_reward")


def _hunger(results: Results) -> Iterator[Measure]:
    hungry, usual, sated = (pressing(results, state) for state in ("hungry", "usual", "sated"))
    yield Measure("hungry / usual", ratio(hungry, usual), above=1)
    yield Measure("half sated / usual", ratio(sated, usual), below=1)
    yield enough("usual", usual)


def _depletion(results: Results) -> Iterator[Measure]:
    depleted, intact = pressing(results, "depleted"), pressing(results, "intact")
    yield Measure("depleted / intact", ratio(depleted, intact), below=1)
    yield enough("intact", intact)
    yield Measure("depleted, presses/min", statistics.mean(depleted), above=0)


def _delay(results: Results) -> Iterator[Measure]:
    none, short, long = (pressing(results, "test", delay=each) for each in ("0 s", "2 s", "6 s"))
    yield Measure("test: 6 s delay / none", ratio(long, none), below=1)
    yield Measure("test: 2 s delay / none", ratio(short, none))
    # The least-squares slope through the three means, whose delays average 8/3 s.
    slope = statistics.contrast([none, short, long], [-1 / 7, -1 / 28, 5 / 28])
    yield Measure("presses/min for each second of delay", slope, below=0)
    yield enough("no delay", none)
    rewards = sum(rewards_earned(results).values()) / len(results.recipe.subjects)
    yield Measure("rewards in training, over all groups", rewards, at_least=135)


def _bridging(results: Results) -> Iterator[Measure]:
    cued, uncued = (pressing(results, "test", delay=each) for each in ("6 s with cue", "6 s"))
    yield Measure(
        "test: cue minus no cue, presses/min", statistics.difference(cued, uncued), above=0
    )
    yield enough("cue", cued)


def _new_action(treated: statistics.Pair, control: statistics.Pair) -> Iterator[Measure]:
    """Measure a preference for the active lever over the inactive one that the control lacks."""
    active, inactive = treated
    yield Measure("active minus inactive, presses/min", statistics.mean(active - inactive), above=0)
    yield Measure("the same, less the control's", statistics.interaction(treated, control), above=0)
    yield enough("active", active)


def _levers(results: Results, phase: str, **columns: object) -> statistics.Pair:
    return (
        pressing(results, phase, "active", minutes=None, **columns),
        pressing(results, phase, "inactive", minutes=None, **columns),
    )


def _conditioned_reinforcement(results: Results) -> Iterator[Measure]:
    return _new_action(*(_levers(results, "test", tone=each) for each in ("paired", "unpaired")))


def _self_stimulation(results: Results) -> Iterator[Measure]:
    groups = (_levers(results, "training", session=3, opsin=each) for each in ("present", "absent"))
    return _new_action(*groups)


def _extinction(results: Results) -> Iterator[Measure]:
    first, last = (pressing(results, "extinction", minutes=range(m, m + 5)) for m in (0, 15))
    rewarded = pressing(results, "rewarded", minutes=range(15, 20))
    yield Measure("last 5 min / first 5 min", ratio(last, first), below=1)
    yield Measure("last 5 min / still rewarded", ratio(last, rewarded), below=1)
    yield enough("first 5 min", first)
    eighth, opening = (pressing(results, "extinction", minutes=range(m, m + 1)) for m in (7, 0))
    yield Measure("minute 8 / minute 1 (about 0.3 in rats)", ratio(eighth, opening))


def _reversal(results: Results) -> Iterator[Measure]:
    for name, phase, session, paid in (
        ("after the swap", "reversal", 4, "right"),
        ("before the swap", "discrimination", 2, "left"),
        ("never swapped", "unswapped", 4, "left"),
    ):
        levers = {
            each: pressing(results, phase, each, session=session) for each in ("left", "right")
        }
        both = levers["left"] + levers["right"]
        yield Measure(f"{name}: share on the {paid} lever", ratio(levers[paid], both), above=0.5)
        yield enough(name, both)


CLAIMS = [
    Claim(
        name="hunger",
        finding="A hungrier animal presses more.",
        source=_CHAPTER,
        runs=[
            Run(
                "hunger_shift",
                edit=part("sated", "usual", "hungry"),
                subjects=32,
                start=replace(MODERATE, subjects=32),
            )
        ],
        check=_hunger,
        mark="built in",
        note="The rise is small, since the goal loop's output is near its ceiling in many animals. "
        "So it runs 32: with 8, the interval sometimes includes 1.",
    ),
    Claim(
        name="depletion_slows",
        finding="Depleting striatal dopamine slows a trained action, and does not abolish it.",
        source="Salamone et al. 1993",
        runs=[Run("salamone1993", edit=part("intact", "depleted"), start=MODERATE)],
        check=_depletion,
        mark="built in",
    ),
    Claim(
        name="reward_delay",
        finding="The longer a reward is delayed, the less it teaches the action that earned it.",
        source="Lattal 2010",
        runs=[_DELAYS],
        check=_delay,
        mark="built in",
    ),
    Claim(
        name="bridging_cue",
        finding="A cue that bridges the delay helps the action to be learned.",
        source=f"Hull's account, in {_CHAPTER}",
        runs=[_DELAYS],
        check=_bridging,
        mark="tuned",
    ),
    Claim(
        name="conditioned_reinforcement",
        finding="A cue that has predicted food teaches a new action by itself. An unpaired cue "
        "is the control.",
        source="Shahan 2010",
        runs=[Run("conditioned_reinforcer")],
        check=_conditioned_reinforcement,
        mark="tuned",
    ),
    Claim(
        name="self_stimulation",
        finding="Stimulating dopamine neurons teaches a new action by itself. Animals that get "
        "no light are the control.",
        source="Witten et al. 2011",
        runs=[Run("witten2011")],
        check=_self_stimulation,
        mark="built in",
    ),
    Claim(
        name="lever_extinction",
        finding="Pressing declines once it earns nothing.",
        source="Data of Panayi & Killcross 2022",
        runs=[Run("lever_extinction", edit=part("extinction", "rewarded"), start=MODERATE)],
        check=_extinction,
        mark="tuned",
        uses=["extinction"],
    ),
    Claim(
        name="lever_reversal",
        finding="When the paying lever is swapped, choice follows.",
        source="Bushnell & Stanton 1991",
        runs=[Run("bushnell1991")],
        check=_reversal,
        mark="built in",
    ),
]
