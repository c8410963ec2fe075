"""A study of many runs has, as a whole, the limits of one run."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from basalganglia.experiment import Experiment, limits
from basalganglia.experiment.fields import Group


def require_within_limits(
    runs: int, designs: Sequence[Experiment], animals: Sequence[Group], *, where: str, fix: str
) -> None:
    """Refuse too many `runs`, judged by a sample of their `designs`.

    `animals` has the group of each animal in one run.
    """
    limits.require_within(
        runs * len(animals), limits.SUBJECTS, what="animals in all", where=where, fix=fix
    )
    groups = Counter(tuple(group.items()) for group in animals)
    run_s = fmean(
        sum(count * design.longest_s(dict(group)) for group, count in groups.items())
        for design in designs
    )
    limits.require_within(
        runs * run_s / 3600, limits.HOURS_PER_RUN, what="simulated hours in all", where=where,
        fix=fix,
    )  # fmt: skip
