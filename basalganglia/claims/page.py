"""Writes docs/claims.md from the claims and their recorded figures."""

import inspect
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import get_args

from basalganglia.claims.claim import SEED, Claim, Mark
from basalganglia.claims.index import find, topic_module, topic_names
from basalganglia.claims.markdown import markdown_table
from basalganglia.claims.matrix import matrix
from basalganglia.claims.records import recorded

PAGE = Path(__file__).parents[2] / "docs" / "claims.md"

_OPENING = f"""\
# Claims

Each claim reruns a published finding at full size, on seed {SEED}, which no parameter was tuned on.
The pattern is the paper's and the thresholds are ours. `basalganglia show PROTOCOL` says how a
protocol departs from its paper. Brackets hold 95% intervals over animals.
[Checking claims](checking-claims.md) says how to rerun them, and how this page is generated.

| Mark | Meaning |
|---|---|
| built in | It follows from the wiring or the equations |
| tuned | Parameters were moved to get it |
| predicted | It held when first run, and nothing was tuned on it |
| **fails** | It does not hold. Each missed target is in bold |
"""


def page() -> str:
    """Return the text of the page."""
    topics = {topic: find(topic) for topic in topic_names()}
    counts = [
        [f"`{topic}`", *(str(Counter(c.mark for c in claims)[mark]) for mark in get_args(Mark))]
        for topic, claims in topics.items()
    ]
    blocks = [_OPENING.rstrip(), markdown_table(["Topic", *get_args(Mark)], counts)]
    for topic, claims in topics.items():
        blocks += _topic(topic, claims)
    return "\n\n".join(block for block in blocks if block) + "\n"


def _topic(topic: str, claims: Sequence[Claim]) -> Iterator[str]:
    title, _, introduction = (inspect.getdoc(topic_module(topic)) or topic).partition("\n")
    yield f"## {title.removesuffix('.')}"
    yield introduction.strip()
    models, rows = matrix((claim, _mark(claim)) for claim in claims)
    if rows:
        yield markdown_table(
            ["Finding", *(f"`{model}`" for model in models)],
            [[f"`{name}`", *marks] for name, marks in rows.items()],
        )
    for name in dict.fromkeys(claim.name for claim in claims):
        yield from _finding([claim for claim in claims if claim.name == name])


def _finding(claims: Sequence[Claim]) -> Iterator[str]:
    first = claims[0]
    protocols = ", ".join(f"`{name}`" for name in first.protocols)
    yield f"### `{first.name}`"
    yield f"{first.finding} Source: {first.source.removesuffix('.')}. Runs {protocols}."
    rows = []
    for claim in claims:
        verdict = recorded(claim)
        cells = [
            [each.name, each.figure if each.holds else f"**{each.figure}**", each.target]
            for each in (verdict.measures if verdict else ())
        ] or [["not measured", "", ""]]
        rows.append([f"`{claim.model}`", _mark(claim), *cells[0]])
        rows += [["", "", *each] for each in cells[1:]]
    yield markdown_table(["Model", "Mark", "Measure", "Measured", "Target"], rows)
    yield from dict.fromkeys(claim.note for claim in claims)


def _mark(claim: Claim) -> str:
    return "**fails**" if claim.mark == "fails" else claim.mark
