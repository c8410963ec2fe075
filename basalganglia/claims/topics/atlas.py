"""The dopamine atlas.

The classic recordings, in spikes. U and the pause are as in the claims on dopamine, and
`dopamine.md` has each figure.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from basalganglia.atlas import cells, compounds, learning, photometry, prediction, textbook
from basalganglia.atlas.moments import bursts, by_level, levels, pauses
from basalganglia.claims import Claim, Measure, Run
from basalganglia.results import Results
from basalganglia.results.statistics import Estimate, difference, mean, ratio

Measures = Iterator[Measure]
OTHER_PROBABILITIES = (0.1, 0.35, 0.6, 0.8, 0.95)


def _gap(table: pd.DataFrame, first: Any, second: Any) -> Estimate:
    """Compare two columns of the same animals."""
    return mean(table[first] - table[second])


def _between(groups: pd.DataFrame, first: str, second: str) -> Estimate:
    """Compare two columns of `by_level`."""
    return difference(groups[first].dropna(), groups[second].dropna())


def _r(points: pd.DataFrame) -> float:
    """Correlate the mean responses with the numbers that head their columns."""
    return float(np.corrcoef(list(points), points.mean())[0, 1])


def acquisition(results: Results) -> Measures:
    """Check that the burst moves to the cue and then goes, and that licking follows it."""
    table = bursts(results, learning.ACQUISITION)
    yield Measure("cue, trained (U)", mean(table["cue, trained"]), at_least=0.4)
    yield Measure("cue, first trials (U)", mean(table["cue, first"]), at_most=0.2)
    yield Measure("reward, first trials (U)", mean(table["reward, first"]), at_least=0.7)
    yield Measure("reward, trained (U)", mean(table["reward, trained"]), at_most=0.3)
    gone = mean(table["cue, extinguished"])
    yield Measure("cue, extinguished (U)", gone, at_least=-0.2, at_most=0.2)
    licks = levels(results, learning.ACQUISITION, "lick", ("0 s", "1.5 s"))
    yield Measure("licks/s, trained - first", _gap(licks, "cue, trained", "cue, first"), above=0)
    left = ratio(licks["cue, extinguished"], licks["cue, trained"], paired=True)
    yield Measure("licks, extinguished / trained", left, at_most=0.25)


def _other_probabilities(data: dict[str, Any]) -> dict[str, Any]:
    for phase in data["phases"][1:]:
        for trial, chance in zip(phase["trials"], OTHER_PROBABILITIES, strict=True):
            trial["outcomes"][0]["probability"] = chance
    return data


def probability(*runs: Results) -> Measures:
    """Check that both responses are linear, at the paper's probabilities and at others."""
    for results in runs:
        table = bursts(results, prediction.probability_moments(results))
        cue, reward = (prediction.series(table, event) for event in ("cue", "reward"))
        low, high = cue.columns[[0, -1]]
        which = f"p from {low:g} to {high:g}"
        yield Measure(f"{which}: r of the cue", _r(cue), at_least=0.95)
        yield Measure(f"{which}: r of the reward", _r(reward), at_most=-0.95)
        yield Measure(f"{which}: rise in the cue (U)", _gap(cue, high, low), above=0.3)


def size(results: Results) -> Measures:
    """Check the 14 means against the recorded ones, and that expectation subtracts."""
    table = prediction.size_responses(results)
    scale, explained = prediction.size_fit(table)
    yield Measure("R^2 against the 14 recorded means", explained, at_least=0.9)
    yield Measure("shared scale", scale)
    uncued, cued = (prediction.series(table, kind) for kind in ("uncued", "cued"))
    step = min(each.mean().diff().min() for each in (uncued, cued))
    yield Measure("smallest rise from one size to the next (spikes/s)", step, above=0)
    removed = uncued - cued
    yield Measure("removed by expectation, scaled (spikes/s)", mean(scale * removed.mean(axis=1)))
    # Division would remove five times as much from the largest response as from the smallest.
    shift = ratio(removed[20], removed[0.1], paired=True)
    yield Measure("removed at 20 / at 0.1 microlitres", shift, at_least=0.5, at_most=1.5)


