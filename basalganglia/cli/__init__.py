"""The command line. A user's mistake is one message on standard error, and exit status 2."""

import atexit
import gc
import inspect
import sys
import warnings
from collections.abc import Sequence
from typing import Annotated

import typer

import basalganglia as bg
from basalganglia.cli.browse import list_shipped, show
from basalganglia.cli.claims import claims
from basalganglia.cli.compare import compare
from basalganglia.cli.design import power, robustness, sweep
from basalganglia.cli.figure import figure
from basalganglia.cli.fitting import fit
from basalganglia.cli.replay import replay
from basalganglia.cli.sharing import export, report
from basalganglia.cli.simulate import demo, run
from basalganglia.errors import DescriptionError

app = typer.Typer(
    help="A virtual rat whose spiking basal ganglia learn from their own dopamine.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_COMMANDS = (
    demo, list_shipped, show, run, report, export, figure, compare, sweep, power, replay, fit,
    claims, robustness,
)  # fmt: skip
for command in _COMMANDS:
    # Given as short_help, a summary is wrapped in the list of commands, and not cut off.
    summary = (inspect.getdoc(command) or "").partition("\n")[0]
    app.command("list" if command is list_shipped else None, short_help=summary)(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"basalganglia {bg.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    typer.echo(f"Warning: {message}", err=True)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run one command, and exit."""
    # Otherwise the collector spends 0.4 s at exit on the objects of the numerical libraries.
    atexit.register(gc.freeze)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            app(arguments, prog_name="basalganglia")
    except DescriptionError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(2)
    except MemoryError:
        typer.echo("Error: out of memory. Use fewer workers, or a smaller input.", err=True)
        sys.exit(1)
    except OSError as error:
        typer.echo(f"Error: {error}. Put that right, then repeat the command.", err=True)
        sys.exit(1)
