"""Reads the rows of one or many files, and puts each subject's in the order they happened."""

import os
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from basalganglia.errors import DescriptionError, require_known
from basalganglia.experiment import limits
from basalganglia.experiment.fields import LARGEST_NUMBER
from basalganglia.logs import UserTable, read_table
from basalganglia.logs.labels import one_spelling, session_ranks
from basalganglia.logs.table import Source

ORDER = ("subject", "session", "trial")


def read_rows(
    data: "Source | Sequence[Source]",
    needed: Sequence[str],
    optional: Sequence[str],
    columns: Mapping[str, str],
    only: Mapping[str, str],
    read: Callable[[UserTable], dict[str, Any]],
) -> pd.DataFrame:
    """Return `subject`, `session` (from 0), `trial` (NaN if unnumbered) and what `read` gives.

    A column that the user named is needed. Without a subject column, each file is a subject.
    """
    known = (*ORDER, *needed, *optional)
    for key in columns:
        require_known(key, known, kind="column of these data", where="columns")
    names = {key: columns.get(key, key) for key in known}
    wanted = {key: name for key, name in names.items() if key in needed or key in columns}
    wanted |= {f"only {name}": name for name in only}
    # A default name gives way if the user has put that column to another use.
    spare = {key: name for key, name in names.items() if name not in wanted.values()}
    parts: list[pd.DataFrame] = []
    for name, source in _sources(data).items():
        table = read_table(source, wanted, spare)
        if parts and (odd := set(parts[0].attrs) ^ {key for key in known if key in table}):
            raise DescriptionError(
                f"{table.where}: only some files have the column {names[odd.pop()]!r}. "
                "Give them all the same columns."
            )
        part = pd.DataFrame(_order(table, name) | read(table))
        for column, level in only.items():
            labels = table.labels(f"only {column}")
            levels = [each.casefold() for each in labels.categories]
            require_known(str(level).casefold(), levels, kind=column, where=f"{table.where}, only")
            part = part[labels.codes[part.index] == levels.index(str(level).casefold())]
        part.attrs = {key: True for key in known if key in table}
        parts.append(part)
    rows = pd.concat(parts, ignore_index=True)
    if rows.empty:
        raise DescriptionError("only: no row has all of these values. Give fewer.")
    limits.require_within(
        rows["subject"].nunique(), limits.SUBJECTS, what="subjects",
        where=f"column {names['subject']!r}", fix="Check that it is the right column",
    )  # fmt: skip
    return _in_order(rows)


def amounts(table: UserTable, key: str, *, allow_missing: bool = False) -> NDArray[np.float64]:
    """Read a column of rewards or responses."""
    values = table.numbers(key, allow_missing=allow_missing)
    table.refuse(key, np.abs(values) >= LARGEST_NUMBER, f"Keep it below {LARGEST_NUMBER:,}.")
    return values


def folded(label: object) -> str:
    """Reduce an option or cue to what stays the same however it is typed."""
    return unicodedata.normalize("NFKC", str(label)).casefold().strip().removesuffix(".")


def _sources(data: "Source | Sequence[Source]") -> dict[str, Source]:
    """Name each table. A folder stands for its CSV files."""
    if isinstance(data, pd.DataFrame):
        return {"1": data}
    given = [data] if isinstance(data, str | os.PathLike) else data
    if not isinstance(given, Sequence) or not all(isinstance(g, str | os.PathLike) for g in given):
        raise DescriptionError("data: give a CSV file, a folder or list of them, or a data frame.")
    paths = [
        found
        for path in map(Path, given)
        for found in (sorted(path.glob("[!.~]*.[cC][sS][vV]")) if path.is_dir() else [path])
    ]
    if not paths:
        raise DescriptionError(f"{', '.join(map(str, given)) or 'data'}: no CSV file. Give one.")
    if len({path.resolve() for path in paths}) < len(paths):
        raise DescriptionError("data: a file is given twice. Give each once.")
    # Files may be one subject's sessions, and the alphabet puts rat1_day10 before rat1_day2.
    if paths == sorted(paths):
        paths.sort(key=_as_counted)
    distinct = len({path.stem for path in paths}) == len(paths)
    return {path.stem if distinct else str(path): path for path in paths}


def _as_counted(path: Path) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(30), str(path))


def _order(table: UserTable, name: str) -> dict[str, Any]:
    return {
        "subject": table.labels("subject") if "subject" in table else np.full(len(table), name),
        "session": table.labels("session") if "session" in table else "",
        "trial": table.numbers("trial") if "trial" in table else np.nan,
    }


def _in_order(rows: pd.DataFrame) -> pd.DataFrame:
    """Sort by subject, session and trial, so that a sheet sorted by another column does no harm.

    Sessions that do not count up stay in the order of the file. So do all of a subject's rows if
    its trial numbers start again within a session.
    """
    rows = rows.assign(**{key: one_spelling(rows[key]) for key in ("subject", "session")})
    subject, session = pd.factorize(rows["subject"])[0], session_ranks(rows)
    kind = pd.factorize(rows["cue"])[0] if "cue" in rows else 0
    keys = pd.DataFrame({"subject": subject, "session": session, "at": rows["trial"], "kind": kind})
    restarts = keys.duplicated().groupby(subject).transform("any")
    order = np.lexsort((rows["trial"].mask(restarts, 0), session, subject))
    return rows.assign(session=session).iloc[order].reset_index(drop=True)