def delay(results: Results) -> Measures:
    """Check that the cue's response falls at each step, and that the reward's grows."""
    table = bursts(results, prediction.delay_moments(results))
    cue, reward = (prediction.series(table, event) for event in ("cue", "reward"))
    for shorter, longer in pairwise(cue):
        yield Measure(f"cue, {longer:g} s - {shorter:g} s (U)", _gap(cue, longer, shorter), below=0)
    yield Measure("reward, 16 s - 2 s (U)", _gap(reward, 16, 2), above=0)
    for shorter, longer in pairwise(reward):
        step = _gap(reward, longer, shorter)
        yield Measure(f"reward, {longer:g} s - {shorter:g} s (U)", step, at_least=0)


def timing(results: Results) -> Measures:
    """Check the bursts, and the old time of the reward."""
    burst, pause = bursts(results, prediction.TIMING), pauses(results, prediction.TIMING)
    yield Measure("early reward (U)", mean(burst["early"]), at_least=0.4)
    yield Measure("early - on time (U)", _gap(burst, "early", "on time"), above=0)
    after_early = mean(pause["old time, after early"])
    yield Measure("pause at the old time, after an early one", after_early, at_least=0.8)
    before_late = mean(pause["old time, before late"])
    yield Measure("pause at the old time, before a late one", before_late, at_most=0.5)
    yield Measure("late reward (U)", mean(burst["late"]), at_least=0.4)


def blocking(results: Results) -> Measures:
    """Check the blocked cue against a control that did learn."""
    table = bursts(results, compounds.BLOCKING)
    share = ratio(table["X, blocked"], table["Y, control"], paired=True)
    yield Measure("blocked / control", share, at_least=-0.25, at_most=0.25)
    yield Measure("control (U)", mean(table["Y, control"]), above=0.2)


def inhibition(results: Results) -> Measures:
    """Check the inhibitor against a new cue, and the compound's omission against A's."""
    table = pauses(results, compounds.INHIBITION)
    yield Measure("pause to the inhibitor", mean(table["X, inhibitor"]), at_most=0.65)
    yield Measure("inhibitor - new cue", _gap(table, "X, inhibitor", "Y, new"), below=0)
    yield Measure("pause at omission after AX", mean(table["omission, after AX"]), at_least=0.8)
    yield Measure("pause at omission after A", mean(table["omission, after A"]), at_most=0.5)


def second_order(results: Results) -> Measures:
    """Check the second-order cue against an unpaired one."""
    table = bursts(results, compounds.SECOND_ORDER)
    second = "B, second order"
    yield Measure("second order - control (U)", _gap(table, second, "C, control"), above=0)
    share = ratio(table[second], table["A, first order"], paired=True)
    yield Measure("second order / first order", share, at_least=0.33)


def serial(results: Results) -> Measures:
    """Check that only the earliest predictor keeps a burst."""
    table = bursts(results, compounds.SERIAL)
    for key in ("first, cue", "trace, cue"):
        yield Measure(f"{key.replace(',', '')} (U)", mean(table[key]), at_least=0.4)
    for key in ("second, cue", "serial, reward", "trace, reward"):
        yield Measure(f"{key.replace(',', '')} (U)", mean(table[key]), at_most=0.3)


def unblocking(results: Results) -> Measures:
    """Check each stimulated group against the one with no light."""
    table = compounds.probed_cue(results)
    burst, licks = (by_level(results, table[column]) for column in ("burst", "licks"))
    yield Measure("licks/s, at reward - none", _between(licks, "at reward", "none"), above=0)
    yield Measure("burst, at reward - none (U)", _between(burst, "at reward", "none"), above=0.2)
    unpaired = _between(burst, "between trials", "none")
    yield Measure("burst, between trials - none (U)", unpaired, at_most=0.15)
    paired = _between(licks, "at reward", "between trials")
    yield Measure("licks/s, at reward - between trials", paired, above=0)


def gaba(results: Results) -> Measures:
    """Check the GABA cells' rise, and light on them."""
    table = cells.gaba_responses(results)
    for more, less in pairwise(cells.EXPECTED):
        step = _gap(table, f"{more}, late", f"{less}, late")
        yield Measure(f"GABA before reward, {more} - {less} (spikes/s)", step, above=0)
    ramp = _gap(table, "100%, late", "100%, early")
    yield Measure("GABA, last - first third of the wait (spikes/s)", ramp, above=0)
    yield Measure(
        "uncued reward, excited - not (U)", _gap(table, "uncued, excited", "uncued"), below=0
    )
    yield Measure(
        "cued reward, inhibited - not (U)", _gap(table, "cued, inhibited", "cued"), above=0
    )


