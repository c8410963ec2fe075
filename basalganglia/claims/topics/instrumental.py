"""Instrumental conditioning and curiosity in the textbook models.

Each model runs with its defaults, except where a note says otherwise.
"""

from collections.abc import Iterator

import pandas as pd

from basalganglia.claims import Measure, Run
from basalganglia.claims.topics._matrix import CHAPTER, CONTROL, MODEL_FREE, but, row
from basalganglia.claims.topics._rows import per_animal
from basalganglia.results import Results, statistics

SHORT_SIGHTED = {"discount": 0.7, "inverse_temperature": 6}


def puzzle_box(results: Results) -> Iterator[Measure]:
    """Check that the time to escape falls far, and not all at once."""
    runs = results.runs()
    first, second, last = (
        per_animal(runs[runs["trial"].between(*span)], "run_time_s")
        for span in ((1, 1), (2, 5), (runs["trial"].max() - 9, runs["trial"].max()))
    )
    fall = statistics.ratio(first, last, paired=True)
    yield Measure("time to escape, first / last ten", fall, at_least=10)
    yield Measure("escapes 2 to 5 / last ten", statistics.ratio(second, last, paired=True), above=2)


def _reached(results: Results, goal: str, phase: str | None = None) -> pd.DataFrame:
    runs = results.runs(phase)
    return runs.assign(reached=runs["goal"] == goal)


def _shaping(results: Results) -> Iterator[Measure]:
    runs = _reached(results, "bowled", "bowling").query("trial > 60")
    shaped, unshaped = (per_animal(runs, "reached", training=x) for x in ("shaped", "unshaped"))
    gain = statistics.difference(shaped, unshaped)
    yield Measure("late tries that bowl, shaped - unshaped", gain, at_least=0.5)


def _schedules(results: Results) -> Iterator[Measure]:
    rates = results.rates("press").query("session == 3")
    pellets = results.events.query("session == 3 and kind == 'outcome'").groupby("subject").size()
    rates = rates.assign(paid=rates["subject"].map(pellets) / rates["responses"])
    ratio, interval = (rates[rates["schedule"] == level] for level in ("ratio", "interval"))
    faster = statistics.ratio(ratio["per_minute"], interval["per_minute"], paired=False)
    yield Measure("press rate, ratio / interval", faster, above=1)
    pays = statistics.ratio(ratio["paid"], interval["paid"], paired=False)
    yield Measure("pellets a press, ratio / interval", pays, at_most=1)


def _motivation(results: Results) -> Iterator[Measure]:
    runs = _reached(results, "left_arm")
    hungry, fed = (per_animal(runs, "reached", state=level) for level in ("hungry", "fed"))
    yield Measure("correct runs, hungry - fed", statistics.difference(hungry, fed), above=0)


def _goal_gradient(results: Results) -> Iterator[Measure]:
    runs = _reached(results, "food_cup").query("trial > 40")
    near, far, bridged = (
        per_animal(runs, "reached", boxes=boxes, delay=delay)
        for boxes, delay in (("alike", "0 s"), ("alike", "6 s"), ("distinct", "6 s"))
    )
    yield Measure("correct with like boxes, 0 s - 6 s", statistics.difference(near, far), above=0)
    yield Measure("at 6 s, distinct - like boxes", statistics.difference(bridged, far), above=0)


def _reversal(results: Results) -> Iterator[Measure]:
    for phase, arm in (("reversal", "right_arm"), ("acquisition", "left_arm")):
        late = per_animal(_reached(results, arm, phase).query("trial > 50"), "reached")
        yield Measure(f"late choices of the better arm, {phase}", statistics.mean(late), above=0.6)


def _exploration_bonus(bonus: Results, plain: Results) -> Iterator[Measure]:
    def short(results: Results, phase: str, after: int) -> pd.Series:
        runs = results.runs(phase).query(f"trial > {after}")
        return per_animal(runs.assign(short=runs["first_choice"] == "left"), "short")

    gain = statistics.difference(short(bonus, "reopened", 0), short(plain, "reopened", 0))
    yield Measure("runs by the reopened path, bonus - none", gain, above=0)
    tries = statistics.mean(short(bonus, "blocked", 20))
    yield Measure("late runs that try it while it is blocked", tries, at_most=0.5)


def _curiosity(results: Results) -> Iterator[Measure]:
    runs = results.runs("free")

    def visits(room: str, first: int, last: int) -> pd.Series:
        chosen = runs[runs["trial"].between(first, last)]
        return per_animal(chosen.assign(went=chosen["first_choice"] == room), "went")

    new = visits("new", 6, 30)
    for room in ("random", "mastered"):
        gap = statistics.mean(new - visits(room, 6, 30))
        yield Measure(f"early visits, new - {room} room", gap, above=0)
    drop = statistics.mean(new - visits("new", 201, 300))
    yield Measure("visits to the new room, early - late", drop, above=0)


CLAIMS = [
    *row(
        "puzzle_box",
        "The time to escape falls at least tenfold, and gradually.",
        "Thorndike 1898",
        puzzle_box,
        CONTROL,
        mark="tuned",
        parameters=SHORT_SIGHTED,
        fails=["model_based", "dyna"],
        note="All get tenfold faster. Two planners do so too soon to count as gradual.",
    ),
    *row(
        "shaping",
        "Rewarding approximations teaches a chain that plain reward does not.",
        "Skinner 1958",
        _shaping,
        CONTROL,
        fails=["successor"],
    ),
    *row(
        "ratio_and_interval",
        "A ratio schedule sustains faster pressing, though it pays no better.",
        f"A standard result on the schedules of {CHAPTER}",
        _schedules,
        CONTROL,
        runs="schedules",
        mark="tuned",
        fails=but(CONTROL, "model_based", "dyna"),
        note="The defaults for a box were chosen on such schedules. The actor never pauses. The "
        "other models that fail lean the right way, by less than eight animals can show.",
    ),
    *row(
        "motivational_state",
        "A hungry animal learns faster than a fed one.",
        CHAPTER,
        _motivation,
        CONTROL,
    ),
    *row(
        "goal_gradient",
        "Delay weakens learning, and less so if a secondary reinforcer bridges it.",
        "Hull 1932, 1943",
        _goal_gradient,
        CONTROL,
    ),
    *row(
        "bandit_reversal",
        "Choice follows the better arm through a reversal.",
        "A standard result",
        _reversal,
        CONTROL,
        fails=["actor_critic"],
        note="The actor's preference keeps growing while one arm is better, and is slow to undo.",
    ),
    *row(
        "exploration_bonus",
        "A bonus for what is long untried finds a path that has reopened.",
        CHAPTER,
        _exploration_bonus,
        CONTROL,
        mark="tuned",
        fails=[*MODEL_FREE, "dyna", "successor"],
        note="A model that does not plan learns of the bonus only once it has taken the action. "
        "Dyna's gain varies too much between animals to be sure of.",
        runs=[Run("detour", parameters={"exploration_bonus": 0.05}), Run("detour")],
        parameters={"discount": 0.8, "choice": "epsilon_greedy", "epsilon": 0.02},
    ),
    *row(
        "curiosity",
        "A curious agent leaves both what it has mastered and what it cannot learn.",
        "Schmidhuber 1991",
        _curiosity,
        CONTROL,
        runs="three_rooms",
        mark="tuned",
        fails=["actor_critic", "successor"],
        parameters={"curiosity": 3},
    ),
]
