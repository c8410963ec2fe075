"""What a worker on another machine does: one animal in, its files out."""

import dataclasses
import pickle
import tempfile
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from basalganglia.errors import DescriptionError
from basalganglia.experiment.fingerprint import library_versions, package_fingerprint
from basalganglia.results.store import Store
from basalganglia.runner.life import live

# Brian2 builds networks in global state, and so may a user's agent.
_ONE_AT_A_TIME = threading.Lock()


def versions() -> dict[str, str]:
    """Return the versions that a worker must share to give the same results."""
    return library_versions() | {"the simulation code": package_fingerprint()}


def live_away(wanted: dict[str, str], parcel: bytes) -> dict[str, bytes]:
    """Simulate the animal in `parcel`, and return its files by name."""
    for name, found in versions().items():
        if found != wanted[name]:
            raise DescriptionError(
                f"scheduler: a worker has {name} {found}, and this machine has {wanted[name]}. "
                "Install the same versions everywhere."
            )
    try:
        lab, subject, saved = pickle.loads(zlib.decompress(parcel))
    except ModuleNotFoundError as error:
        raise DescriptionError(
            f"scheduler: a worker cannot import {error.name}. Install it there, or define your "
            "agent in the script that you run."
        ) from None
    with _ONE_AT_A_TIME, tempfile.TemporaryDirectory(prefix="basalganglia-") as folder:
        store = _Scratch(Path(folder), saved)
        live(dataclasses.replace(lab, store=store, start=store if lab.start else None), subject)
        return store.files


class _Scratch(Store):
    """Stands in for the run's folder, and for the folder of the saved animal."""

    def __init__(self, folder: Path, saved: dict[str, Any]) -> None:
        super().__init__(folder, digest="")
        self.unfinished.mkdir()
        self.files: dict[str, bytes] = {}
        self._saved = saved

    def read_state(self, number: int) -> dict[str, Any]:
        return self._saved

    @contextmanager
    def writing(self, number: int) -> Iterator[Path]:
        draft = self.folder / "draft"
        draft.mkdir()
        yield draft
        self.files = {path.name: path.read_bytes() for path in draft.iterdir()}