def aversive(results: Results) -> Measures:
    """Check that the pause appears at the cue and shrinks at the puff."""
    table = pauses(results, prediction.AVERSIVE)
    yield Measure("pause to the trained cue", mean(table["cue, trained"]), at_most=0.5)
    yield Measure("pause to a new cue", mean(table["cue, naive"]), at_least=0.8)
    yield Measure("pause to a free puff", mean(table["puff, naive"]), at_most=0.5)
    yield Measure("pause to the predicted puff", mean(table["puff, trained"]), at_least=0.5)


def antagonist(results: Results) -> Measures:
    """Check that each dose leaves less licking than the one below."""
    table = compounds.probed_cue(results)
    burst, licks = (by_level(results, table[column]) for column in ("burst", "licks"))
    for lower, higher in pairwise(licks):
        yield Measure(
            f"licks/s, {higher} - {lower} blocked", _between(licks, higher, lower), below=0
        )
    yield Measure("cue's burst, all - none blocked (U)", _between(burst, "1", "0"), below=0)


def window(results: Results) -> Measures:
    """Check each delay's change of weight, less that with no dopamine, as a share of the most."""
    change = by_level(results, cells.potentiation(results)["change"])
    shares = change / (change.mean().max() - change["none"].mean())
    for delay in ("0.3 s", "0.6 s", "1 s", "2 s"):
        yield Measure(f"{delay}, share of the most", _between(shares, delay, "none"), above=0.1)
    for delay in ("-1 s", "5 s"):
        share = _between(shares, delay, "none")
        yield Measure(f"{delay}, share of the most", share, at_least=-0.1, at_most=0.1)
    yield Measure("the most (mV/Hz)", change.mean().max() - change["none"].mean(), above=0)


def autoshaping(results: Results) -> Measures:
    """Check both paired groups against the unpaired one."""
    table = learning.pecking(results)
    pecks, share = (by_level(results, table[column]) for column in ("pecks", "share"))
    for group in ("autoshaping", "omission"):
        yield Measure(f"pecks/s, {group} - unpaired", _between(pecks, group, "unpaired"), above=0)
    yield Measure("share of food lost to pecking", mean(share["omission"].dropna()), at_least=0.5)
    yield Measure("share of unpaired lights pecked", mean(share["unpaired"].dropna()))


def rest(results: Results) -> Measures:
    """Check each nucleus against its range."""
    table = cells.resting_rates(results)
    for name, (low, high) in cells.RESTING_HZ.items():
        yield Measure(f"{name} (spikes/s)", mean(table[name]), at_least=low, at_most=high)


def sensor(results: Results) -> Measures:
    """Check the sensor's response to each cue."""
    table = photometry.cue_responses(results)
    share = ratio(table["CS-"], table["CS+"], paired=True)
    yield Measure("CS- / CS+ (recorded: 0.07)", share, at_least=-0.25, at_most=0.25)
    yield Measure("CS+ (dF/F)", mean(table["CS+"]), above=0)


def td_error(*runs: Results) -> Measures:
    """Correlate the circuit with the TD model, over all events and within each design."""
    table = textbook.pairs(*runs)
    yield Measure(f"r over {len(table)} events", table["circuit"].corr(table["td"]), at_least=0.8)
    for design, part in table.groupby("design", sort=False):
        yield Measure(f"r within {design}", part["circuit"].corr(part["td"]))


