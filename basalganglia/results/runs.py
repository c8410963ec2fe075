"""Maze runs, one row each."""

from itertools import pairwise

import numpy as np
import pandas as pd

from basalganglia.errors import DescriptionError
from basalganglia.results.onsets import TRIAL_KEY
from basalganglia.results.tables import SESSION_KEY, Selection, Tables, select


def runs(tables: Tables, phase: Selection) -> pd.DataFrame:
    """List the runs. See `Results.runs`."""
    running = [each.name for each in tables.experiment.phases if each.runs]
    if not running:
        raise DescriptionError("runs: this experiment has no maze. Use trials or events.")
    phases = select(phase, running, kind="phase")
    table, events = tables.trials, tables.events
    table = table[table["phase"].isin(phases)].reset_index(drop=True)
    events = events.dropna(subset="trial").astype({"trial": "int64"})
    events = events.merge(table[TRIAL_KEY].reset_index(names="position"), on=TRIAL_KEY)
    events = events.sort_values("position", kind="stable")

    def of(*kinds: str) -> pd.DataFrame:
        return events[events["kind"].isin(kinds)]

    def listed(kind: str) -> list[tuple[str, ...]]:
        chosen = of(kind)
        edges = np.searchsorted(chosen["position"], np.arange(len(table) + 1))
        names = chosen["name"].tolist()
        return [tuple(names[first:last]) for first, last in pairwise(edges)]

    last = of("enter", "timeout").groupby("position").last()
    table["route"], table["choices"] = listed("enter"), listed("action")
    table["first_choice"] = of("action").groupby("position")["name"].first()
    table["goal"] = last["name"].where(last["kind"] == "enter")
    table["run_time_s"] = last["time_s"] - table["start_s"]
    earned = of("outcome").groupby("position")["value"].sum()
    table["earned"] = earned.reindex(table.index, fill_value=0.0)
    return table


def stay_probabilities(tables: Tables, phase: Selection = None) -> pd.DataFrame:
    """Return how often each animal repeated its first choice, by what the run before brought.

    `after_reward` is whether that run earned anything, and `common` whether its first move ended
    where that action most often does. A run that timed out counts on neither side of a pair.
    """
    table, maze = runs(tables, phase), tables.experiment.maze
    usual = {
        (move.origin, action): max(move.to, key=lambda name: move.to[name])
        for move in (maze.moves if maze else ())
        for action in move.actions or ()
    }
    table["choice"] = table["first_choice"].where(table["goal"].notna())
    table["after_reward"] = table["earned"] > 0
    table["common"] = [
        route[1:2] == (usual.get((route[0], choice)),)
        for route, choice in zip(table["route"], table["first_choice"], strict=True)
    ]
    following = table.groupby(SESSION_KEY)["choice"].shift(-1)
    pairs = table.assign(stay=table["choice"] == following)[
        table["choice"].notna() & following.notna()
    ]
    cells = ["subject", *tables.factors, "after_reward", "common"]
    return pairs.groupby(cells, as_index=False).agg(stay=("stay", "mean"), pairs=("stay", "size"))
