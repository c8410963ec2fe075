"""Compiles an update rule, and keeps the machine code for as long as no model changes."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from numba import njit
from numba.core.caching import FunctionCache

Function = TypeVar("Function", bound=Callable[..., Any])
_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_VERSION = hashlib.sha256(_SOURCES).hexdigest()[:12]


class _ForgivingCache(FunctionCache):
    """Numba's cache, except that a damaged file or a full disk only costs a compilation."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # A damaged pickle can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)


def compiled(**options: Any) -> Callable[[Function], Function]:
    """Return Numba's decorator with these options, and a cache that sees changes in any model.

    Numba itself watches only a function's own file, and not those of the functions that it calls.
    """

    def decorate(function: Function) -> Function:
        function.__qualname__ += f"_{_VERSION}"
        dispatcher = njit(**options)(function)
        with suppress(RuntimeError):  # No folder can be written.
            dispatcher._cache = _ForgivingCache(function)  # What `cache=True` would set.
        return dispatcher

    return decorate
