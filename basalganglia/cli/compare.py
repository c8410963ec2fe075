"""The command that runs one experiment on several models."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

import basalganglia as bg
from basalganglia.cli import options
from basalganglia.cli.text import columns
from basalganglia.errors import DescriptionError
from basalganglia.units import counted

if TYPE_CHECKING:
    import pandas as pd

_LAST_SHARE = 0.2


def compare(
    experiment: options.Experiment,
    out: options.Out,
    models: Annotated[
        list[str] | None,
        Option(
            "--model", "--models", metavar="M",
            help="A model or circuit. Repeat it, or use commas.  "
            "[default: every textbook model that can run it]",
        ),
    ] = None,
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="MODEL.KEY=VALUE", help="Change one model's parameter."),
    ] = None,
    subjects: options.Subjects = None,
    seed: options.Seed = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
) -> None:  # fmt: skip
    """Run an experiment on several models, and draw them side by side."""
    from basalganglia.logs import write_csv  # Imported here to keep `--help` quick.

    parameters: dict[str, dict[str, str]] = {}
    for written, value in options.pairs(settings, form="MODEL.KEY=VALUE").items():
        model, _, key = written.partition(".")
        if not key:
            raise DescriptionError(f"--set: got {written!r}. Name the model too: MODEL.{written}.")
        parameters.setdefault(model, {})[key] = value
    names = [name for each in models or () for name in options.listed(each)] or None
    results = bg.compare(
        experiment, names, parameters=parameters, subjects=subjects, seed=seed, out=out,
        workers=workers, scheduler=scheduler,
    )  # fmt: skip
    curves, folder = results.curves(), Path(out)
    write_csv(curves, folder / "curves.csv")
    typer.echo(_endings(curves, list(results.experiment.factors)))
    bg.plot.comparison(results).savefig(folder / "comparison.png")
    if results.refused:
        typer.echo(f"Cannot run this experiment: {', '.join(results.refused)}", err=True)
    typer.echo(
        f"{counted(len(results), 'model')}, comparison.png and curves.csv in {out}", err=True
    )


def _endings(curves: "pd.DataFrame", factors: list[str]) -> str:
    keys = ["measure", *factors, "phase", "series"]
    length = curves.groupby(["model", "subject", *keys])["position"].transform("max")
    late = curves[curves["position"] > (1 - _LAST_SHARE) * length]
    means = late.pivot_table("value", keys, "model", sort=False).round(2) + 0.0
    rows = [(*key, *(f"{value:.2f}" for value in row)) for key, row in means.iterrows()]
    return f"Means over the last fifth of each phase\n{columns([(*keys, *means.columns), *rows])}"
