"""Conditioning curves: a response to cues, trial by trial or block by block."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from basalganglia.experiment import limits
from basalganglia.logs import UserTable
from basalganglia.logs.table import Source
from basalganglia.studies.fitting.sheets import amounts, folded, read_rows

MOST_CUES = 100
MOST_TRIALS = 100_000_000
"""Of all subjects together."""


class Curve(NamedTuple):
    """One subject's rows, and the trials that they stand for."""

    present: NDArray[np.float64]
    """For each row and cue, 1 if it was shown."""
    reward: NDArray[np.float64]
    row: NDArray[np.int64]
    """The row that each trial counts towards."""
    response: NDArray[np.float64]
    """For each row. NaN where it was not measured."""
    cue: NDArray[np.str_]
    """For each row, as written."""
    trial: NDArray[np.int64]
    """For each row, the number of its trial or block, from 1."""
    outcome: NDArray[np.str_]
    """For each row, the outcome that its cues signal. Each has its own gain."""
    cue_duration_s: float

    @property
    def observations(self) -> int:
        """How many responses were measured."""
        return int(np.isfinite(self.response).sum())

    @property
    def missed(self) -> int:
        """How many rows lack a response."""
        return len(self.response) - self.observations

    def fault(self) -> str:
        """Say why this curve cannot show how the subject learns, if it cannot."""
        if len(np.unique(self.response[np.isfinite(self.response)])) < 2:
            return "always the same response"
        return "" if self.reward.any() else "never rewarded"


def read_curves(
    data: "Source | Sequence[Source]",
    columns: Mapping[str, str],
    only: Mapping[str, str],
    block: int,
    always_rewarded: bool,
    cue_duration_s: float,
) -> dict[str, Curve]:
    """Read every subject's curve. See `fit` for the arguments."""
    needed = ("response",) if always_rewarded else ("response", "reward")
    # A column that happens to be called "outcome" often holds the reward, so it has to be named.
    optional = ("cue", "outcome") if "outcome" in columns else ("cue",)
    rows = read_rows(data, needed, optional, columns, only, _read)
    limits.require_within(
        len(rows) * block, MOST_TRIALS, what="trials in all", where="data",
        fix="Check block, or fit fewer subjects at a time",
    )  # fmt: skip
    return {
        str(name): _curve(name, own, block, cue_duration_s)
        for name, own in rows.groupby("subject", sort=False, observed=True)
    }


def _read(table: UserTable) -> dict[str, Any]:
    return {
        "response": amounts(table, "response", allow_missing=True),
        "reward": amounts(table, "reward") if "reward" in table else 1.0,
        "cue": table.labels("cue") if "cue" in table else "cue",
        "outcome": table.labels("outcome") if "outcome" in table else "",
    }


def _curve(name: str, rows: pd.DataFrame, block: int, cue_duration_s: float) -> Curve:
    kind, compounds = pd.factorize(rows["cue"])
    parts = [{folded(part) for part in each.split("+")} - {""} for each in compounds]
    cues = sorted(set().union(*parts))
    for what, amount, limit in (
        ("cues", len(cues), MOST_CUES),
        ("outcomes", rows["outcome"].nunique(), MOST_CUES),
        ("trials", len(rows) * block, limits.TRIALS_PER_SUBJECT),
    ):
        limits.require_within(
            amount, limit, what=what, where=f"subject {name}", fix="Check the columns and block"
        )
    shown = np.array([[cue in part for cue in cues] for part in parts], float)
    # The rows of one block took turns, trial by trial.
    together = ((rows["trial"].diff() != 0) | (rows["session"].diff() != 0)).cumsum().to_numpy()
    row, turn = np.divmod(np.arange(len(rows) * block), block)
    row = row[np.lexsort((row, turn, together[row]))]
    reward, response = np.array(rows["reward"], float), np.array(rows["response"], float)
    labels = rows["cue"].to_numpy(str), together, rows["outcome"].to_numpy(str)
    return Curve(shown[kind], reward, row, response, *labels, cue_duration_s)
