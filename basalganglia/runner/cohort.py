"""Decides who is in a run: naive animals, or saved ones that go on."""

import itertools
from collections import Counter

from basalganglia.errors import DescriptionError, require_known
from basalganglia.experiment import Experiment, limits
from basalganglia.results import Results
from basalganglia.results.rates import rewards_earned
from basalganglia.results.recipe import History, Subject, manipulations_on, training_after
from basalganglia.seeds import derive

DEFAULT_SUBJECTS = 8


def naive(experiment: Experiment, per_group: int | None, seed: int) -> list[Subject]:
    """Deal new animals to the groups in turn, so that a larger run renumbers none of them."""
    groups, per_group = experiment.groups, per_group or DEFAULT_SUBJECTS
    _require_few_enough(per_group * len(groups))
    places = itertools.product(range(1, per_group + 1), groups)
    nothing = History()  # Left to the default, it would be copied for each animal.
    return [
        Subject(
            number=number,
            group=group,
            number_in_group=number_in_group,
            body_seed=derive(seed, group, number_in_group, "body"),
            history=nothing,
        )
        for number, (number_in_group, group) in enumerate(places, start=1)
    ]


def continued(
    experiment: Experiment, per_group: int | None, start: Results, *, where: str
) -> list[Subject]:
    """Put each saved animal in every group that agrees with the levels it already has."""
    saved_factors = start.recipe.factors
    shared = {name: levels for name, levels in experiment.factors.items() if name in saved_factors}
    for name, levels in shared.items():
        for level in levels:
            place = f"{where}, factors.{name}"
            require_known(level, saved_factors[name], kind="saved level", where=place)
    available = max(saved.number_in_group for saved in start.recipe.subjects)
    if per_group is not None and per_group > available:
        raise DescriptionError(
            f"subjects: got {per_group}, and only {available} a group were saved. "
            f"Ask for {available} or fewer."
        )
    going_on = [
        saved
        for saved in start.recipe.subjects
        if saved.number_in_group <= (per_group or available)
        and all(saved.group[name] in levels for name, levels in shared.items())
    ]
    new = {name: levels for name, levels in experiment.factors.items() if name not in shared}
    branches = [dict(zip(new, levels, strict=True)) for levels in itertools.product(*new.values())]
    _require_few_enough(len(going_on) * len(branches))

    earned = rewards_earned(start)
    subjects = []
    for saved in going_on:
        start.store.require_whole(saved.number)
        if not start.store.read_state(saved.number):
            raise DescriptionError(
                "start: these animals were not saved, since their agent's state() is empty. "
                "Give it state() and restore() methods, and train them again."
            )
        history = _history(saved, start.experiment, earned)
        subjects += [
            Subject(
                number=(saved.number - 1) * len(branches) + position,
                group=saved.group | branch,
                number_in_group=saved.number_in_group,
                body_seed=saved.body_seed,
                saved_as=saved.number,
                history=history,
            )
            for position, branch in enumerate(branches, start=1)
        ]
    return subjects


def _history(
    subject: Subject, experiment: Experiment, earned: dict[tuple[int, str, str], int]
) -> History:
    sessions, rewards = Counter(subject.history.sessions), Counter(subject.history.rewards)
    training = subject.history.training
    for phase in experiment.phases_of(subject.group):
        if not phase.probe:
            sessions[phase.name] += phase.sessions_of(subject.group)
        training = training_after(training, phase)
        for outcome in experiment.outcomes:
            rewards[outcome] += earned.get((subject.number, phase.name, outcome), 0)
    at_the_end = manipulations_on(subject, experiment, experiment.phases[-1])
    permanent = tuple(each for each in at_the_end if each.before is not None)
    return History(manipulations=permanent, sessions=sessions, rewards=rewards, training=training)


def _require_few_enough(subjects: int) -> None:
    limits.require_within(
        subjects, limits.SUBJECTS, what="animals in all", where="subjects",
        fix="Use fewer subjects or groups",
    )  # fmt: skip
