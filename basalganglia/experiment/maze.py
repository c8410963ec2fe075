"""A maze, or any other finite decision task: places, and the moves between them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from basalganglia.description import Description
from basalganglia.errors import DescriptionError, require_known
from basalganglia.experiment import limits
from basalganglia.experiment.fields import (
    Count,
    Duration,
    Fraction,
    FrozenTable,
    Name,
    SomeNames,
    Table,
)

ROUNDING = 0.002
"""How far from 1 probabilities may add up, so that thirds can be written as 0.333."""

Reference = tuple[str, str, str | None]
"""Where a name is used, its kind, and the name."""


def _certain(written: object) -> object:
    return {written: 1} if isinstance(written, str) else written


def _add_up(chances: Mapping[str, float]) -> Mapping[str, float]:
    total = math.fsum(chances.values())
    if abs(total - 1) > ROUNDING:
        raise ValueError(f"the probabilities add up to {total:g}. Make them add up to 1")
    return chances


Chances = Annotated[Table[Fraction], BeforeValidator(_certain), AfterValidator(_add_up)]
"""One name, or a table of names and their probabilities."""


def shares(chances: Mapping[str, float]) -> dict[str, float]:
    """Return the possible names, with probabilities that add up to exactly 1."""
    total = math.fsum(chances.values())
    return {name: chance / total for name, chance in chances.items() if chance > 0}


class Move(Description):
    """Where an `action`, or each of several, leads `from` a place.

    A move with no action happens by itself, which makes a delay. Its `outcome`, such as a cost,
    comes as it starts. The animal arrives after `duration`, by default the maze's `move_time`.
    """

    origin: Name = Field(alias="from")
    actions: SomeNames | None = Field(None, alias="action")
    to: Chances
    duration_s: Duration | None = Field(None, alias="duration")
    outcome: Name | None = None


class Place(Description):
    """What the animal senses in a place.

    Places that have the same `looks_like` are hidden states: it senses only that name. One `cue`
    is drawn on each arrival, and stays on until the animal moves. With `samples`, that many are
    drawn and shown in turn, and only then can it move.
    """

    looks_like: Name | None = None
    cue: Chances | None = None
    samples: Count | None = None

    @model_validator(mode="after")
    def _check_samples(self) -> Self:
        if self.samples is not None and self.cue is None:
            raise DescriptionError("cue: missing. Add the cues that the samples are drawn from.")
        limits.require_within(
            self.samples or 0, limits.CUE_SAMPLES_PER_PLACE, what="samples", where="samples",
            fix="Use fewer",
        )  # fmt: skip
        return self


Exits = dict[str, dict[str | None, Move]]
"""The moves out of each place, by action. The action of a move that happens by itself is None."""


def exits_of(moves: Sequence[Move]) -> Exits:
    """Index `moves`, and refuse two that contradict each other."""
    exits: Exits = {}
    for index, move in enumerate(moves):
        ways = exits.setdefault(move.origin, {})
        for action in move.actions or (None,):
            if action in ways:
                raise DescriptionError(
                    f"moves[{index}]: {move.origin!r} already has this move. List it once. For "
                    "several destinations, write to = { here = 0.7, there = 0.3 }."
                )
            ways[action] = move
        if None in ways and len(ways) > 1:
            raise DescriptionError(
                f"moves[{index}]: {move.origin!r} has moves with an action and one without, which "
                "would happen by itself. Give every move out of it an action."
            )
    return exits


def move_references(moves: Sequence[Move], where: str) -> Iterator[Reference]:
    """Yield each use of an action or outcome in `moves`."""
    for index, move in enumerate(moves):
        for action in move.actions or ():
            yield f"{where}.moves[{index}].action", "action", action
        yield f"{where}.moves[{index}].outcome", "outcome", move.outcome


class Maze(Description):
    """Places joined by `moves`. A run goes from `start` to a place that has no moves.

    The animal stays there for `goal_time`. A sample lasts `sample_time`, and `sample_gap` follows.

    Examples
    --------
    >>> arms = [{"from": "stem", "action": side, "to": f"{side} arm"} for side in ("left", "right")]
    >>> Maze(start="stem", moves=arms).offers
    {'stem': ('left', 'right'), 'left arm': (), 'right arm': ()}
    """

    start: Chances
    moves: tuple[Move, ...]
    places: Table[Place] = FrozenTable()
    move_time_s: Duration = Field(1.0, alias="move_time")
    goal_time_s: Duration = Field(2.0, alias="goal_time")
    sample_time_s: Duration = Field(0.4, alias="sample_time")
    sample_gap_s: Duration = Field(0.1, alias="sample_gap")

    @property
    def names(self) -> tuple[str, ...]:
        """Every place, in the order in which the moves first name them."""
        return tuple(dict.fromkeys(name for move in self.moves for name in (move.origin, *move.to)))

    @property
    def offers(self) -> dict[str, tuple[str, ...]]:
        """Each place as the animal senses it, with the actions that it offers."""
        offers: dict[str, dict[str, None]] = {self.look(name): {} for name in self.names}
        for move in self.moves:
            offers[self.look(move.origin)] |= dict.fromkeys(move.actions or ())
        return {look: tuple(actions) for look, actions in offers.items()}

    def look(self, name: str) -> str:
        """Return what the animal senses of the place `name`."""
        place = self.places.get(name)
        return name if place is None or place.looks_like is None else place.looks_like

    def references(self) -> Iterator[Reference]:
        """Yield each use of a cue, action or outcome."""
        yield from move_references(self.moves, "maze")
        for name, place in self.places.items():
            for cue in place.cue or ():
                yield f"maze.places.{name}.cue", "cue", cue

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.moves:
            raise DescriptionError("moves: there are none. Add at least one move.")
        names = set(self.names)
        limits.require_within(
            len(names), limits.NAMES, what="places", where="moves", fix="Use fewer"
        )
        exits_of(self.moves)
        for key, used in (("start", self.start), ("places", self.places)):
            for name in used:
                require_known(name, names, kind="place", where=key)
        return self
