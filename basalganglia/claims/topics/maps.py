"""Cognitive maps and habits in the textbook models.

Each model runs with its defaults, except where a note says otherwise. The default inverse
temperature was chosen so that most animals find the best goal of the slides' maze.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd

from basalganglia.claims import Measure, Run
from basalganglia.claims.topics._matrix import (
    CHAPTER,
    CONTROL,
    MODEL_FREE,
    SLIDES,
    but,
    row,
)
from basalganglia.claims.topics._rows import per_animal
from basalganglia.models.exact import exact_values
from basalganglia.results import Results, statistics

MAZES = ("niv_maze", "chapter_maze")
BOTH_MAZES = [Run(name) for name in MAZES]
BOTH_SOURCES = f"{SLIDES}; {CHAPTER}"
ONE_STEP = {model: {"trace_decay": 0} for model in but(CONTROL, "model_based", "successor")}
# An actor's preferences are not values, so a confidence bound means nothing on them.
THOROUGH = {model: {"choice": "upper_confidence", "confidence": 2} for model in CONTROL[1:]}
QUICK = {"learning_rate": 0.5, "inverse_temperature": 5}


def latent_learning(results: Results) -> Iterator[Measure]:
    """Check that errors fall as soon as food appears, to those of rats that were always fed."""
    runs = results.runs()
    runs["errors"] = [sum(name.startswith("blind") for name in route) for route in runs["route"]]

    def errors(food: str, phase: str, first: int, last: int) -> pd.Series:
        chosen = runs[runs["trial"].between(first, last)]
        return per_animal(chosen, "errors", food=food, phase=phase)

    before, after = errors("later", "unfed", 7, 12), errors("later", "food", 2, 3)
    share = statistics.ratio(after, before, paired=True)
    yield Measure("errors in the two runs after the first food / before", share, at_most=0.3)
    behind = statistics.difference(after, errors("from the start", "food", 2, 3))
    yield Measure("errors more than rats that were always fed", behind, at_most=1)


def _explored(data: dict[str, Any]) -> dict[str, Any]:
    training = data["phases"][0] | {"runs": 400}
    reading = {"name": "reading", "runs": 1, "intertrial": "5 s", "probe": True}
    reading["signals"] = {"action_values": "1 min"}
    return data | {"phases": [training, reading], "manipulations": [], "subjects": 4}


def _values(*mazes: Results) -> Iterator[Measure]:
    for name, results in zip(MAZES, mazes, strict=True):
        exact = exact_values(results.experiment)
        wanted = exact.set_index(exact["place"] + ": " + exact["action"])["q"]
        learned = results.signals("action_values")
        miss = (learned["value"] - learned["channel"].map(wanted)).abs().max()
        yield Measure(f"largest error of a value, {name}", miss, at_most=0.05)


def _best_goal(*mazes: Results) -> Iterator[Measure]:
    for name, results in zip(MAZES, mazes, strict=True):
        late = results.runs("training").query("trial > 40")
        share = per_animal(late.assign(best=late["earned"] == 4), "best")
        yield Measure(f"late runs to the best goal, {name}", statistics.mean(share), at_least=0.7)


def _switch(phase: str, *mazes: Results) -> Iterator[Measure]:
    for name, results in zip(MAZES, mazes, strict=True):
        runs = results.runs()
        runs["left"] = runs["first_choice"] == "left"
        drop = per_animal(runs, "left", phase="valued") - per_animal(runs, "left", phase=phase)
        yield Measure(f"fall in first turns to it, {name}", statistics.mean(drop), at_least=0.4)


def _first_minute(data: dict[str, Any]) -> dict[str, Any]:
    """Keep continuous reinforcement, on which a press plainly pays, and the start of the test."""
    shaping, _, extinction, _ = data["phases"]
    phases = [shaping | {"max_outcomes": 100}, extinction | {"duration": "20 s"}]
    return data | {"phases": phases}


def _aversion(results: Results) -> Iterator[Measure]:
    rates = results.rates("press", "extinction")
    earned, free = (
        per_animal(rates, "per_minute", aversion=level) for level in ("earned food", "free food")
    )
    share = statistics.ratio(earned, free, paired=False)
    yield Measure("early pressing, aversion to the earned / another food", share, at_most=0.3)


def _t_maze(results: Results) -> Iterator[Measure]:
    runs = results.runs().query("trial_type == 'told_left'")
    runs = runs.assign(left=runs["first_choice"] == "left")
    targets: dict[str, Any] = {"criterion": {"at_most": 0.75}, "overtrained": {"at_least": 0.85}}
    for level, target in targets.items():
        devalued, valued = (
            per_animal(runs, "left", training=level, phase=name) for name in ("devalued", "valued")
        )
        share = statistics.ratio(*devalued.align(valued, join="inner"), paired=True)
        yield Measure(f"runs to the devalued arm / valued, {level}", share, **target)


def _shift(results: Results) -> Iterator[Measure]:
    runs = results.runs()
    runs["pressed"] = runs["first_choice"] == "press"
    targets: dict[str, Any] = {"early": {"at_most": 0.75}, "middle": {}, "late": {"at_least": 0.85}}
    for stage, target in targets.items():
        tests = (per_animal(runs, "pressed", phase=f"{stage}_{x}") for x in ("devalued", "valued"))
        yield Measure(
            f"devalued / valued, {stage}", statistics.ratio(*tests, paired=True), **target
        )


def stay_effects(results: Results) -> tuple[pd.Series, pd.Series]:
    """Return each animal's effect of reward on staying, and its interaction with the transition."""
    stay = results.stay_probabilities().pivot(
        index="subject", columns=["after_reward", "common"], values="stay"
    )
    common, rare = (stay[True, each] - stay[False, each] for each in (True, False))
    return (common + rare) / 2, (common - rare) / 2


