"""The commands that read descriptions and simulate nothing."""

import tomllib
from pathlib import Path
from typing import Annotated

import typer

import basalganglia as bg
from basalganglia import catalog, models
from basalganglia.cli.text import columns
from basalganglia.errors import DescriptionError

_CIRCUIT_KEYS = frozenset({"include", "populations", "projections"})


def list_shipped() -> None:
    """List the shipped protocols, circuits and textbook models."""
    for kind in ("protocols", "circuits"):
        titles = [
            (name, tomllib.loads(path.read_text(encoding="utf-8"))["title"])
            for name, path in catalog.shipped(kind).items()
        ]
        typer.echo(f"{kind.capitalize()}\n{columns(titles)}")
    typer.echo(f"Models\n{columns([name] for name in models.NAMES)}")


def show(
    name: Annotated[
        str,
        typer.Argument(help="A shipped name, an experiment or circuit file, or a run's folder."),
    ],
    source: Annotated[
        bool, typer.Option("--source", help="Print the file itself, to copy and edit.")
    ] = False,
) -> None:
    """Check an experiment, circuit, model or run, and describe it.

    An experiment's regions and signals depend on the model, so `run` checks those.
    """
    # Imported here to keep `list` and `--help` quick.
    from basalganglia.cli import describe
    from basalganglia.description import read_toml

    shipped = name.lower() in catalog.shipped("protocols") | catalog.shipped("circuits")
    if name.lower() in models.NAMES:
        model = models.named(name.lower())
        typer.echo(describe.source_of(model) if source else describe.describe_model(model))
    elif not shipped and name and Path(name).is_dir():
        if source:
            raise DescriptionError(f"{name}: a run has no source file. Leave out --source.")
        typer.echo(describe.describe_run(Path(name)))
    else:
        path = catalog.find(("protocols", "circuits"), name)
        if _CIRCUIT_KEYS.isdisjoint(read_toml(path)):
            description = describe.describe_experiment(bg.load_experiment(name))
        else:
            description = describe.describe_circuit(bg.load_circuit(name))
        typer.echo(path.read_text(encoding="utf-8-sig").rstrip() if source else description)
