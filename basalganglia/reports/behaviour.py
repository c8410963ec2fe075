"""What the animals did and expected. Each finding appears only where the run has its data."""

from collections.abc import Iterator
from contextlib import suppress

import pandas as pd

from basalganglia import plot
from basalganglia.errors import DescriptionError
from basalganglia.plot.by_trial import by_trial
from basalganglia.reports.parts import Column, Finding, Table, drawn
from basalganglia.reports.summaries import group_names, summary, unit_and_factors
from basalganglia.results import Results
from basalganglia.results.rates import offered, pooled

MOST_ACTIONS = 6
_BANDS = "Lines are means over animals and bands 95% intervals. Long phases are drawn in blocks."


def devaluation(results: Results) -> Iterator[Finding]:
    """Report the tests of outcome devaluation."""
    try:
        means = results.devaluation_summary()
    except DescriptionError:
        return
    labels: dict[str, Column] = {"Group": "comparison", "After": "training_stage"}
    for heading, column in (
        ("Action", "tested_action"),
        ("In the test", "test_interventions"),
        ("Strength", "devaluation_strength"),
    ):
        labels |= {heading: column} if means[column].nunique() > 1 else {}
    columns: dict[str, Column] = {
        **labels,
        "Animals": "animals",
        "Valued": "valued_per_minute",
        "Devalued": "devalued_per_minute",
        "Ratio [95% CI]": ("devaluation_ratio", "ratio_low", "ratio_high"),
        "p": "p",
        "Effect size": "effect_size",
        "Kind": "effect_kind",
    }
    caption = (
        "Responses per minute in extinction. The ratio is devalued over valued, with Fieller's "
        "interval: near 1 for a habit, and lower for a goal-directed action."
    )
    tables = [Table("devaluation", caption, means, columns)]
    with suppress(DescriptionError):
        columns = {
            **labels,
            "Against": "against",
            "Interaction [95% CI]": ("interaction_per_minute", "low", "high"),
            "p": "p",
        }
        caption = "How the effect of devaluation, in responses per minute, differs between rows."
        tables.append(Table("interactions", caption, results.devaluation_interactions(), columns))
    caption = "Responding with the outcome valued and devalued. Points are animals."
    yield Finding("Outcome devaluation", [drawn(caption, plot.devaluation, results)], tables)


def responding(results: Results) -> Iterator[Finding]:
    """Report the rate of each free action, and of the conditioned response."""
    unit, _ = unit_and_factors(results)
    actions = [each for each in results.experiment.behaviours if offered(results, each, None)]
    for position, action in enumerate(actions):
        rates = pooled(results.rates(action), ["phase", "subject"]).reset_index()
        table = summary(
            results, rates.merge(results.subjects[[*{"subject", unit}]]), "per_minute", ["phase"],
            name=f"rates of {action}", caption="Responses per minute over each whole phase.",
        )  # fmt: skip
        caption = f"The rate of {action} in each session."
        shown = position < MOST_ACTIONS
        pictures = [drawn(caption, plot.learning_curve, results, action)] if shown else []
        yield Finding(f"Responding: {action}", pictures, [table])


def predictions(results: Results) -> Iterator[Finding]:
    """Report what the model expected in each type of trial, mazes apart."""
    trials = results.trials.dropna(subset="prediction")
    trials = trials[~trials["phase"].isin([p.name for p in results.experiment.phases if p.runs])]
    if trials.empty:
        return
    unit, _ = unit_and_factors(results)
    rows = _kept(trials, unit, "prediction")
    rows = rows.assign(row=group_names(results, trials), curve=trials["trial_type"])
    caption = f"The outcome value expected in each trial, before learning from it. {_BANDS}"
    table = summary(
        results, _last_fifth(trials, "trial_type"), "prediction", ["phase", "trial_type"],
        name="predictions", caption="The prediction in the last fifth of each type's trials.",
    )  # fmt: skip
    picture = drawn(caption, by_trial, rows, "prediction", "Prediction", unit=unit)
    yield Finding("Predictions", [picture], [table])


def maze(results: Results) -> Iterator[Finding]:
    """Report where maze runs went, what they earned, their times and their first choices."""
    layout = results.experiment.maze
    if layout is None:
        return
    runs = results.runs()
    groups, late = group_names(results, runs), _last_fifth(runs)
    caption = "The maze. Each move is as wide as the share of runs that made it."
    pictures, tables = [drawn(caption, plot.routes, results)], []
    if results.recipe.model.get("kind") == "circuit":
        caption = "The map in the circuit's synapses at the end of the run, beside the true one."
        pictures.append(drawn(caption, plot.learned_map, results))
    for column, label in (("earned", "Value earned"), ("run_time_s", "Run time (s)")):
        if column == "earned" or runs[column].round(3).nunique() > 1:
            rows = _kept(runs, column).assign(row="", curve=groups)
            pictures.append(drawn(f"{label} in each run. {_BANDS}", by_trial, rows, column, label))
            caption = f"{label} per run, in the last fifth of each phase."
            tables.append(summary(results, late, column, ["phase"], name=column, caption=caption))
    choices = list(runs["first_choice"].dropna().unique())
    if 1 < len(choices) <= MOST_ACTIONS:
        shares = pd.concat(
            _kept(runs).assign(first_choice=choice, share=runs["first_choice"].isin([choice]) * 1.0)
            for choice in choices
        )
        rows = shares.assign(row=group_names(results, shares), curve=shares["first_choice"])
        caption = f"The first choice of each run. {_BANDS}"
        pictures.append(drawn(caption, by_trial, rows, "share", "Share of runs"))
        tables.append(
            summary(
                results, shares, "share", ["phase", "first_choice"], name="choices",
                caption="The share of all runs that began with each choice.",
            )
        )  # fmt: skip
    if any(
        move.origin in layout.start and move.actions and len(move.to) > 1 for move in layout.moves
    ):
        stays = results.stay_probabilities()
        stays["last_run"] = stays["after_reward"].map({True: "rewarded", False: "unrewarded"})
        stays["transition"] = stays["common"].map({True: "common", False: "rare"})
        caption = "The probability of repeating the first choice of the run before."
        by = ["last_run", "transition"]
        tables.append(summary(results, stays, "stay", by, name="stays", caption=caption))
    yield Finding("Maze runs", pictures, tables)


def outcomes(results: Results) -> Iterator[Finding]:
    """Report how many of each outcome came, with zeros for the animals that got none."""
    due = results.deliveries
    if due.empty:
        return
    key = ["subject", "phase"]
    sessions = results.sessions.drop_duplicates(key).drop(columns=["session", "duration_s"])
    counts = due.groupby([*key, "name"])["delivered"].sum().reset_index()
    rows = sessions.merge(due[["phase", "name"]].drop_duplicates()).merge(counts, how="left")
    table = summary(
        results, rows.fillna({"delivered": 0}), "delivered", ["phase", "name"],
        name="outcomes", caption="Outcomes delivered to each animal in each phase.",
    )  # fmt: skip
    yield Finding("Outcomes", tables=[table])


def _kept(rows: pd.DataFrame, *columns: str) -> pd.DataFrame:
    return rows[[*dict.fromkeys(["subject", "phase", *columns])]]


def _last_fifth(rows: pd.DataFrame, *by: str) -> pd.DataFrame:
    each = rows.groupby(["subject", "phase", *by], sort=False)
    return rows[each.cumcount(ascending=False) < each["subject"].transform("size") / 5]
