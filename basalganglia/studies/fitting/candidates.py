"""Which models can be fitted, and which of their parameters are free or held."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from basalganglia import models
from basalganglia.errors import DescriptionError, require_known
from basalganglia.studies.fitting import choice_likelihood, curve_likelihood
from basalganglia.studies.fitting.choices import Choices
from basalganglia.studies.fitting.curves import Curve

CHOICE_MODELS = choice_likelihood.MODELS
CURVE_MODELS = tuple(curve_likelihood.PARAMETERS)
_NO_LIKELIHOOD = {
    "dyna": "it learns from random replays that no one sees",
    "arbitration": "its choices jump when one system takes over from the other",
    "belief_td": "it has to be told the task's hidden states",
}


class Candidate(NamedTuple):
    """A model, with the parameters to fit and those to hold."""

    model: str
    free: list[str]
    fixed: dict[str, Any]


def model_names(model: str | Iterable[str]) -> list[str]:
    """Check the names of the models to fit."""
    several = isinstance(model, Iterable) and not isinstance(model, str)
    given = model if several else str(model).split(",")
    names = list(dict.fromkeys(str(name).strip().lower() for name in given))
    for name in names or [""]:
        if name in _NO_LIKELIHOOD:
            raise DescriptionError(
                f"model: {name} cannot be fitted, since {_NO_LIKELIHOOD[name]}. "
                f"Choose from: {', '.join(CHOICE_MODELS)}."
            )
        require_known(name, CHOICE_MODELS + CURVE_MODELS, kind="model to fit", where="model")
    if len({name in CHOICE_MODELS for name in names}) > 1:
        raise DescriptionError(
            "model: some of these explain choices and others responses to cues. Fit them apart."
        )
    return names


def candidates(
    names: Sequence[str],
    subjects: Mapping[str, Choices | Curve],
    free: Collection[str],
    parameters: Mapping[str, Any],
) -> list[Candidate]:
    """Give each model those of the `free` and fixed `parameters` that it has."""
    two_step = any(isinstance(each, Choices) and each.states for each in subjects.values())
    free = [free] if isinstance(free, str) else free
    lists = {name: adjustable(name, two_step) for name in names}
    known = {key for _, every in lists.values() for key in every}
    for where, keys in (("free", free), ("parameters", parameters)):
        for key in keys:
            require_known(key, known, kind="parameter that acts on these data", where=where)
    for key in set(free) & set(parameters):
        raise DescriptionError(f"free: {key} is also set to a value. Keep one of the two.")
    chosen = []
    for name, (usual, every) in lists.items():
        agent = models.named(name)(**{key: parameters[key] for key in every if key in parameters})
        fixed = {key: getattr(agent, key) for key in every if key in parameters}
        for key in (key for key, value in fixed.items() if isinstance(value, dict)):
            raise DescriptionError(f"parameters, {key}: a fit has one for all cues. Give a number.")
        fitted = [key for key in every if key in (*usual, *free) and key not in fixed]
        chosen.append(Candidate(name, fitted, fixed))
    return chosen


def adjustable(model: str, two_step: bool) -> tuple[list[str], list[str]]:
    """List the parameters that are fitted by default, and all that change the likelihood."""
    if model in CURVE_MODELS:
        usual = {
            "rescorla_wagner": ["alpha"],
            "kalman": ["diffusion_variance", "noise_variance"],
        }.get(model, ["learning_rate", "attention_rate"])
        every = list(curve_likelihood.PARAMETERS[model])
    else:
        usual = ["learning_rate", "inverse_temperature"]
        every = [*usual, "perseveration", "actor_rate"]
        if two_step:
            usual += ["trace_decay", "weight"]
            every = list(choice_likelihood.PARAMETERS)
    every = [key for key in every if key in models.named(model).declared()]
    return [key for key in usual if key in every], every
