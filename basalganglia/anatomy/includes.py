"""Lets one circuit file build on another, so that a variant states only how it differs."""

from pathlib import Path
from typing import Any

from basalganglia import catalog
from basalganglia.description import read_toml
from basalganglia.errors import DescriptionError, require_known


def read_with_includes(path: Path, within: tuple[Path, ...] = ()) -> dict[str, Any]:
    """Read a circuit file over those it names in ``include``, less the keys in ``remove``."""
    if path.resolve() in within:
        raise DescriptionError(f"{path}, include: the file includes itself. Break the circle.")
    data = read_toml(path)
    included, removed = data.pop("include", []), data.pop("remove", [])
    included = [included] if isinstance(included, str) else included
    lists = {"include": (included, "two_loops"), "remove": (removed, "populations.pl")}
    for key, (names, example) in lists.items():
        if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
            raise DescriptionError(f'{path}, {key}: got {names!r}. List names: ["{example}"].')
    shipped = catalog.shipped("circuits") | catalog.shipped("circuits/parts")
    base: dict[str, Any] = {}
    for name in included:
        file = shipped.get(name.lower()) or catalog.find("circuits", path.parent / name)
        base = _merged(base, read_with_includes(file, (*within, path.resolve())))
    for key in removed:
        table, last = locate(base, key, where=f"{path}, remove {key}")
        del table[last]
    return _merged(base, data)


def locate(data: dict[str, Any], key: str, *, where: str) -> tuple[dict[str, Any], str]:
    """Return the table that holds a dotted key, and the key's last part."""
    table: Any = None
    inner: Any = data
    for part in key.split("."):
        table = inner if is_table(inner) else {}
        require_known(part, table, kind="key", where=where)
        inner = table[part]
    return table, part


def is_table(value: object) -> bool:
    """Tell a table from a parameter, which is replaced whole: its old basis would be untrue."""
    return isinstance(value, dict) and not (
        "value" in value and not isinstance(value["value"], dict)
    )


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    return base | {
        key: _merged(base[key], value) if is_table(value) and is_table(base.get(key)) else value
        for key, value in changes.items()
    }
