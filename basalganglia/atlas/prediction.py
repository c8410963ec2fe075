"""How the prediction error depends on an outcome's probability, size, delay, timing and sign."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from basalganglia.atlas.moments import Moment, Moments, bursts, changes, outcome, trial_types
from basalganglia.atlas.panels import IN_U, curve, dots, sheet, traces
from basalganglia.plot import style
from basalganglia.plot.keys import legend_inside, pen
from basalganglia.results import Results

VOLUMES_UL = (0.1, 0.3, 1.2, 2.5, 5, 10, 20)
RECORDED_HZ = {
    "uncued": (2.2, 2.6, 3.5, 4.9, 6.7, 9.5, 11.6),
    "cued": (-1.4, -0.5, 0.4, 1.8, 3.5, 7.1, 10.2),
}
"""Mean rise over 0 to 600 ms in 40 mouse VTA neurons. `docs/dopamine.md` gives the source."""


def probabilities(results: Results) -> dict[str, float]:
    """Give each type of test trial its probability of reward."""
    return {each.name: each.outcomes[0].probability for each in trial_types(results, "test")}


def probability_moments(results: Results) -> Moments:
    """Name each cue, and each reward that can follow one."""
    chances = probabilities(results).items()
    return {f"cue, {p:g}": Moment("test", name) for name, p in chances} | {
        f"reward, {p:g}": outcome("test", name, True) for name, p in chances if p
    }


def delays_s(results: Results) -> dict[str, float]:
    """Give each type of test trial its delay."""
    return {each.name: each.outcomes[0].at_s for each in trial_types(results, "test")}


def delay_moments(results: Results) -> Moments:
    """Name each cue and its reward."""
    delays = delays_s(results).items()
    return {f"cue, {s:g}": Moment("test", name) for name, s in delays} | {
        f"reward, {s:g}": outcome("test", name) for name, s in delays
    }


def series(table: pd.DataFrame, event: str) -> pd.DataFrame:
    """Keep the columns called ``"event, number"``, under their numbers."""
    kept = table.filter(regex=f"^{event}, ")
    return kept.rename(columns=lambda key: float(key.rpartition(" ")[2])).sort_index(axis=1)


def probability(results: Results) -> Figure:
    """Draw the responses to cue and reward against the probability of reward."""
    moments = probability_moments(results)
    with sheet("Probability of reward (Fiorillo et al. 2003)", 3) as (figure, panels):
        _cue_and_reward(panels, results, moments, "p = {}")
        panels[2].set(xlabel="Probability of reward")
    return figure


def delay(results: Results) -> Figure:
    """Draw the responses to cue and reward against the delay between them."""
    with sheet("Delay of reward (Kobayashi & Schultz 2008)", 3) as (figure, panels):
        _cue_and_reward(panels, results, delay_moments(results), "{} s")
        panels[2].set(xlabel="Delay (s)", xticks=list(delays_s(results).values()))
    return figure


def _cue_and_reward(panels: list[Axes], results: Results, moments: Moments, form: str) -> None:
    table = bursts(results, moments)
    events, lines = ("cue", "reward"), []
    for index, event in enumerate(events):
        # From the largest down, so that a level keeps its colour where the smallest has no reward.
        own = {
            form.format(key.removeprefix(f"{event}, ")): each
            for key, each in reversed(list(moments.items()))
            if key.startswith(event)
        }
        traces(panels[index], results, own, (-0.3, 0.9), {event: 0})
        points = series(table, event)
        lines.append(curve(panels[2], list(points), points, pen(index, marked=True)))
    legend_inside(panels[2], lines, events)
    panels[2].axhline(0, color=style.GREY, linewidth=0.5)
    panels[2].set(ylabel=IN_U)


def size_moments(_: Results) -> Moments:
    """Name each volume, cued and uncued."""
    return {
        f"{kind}, {volume:g}": outcome("test", f"{kind}_{volume:g}")
        for kind in RECORDED_HZ
        for volume in VOLUMES_UL
    }


def size_responses(results: Results) -> pd.DataFrame:
    """Return the rise in spikes/s over 0 to 600 ms, the window of the recorded means."""
    return changes(results, size_moments(results), window=("0 s", "600 ms"))


def size_fit(table: pd.DataFrame) -> tuple[float, float]:
    """Return the one scale that best maps the model on the 14 recorded means, and its R^2."""
    model = table.mean().to_numpy()
    recorded = pd.Series([*RECORDED_HZ["uncued"], *RECORDED_HZ["cued"]]).to_numpy()
    scale = float(model @ recorded / (model @ model))
    return scale, float(1 - ((recorded - scale * model) ** 2).mean() / recorded.var())


def size(results: Results) -> Figure:
    """Draw the responses to seven volumes over the recorded means."""
    table = size_responses(results)
    scale, explained = size_fit(table)
    with sheet("Size and expectation (Eshel et al. 2015)", 3) as (figure, panels):
        lines = {}
        for index, kind in enumerate(RECORDED_HZ):
            shown = {f"{ul:g} µl": outcome("test", f"{kind}_{ul:g}") for ul in (20, 5, 1.2, 0.1)}
            traces(panels[index], results, shown, (-0.3, 0.9), {f"{kind} reward": 0})
            look = pen(index, marked=True, linestyle="-")
            hollow = pen(index, marked=True, linestyle=":", markerfacecolor="white")
            (lines[f"{kind}, recorded"],) = panels[2].plot(VOLUMES_UL, RECORDED_HZ[kind], **hollow)
            means = scale * series(table, kind)
            lines[f"{kind}, model"] = curve(panels[2], VOLUMES_UL, means, look)
        legend_inside(panels[2], [*lines.values()], [*lines])
        panels[1].set_ylim(panels[0].get_ylim())
        panels[2].set(xscale="log", xlabel="Volume (µl)", ylabel="Rise over 600 ms (spikes/s)")
        panels[2].set_title(f"Model x {scale:.2f}, R² = {explained:.2f}", size=8)
    return figure


TIMING = {
    "on time": outcome("test", "on time"),
    "early": outcome("test", "early"),
    "late": outcome("test", "late"),
    "old time, after early": Moment("test", "early", "1 s"),
    "old time, before late": Moment("test", "late", "1 s"),
}


def timing(results: Results) -> Figure:
    """Draw the responses to a reward that comes early or late."""
    with sheet("Early and late reward (Hollerman & Schultz 1998)", 3) as (figure, panels):
        for axes, kind, at_s in zip(panels, ("early", "late"), (0.5, 1.5), strict=False):
            shown = {name: Moment("test", name) for name in ("on time", kind)}
            traces(axes, results, shown, (-0.4, 2.4), {"cue": 0, "usual": 1, kind: at_s})
        dots(panels[2], bursts(results, TIMING))
        panels[2].tick_params(axis="x", labelsize=6.5)
    return figure


AVERSIVE = {
    "cue, naive": Moment("naive", "new cue"),
    "puff, naive": Moment("naive", "free puff"),
    "cue, trained": Moment("test"),
    "puff, trained": outcome("test"),
}


def aversive(results: Results) -> Figure:
    """Draw the pause to an air puff, before and after a cue predicts it."""
    with sheet("An aversive outcome (Matsumoto & Hikosaka 2009)", 3) as (figure, panels):
        traces(panels[0], results, AVERSIVE["puff, naive"], (-2, 1), {"free puff": 0})
        traces(panels[1], results, AVERSIVE["puff, trained"], (-2, 1), {"cue": -1.5, "puff": 0})
        panels[1].set_ylim(panels[0].get_ylim())
        dots(panels[2], bursts(results, AVERSIVE))
    return figure
