"""The entry point: check the arguments, read the data, fit, and write the tables."""

import hashlib
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from basalganglia.errors import DescriptionError
from basalganglia.experiment import limits
from basalganglia.experiment.fields import duration_argument
from basalganglia.logs import write_csv
from basalganglia.logs.table import Source
from basalganglia.results import Results
from basalganglia.results.folders import claimed
from basalganglia.runner import arguments
from basalganglia.runner.model import checked_parameters
from basalganglia.studies.fitting.candidates import CHOICE_MODELS, candidates, model_names
from basalganglia.studies.fitting.choices import Choices, choices_in, read_choices
from basalganglia.studies.fitting.curve_likelihood import TD_MODELS
from basalganglia.studies.fitting.curves import Curve, read_curves
from basalganglia.studies.fitting.estimation import STARTS, Fit, estimate

MOST_STARTS = 1_000
LONGEST_CUE_S = 600
CUE_DURATION = "1 s"


def fit(
    data: "Source | Sequence[Source] | Results",
    model: str | Iterable[str] = "q_learning",
    *,
    columns: Mapping[str, str] | None = None,
    only: Mapping[str, str] | None = None,
    parameters: Mapping[str, Any] | None = None,
    free: Collection[str] = (),
    missed: Collection[str] | None = None,
    reset: bool = False,
    block: int = 1,
    always_rewarded: bool = False,
    cue_duration: str = CUE_DURATION,
    starts: int = STARTS,
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    progress: bool = True,
) -> Fit:
    """Fit models to each subject's choices or conditioning curve, by maximum likelihood.

    Parameters
    ----------
    data
        A CSV file, a folder or list of them, a data frame, or the `Results` of a bandit or
        two-step task. Choices need the columns ``choice`` and ``reward``, and in a two-step task
        ``state`` and ``second_choice``. Curves need ``response`` and ``reward``, and may have
        ``cue`` and a named ``outcome``. Either may have ``subject``, ``session`` and ``trial``.
    model
        The name of a textbook model, or several to compare.
    columns
        Your names for those columns, as in ``{"choice": "lever"}``.
    only
        Keeps the rows that have these values, by your column names.
    parameters, free
        Parameters to hold at a value, and ones to fit besides the usual.
    missed
        The labels of a missed choice, besides an empty cell. The default is -1 and words such as
        ``timeout``, if they are never rewarded.
    reset
        Whether choices are learned from nothing in each session.
    block
        How many trials each row of a curve is the mean of.
    always_rewarded
        Whether every trial of a curve was rewarded, so that no such column is needed.
    cue_duration
        For the TD models. The outcome comes as the cue ends.
    starts
        How many searches to make for each subject.
    out
        The folder to write `fits.csv`, `comparison.csv` and `trials.csv` into.
    workers, progress
        As in `run`.

    Examples
    --------
    >>> fit("choices.csv", ["q_learning", "actor_critic"]).comparison  # doctest: +SKIP
    """
    names, folder = model_names(model), arguments.out_folder(out)
    arguments.optional_number(workers, "workers", least=1)
    starts = arguments.whole_number(starts, "starts", least=1)
    limits.require_within(starts, MOST_STARTS, what="starts", where="starts", fix="Use fewer")
    cue_duration_s = duration_argument(cue_duration, "cue_duration")
    limits.require_within(
        cue_duration_s, LONGEST_CUE_S, what="seconds", where="cue_duration", fix="Check its unit"
    )
    if not set(names) & set(TD_MODELS):
        _refuse(names[0], cue_duration=cue_duration != CUE_DURATION)
    data = choices_in(data) if isinstance(data, Results) else data
    subjects: Mapping[str, Choices | Curve]
    if names[0] in CHOICE_MODELS:
        _refuse(names[0], block=block != 1, always_rewarded=always_rewarded)
        missed = [missed] if isinstance(missed, str | int) else missed
        subjects = read_choices(data, columns or {}, only or {}, missed, reset)
    else:
        _refuse(names[0], missed=missed is not None, reset=reset)
        block = arguments.whole_number(block, "block", least=1)
        subjects = read_curves(
            data, columns or {}, only or {}, block, always_rewarded, cue_duration_s
        )
    if not any(each.observations for each in subjects.values()):
        raise DescriptionError("data: every trial is missed or empty. Check the columns.")
    chosen = candidates(names, subjects, free, checked_parameters(parameters))

    identity = {"data": _fingerprint(subjects), "models": chosen, "starts": starts}
    with claimed(folder, "fit", identity):
        result = estimate(subjects, chosen, starts=starts, workers=workers, progress=progress)
        if folder is not None:
            for name, table in result._asdict().items():
                write_csv(table, folder / f"{name}.csv")
    return result


def _refuse(model: str, **given: bool) -> None:
    for option in (option for option, used in given.items() if used):
        raise DescriptionError(f"{option}: does not apply to {model}. Leave it out.")


def _fingerprint(subjects: Mapping[str, Choices | Curve]) -> str:
    digest = hashlib.sha256()
    for name, data in subjects.items():
        for part in (name, *data):
            digest.update(np.asarray(part).tobytes())
    return digest.hexdigest()
