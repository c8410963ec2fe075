"""The channels that a world gives a population, and which channels belong together."""

from collections.abc import Collection
from typing import Literal

from basalganglia.interface import World

Per = Literal["cue", "action", "outcome", "place", "move", "instruction"]
Pairing = Literal["same", "others", "all"]
Channel = dict[str, str]
"""What a channel stands for, such as ``{"place": "start", "action": "left"}``."""


def features(per: Per | None) -> tuple[str, ...]:
    """Return the keys of a kind of channel. A move is an action in a place."""
    if per is None:
        return ()
    return ("place", "action") if per == "move" else (per,)


def channels_in(world: World, per: Per | None) -> list[Channel]:
    """List the channels of one kind."""
    if per is None:
        return [{}]
    if per in ("place", "move"):
        offers = {
            name: actions
            for place, actions in world.places.items()
            for name in scenes(world, place).values()
        }
        if per == "place":
            return [{"place": name} for name in offers]
        return [{"place": name, "action": each} for name in offers for each in offers[name]]
    names = {
        "cue": world.cues,
        "action": world.actions,
        "outcome": world.outcomes,
        "instruction": instructions(world),
    }
    return [{per: name} for name in names[per]]


def instructions(world: World) -> tuple[str, ...]:
    """List the signs that could have been another."""
    return tuple(dict.fromkeys(x for signs in world.signs.values() if signs[1:] for x in signs))


def is_instructed(world: World, place: str) -> bool:
    """Tell whether a place has no sign and no choice, as a goal has.

    It then has a channel for each instruction that may have led to it. So the arm that a tone
    rewards can differ from the one that it does not.
    """
    return place not in world.signs and not world.places.get(place)


def scenes(world: World, place: str) -> dict[str, str]:
    """Name a place's channels, by the cue that tells each apart. The plain place's is ""."""
    cues = instructions(world) if is_instructed(world, place) else world.signs.get(place, ())
    return {"": place} | {cue: f"{place} + {cue}" for cue in cues}


def scene(world: World, place: str, cues: Collection[str]) -> str:
    """Name the channel of a place that goes with `cues`."""
    return next((name for cue, name in scenes(world, place).items() if cue in cues), place)


def by_instruction(world: World, channels: list[Channel]) -> list[Channel]:
    """Return `channels` as an instruction's cells meet them: with the one that each follows."""
    follows = {
        name: {"instruction": cue}
        for place in world.places
        if is_instructed(world, place)
        for cue, name in scenes(world, place).items()
    }
    return [follows.get(channel.get("place", ""), channel) for channel in channels]


def paired(source: Channel, target: Channel, pairing: Pairing = "same") -> bool:
    """Tell whether two channels connect.

    ``same`` joins channels that agree in all they share. ``others`` joins rivals, which differ in
    the last thing they share and in nothing else: a move's rivals are the place's other moves.
    """
    agree = [name == target[key] for key, name in source.items() if key in target]
    if pairing == "others":
        return all(agree[:-1]) and agree[-1:] == [False]
    return pairing == "all" or all(agree)
