"""A progress bar that moves while animals are being simulated in other processes.

A worker appends one byte to a file for each step of its animal's life. The bar adds up the sizes,
so no process waits for another and there is nothing to tear.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from rich.console import Console, RenderableType
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from basalganglia.experiment import Phase
from basalganglia.experiment.fields import Group
from basalganglia.units import counted

STEPS = 200
_TYPICAL_PAUSE_S = 10.0


def expected_session_s(phase: Phase, group: Group) -> float:
    """Guess how long a session lasts. Only the bar and the order of work depend on it."""
    longest_s = phase.longest_s(group) / phase.sessions_of(group)
    waits_s = [
        (schedule.mean_s or 0) + _TYPICAL_PAUSE_S * (schedule.ratio or 0.5)
        for schedule in phase.schedules.values()
        if schedule.outcome is not None
    ]
    if phase.max_outcomes is None or not waits_s:
        return longest_s
    return min(longest_s, phase.max_outcomes * min(waits_s))


class Meter:
    """A worker's side: reports how much of one animal's `total_s` is done."""

    def __init__(self, folder: Path, number: int, total_s: float) -> None:
        self._path = folder / f"{number}.progress"
        self._total_s = total_s
        self._steps = 0

    def reach(self, done_s: float) -> None:
        """Report that `done_s` of the expected time has been simulated."""
        steps = round(STEPS * done_s / self._total_s)
        if steps > self._steps:
            with self._path.open("ab") as file:
                file.write(b"." * (steps - self._steps))
            self._steps = steps


class Bar(Progress):
    """The user's side, on standard error.

    `costs_s` is the expected time of each animal, by its meter's folder and number.
    """

    def __init__(
        self, costs_s: Mapping[tuple[Path, int], float], part: str = "", *, shown: bool
    ) -> None:
        self._left_s, self._done_s = dict(costs_s), 0.0
        self._folders = {folder for folder, _ in costs_s}
        super().__init__(
            TextColumn("{task.description}"),
            BarColumn(),
            TaskProgressColumn(),
            TimeElapsedColumn(),
            console=Console(stderr=True),
            refresh_per_second=2,
            redirect_stdout=False,
            disable=not shown,
        )
        animals = counted(len(costs_s), "animal")
        self.add_task(f"Simulating {animals}{part}", total=sum(costs_s.values()))

    def finish(self, folder: Path, number: int) -> None:
        """Count an animal as done, and stop reading its meter."""
        self._done_s += self._left_s.pop((folder, number))
        (folder / f"{number}.progress").unlink(missing_ok=True)

    def get_renderables(self) -> Iterable[RenderableType]:
        for task in self.task_ids:
            with suppress(FileNotFoundError):
                begun_s = sum(
                    self._left_s.get((folder, int(path.stem)), 0) * path.stat().st_size / STEPS
                    for folder in self._folders
                    for path in folder.glob("*.progress")
                )
                self.update(task, completed=self._done_s + begun_s)
        return super().get_renderables()
