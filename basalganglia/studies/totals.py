"""A study of many runs has, as a whole, the limits of one run."""

from collections.abc import Sequence
from statistics import fmean

from basalganglia.experiment import Experiment, limits
from basalganglia.experiment.fields import Group
from basalganglia.experiment.size import RunSize


def require_within_limits(
    runs: int, designs: Sequence[Experiment], animals: Sequence[Group], *, where: str, fix: str
) -> None:
    """Refuse too many `runs`, judged by a sample of their `designs`.

    `animals` has the group of each animal in one run.
    """
    limits.require_within(
        runs * len(animals), limits.SUBJECTS, what="animals in all", where=where, fix=fix
    )
    hours = runs * fmean(RunSize(design, animals).hours for design in designs)
    limits.require_within(
        hours, limits.HOURS_PER_RUN, what="simulated hours in all", where=where, fix=fix
    )
