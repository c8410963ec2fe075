"""Each animal's response at the moments that an experiment is about."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import pandas as pd

from basalganglia.experiment import Trial
from basalganglia.results import Results
from basalganglia.results.aligned import Window

BURST: Window = ("0 s", "400 ms")
PAUSE: Window = ("100 ms", "500 ms")


class Moment(NamedTuple):
    """A time in the trials of one type, or of every type, in a phase."""

    phase: str
    trial_type: str | None = None
    at: str | None = "0 s"
    """From the trial's start. None is the time at which its outcome is due."""
    delivered: bool | None = None
    """Keeps only the trials in which the outcome came, or did not."""
    trials: slice = slice(None)
    """Which of each animal's trials count."""

    def onsets(self, results: Results) -> pd.DataFrame:
        """List this moment in every trial that counts."""
        within = {"phase": self.phase, "trial_type": self.trial_type}
        if self.at is None:
            due = (results.onsets(due=name, **within) for name in results.experiment.outcomes)
            found = pd.concat(due, ignore_index=True)
        else:
            found = results.onsets(at=self.at, **within)
        if self.delivered is not None:
            found = found[found["delivered"] == self.delivered]
        return found.groupby("subject").nth(self.trials)


Moments = Mapping[str, Moment]
UNPREDICTED = Moment("unpredicted")


def outcome(phase: str, trial_type: str | None = None, delivered: bool | None = None) -> Moment:
    """Return the moment at which a trial's outcome is due."""
    return Moment(phase, trial_type, None, delivered)


def onsets_of(results: Results, moments: Moments) -> pd.DataFrame:
    """List the onsets of several moments, each with its name in the column `moment`."""
    return pd.concat(each.onsets(results).assign(moment=key) for key, each in moments.items())


def trial_types(results: Results, phase: str) -> tuple[Trial, ...]:
    """List the types of trial in a phase."""
    (name,) = results.phases(phase)
    return next(each.trials for each in results.experiment.phases if each.name == name)


def changes(
    results: Results, moments: Moments, name: str = "dopamine", window: Window = BURST
) -> pd.DataFrame:
    """Return the change from baseline, with a row for each animal and a column for each moment."""
    return _table(results, moments, name, window, lambda means: means["response"])


def levels(results: Results, moments: Moments, name: str, window: Window) -> pd.DataFrame:
    """Return the mean activity in `window`, laid out as in `changes`."""
    return _table(results, moments, name, window, lambda means: means["level"])


def bursts(
    results: Results, moments: Moments, name: str = "dopamine", unit: Moment = UNPREDICTED
) -> pd.DataFrame:
    """Return `changes` in units of U, the same animal's response to an unpredicted reward."""
    return changes(results, moments, name).div(changes(results, {"U": unit}, name)["U"], axis=0)


def pauses(results: Results, moments: Moments) -> pd.DataFrame:
    """Return dopamine firing from 100 to 500 ms as a share of baseline."""
    return _table(
        results, moments, "dopamine", PAUSE, lambda mean: mean["level"] / mean["baseline"]
    )


def by_level(results: Results, values: pd.Series) -> pd.DataFrame:
    """Turn one number for each animal into a column for each level of the only factor."""
    (factor,) = results.factors
    return values.unstack(factor)[list(results.recipe.factors[factor])]


def _table(
    results: Results,
    moments: Moments,
    name: str,
    window: Window,
    measure: Callable[[pd.DataFrame], pd.Series],
) -> pd.DataFrame:
    rows = results.responses(name, onsets_of(results, moments), window)
    means = rows.groupby([*results.factors, "subject", "moment"])[["level", "baseline", "response"]]
    table = measure(means.mean()).unstack("moment").reindex(columns=list(moments))
    return table.sort_index(level="subject").rename_axis(columns=None)
