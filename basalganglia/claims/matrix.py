"""Findings by models: how claims that try one finding on several models are laid out."""

from collections import defaultdict
from collections.abc import Iterable

from basalganglia.claims.claim import Claim


def matrix(cells: Iterable[tuple[Claim, str]]) -> tuple[list[str], dict[str, list[str]]]:
    """Return the models, and each finding's text under each: "" where it was not tried.

    The claims are of one topic. A finding with only one model is left out.
    """
    findings: dict[str, dict[str, str]] = defaultdict(dict)
    for claim, text in cells:
        findings[claim.name][claim.model] = text
    rows = {name: row for name, row in findings.items() if len(row) > 1}
    models = list(dict.fromkeys(model for row in rows.values() for model in row))
    return models, {name: [row.get(model, "") for model in models] for name, row in rows.items()}
