"""The commands that turn a finished run into files for other people and programs."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import basalganglia as bg
from basalganglia.cli import options
from basalganglia.units import counted

Run = Annotated[str, Argument(metavar="DIR", help="The folder that a run wrote.")]


def export(
    folder: Run,
    to: Annotated[str, Option(metavar="FORMAT", help="csv or nwb.")],
    out: options.Out,
    workers: options.Workers = None,
) -> None:
    """Write a run as CSV tables or NWB files."""
    files = bg.export(folder, to, out, workers=workers)
    typer.echo(f"{counted(len(files), 'file')} in {out}", err=True)


def report(
    folder: Run,
    out: Annotated[
        str | None, Option(metavar="FILE", help="The page to write.  [default: DIR/report.html]")
    ] = None,
) -> None:
    """Write one self-contained HTML page about a run."""
    page = Path(out or folder)
    page = page / "report.html" if page.is_dir() else page
    bg.report(folder, page)
    typer.echo(f"Wrote {page}", err=True)
