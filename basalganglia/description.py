"""What circuits and experiments share: frozen, checked when made, and read from TOML."""

import reprlib
import tomllib
import typing
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from basalganglia.errors import DescriptionError

LARGEST_FILE_BYTES = 5_000_000
_CONTAINERS = {
    "tuple_type": "Write a list: [a, b] on one line, or a [[heading]] for each table",
    "dict_type": "Write a table: { key = value }",
    "model_type": "Write a table: { key = value }",
}


if typing.TYPE_CHECKING:
    from pydantic._internal._model_construction import ModelMetaclass
else:
    ModelMetaclass = type(BaseModel)


class _Checked(ModelMetaclass):
    """Report a mistake made in Python as it would be reported in a file."""

    def __call__(cls: Any, **fields: Any) -> Any:
        return cls.from_data(fields, where=cls.__name__)


class Description(BaseModel, metaclass=_Checked):
    """A frozen description. Unknown keys are errors.

    A validator raises `ValueError` with the fix. One that checks across fields raises
    `DescriptionError` (through `require_known`, say), whose message starts with its own place.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def from_data(cls, data: Mapping[str, Any], *, where: str) -> Self:
        """Check `data`, and raise one `DescriptionError` for its first mistake."""
        try:
            return cls.model_validate(data)
        except ValidationError as failure:
            # A misspelt key also leaves the right one missing; the misspelling is the cause.
            first = min(failure.errors(), key=lambda error: error["type"] != "extra_forbidden")
            raise DescriptionError(_explain(first, cls, where)) from None


def read_toml(path: Path) -> dict[str, Any]:
    """Read a TOML file, with any failure as a `DescriptionError`."""
    try:
        if path.stat().st_size > LARGEST_FILE_BYTES:
            raise DescriptionError(
                f"{path}: larger than {LARGEST_FILE_BYTES:,} bytes. Is it the right file?"
            )
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise DescriptionError(f"{path}: {error.strerror}. Give a readable TOML file.") from None
    except UnicodeDecodeError:
        raise DescriptionError(f"{path}: not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise DescriptionError(
            f"{path}: not valid TOML: {error}. Check for straight quotes around text and "
            'quantities ("1.5 s"), lower-case true and false, and double brackets in [[phases]].'
        ) from None


def _explain(error: ErrorDetails, root: type[BaseModel], where: str) -> str:
    location = tuple(part for part in error["loc"] if part != "[key]")
    place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in location)
    place = place.removeprefix(".")
    cause = error.get("ctx", {}).get("error")
    if isinstance(cause, DescriptionError):
        return f"{where}, {place}.{cause}" if place else f"{where}, {cause}"
    if cause is not None:
        problem = str(cause).removesuffix(".")
    elif error["type"] == "extra_forbidden":
        problem = f"unknown key. Choose from: {', '.join(sorted(_keys(root, location[:-1])))}"
    elif error["type"] == "missing":
        problem = "missing. Add this key"
    elif error["type"] in _CONTAINERS:
        problem = f"got {reprlib.repr(error['input'])}. {_CONTAINERS[error['type']]}"
    else:
        problem = f"got {error['input']!r}. {error['msg'].replace('Input', 'It', 1)}"
    return f"{where}, {place}: {problem}." if place else f"{where}: {problem}."


def _keys(root: type[BaseModel], location: tuple[int | str, ...]) -> set[str]:
    """List the keys allowed in the table at `location`."""
    models = [root]
    for part in location:
        fields = [model.model_fields.get(str(part)) for model in models]
        models = [m for field in fields if field for m in _models(field.annotation)] or models
    return {field.alias or name for model in models for name, field in model.model_fields.items()}


def _models(annotation: Any) -> list[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return [annotation]
    return [model for argument in typing.get_args(annotation) for model in _models(argument)]
