"""The folder that holds a run.

An animal is written into a folder of its own under ``unfinished/``, which is renamed into
``subjects/`` when it is whole. So a run that stops at any moment leaves only whole animals.
"""

import errno
import hashlib
import json
import os
import shutil
import tempfile
import uuid
import weakref
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from basalganglia.errors import DescriptionError
from basalganglia.results.folders import held, write_record
from basalganglia.results.recipe import FORMAT_VERSION, Recipe
from basalganglia.results.writer import SCHEMAS

RECIPE = "recipe.json"
_MANIFEST = "manifest.json"
_STATE = "state.npz"
_FILES = (*(f"{table}.parquet" for table in SCHEMAS), _STATE)
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_FINISH = "Repeat the run with the same arguments to simulate what is missing."


class Store:
    """Reads and writes the animals of the run whose recipe has `digest`."""

    def __init__(self, folder: Path, digest: str) -> None:
        self.folder = folder.absolute()
        self.digest = digest
        self._seen_whole: set[tuple[int, str, int, int]] = set()

    def __reduce__(self) -> tuple[Any, ...]:
        # Each animal's task carries the store, so it must not grow with the number of animals.
        return Store, (self.folder, self.digest)

    @classmethod
    def temporary(cls, digest: str) -> "Store":
        """Make a folder that is deleted with the returned object."""
        store = cls(Path(tempfile.mkdtemp(prefix="basalganglia-")), digest)
        weakref.finalize(store, shutil.rmtree, store.folder, ignore_errors=True)
        return store

    @property
    def unfinished(self) -> Path:
        """The folder of the animals that are being written."""
        return self.folder / "unfinished"

    @contextmanager
    def claim(self, recipe: Recipe) -> Iterator[None]:
        """Hold the folder for writing. It must be new, empty or of this same run."""
        record = self.folder / RECIPE
        with held(record, "run", recipe.identity(), lambda: read_recipe(self.folder).identity()):
            try:
                self._prepare(recipe)
                yield
            except OSError as error:
                if error.errno not in _NO_ROOM:
                    raise
                raise DescriptionError(
                    f"{self.folder}: no room to write ({os.strerror(error.errno)}). Free some "
                    "space and repeat the run. With out, the animals that were finished are kept."
                ) from None
            finally:
                shutil.rmtree(self.unfinished, ignore_errors=True)

    def _prepare(self, recipe: Recipe) -> None:
        if not (self.folder / RECIPE).exists():
            write_record(self.folder / RECIPE, recipe.to_data())
        shutil.rmtree(self.unfinished, ignore_errors=True)
        self.unfinished.mkdir(exist_ok=True)
        (self.folder / "subjects").mkdir(exist_ok=True)

    @contextmanager
    def writing(self, number: int) -> Iterator[Path]:
        """Give a folder to fill with one animal's files, and publish it if nothing fails."""
        draft = self.unfinished / uuid.uuid4().hex
        draft.mkdir()
        yield draft
        manifest = json.dumps(self._manifest(number, draft))
        (draft / _MANIFEST).write_text(manifest, encoding="utf-8")
        shutil.rmtree(self._subject(number), ignore_errors=True)
        draft.rename(self._subject(number))

    def is_whole(self, number: int) -> bool:
        """Tell whether an animal's files are all there, and as they were written."""
        try:
            self.require_whole(number)
        except DescriptionError:
            return False
        return True

    def require_whole(self, number: int) -> None:
        """Raise `DescriptionError` unless an animal's files are as they were written."""
        folder = self._subject(number)
        if not folder.is_dir():
            raise DescriptionError(f"{self.folder}: subject {number} is unfinished. {_FINISH}")
        written = _read_manifest(folder)
        with _reading(folder):
            found = self._manifest(number, folder)
        for key, value in found.items():
            if written.get(key) != value:
                problem = f"{key} is damaged" if key in _FILES else "it does not match the recipe"
                raise DescriptionError(f"{folder}: {problem}. {_FINISH}")

    def read_table(self, number: int, table: str, filters: Any = None) -> pa.Table:
        """Read one animal's rows of a table."""
        path = self._verified(number, f"{table}.parquet")
        with _reading(path):
            if filters is None:
                # For a small file this is several times faster than the reader that can filter.
                with pq.ParquetFile(path, page_checksum_verification=True) as file:
                    return file.read(use_threads=False)
            return pq.read_table(
                path, filters=filters, partitioning=None, page_checksum_verification=True
            )

    def count_rows(self, number: int, table: str, filters: Any = None) -> int:
        """Count what `read_table` would give, in little memory. Without filters, at once."""
        path = self._verified(number, f"{table}.parquet")
        with _reading(path):
            if filters is None:
                return int(pq.read_metadata(path).num_rows)
            from pyarrow.dataset import dataset  # Slow to import, and only filters need it.

            return int(dataset(path).count_rows(pq.filters_to_expression(filters)))

    def read_state(self, number: int) -> dict[str, NDArray[Any]]:
        """Read what an animal carried at the end of the run."""
        path = self._verified(number, _STATE)
        with _reading(path), np.load(path, allow_pickle=False) as arrays:
            return {str(name): arrays[f"arr_{i}"] for i, name in enumerate(arrays["names"])}

    def copy_subject(self, number: int, target: "Store") -> None:
        """Copy one animal into a claimed folder."""
        self.require_whole(number)
        with target.writing(number) as draft:
            for name in _FILES:
                shutil.copyfile(self._subject(number) / name, draft / name)

    def _subject(self, number: int) -> Path:
        return self.folder / "subjects" / f"{number:06d}"

    def _verified(self, number: int, name: str) -> Path:
        """Return the path of an animal's file, which may have changed since the run was opened."""
        path = self._subject(number) / name
        with _reading(path):
            status = path.stat()
        version = (number, name, status.st_size, status.st_mtime_ns)
        if version not in self._seen_whole:
            written = _read_manifest(path.parent)
            if written.get("run") != self.digest:
                raise DescriptionError(f"{self.folder}: now holds a different run. Load it afresh.")
            with _reading(path):
                checksum = _checksum(path)
            if written.get(name) != checksum:
                raise DescriptionError(f"{path.parent}: {name} is damaged. {_FINISH}")
            self._seen_whole.add(version)
        return path

    def _manifest(self, number: int, folder: Path) -> dict[str, Any]:
        return {"run": self.digest, "subject": number} | {
            name: _checksum(folder / name) for name in _FILES
        }


