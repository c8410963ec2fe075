"""The tables of a circuit file. `docs/circuit-files.md` explains each key."""

from typing import Annotated, Literal, Self

from pydantic import Field, StrictBool, StringConstraints, model_validator

from basalganglia.anatomy.channels import Pairing, Per, features
from basalganglia.anatomy.parameters import (
    Amplitude,
    Concentration,
    Count,
    Delay,
    Number,
    Rate,
    Release,
    Share,
    Time,
    Voltage,
    Weight,
)
from basalganglia.description import Description

# These names become parts of Brian2 object names, so they cannot be free text.
Name = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9]*(_[a-z0-9]+)*$", max_length=40)]
Coordinate = Annotated[float, Field(ge=-20, le=20)]
Signal = Literal[
    "context", "cue", "sample", "instruction", "available", "place", "worth", "preference",
    "arrival", "outcome", "portion", "reward", "punishment",
]  # fmt: skip
_INSTANTS = ("arrival", "outcome", "portion", "reward", "punishment")

SIGNAL_SUBJECTS: dict[Signal, Per | None] = {
    "context": None,
    "cue": "cue",
    "sample": "cue",
    "instruction": "instruction",
    "available": "action",
    "place": "place",
    "worth": "outcome",
    "preference": "outcome",
    "arrival": "place",
    "outcome": "outcome",
    "portion": "outcome",
    "reward": None,
    "punishment": None,
}
"""What each signal is about. It reaches the channels that stand for that, or else all."""


class Clocks(Description):
    """Time steps."""

    step: Time
    sequence_step: Time
    plasticity_step: Time

    @model_validator(mode="after")
    def _check_multiples(self) -> Self:
        for fine, coarse in (("step", "sequence_step"), ("sequence_step", "plasticity_step")):
            ratio = float(getattr(self, coarse)) / float(getattr(self, fine))
            if round(ratio) < 1 or abs(ratio - round(ratio)) > 1e-9:
                raise ValueError(f"make {coarse} a whole multiple of {fine}")
        return self


class Cell(Description):
    """What all neurons share."""

    rest: Voltage
    threshold: Voltage
    floor: Voltage
    floor_time: Time
    fast_decay: Time
    slow_decay: Time
    dendrite_decay: Time
    rate_window: Time
    lag_stage: Time

    def decay_s(self, receptor: str) -> float:
        """Return the time constant of a receptor's input. A gate follows its source's rate."""
        return float(self.rate_window if receptor == "gate" else getattr(self, f"{receptor}_decay"))

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if not float(self.floor) < float(self.rest) < float(self.threshold):
            raise ValueError("put rest above floor, and threshold above rest")
        return self


class Defaults(Description):
    """What a population has unless it says otherwise."""

    size: Count
    spread: Amplitude
    noise: Amplitude
    membrane_time: Time


class Sense(Description):
    """An input from the world or the body."""

    signal: Signal
    drive: Voltage
    latency: Delay
    duration: Time | None = None

    @model_validator(mode="after")
    def _check_duration(self) -> Self:
        if self.duration is None and self.signal in _INSTANTS:
            raise ValueError(f"{self.signal} is over in an instant. Add a `duration`")
        return self


class Sequence(Description):
    """Time cells, which fire in turn after a `start` input, each for longer than the last."""

    drive: Voltage
    span: Time
    first_width: Time
    widening: Number


class Population(Description):
    """Cells of one kind. With `per`, each cue, action, place and so on has a channel."""

    region: Name
    per: Per | None = None
    mazes_only: StrictBool = False
    bias: Voltage
    size: Count | None = None
    spread: Amplitude | None = None
    noise: Amplitude | None = None
    membrane_time: Time | None = None
    sense: Sense | None = None
    sequence: Sequence | None = None
    dopamine_receptor: Literal["d1", "d2"] | None = None
    dopamine_drive: Voltage | None = None
    variation: Amplitude | None = None
    hypothesis: StrictBool = False
    note: str = ""

    @property
    def needs_places(self) -> bool:
        """Whether it has cells only in a maze."""
        return self.mazes_only or self.per in ("place", "move", "instruction")

    @model_validator(mode="after")
    def _check_inputs(self) -> Self:
        if self.sequence and self.dopamine_drive:
            raise ValueError("give either a sequence or a dopamine_drive, not both")
        if self.dopamine_drive and not self.dopamine_receptor:
            raise ValueError(
                'dopamine acts through a receptor. Add dopamine_receptor = "d1" or "d2"'
            )
        subject = SIGNAL_SUBJECTS[self.sense.signal] if self.sense else None
        if subject and self.per and subject not in features(self.per):
            raise ValueError(f'what it senses differs by {subject}, so write per = "{subject}"')
        return self


class Projection(Description):
    """Synapses from every cell of the source to every cell of the target, channel by channel."""

    receptor: Literal["fast", "slow", "dendrite", "gate", "start", "hasten", "stop"] = "fast"
    channels: Pairing = "same"
    weight: Weight | None = None
    advance: Delay | None = None
    """How far a `hasten` input moves a sequence on, when each cell of its source fires once."""
    plasticity: Name | None = None
    association: Name | None = None
    variation: Share | None = None
    hypothesis: StrictBool = False
    note: str = ""

    @property
    def learns(self) -> bool:
        """Whether a rule changes the weight."""
        return bool(self.plasticity or self.association)

    @property
    def triggers(self) -> bool:
        """Whether it acts on its target's sequence, and so has no weight."""
        return self.receptor in ("start", "hasten", "stop")

    @property
    def carries_current(self) -> bool:
        """Whether a steady input can stand in for its spikes."""
        return not self.triggers and self.receptor != "gate"

    @model_validator(mode="after")
    def _check_weight(self) -> Self:
        if (self.weight is None) != self.triggers:
            fix = "Add" if self.weight is None else "Remove"
            raise ValueError(f"only start, hasten and stop inputs have no weight. {fix} `weight`")
        if (self.advance is None) == (self.receptor == "hasten"):
            fix = "Add" if self.advance is None else "Remove"
            raise ValueError(f"only hasten inputs move a sequence on. {fix} `advance`")
        if self.learns and self.receptor not in ("fast", "slow"):
            raise ValueError('only "fast" and "slow" synapses learn. Remove the rule')
        if self.plasticity and self.association:
            raise ValueError("give either `plasticity` or `association`, not both")
        return self


class DopamineTarget(Description):
    """The dopamine in one region."""

    source: Name
    release: Release


class Dopamine(Description):
    """Release, reuptake, and the resting level against which receptors read them."""

    resting_rate: Rate
    reference: Concentration
    reuptake: Time
    adaptation: Time
    sensor_rise: Time
    sensor_decay: Time
    sensor_affinity: Concentration
    targets: dict[Name, DopamineTarget]

    def bound_at(self, concentration: float) -> float:
        """Return the share of the sensor that holds dopamine at a steady concentration."""
        return concentration / (concentration + float(self.sensor_affinity))


class Prediction(Description):
    """How to read the expected outcome value off a population's rate."""

    population: Name
    resting_rate: Rate
    rate_per_reward: Rate


class Body(Description):
    """How the brain acts on the world."""

    command: Name | None = None
    response: Name | None = None
    movement_time: Delay
    home_cage: Delay
    recovery: Delay
    variation: Number


class Light(Description):
    """Optogenetic light at full strength, as the firing that it adds or could cancel."""

    excitation: Rate
    inhibition: Rate


class Box(Description):
    """Where the wiring diagram draws a population or a region. Equal boxes merge."""

    label: str
    at: tuple[Coordinate, Coordinate]
