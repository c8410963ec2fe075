"""The errors a user can cause, and the wording they share."""

from collections.abc import Collection


class DescriptionError(ValueError):
    """A circuit, experiment or argument is invalid. The message gives the place and the fix."""


class DivergenceError(DescriptionError):
    """A circuit's activity has run away, so its parameters describe no working brain."""


def require_known(name: str, known: Collection[str], *, kind: str, where: str) -> None:
    """Refuse a name that nothing defines.

    Every choice is listed and none is suggested: the nearest match to the typo ``dsl`` is
    ``dms``, the opposite lesion.
    """
    if name not in known:
        fix = f"Choose from: {', '.join(sorted(known))}." if known else "None is declared."
        raise DescriptionError(f"{where}: no {kind} {name!r}. {fix}")
