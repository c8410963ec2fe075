"""The command that fits models to a lab's data."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

import basalganglia as bg
from basalganglia.cli import options
from basalganglia.cli.text import columns
from basalganglia.units import counted

Column = Annotated[str | None, Option(metavar="COLUMN", help="Your name for this column.")]


def fit(
    data: Annotated[list[str], typer.Argument(help="CSV files, or a folder of them.")],
    out: options.Out,
    model: Annotated[
        list[str] | None,
        Option(metavar="M", help="A textbook model. Repeat it to compare.  [default: q_learning]"),
    ] = None,
    subject: Column = None,
    session: Column = None,
    trial: Column = None,
    choice: Column = None,
    reward: Column = None,
    state: Column = None,
    second_choice: Column = None,
    cue: Column = None,
    response: Column = None,
    outcome: Annotated[
        str | None, Option(metavar="COLUMN", help="Fit a curve with a gain for each of these.")
    ] = None,
    only: Annotated[
        list[str] | None, Option(metavar="COLUMN=VALUE", help="Keep only these rows.")
    ] = None,
    settings: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Hold a parameter at a value.")
    ] = None,
    free: Annotated[list[str] | None, Option(metavar="KEY", help="Fit this parameter too.")] = None,
    missed: Annotated[
        list[str] | None,
        Option(metavar="LABEL", help="The label of a missed choice.  [default: -1, timeout, ...]"),
    ] = None,
    reset: Annotated[bool, Option("--reset", help="Learn from nothing in each session.")] = False,
    block: Annotated[int, Option(metavar="N", help="Trials in each row of a curve.")] = 1,
    always_rewarded: Annotated[
        bool, Option("--always-rewarded", help="Every trial of the curve was rewarded.")
    ] = False,
    cue_duration: Annotated[str, Option(metavar="TIME", help="For the TD models.")] = "1 s",
    starts: Annotated[int, Option(metavar="N", help="Searches for each subject.")] = 6,
    workers: options.Workers = None,
) -> None:
    """Fit textbook models to each subject's choices or conditioning curve."""
    names = {
        "subject": subject, "session": session, "trial": trial, "choice": choice, "reward": reward,
        "state": state, "second_choice": second_choice, "cue": cue, "response": response,
        "outcome": outcome,
    }  # fmt: skip
    is_run = len(data) == 1 and Path(data[0], "recipe.json").is_file()
    result = bg.fit(
        bg.load_results(data[0]) if is_run else data, ",".join(model or ["q_learning"]),
        columns={key: name for key, name in names.items() if name is not None},
        only=options.pairs(only, "--only", "COLUMN=VALUE"), parameters=options.pairs(settings),
        free=[key for keys in free or [] for key in options.listed(keys)], missed=missed or None,
        reset=reset, block=block, always_rewarded=always_rewarded, cue_duration=cue_duration,
        starts=starts, out=out, workers=workers,
    )  # fmt: skip
    bg.plot.fit(result).savefig(Path(out, "fits.png"))
    flagged = (~result.fits["identifiable"]).groupby(result.fits["model"]).sum()
    rows = [
        (row.model, f"{row.log_likelihood:.1f}", f"{row.aic:.1f}", f"{row.bic:.1f}", row.best_for)
        for row in result.comparison.itertuples()
    ]
    header = ("model", "log likelihood", "AIC", "BIC", "best for", "flagged")
    typer.echo(f"Sums over {counted(result.comparison['subjects'].iloc[0], 'subject')}")
    typer.echo(columns([header, *((*row, flagged[row[0]]) for row in rows)]))
    typer.echo(f"Wrote {Path(out, 'fits.csv')}, comparison.csv, trials.csv and fits.png", err=True)
