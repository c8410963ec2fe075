"""Loose files that a command writes into a folder, which may also hold the user's own."""

import hashlib
import json
from collections.abc import Callable, Iterable
from pathlib import Path

from basalganglia.errors import DescriptionError
from basalganglia.logs.drafts import replacing
from basalganglia.results.folders import write_record

_RECORD = ".basalganglia-outputs.json"


class Outputs:
    """The files of `folder` with these `names`. Each must be new, or as a command last wrote it."""

    def __init__(self, folder: Path, names: Iterable[str]) -> None:
        self.folder = folder
        written = self._written()
        for path in (folder / name for name in names):
            if path.exists() and not (path.is_file() and written.get(path.name) == _checksum(path)):
                raise DescriptionError(
                    f"{path}: would be overwritten, and is not as this command wrote it. "
                    "Nothing was changed. Move it, or choose another folder with --out."
                )

    def save(self, name: str, write: Callable[[Path], object]) -> None:
        """Call `write` with a path, and keep what it writes as the file `name`."""
        with replacing(self.folder / name) as draft:
            write(draft)
            write_record(self.folder / _RECORD, self._written() | {name: _checksum(draft)})

    def _written(self) -> dict[str, str]:
        try:
            return dict(json.loads((self.folder / _RECORD).read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}


def _checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