def _model_free_stays(results: Results) -> Iterator[Measure]:
    reward, interaction = stay_effects(results)
    yield Measure("effect of reward on staying", statistics.mean(reward), at_least=0.05)
    yield Measure("interaction with the transition", statistics.mean(interaction))


def _model_based_stays(results: Results) -> Iterator[Measure]:
    reward, interaction = stay_effects(results)
    yield Measure("reward x transition", statistics.mean(interaction), at_least=0.05)
    yield Measure("effect of reward", statistics.mean(reward))


CLAIMS = [
    *row(
        "latent_learning",
        "Rats that explored without food catch up as soon as it appears.",
        "Blodgett 1929",
        latent_learning,
        CONTROL,
        runs="blodgett1929",
        fails=MODEL_FREE,
        mark="tuned",
        parameters={"choice": "epsilon_greedy", "epsilon": 0.05},
        own=ONE_STEP,
        note="Eligibility traces are off, since with them one fed run stamps in a whole corridor.",
    ),
    *row(
        "maze_values",
        "Random runs teach the exact value of every turn.",
        BOTH_SOURCES,
        _values,
        CONTROL,
        runs=[Run(name, edit=_explored) for name in MAZES],
        fails=["actor_critic", "sarsa", "hybrid"],
        parameters={"discount": 1, "inverse_temperature": 0},
        note="Sarsa learns the values of the random policy, and an actor only preferences.",
    ),
    *row(
        "best_goal",
        "Animals come to choose the best of four goals.",
        BOTH_SOURCES,
        _best_goal,
        CONTROL,
        runs=BOTH_MAZES,
        mark="tuned",
        own=THOROUGH,
        note="With the default softmax, many animals settle for the chapter's second-best goal.",
    ),
    *row(
        "maze_devaluation",
        "Devaluing the best food changes the very next first turn.",
        BOTH_SOURCES,
        partial(_switch, "devalued"),
        CONTROL,
        runs=BOTH_MAZES,
        fails=[*MODEL_FREE, "dyna"],
        note="Dyna's stored values change only as it rehearses, which takes more than one choice.",
        own=THOROUGH,
    ),
    *row(
        "revaluation",
        "So does finding its goal box empty, without running the maze.",
        CHAPTER,
        partial(_switch, "revalued"),
        CONTROL,
        runs=BOTH_MAZES,
        fails=MODEL_FREE,
        own=THOROUGH,
    ),
    *row(
        "lever_devaluation",
        "An aversion to the earned food cuts pressing from the start.",
        "Adams & Dickinson 1981",
        _aversion,
        CONTROL,
        runs=[Run("adams1981", edit=_first_minute)],
        fails=[*MODEL_FREE, "hybrid", "arbitration"],
        note="Training is 100 reinforced presses, and the test is the first 20 s of extinction. "
        "By then arbitration has largely made the press a habit.",
    ),
    *row(
        "t_maze",
        "Devaluation cuts runs to that arm at criterion, and not after overtraining.",
        "Smith & Graybiel 2013",
        _t_maze,
        CONTROL,
        runs="smith2013",
        mark="tuned",
        fails=but(CONTROL, "arbitration"),
    ),
    *row(
        "shift_to_habit",
        "With training, an action stops following its outcome's value.",
        "Daw, Niv & Dayan 2005",
        _shift,
        CONTROL,
        runs="daw2005",
        mark="tuned",
        fails=but(CONTROL, "arbitration"),
    ),
    *row(
        "model_free_stays",
        "A rewarded first choice is repeated, whichever transition followed it.",
        "The two-step task",
        _model_free_stays,
        CONTROL,
        runs="two_step",
        fails=["actor_critic", "model_based", "dyna", "arbitration"],
        parameters=QUICK,
    ),
    *row(
        "model_based_stays",
        "After a rare transition, reward leads to a switch.",
        "Feher da Silva & Hare 2020",
        _model_based_stays,
        CONTROL,
        runs="two_step",
        fails=MODEL_FREE,
        parameters=QUICK,
    ),
]
