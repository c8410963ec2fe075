"""The folder of an export. It holds the run's recipe, which tells whose files these are."""

import os
from pathlib import Path

import joblib
import pandas as pd

from basalganglia.errors import DescriptionError, require_known
from basalganglia.exports import csv, nwb
from basalganglia.exports.sessions import Session, sessions
from basalganglia.logs.drafts import replacing
from basalganglia.results import Results
from basalganglia.results.folders import CHOOSE_ANOTHER, make_folder
from basalganglia.results.store import RECIPE
from basalganglia.runner import arguments

_FILES_PER_WORKER = 40
"""Starting a process costs about as much as writing this many small NWB files."""


def export(
    results: Results | str | os.PathLike[str],
    to: str,
    out: str | os.PathLike[str],
    *,
    workers: int | None = None,
) -> pd.DataFrame:
    """Write a run as CSV or NWB, and list the files.

    Parameters
    ----------
    results
        Results, or the folder that holds them.
    to
        ``"csv"`` for one file per table, or ``"nwb"`` for one file per animal and session.
    out
        The folder to write. Files that are not this run's export are never overwritten.
    workers
        How many processes write NWB files. The default is up to one per core.

    Returns
    -------
    pandas.DataFrame
        One row per file: its `path`, with its `table`, or its `subject`, `phase` and `session`.

    Examples
    --------
    >>> export("runs/yin2004", "csv", "tables")  # doctest: +SKIP
    """
    to = str(to).lower()
    require_known(to, ("csv", "nwb"), kind="format", where="to")
    folder = arguments.path(out, "out", "the path of a folder")
    workers = arguments.optional_number(workers, "workers", least=1)
    results = arguments.results(results)
    files = csv.files(results) if to == "csv" else nwb.files(results)
    files["path"] = [folder / name for name in files["path"]]
    _claim(folder, results, list(files["path"]))
    if to == "csv":
        for table, path in files[["table", "path"]].itertuples(index=False):
            csv.write(path, results, table)
    else:
        processes = workers or min(joblib.cpu_count(), 1 + len(files) // _FILES_PER_WORKER)
        joblib.Parallel(n_jobs=processes, max_nbytes=None)(
            joblib.delayed(_write_nwb)(path, session)
            for path, session in zip(files["path"], sessions(results), strict=True)
        )
    return files


def _claim(folder: Path, results: Results, paths: list[Path]) -> None:
    ours, recipe = (results.folder / RECIPE).read_bytes(), folder / RECIPE
    same_run = recipe.is_file() and recipe.read_bytes() == ours
    # A run's own folder has the recipe too, but no export vouches for the other files in it.
    if same_run and not (folder / "subjects").exists():
        return
    for path in paths if same_run else (recipe, *paths):
        if path.exists():
            whose = "that would be overwritten" if same_run else "that is not this run's"
            raise DescriptionError(f"{folder}: holds a {path.name} {whose}. {CHOOSE_ANOTHER}")
    make_folder(folder)
    with replacing(recipe) as draft:
        draft.write_bytes(ours)


def _write_nwb(path: Path, session: Session) -> None:
    with replacing(path) as draft:
        nwb.write(draft, session)
