"""A phase that plays recorded sessions. It holds their events, so a recipe needs no other file."""

from collections.abc import Iterator
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, StrictStr, model_validator

from basalganglia.description import Description
from basalganglia.experiment.fields import Duration, Group, Name

ANIMAL = "animal"
"""The factor whose levels are the subjects of the log."""
CLOCK_DECIMALS = 6


class Code(Description):
    """One kind of event. A ``logged`` one, such as a lick, is listed but reaches no model."""

    kind: Literal["cue_on", "cue_off", "outcome", "logged"]
    name: Name


class RecordedSession(Description):
    """The events of one session, which starts at `origin_s` on the clock of its log."""

    label: StrictStr = ""
    origin_s: float = 0.0
    duration_s: Duration = Field(alias="duration")
    events: StrictStr = Field(repr=False)
    """Three numbers for each: seconds from the origin, position in `codes`, and amount.

    As one text, a million events are copied, hashed and saved in milliseconds.
    """

    def rows(self) -> NDArray[np.float64]:
        """Return `events` as three columns."""
        return np.fromstring(self.events, sep=" ").reshape(-1, 3)


class Replay(Description):
    """Recorded sessions by animal, in order. A log that names no animal has the one key ``""``.

    An outcome belongs to the trial of a cue that ended at most `trial_gap` before it.
    """

    codes: tuple[Code, ...]
    sessions: dict[str, tuple[RecordedSession, ...]]
    trial_gap_s: Duration = Field(alias="trial_gap")

    def of(self, group: Group) -> tuple[RecordedSession, ...]:
        """List the sessions that `group` gets."""
        return self.sessions.get(group.get(ANIMAL, ""), ())

    def references(self) -> Iterator[tuple[str, str, str]]:
        """Yield the place, kind and name of each use of a cue or outcome."""
        for index, code in enumerate(self.codes):
            if code.kind != "logged":
                yield f"replay.codes[{index}].name", code.kind.split("_")[0], code.name

    @model_validator(mode="after")
    def _check_events(self) -> Self:
        for session in (each for sessions in self.sessions.values() for each in sessions):
            times_s, codes, amounts = session.rows().T
            in_order = np.diff(times_s, prepend=0, append=session.duration_s) >= 0
            known = np.isin(codes, np.arange(len(self.codes)))
            if not (in_order.all() and known.all() and np.isfinite(amounts).all()):
                raise ValueError(
                    f"the events of session {session.label!r} are out of order or unknown. "
                    "Make the experiment with replay_experiment()"
                )
        return self
