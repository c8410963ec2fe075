"""Runs one experiment on several models."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from basalganglia.errors import DescriptionError, require_known
from basalganglia.experiment import Experiment
from basalganglia.experiment.fields import repeated
from basalganglia.models import NAMES
from basalganglia.results.comparison import Comparison
from basalganglia.results.folders import claimed
from basalganglia.runner import arguments
from basalganglia.runner.dispatch import check_workers, simulate
from basalganglia.runner.job import prepare
from basalganglia.runner.model import Model, checked_parameters

__all__ = ["Comparison", "compare"]


def compare(
    experiment: str | os.PathLike[str] | Experiment,
    models: "Sequence[Model] | Mapping[str, Model] | None" = None,
    *,
    parameters: Mapping[str, Mapping[str, Any]] | None = None,
    subjects: int | None = None,
    seed: int | None = None,
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    scheduler: Any = None,
    progress: bool = True,
) -> Comparison:
    """Run an experiment on several models. Each meets the same trials in the same order.

    Parameters
    ----------
    experiment
        A shipped name, the path of a file, or an `Experiment`.
    models
        Anything that `run` takes as a model, circuits included, in a list or by a label of your
        own. The default is every textbook model that can run the experiment.
    parameters
        Changes by model, such as ``{"rescorla_wagner": {"beta": 0.2}}``.
    out
        A folder that gets one folder of results for each model.
    subjects, seed, workers, scheduler, progress
        As for `run`.

    Raises
    ------
    DescriptionError
        If a model that you named cannot run the experiment, before any is simulated.

    Examples
    --------
    >>> comparison = compare("second_order", ["rescorla_wagner", "td_csc"], progress=False)
    >>> test = comparison.trials.query("phase == 'test' and trial_type == 'X'")
    >>> test.groupby("model")["prediction"].mean().round(1).to_dict()
    {'rescorla_wagner': -0.5, 'td_csc': 0.2}
    """
    check_workers(workers, scheduler)
    folder = arguments.out_folder(out)
    described, _ = arguments.experiment_and_name(experiment)
    labelled = _labelled(NAMES if models is None else models)
    parameters = checked_parameters(parameters)
    for label in parameters:
        require_known(label, labelled, kind="model", where="parameters")
    jobs, refused = {}, {}
    for label, model in labelled.items():
        own = parameters.get(label)
        try:
            jobs[label] = prepare(
                experiment, model, subjects=subjects, seed=seed, parameters=own,
                out=None if folder is None else folder / _folder_name(label),
            )  # fmt: skip
        except DescriptionError as refusal:
            if models is not None or own:
                raise
            refused[label] = str(refusal)
    if not jobs:
        # Of the models that act or of those that predict, only one kind had a chance.
        nearest = "q_learning" if described.actions or described.maze else "rescorla_wagner"
        raise DescriptionError(f"No textbook model can run this. {refused[nearest]}")
    with claimed(folder, "comparison", {"experiment": described.to_data()}):
        simulate(list(jobs.values()), workers=workers, scheduler=scheduler, progress=progress)
    return Comparison({label: job.results() for label, job in jobs.items()}, refused)


def _labelled(models: "Sequence[Model] | Mapping[str, Model]") -> "dict[str, Model]":
    if isinstance(models, str) or not isinstance(models, Sequence | Mapping) or not models:
        raise DescriptionError(
            f'models: got {models!r}. Give a list, such as ["td_csc", "kalman"].'
        )
    if isinstance(models, Mapping):
        pairs = [(str(label), model) for label, model in models.items()]
    else:
        pairs = [(_label(model), model) for model in models]
    if (name := repeated(_folder_name(label).lower() for label, _ in pairs)) is not None:
        raise DescriptionError(
            f"models: two are called {name!r}. List each once or, in Python, label them: "
            '{"slow": first, "fast": second}.'
        )
    return dict(pairs)


def _label(model: "Model") -> str:
    if isinstance(model, str | os.PathLike):
        return Path(model).stem
    return str(getattr(model, "name", None) or type(model).__name__)


def _folder_name(label: str) -> str:
    return re.sub(r"[^\w-]", "_", label) or "_"
