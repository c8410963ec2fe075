"""A finished run: its tables, and the measures that a lab would take from them."""

import os
from pathlib import Path

import pandas as pd

from basalganglia.results import devaluation, maze_map, rates, runs
from basalganglia.results.around_events import AroundEvents
from basalganglia.results.store import Store, read_recipe
from basalganglia.results.tables import Selection
from basalganglia.units import counted


class Results(AroundEvents):
    """What `run` returns and `load_results` reads.

    Every table is a long pandas frame that starts with `subject` and one column per factor.
    Times are seconds from the start of the session.
    """

    def __repr__(self) -> str:
        title = f" {self.experiment.title!r}" if self.experiment.title else ""
        return f"<Results{title}: {counted(len(self.recipe.subjects), 'subject')} in {self.folder}>"

    @property
    def folder(self) -> Path:
        """Where the run is stored. Without `out`, it is deleted with this object."""
        return self.store.folder

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Copy the run, with its animals, into a new or empty `folder`."""
        target = Store(Path(folder), self.store.digest)
        with target.claim(self.recipe):
            for subject in self.recipe.subjects:
                if not target.is_whole(subject.number):
                    self.store.copy_subject(subject.number, target)

    def rates(
        self, action: str, phase: Selection = None, bin_width: str | None = None
    ) -> pd.DataFrame:
        """Return how often each animal made an action, in each session that offered it.

        Parameters
        ----------
        action
            One of the experiment's actions, or its response.
        phase
            One phase or several. The default is all that offer the action.
        bin_width
            A time such as ``"1 min"``, to get one row per bin, with its `start_s`.

        Returns
        -------
        pandas.DataFrame
            The rows of `sessions`, with `responses` and `per_minute`: 0 for a silent animal.
        """
        return rates.rates(self, action, phase, bin_width)

    def mean_rates(self, action: str, phase: Selection = None) -> pd.DataFrame:
        """Return each group's mean rate in each phase, with its 95% interval over animals."""
        return rates.mean_rates(self, action, phase)

    def runs(self, phase: Selection = None) -> pd.DataFrame:
        """Return one row per maze run, in one phase, several or all.

        Returns
        -------
        pandas.DataFrame
            The rows of `trials`, with the places of its `route`, its `choices` and
            `first_choice`, its `goal` (missing after a timeout), `run_time_s`, and the value
            `earned`.
        """
        return runs.runs(self, phase)

    def stay_probabilities(self, phase: Selection = None) -> pd.DataFrame:
        """Return each animal's chance to `stay` with its first choice, as in the two-step task.

        There is a row for each kind of run before: `after_reward` or not, and `common` or rare.
        """
        return runs.stay_probabilities(self, phase)

    def learned_map(self) -> pd.DataFrame:
        """Return the map in each animal's synapses at the end of the run, beside the true one.

        A row's `kind` is ``move`` (from a `place` by an `action`, `to` a place) or ``bait``
        (`to` is then the outcome). `learned` and `true` are 1 for a certain link.
        """
        return maze_map.learned_map(self)

    def devaluation(self) -> pd.DataFrame:
        """Return each animal's rates in extinction with its outcome valued and devalued.

        Returns
        -------
        pandas.DataFrame
            One row per animal, action and `training_stage`, with `valued_per_minute`,
            `devalued_per_minute` and `devaluation_ratio`. An animal that had only the devalued
            test is divided by the mean valued rate of the controls in its `comparison`.
        """
        return devaluation.devaluation(self)

    def devaluation_summary(self) -> pd.DataFrame:
        """Return each group's mean rates, their ratio and the effect size, with 95% intervals."""
        return devaluation.summary(self)

    def devaluation_interactions(self, control: str | None = None) -> pd.DataFrame:
        """Compare each row of `devaluation_summary` with the `control` group's: group x value.

        The control is by default the first group. Its later stages are compared with its first.
        """
        return devaluation.interactions(self, control)


def load_results(folder: str | os.PathLike[str]) -> Results:
    """Open the folder that a run wrote.

    Raises
    ------
    DescriptionError
        If the run is unfinished, or one of its files is missing or damaged.
    """
    recipe = read_recipe(Path(folder))
    store = Store(Path(folder), recipe.digest())
    for subject in recipe.subjects:
        store.require_whole(subject.number)
    return Results(recipe, store)
