"""Planning with a map that the circuit has learned in its synapses.

Mazes are trained for 60 or 80 runs, and overtrained for five times as many. Each test is the first
run of a copy of the animal, with no food in the maze. `slides` and `chapter` are the mazes of the
two sources.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import pandas as pd

from basalganglia.claims import Claim, Measure, Run
from basalganglia.claims.topics import hidden_states, instrumental, maps
from basalganglia.claims.topics._matrix import CHAPTER, SLIDES
from basalganglia.claims.topics._rows import per_animal
from basalganglia.claims.variants import Data, part
from basalganglia.experiment import load_experiment
from basalganglia.models.exact import exact_values
from basalganglia.results import Results, statistics

DISCOUNT = 0.9
MAZES = ("slides", "chapter", "uneven", "deep")
_SHAPES_SEEN_S = 2.2


def _with_tests(data: Data, *, runs: int) -> Data:
    """Give a maze the phases of `uneven_maze`."""
    design, baits = load_experiment("uneven_maze").to_data(), data["phases"][0]["baits"]
    lengths = {"training": runs, "overtraining": 4 * runs}
    for phase in design["phases"]:
        if phase["name"] in lengths:
            phase |= {"runs": lengths[phase["name"]], "baits": baits}
    return data | {key: design[key] for key in ("phases", "manipulations")}


def _with_lesion(data: Data, *, before: str) -> Data:
    lesion = {"kind": "lesion", "region": "dms", "before": before}
    return data | {
        "factors": {"surgery": ["sham", "DMS lesion"]},
        "manipulations": [lesion | {"only": {"surgery": "DMS lesion"}}],
    }


def _blocked(data: Data) -> Data:
    training, blocked = part("open", "blocked")(data)["phases"]
    return _with_lesion(data | {"phases": [training, blocked | {"runs": 8}]}, before="blocked")


def _with_il_tests(data: Data) -> Data:
    data = part(training="overtrained")(data)
    tests = [phase | {"name": f"{phase['name']}_il_off"} for phase in data["phases"][-2:]]
    return data | {
        "phases": [*data["phases"], *tests],
        "manipulations": [
            data["manipulations"][0] | {"during": ["devalued", "devalued_il_off"]},
            {"kind": "inactivate", "region": "il", "during": [each["name"] for each in tests]},
        ],
    }


def _shortened(data: Data, *, runs: int, signals: dict[str, str] | None = None) -> Data:
    return data | {"phases": [data["phases"][0] | {"runs": runs}], "signals": signals or {}}


def _best_goal(name: str, results: Results) -> Iterator[Measure]:
    runs = results.runs("training")
    late = runs[runs["trial"] > runs["trial"].max() - 20]
    late = late.assign(best=late["earned"] == max(results.experiment.outcomes.values()))
    share = statistics.mean(per_animal(late, "best"))
    yield Measure(f"last 20 runs that reach the best goal, {name}", share, at_least=0.8)


def first_turns(results: Results) -> pd.DataFrame:
    """Return the tests, with whether each `kept` the turn to the best goal or `switched`."""
    runs = results.runs().query("phase not in ('training', 'overtraining')")
    exact = exact_values(results.experiment)
    first = exact[exact["place"] == runs["trial_type"].iloc[0]].set_index("action")["q"]
    kept = runs["first_choice"].isin([first.idxmax()])
    return runs.assign(kept=kept, switched=~kept & runs["first_choice"].notna())


def _devaluation(name: str, results: Results) -> Iterator[Measure]:
    turns = first_turns(results)
    for phase, column, label in (
        ("devalued", "switched", "switch once it is devalued"),
        ("lesioned", "kept", "keep their turn after a DMS lesion"),
        ("overtrained", "kept", "keep it after overtraining"),
        ("valued", "kept", "keep it with no devaluation"),
    ):
        share = per_animal(turns, column, phase=phase).mean()
        yield Measure(f"animals that {label}, {name}", share, at_least=0.7)


def _in_mazes(
    names: Sequence[str], *checks: Callable[[str, Results], Iterator[Measure]]
) -> Callable[..., Iterator[Measure]]:
    """Return the check that applies `checks` to the results of each maze in turn."""

    def in_each(*mazes: Results) -> Iterator[Measure]:
        for name, results in zip(names, mazes, strict=True):
            for check in checks:
                yield from check(name, results)

    return in_each


def option_rates(results: Results, phase: str) -> pd.DataFrame:
    """Return each move's exact value `q`, and its cells' `rate_hz` in the 2 s before a test."""
    exact = exact_values(results.experiment, phase, discount=DISCOUNT, baits_of="training")
    exact = exact.dropna(subset="action")
    start_s = results.runs(phase)["start_s"].min()
    samples = results.signals("rate.option", phase)
    samples = samples[samples["time_s"].between(start_s - 2, start_s)]
    rates = samples.groupby(["subject", "channel"], as_index=False, observed=True)
    exact = exact.assign(channel=exact["place"] + " " + exact["action"])[["channel", "q"]]
    return rates.agg(rate_hz=("value", "mean")).astype({"channel": str}).merge(exact)


def _correlation(rows: pd.DataFrame, first: str, second: str) -> statistics.Estimate:
    return statistics.mean([own[first].corr(own[second]) for _, own in rows.groupby("subject")])


def _values(*mazes: Results) -> Iterator[Measure]:
    for phase in ("valued", "devalued"):
        for name, results in zip(MAZES, mazes, strict=True):
            fit = _correlation(option_rates(results, phase), "rate_hz", "q")
            yield Measure(f"r of option rates with Q, {phase}, {name}", fit, at_least=0.9)


def _latent_learning(results: Results) -> Iterator[Measure]:
    yield from maps.latent_learning(results)
    runs = results.runs().query("trial in (2, 3)")
    runs["moves"] = runs["route"].map(len)
    naive = per_animal(runs, "moves", phase="fed")
    explored = per_animal(runs, "moves", phase="food", food="later")
    gap = statistics.difference(naive, explored)
    yield Measure("moves in those two runs, naive - explored", gap, above=0)


def _detour(results: Results) -> Iterator[Measure]:
    runs = results.runs()
    runs["tries"] = [choices.count("left") for choices in runs["choices"]]
    runs["detoured"] = ["right" in choices for choices in runs["choices"]]
    sham, lesion = (
        per_animal(runs, "tries", phase="blocked", surgery=each) for each in ("sham", "DMS lesion")
    )
    gap = statistics.difference(lesion, sham)
    yield Measure("tries of the blocked path in a run, lesion - sham", gap, above=0)
    yield Measure("tries in a run, sham", statistics.mean(sham))
    done = per_animal(runs, "detoured", phase="blocked", surgery="sham")
    yield Measure("runs that take the detour, sham", statistics.mean(done), at_least=0.8)
    short = 1 - per_animal(runs[runs["trial"] > 20], "detoured", phase="open")
    yield Measure("late runs by the short path before", statistics.mean(short), at_least=0.8)


def _t_maze(criterion: Results, overtrained: Results) -> Iterator[Measure]:
    def turns(results: Results, phase: str) -> pd.Series:
        runs = results.runs(phase).query("trial_type == 'told_left'")
        return per_animal(runs.assign(left=runs["first_choice"].isin(["left"])), "left")

    def kept(results: Results, suffix: str = "") -> statistics.Estimate:
        devalued, valued = (turns(results, phase + suffix) for phase in ("devalued", "valued"))
        return statistics.ratio(*devalued.align(valued, join="inner"), paired=True)

    name = "runs to the devalued arm / valued"
    yield Measure(f"{name}, criterion", kept(criterion), at_least=0.3, at_most=0.7)
    yield Measure(f"{name}, overtrained", kept(overtrained), at_least=0.85)
    yield Measure(f"{name}, overtrained, IL off", kept(overtrained, "_il_off"), at_most=0.7)
    correct = statistics.mean(turns(criterion, "valued"))
    yield Measure("correct turns in the valued test, criterion", correct, at_least=0.725)


def _two_step(results: Results) -> Iterator[Measure]:
    _, interaction = maps.stay_effects(results)
    surgery = results.subjects.set_index("subject")["surgery"]
    sham, lesion = (interaction[surgery == each] for each in ("sham", "DMS lesion"))
    yield Measure("reward x transition, sham", statistics.mean(sham), at_least=0.2)
    yield Measure("the same, DMS lesion", statistics.mean(lesion), at_least=-0.1, at_most=0.1)
    yield Measure("sham - lesion", statistics.difference(sham, lesion), above=0)
    runs = results.runs()
    done = per_animal(runs.assign(done=runs["goal"].notna()), "done", surgery="DMS lesion")
    yield Measure("runs finished, DMS lesion", statistics.mean(done), at_least=0.9)


def weighed_runs(results: Results) -> pd.DataFrame:
    """Return the runs after the 100th, with their summed `evidence` for red.

    In a circuit, `lead_hz` is how much faster red's cells then fire than green's.
    """
    keys = ["subject", "trial"]
    sums = hidden_states.weighed_shapes(results).groupby(keys)["evidence"].sum()
    runs = results.runs().query("trial > 100").join(sums, on=keys)
    if "rate.dms_evidence" not in results.recipe.signals:
        return runs
    rates = results.signals("rate.dms_evidence")
    rates = rates.pivot(index=["time_s", "subject"], columns="channel", values="value")
    lead = (rates["red"] - rates["green"]).reset_index(name="lead_hz")
    moments = runs.assign(time_s=runs["start_s"] + _SHAPES_SEEN_S).sort_values("time_s")
    return pd.merge_asof(moments, lead, on="time_s", by="subject", direction="forward")


def _evidence(results: Results) -> Iterator[Measure]:
    fit = _correlation(weighed_runs(results), "lead_hz", "evidence")
    yield Measure("r of DMS firing, red - green, with the sum", fit, at_least=0.8)
    yield from hidden_states.evidence(results)


_SOURCE_MAZES = [
    Run("niv_maze", edit=partial(_with_tests, runs=80), subjects=8),
    Run("chapter_maze", edit=partial(_with_tests, runs=60), subjects=8),
]
_OTHER_MAZES = [Run("uneven_maze", subjects=32), Run("deep_maze", subjects=32)]
_T_MAZES = [
    Run("smith2013", edit=part(training="criterion"), subjects=20),
    Run("smith2013", edit=_with_il_tests, subjects=6),
]
_RECORDED = partial(_shortened, runs=300, signals={"rate.dms_evidence": "10 Hz"})

# fmt: off
CLAIMS = [
    Claim(
        name="best_goal", finding="Animals come to choose the best of four goals.",
        source=f"{SLIDES}; {CHAPTER}", runs=_SOURCE_MAZES, check=_in_mazes(MAZES[:2], _best_goal),
        mark="tuned", uses=["maze"],
    ),
    Claim(
        name="maze_devaluation",
        finding="Devaluing the best food changes the very next first turn, but not after a DMS "
        "lesion or overtraining.",
        source=f"{SLIDES}; {CHAPTER}", runs=_SOURCE_MAZES,
        check=_in_mazes(MAZES[:2], _devaluation), mark="tuned", uses=["maze"],
    ),
    Claim(
        name="other_mazes",
        finding="The same holds in an uneven maze with a corridor, and in one three choices deep.",
        source="Our extension of the sources' mazes", runs=_OTHER_MAZES,
        check=_in_mazes(MAZES[2:], _devaluation, _best_goal),
        mark="predicted",
        note="No parameter was tuned on these two mazes. Each animal gives one turn a test, so it "
        "runs 32: of the first 8 alone, only 5 keep their turn after the lesion.",
    ),
    Claim(
        name="values_in_spikes",
        finding="Planning cells fire at their moves' exact values, and follow a devaluation.",
        source="After Friedrich & Lengyel 2016",
        runs=[*_SOURCE_MAZES, *_OTHER_MAZES], check=_values,
        mark="built in", uses=["maze"],
    ),
    Claim(
        name="latent_learning",
        finding="Rats that explored without food catch up as soon as it appears.",
        source="Blodgett 1929", runs=[Run("blodgett1929", subjects=8)], check=_latent_learning,
        mark="built in", uses=["maze"],
    ),
    Claim(
        name="blocked_path",
        finding="Once its path is blocked, a rat takes the detour sooner than one without DMS.",
        source=f"After {CHAPTER}", runs=[Run("detour", edit=_blocked, subjects=6)], check=_detour,
        mark="built in", uses=["maze"],
    ),
    Claim(
        name="t_maze",
        finding="Devaluation halves runs to that arm at criterion. After overtraining it does so "
        "only if IL is inactivated.",
        source="Smith & Graybiel 2013", runs=_T_MAZES, check=_t_maze, mark="tuned", uses=["maze"],
        note="IL is inactivated in the test. The paper's abstract disrupts it during overtraining.",
    ),
    Claim(
        name="puzzle_box", finding="The time to escape falls at least tenfold, and gradually.",
        source="Thorndike 1898",
        runs=[Run("puzzle_box", edit=partial(_shortened, runs=25), subjects=12)],
        check=instrumental.puzzle_box, mark="tuned", uses=["maze"],
    ),
    Claim(
        name="two_step",
        finding="After a rare transition, reward leads to a switch, unless DMS is lesioned.",
        source="Feher da Silva & Hare 2020, for intact people",
        runs=[Run("two_step", edit=partial(_with_lesion, before="game"), subjects=8)],
        check=_two_step, mark="tuned", uses=["maze"],
    ),
    Claim(
        name="summed_evidence",
        finding="Firing and choice follow the summed log likelihood ratio of all four shapes.",
        source="Yang & Shadlen 2007", runs=[Run("yang2007", edit=_RECORDED, subjects=4)],
        check=_evidence, mark="tuned", uses=["evidence"],
        note="The recorded cells are in DMS. The monkeys' were in parietal cortex.",
    ),
]
# fmt: on
