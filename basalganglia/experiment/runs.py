"""A phase of maze runs: how many, what is baited, and how the maze is changed for it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from basalganglia.description import Description
from basalganglia.errors import DescriptionError, require_known
from basalganglia.experiment import limits
from basalganglia.experiment.fields import (
    Amount,
    Count,
    Duration,
    Fraction,
    FrozenTable,
    Name,
    Names,
    Table,
)
from basalganglia.experiment.maze import (
    Chances,
    Exits,
    Maze,
    Move,
    Reference,
    exits_of,
    move_references,
    shares,
)

DEFAULT_TIMEOUT_S = 120.0


class Bait(Description):
    """An `amount` of an `outcome`, given with a `probability` on each arrival in a place.

    With `drift`, the probability takes a Gaussian step of that standard deviation after each run,
    and is reflected at `bounds`. It starts afresh in each session.
    """

    outcome: Name
    amount: Amount = 1.0
    probability: Fraction = 1.0
    drift: Fraction = 0.0
    bounds: tuple[Fraction, Fraction] = (0.0, 1.0)

    @model_validator(mode="after")
    def _check(self) -> Self:
        low, high = self.bounds
        if not (low <= self.probability <= high and low < high):
            raise DescriptionError(
                f"bounds: got [{low:g}, {high:g}]. Write [low, high] around the probability, "
                f"which is {self.probability:g}."
            )
        return self


def _plain(written: object) -> object:
    return {"outcome": written} if isinstance(written, str) else written


@dataclass(frozen=True)
class Course:
    """The maze as it stands in one phase."""

    maze: Maze
    start: dict[str, float]
    exits: Exits
    blocked: frozenset[str]
    baits: dict[str, Bait]

    def destinations(self, move: Move) -> dict[str, float]:
        """Return where `move` ends, with probabilities. A barrier turns the animal back."""
        ends: dict[str, float] = {}
        for name, chance in shares(move.to).items():
            end = move.origin if name in self.blocked else name
            ends[end] = ends.get(end, 0.0) + chance
        return ends


class Runs(Description):
    """The keys of a phase of maze runs.

    A run that lasts `timeout` is abandoned. For this phase alone, `start` replaces the maze's,
    `moves` replace those with the same place and action, `blocked` places cannot be entered, and
    a run also stops in any of `ends`.
    """

    runs: Count | None = None
    baits: Table[Annotated[Bait, BeforeValidator(_plain)]] = FrozenTable()
    timeout_s: Duration | None = Field(None, alias="timeout")
    start: Chances | None = None
    moves: tuple[Move, ...] = ()
    blocked: Names = ()
    ends: Names = ()

    @property
    def longest_run_s(self) -> float:
        """How long a run may take to reach its end."""
        return self.timeout_s or DEFAULT_TIMEOUT_S

    def course(self, maze: Maze) -> Course:
        """Set `maze` up for this phase."""
        exits = exits_of(maze.moves)
        for name, ways in exits_of(self.moves).items():
            exits[name] |= ways
        exits = {name: ways for name, ways in exits.items() if name not in self.ends}
        start = shares(self.start or maze.start)
        return Course(maze, start, exits, frozenset(self.blocked), self.baits)

    def run_references(self, where: str) -> Iterator[Reference]:
        """Yield each use of an action or outcome."""
        yield from move_references(self.moves, where)
        for name, bait in self.baits.items():
            yield f"{where}.baits.{name}", "outcome", bait.outcome

    @model_validator(mode="after")
    def _check_runs(self) -> Self:
        limits.require_within(
            self.runs or 0, limits.TRIALS_PER_SESSION, what="runs in a session", where="runs",
            fix="Use fewer",
        )  # fmt: skip
        exits_of(self.moves)
        return self


def check_runs(maze: Maze | None, phases: Sequence[Runs]) -> None:
    """Check the phases against the maze, and that some run can get to each of its places."""
    running = {f"phases[{index}]": phase for index, phase in enumerate(phases) if phase.runs}
    if maze is None:
        if running:
            raise DescriptionError(f"{next(iter(running))}.runs: there is no maze. Add a [maze].")
        return
    if not running:
        raise DescriptionError("maze: no phase runs it. Give a phase runs, or remove the maze.")
    names, exits = set(maze.names), exits_of(maze.moves)
    for where, phase in running.items():
        _check_places(names, exits, phase, where)
    _check_reachable(maze, list(running.values()))


def _check_places(names: set[str], exits: Exits, phase: Runs, where: str) -> None:
    used = {"baits": phase.baits, "start": phase.start, "blocked": phase.blocked}
    used |= {f"moves[{index}].to": move.to for index, move in enumerate(phase.moves)}
    for key, places in (used | {"ends": phase.ends}).items():
        for name in places or ():
            require_known(name, names, kind="place", where=f"{where}.{key}")
    for index, move in enumerate(phase.moves):
        if not set(move.actions or (None,)) <= set(exits.get(move.origin, ())):
            raise DescriptionError(
                f"{where}.moves[{index}]: the maze has no such move from {move.origin!r}. "
                "A phase only changes moves, so list it in the maze too."
            )


def _check_reachable(maze: Maze, phases: Sequence[Runs]) -> None:
    """Catch a misspelt place, which would silently cut the maze in two."""
    onward: dict[str, set[str]] = {}
    for move in (*maze.moves, *(move for phase in phases for move in phase.moves)):
        onward.setdefault(move.origin, set()).update(move.to)
    reached = {*maze.start, *(name for phase in phases for name in phase.start or ())}
    frontier = list(reached)
    while frontier:
        new = onward.get(frontier.pop(), set()) - reached
        reached |= new
        frontier += new
    for index, move in enumerate(maze.moves):
        if move.origin not in reached:
            raise DescriptionError(
                f"maze.moves[{index}].from: no run can get to {move.origin!r}. "
                "Check its spelling, or add a move that leads there."
            )