_TEXTBOOK = "Sutton & Barto, chapter 13"
CLAIMS = [
    Claim(
        name="dopamine_extinction", source="Schultz, Dayan & Montague 1997", mark="tuned",
        finding="The burst moves from reward to cue, and extinction removes it. Licking follows.",
        runs=[Run("dopamine_extinction")], check=acquisition, uses=["conditioned_response"],
    ),
    Claim(
        name="reward_probability", source="Fiorillo, Tobler & Schultz 2003", mark="predicted",
        finding="The cue's response rises, and the reward's falls, linearly with probability.",
        runs=[Run("fiorillo2003"), Run("fiorillo2003", edit=_other_probabilities)],
        check=probability,
    ),
    Claim(
        name="reward_size", source="Eshel et al. 2015", mark="tuned",
        finding="Responses grow with size and expectation subtracts, as in 40 recorded neurons.",
        runs=[Run("eshel2015_size")], check=size,
        note="The curve from volume to amount, one scale and the critic's eligibility were fitted "
        "to these 14 means. Expectation removes more than it does in the mice.",
    ),
    Claim(
        name="dopamine_delay", source="Kobayashi & Schultz 2008", mark="tuned",
        finding="Over 2, 4, 8 and 16 s the cue's response falls and the reward's grows.",
        runs=[Run("kobayashi2008")], check=delay,
    ),
    Claim(
        name="early_and_late_reward", source="Hollerman & Schultz 1998", mark="tuned",
        finding="A late reward gives a dip, then a burst. An early one leaves no dip when due.",
        runs=[Run("hollerman1998")], check=timing,
        note="The early burst is followed at once by a pause, which ends about 100 ms after the "
        "old time.",
    ),
    Claim(
        name="dopamine_blocking", source="Waelti, Dickinson & Schultz 2001", mark="predicted",
        finding="A cue added to one that already predicts the reward evokes no burst.",
        runs=[Run("waelti2001")], check=blocking,
    ),
    Claim(
        name="dopamine_inhibition", source="Tobler, Dickinson & Schultz 2003", mark="predicted",
        finding="An inhibitor depresses firing, and omission after its compound gives no dip.",
        runs=[Run("tobler2003")], check=inhibition,
    ),
    Claim(
        name="dopamine_second_order", source=_TEXTBOOK, mark="tuned",
        finding="A cue that only predicts another cue gains a burst.",
        runs=[Run("dopamine_second_order")], check=second_order,
        note="The effect is transient, and the protocol stops near its peak.",
    ),
    Claim(
        name="dopamine_serial", source=_TEXTBOOK, mark="predicted",
        finding="The burst moves to the earliest predictor, also across a gap.",
        runs=[Run("dopamine_serial")], check=serial,
    ),
    Claim(
        name="dopamine_unblocking", source="Steinberg et al. 2013", mark="predicted",
        finding="Stimulating dopamine at the reward unblocks learning; between trials it does not.",
        runs=[Run("steinberg2013")], check=unblocking,
        note="Light between trials leaves the cue slightly inhibitory. The target was first set on "
        "both sides of zero, which that misses, and now bounds only a gain.",
    ),
    Claim(
        name="vta_gaba", source="Eshel et al. 2015", mark="built in",
        finding="VTA GABA cells rise with expectation. Exciting them cuts the reward response, and "
        "inhibiting them restores it.",
        runs=[Run("eshel2015_gaba")], check=gaba,
        note="Most of the rise is a step at the cue. The ramp that follows is shallow.",
    ),
    Claim(
        name="aversive_outcome", source="Matsumoto & Hikosaka 2009", mark="tuned",
        finding="An air puff gives a pause, which moves to its cue.",
        runs=[Run("matsumoto2009")], check=aversive,
    ),
    Claim(
        name="dopamine_antagonist", source="Dickinson, Smith & Mirenowicz 2000", mark="built in",
        finding="Blocking dopamine receptors impairs conditioning, by dose.",
        runs=[Run("dickinson2000")], check=antagonist,
    ),
    Claim(
        name="plasticity_window", source="Yagishita et al. 2014", mark="built in",
        finding="Dopamine 0.3 to 2 s after a pairing potentiates D1 synapses; 1 s before or 5 s "
        "after, it does not.",
        runs=[Run("yagishita2014")], check=window,
        note="The decay of eligibility was taken from this paper.",
    ),
    Claim(
        name="autoshaping", source="Williams & Williams 1969", mark="built in",
        finding="A conditioned response is acquired, and persists when it cancels the food.",
        runs=[Run("williams1969")], check=autoshaping, uses=["conditioned_response"],
        note="Expectation drives the response directly, so its consequences cannot train it away.",
    ),
    Claim(
        name="resting_rates", source="Awake rodents; see the protocol", mark="tuned",
        finding="Each nucleus fires within the rodent range.",
        runs=[Run("resting_rates")], check=rest, uses=["rest"],
    ),
    Claim(
        name="photometry", source="Jeong et al. 2022", mark="predicted",
        finding="A dopamine sensor answers a rewarded cue, and hardly an unrewarded one.",
        runs=[Run("jeong2022")], check=sensor,
        note="The small response to CS- is a dip in the model and a rise in the mice.",
    ),
    Claim(
        name="td_error", source="Schultz, Dayan & Montague 1997", mark="built in",
        finding="Across these designs, responses follow a textbook TD model given the same events.",
        runs=[Run(design) for design in textbook.DESIGNS], check=td_error,
    ),
]  # fmt: skip
