"""The command that reruns published findings."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from basalganglia.cli import options
from basalganglia.cli.text import columns
from basalganglia.errors import DescriptionError
from basalganglia.units import counted

if TYPE_CHECKING:
    from basalganglia.claims import Verdict


def claims(
    names: Annotated[
        list[str] | None, Argument(metavar="[NAME]...", help="Claims or topics.  [default: all]")
    ] = None,
    listing: Annotated[
        bool, Option("--list", help="List them with their recorded figures, and simulate nothing.")
    ] = False,
    model: Annotated[
        str | None, Option(metavar="M", help="Try them on this model or circuit file.")
    ] = None,
    settings: options.Settings = None,
    subjects: options.Subjects = None,
    seed: Annotated[
        int | None, Option(metavar="S", help="The random seed.  [default: 2027]")
    ] = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    out: Annotated[
        str | None, Option(metavar="DIR", help="Keep the runs here, and reuse those it holds.")
    ] = None,
    record: Annotated[
        bool,
        Option(
            "--record",
            help="In a checkout, save the figures and rewrite docs/claims.md. "
            "With --list, only rewrite the page.",
        ),
    ] = False,
) -> None:
    """Rerun published findings. Exit with 1 if one that held no longer does."""
    # Imported here to keep `--help` quick.
    from basalganglia.claims import find, page, records, verify

    changed = settings or any(option is not None for option in (model, subjects, seed))
    if changed and (record or listing):
        raise DescriptionError(
            f"{'--record' if record else '--list'}: recorded figures are those of the claims as "
            "shipped. Leave out --model, --set, --subjects and --seed."
        )
    if record and not (page.PAGE.parents[1] / "pyproject.toml").is_file():
        raise DescriptionError("--record: it rewrites the project's files. Use it in a checkout.")
    verdicts = []
    if listing:
        rows = [("topic", "claim", "model", "mark", "recorded effect")]
        for claim in find(*names or ()):
            last = records.recorded(claim)
            effect = str(last.measures[0]) if last else "not measured"
            rows.append((claim.topic, claim.name, claim.model, claim.mark, effect))
        typer.echo(columns(rows))
    else:
        verdicts = verify(
            *names or (), model=model, parameters=options.pairs(settings), subjects=subjects,
            seed=seed, workers=workers, scheduler=scheduler, out=out,
        )  # fmt: skip
        typer.echo("\n\n".join([*map(_describe, verdicts), *_matrices(verdicts), _tally(verdicts)]))
    if record:
        records.record(verdicts)
        page.PAGE.write_text(page.page(), encoding="utf-8")
    if any(verdict.broken for verdict in verdicts):
        raise typer.Exit(1)


def _outcome(verdict: "Verdict") -> str:
    if verdict.claim.mark == "fails":
        return "HOLDS" if verdict.holds else "fails"
    return "holds" if verdict.holds else "DOES NOT HOLD"


def _describe(verdict: "Verdict") -> str:
    claim = verdict.claim
    rows = [
        (each.name, each.figure, each.target, "" if each.holds else "MISSED")
        for each in verdict.measures
    ]
    lines = [
        f"{claim.name} on {claim.model}: {_outcome(verdict)} (marked {claim.mark})",
        f"  {claim.finding}",
        f"  {claim.source.removesuffix('.')}. {counted(verdict.animals, 'animal')}.",
        columns(rows),
    ]
    return "\n".join([*lines, f"  {claim.note}"] if claim.note else lines)


def _matrices(verdicts: Sequence["Verdict"]) -> list[str]:
    """Lay out, topic by topic, the findings that were tried on several models."""
    from basalganglia.claims.matrix import matrix

    matrices = []
    for topic in dict.fromkeys(verdict.claim.topic for verdict in verdicts):
        models, rows = matrix((v.claim, _outcome(v)) for v in verdicts if v.claim.topic == topic)
        if rows:
            cells = [(name, *(cell or "-" for cell in row)) for name, row in rows.items()]
            matrices.append(f"{topic}\n{columns([('', *models), *cells])}")
    return matrices


def _tally(verdicts: Sequence["Verdict"]) -> str:
    def named(outcome: str) -> str:
        claims = [verdict.claim for verdict in verdicts if _outcome(verdict) == outcome]
        return ", ".join(f"{claim.name} on {claim.model}" for claim in claims)

    lines = {
        "Known failures": named("fails"),
        "Marked fails, but held here": named("HOLDS"),
        "Marked as holding, but did not": named("DOES NOT HOLD"),
    }
    held = f"{sum(each.holds for each in verdicts)} of {counted(len(verdicts), 'claim')} held."
    return "\n".join([held, *(f"{title}: {names}." for title, names in lines.items() if names)])