def write_state(folder: Path, state: Mapping[str, NDArray[Any]]) -> None:
    """Save an animal's arrays. Their names are stored as data, so that any name will do."""
    arrays = [np.asarray(array) for array in state.values()]
    for name, array in zip(state, arrays, strict=True):
        if array.dtype.hasobject:
            raise DescriptionError(
                f"state()[{name!r}]: holds Python objects. Return arrays of numbers or text."
            )
    np.savez_compressed(folder / _STATE, *arrays, names=np.array(list(state), dtype=str))


def read_recipe(folder: Path) -> Recipe:
    """Read and check the recipe of the run in `folder`."""
    path = folder / RECIPE
    if not path.is_file():
        raise DescriptionError(f"{folder}: no {RECIPE} here. Give the folder that a run wrote.")
    with _reading(path, fix="Restore it, or run again into a new folder."):
        data = dict(json.loads(path.read_bytes()))
    if data.get("format_version") != FORMAT_VERSION:
        raise DescriptionError(
            f"{path}: format version {data.get('format_version')!r}, and this release reads "
            f"{FORMAT_VERSION}. Open it with the release that wrote it."
        )
    return Recipe.from_data(data, where=str(path))


def _read_manifest(folder: Path) -> dict[str, Any]:
    with _reading(folder / _MANIFEST):
        return dict(json.loads((folder / _MANIFEST).read_bytes()))


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def _reading(path: Path, fix: str = _FINISH) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise DescriptionError(f"{error.filename or path}: missing. {fix}") from None
    except (OSError, EOFError, ValueError, TypeError, KeyError, zipfile.BadZipFile) as error:
        raise DescriptionError(f"{path}: damaged or unreadable ({error}). {fix}") from None
