"""Tells one version of the simulating code from the next: the package's, and a user's own."""

import dis
import hashlib
import inspect
import sys
from collections.abc import Iterator, Mapping
from functools import cache, partial
from importlib.metadata import version
from numbers import Number
from pathlib import Path
from types import CodeType, FunctionType, ModuleType

import numpy as np

_PACKAGE = Path(__file__).parents[1]
_SIMULATING = (
    *(f"{part}/*.py" for part in ("anatomy", "engine", "experiment", "models", "spiking", "tasks")),
    *("interface.py", "seeds.py", "session.py", "units.py", "runner/cohort.py", "runner/life.py"),
)
_BOOKKEEPING = frozenset(
    {"__dict__", "__doc__", "__firstlineno__", "__module__", "__slotnames__", "_abc_impl"}
)


@cache
def library_versions() -> dict[str, str]:
    """Return the versions of the installed packages that decide what a run gives."""
    return {name: version(name) for name in ("basalganglia", "brian2", "numba", "numpy")}


@cache
def package_fingerprint() -> str:
    """Return a digest of the package's files that decide what a run gives."""
    paths = sorted(path for pattern in _SIMULATING for path in _PACKAGE.glob(pattern))
    texts = (path.read_text(encoding="utf-8") for path in paths)
    return hashlib.sha256("".join(texts).encode()).hexdigest()[:16]


def own_fingerprint(thing: object) -> str:
    """Return a digest of a user's class or object: its code and data, and the globals they use.

    Comments, the place in the file, and code that it does not use make no difference.
    """
    home = (thing if inspect.isclass(thing) else type(thing)).__module__
    digest = hashlib.sha256()
    for part in _Walk(home).parts(thing):
        digest.update(part if isinstance(part, bytes) else repr(part).encode())
    return digest.hexdigest()[:16]


class _Walk:
    """Flattens what can be reached from an object, and stops at the names of libraries."""

    def __init__(self, home: str) -> None:
        self._home = home.partition(".")[0]
        self._open: set[int] = set()
        self._code_seen: set[object] = set()

    def parts(self, thing: object) -> Iterator[object]:
        if thing is None or isinstance(thing, str | bytes | Number | Path | range):
            yield thing
        elif isinstance(thing, np.ndarray) and not thing.dtype.hasobject:
            yield from (thing.shape, thing.dtype.str, thing.tobytes())
        elif id(thing) not in self._open:
            self._open.add(id(thing))
            yield "("
            for inner in self._contents(thing):
                yield from self.parts(inner)
            yield ")"
            self._open.remove(id(thing))

    def _contents(self, thing: object) -> list[object]:
        if callable(thing) and hasattr(thing, "__wrapped__"):
            thing = inspect.unwrap(thing)
        match thing:
            case Mapping():
                return [part for item in thing.items() for part in item]
            case list() | tuple():
                return list(thing)
            case set() | frozenset():
                return [*sorted(repr(list(self.parts(each))) for each in thing)]
            case CodeType():
                return [thing.co_code, thing.co_names, thing.co_consts]
            case property():
                return [thing.fget, thing.fset]
            case partial():
                return [thing.func, thing.args, thing.keywords]
            case ModuleType(__file__=str(file)) if self._is_own(thing.__name__):
                return [Path(file).read_bytes()]
            case type() | FunctionType() if self._is_own(thing.__module__):
                first = thing not in self._code_seen
                self._code_seen.add(thing)
                return _definition(thing) if first else [thing.__qualname__]
            case type() | FunctionType() | ModuleType():
                return [thing.__name__]
        return _state(thing)

    def _is_own(self, module: str | None) -> bool:
        top = (module or "").partition(".")[0]
        file = getattr(sys.modules.get(top), "__file__", None) or ""
        installed = top in sys.stdlib_module_names or "-packages" in file
        return top != _PACKAGE.name and (top == self._home or not installed)


def _definition(thing: type | FunctionType) -> list[object]:
    if isinstance(thing, type):
        members = {name: value for name, value in vars(thing).items() if name not in _BOOKKEEPING}
        return [thing.__bases__, members]
    used = {name: thing.__globals__.get(name) for name in _global_names(thing.__code__)}
    enclosed = [cell.cell_contents for cell in thing.__closure__ or ()]
    return [thing.__code__, thing.__defaults__, thing.__kwdefaults__, used, enclosed]


def _global_names(code: CodeType) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant)


def _state(thing: object) -> list[object]:
    """Return what a copy of `thing` would be made from. An open file or a lock has only a type."""
    try:
        recipe = thing.__reduce_ex__(4)
    except (TypeError, RuntimeError):
        return [type(thing)]
    parts = [recipe] if isinstance(recipe, str) else recipe
    return [type(thing), *(list(part) if isinstance(part, Iterator) else part for part in parts)]
