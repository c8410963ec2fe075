"""What the findings that are tried on many textbook models share."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from basalganglia.claims import Claim, Measure, Run
from basalganglia.claims.claim import Mark

TRIAL_LEVEL = ("rescorla_wagner", "pearce_hall", "mackintosh", "kalman")
REAL_TIME = ("td_presence", "td_csc", "td_microstimulus")
MODEL_FREE = ("actor_critic", "q_learning", "sarsa")
CONTROL = (*MODEL_FREE, "model_based", "dyna", "successor", "hybrid", "arbitration")
CHAPTER = "Sutton & Barto's chapter on psychology"
SLIDES = "Niv's slides"


def row(
    name: str,
    finding: str,
    source: str,
    check: Callable[..., Iterable[Measure]],
    models: Sequence[str],
    *,
    runs: str | Sequence[Run] | None = None,
    fails: Sequence[str] = (),
    mark: Mark = "built in",
    parameters: Mapping[str, Any] | None = None,
    own: Mapping[str, Mapping[str, Any]] | None = None,
    note: str = "",
) -> list[Claim]:
    """Return one row of the matrix. By default it runs the protocol called `name`.

    Every model gets `parameters`, and those named in `own` get theirs too. The note says so.
    """
    runs = [Run(runs or name)] if isinstance(runs, str | None) else runs
    given = {model: {**(parameters or {}), **(own or {}).get(model, {})} for model in models}
    changes = [_listed(parameters)] if parameters else []
    for each in dict.fromkeys(map(_listed, (own or {}).values())):
        whose = (f"`{model}`" for model, theirs in (own or {}).items() if _listed(theirs) == each)
        changes.append(f"{each} for {', '.join(whose)}")
    note = f"{note} Run with {'; '.join(changes)}.".strip() if changes else note
    claim = Claim(
        name=name, finding=finding, source=source, runs=runs, check=check, mark=mark, note=note
    )
    return claim.across({model: "fails" if model in fails else mark for model in models}, given)


def but(models: Sequence[str], *exceptions: str) -> list[str]:
    """Return `models` without the `exceptions`."""
    return [model for model in models if model not in exceptions]


def _listed(parameters: Mapping[str, Any]) -> str:
    return ", ".join(f"`{key}` = {value}" for key, value in parameters.items())
