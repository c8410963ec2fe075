"""The map in a circuit's synapses, beside the maze that it stands for."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import pandas as pd

from basalganglia.anatomy import Circuit
from basalganglia.anatomy.channels import instructions, is_instructed, scene
from basalganglia.errors import DescriptionError
from basalganglia.experiment.maze import shares
from basalganglia.experiment.runs import Course
from basalganglia.interface import World
from basalganglia.results.tables import Tables

Link = tuple[str, str, str, str]
"""A kind, a place, an action or "", and the place or outcome that it leads to."""

MOVE, BAIT = "move", "bait"
LINK = ["kind", "place", "action", "to"]
_PROJECTIONS = ("prospect.option", "prospect.onward", "goal.prospect")


class _State(NamedTuple):
    """A place by its true name, the sign in it, and the last instruction. Either may be ""."""

    place: str
    sign: str
    instruction: str


def learned_map(tables: Tables) -> pd.DataFrame:
    """Compare each animal's map with the maze. See `Results.learned_map`."""
    recipe, maze = tables.recipe, tables.experiment.maze
    if maze is None:
        raise DescriptionError("learned_map: this experiment has no maze. Run one that has.")
    highest = _highest_weights(recipe.model)
    parts = []
    for subject in recipe.subjects:
        phases = [each for each in tables.experiment.phases_of(subject.group) if each.runs]
        lived = [each for each in phases if not each.probe] or phases
        true = _true_links(lived[-1].course(maze), recipe.world) if lived else {}
        learned = dict(_learned_links(tables.store.read_state(subject.number), highest))
        links = pd.DataFrame(list(learned), columns=LINK).assign(
            learned=list(learned.values()), true=[true.get(link, 0.0) for link in learned]
        )
        parts.append(pd.DataFrame(tables.labels(subject), index=links.index).join(links))
    return pd.concat(parts, ignore_index=True)


def _highest_weights(model: Mapping[str, Any]) -> dict[str, float]:
    found = {}
    if "circuit" in model:
        circuit = Circuit.from_data(model["circuit"], where="model")
        for source, target, projection in circuit.pathways():
            if (name := f"{source}.{target}") in _PROJECTIONS and projection.association:
                found[name] = float(circuit.rule(projection).highest)
    if len(found) < len(_PROJECTIONS):
        raise DescriptionError(
            "learned_map: this model has no map in synapses. Run two_loops, or a circuit that "
            "includes it."
        )
    return found


def _learned_links(
    state: Mapping[str, Any], highest: Mapping[str, float]
) -> Iterator[tuple[Link, float]]:
    for name, full in highest.items():
        strengths = state[f"synapses.{name}:weight"].mean(axis=1) / full
        for label, strength in zip(state[f"synapses.{name}:rows"], strengths, strict=True):
            # Value flows backwards, so a synapse's source is where its link leads.
            source, target = json.loads(label)
            if "outcome" in source:
                # An ordinary portion drives `goal` half as hard as the largest.
                yield (BAIT, target["place"], "", source["outcome"]), 2 * strength
            else:
                yield (MOVE, target["place"], target.get("action", ""), source["place"]), strength


def _true_links(course: Course, world: World) -> dict[Link, float]:
    """Walk the maze. Places that the animal cannot tell apart count equally."""
    maze, told = course.maze, instructions(world)

    def arrivals(chances: Mapping[str, float], last: str) -> dict[_State, float]:
        states = {}
        for name, chance in chances.items():
            place = maze.places.get(name)
            signs = shares(place.cue) if place and place.cue and not place.samples else {"": 1.0}
            for sign, share in signs.items():
                states[_State(name, sign, sign if sign in told else last)] = chance * share
        return states

    def sensed(state: _State) -> str:
        look = maze.look(state.place)
        return scene(world, look, {state.instruction if is_instructed(world, look) else state.sign})

    reached = list(arrivals(course.start, ""))
    totals: dict[Link, float] = defaultdict(float)
    for state in reached:
        if bait := course.baits.get(state.place):
            portion = 2 * bait.amount / (1 + bait.amount)
            totals[BAIT, sensed(state), "", bait.outcome] += bait.probability * portion
        for action, move in course.exits.get(state.place, {}).items():
            ends = arrivals(course.destinations(move), state.instruction)
            reached += [end for end in ends if end not in reached]
            for end, chance in ends.items():
                totals[MOVE, sensed(state), action or "", sensed(end)] += chance
    alike = Counter(map(sensed, reached))
    return {link: total / alike[link[1]] for link, total in totals.items()}
