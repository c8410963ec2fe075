"""The command that simulates a dopamine experiment and draws it."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import basalganglia as bg
from basalganglia.cli import options
from basalganglia.cli.text import columns
from basalganglia.errors import DescriptionError

if TYPE_CHECKING:
    import pandas as pd


def figure(
    name: Annotated[
        str | None, Argument(help="A figure or any Pavlovian experiment. Leave out to list them.")
    ] = None,
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write.")] = Path("atlas"),
    recording: Annotated[
        str | None, Option(metavar="PATH", help="Also draw the model over this CSV file.")
    ] = None,
    model: options.Model = None,
    subjects: options.Subjects = None,
    seed: options.Seed = None,
    workers: options.Workers = None,
    settings: options.Settings = None,
) -> None:
    """Simulate a classic dopamine experiment, or your own, and draw it."""
    # Imported here to keep `--help` quick.
    from basalganglia import atlas
    from basalganglia.atlas.overlays import require_overview
    from basalganglia.cli.outputs import Outputs
    from basalganglia.logs.spreadsheet import write_csv
    from basalganglia.runner.dispatch import simulate
    from basalganglia.runner.job import prepare

    if name is None:
        typer.echo(columns([(key, each.title) for key, each in atlas.PLATES.items()]))
        return
    plate = atlas.PLATES.get(name.lower())
    name, protocols = (name.lower(), plate.protocols) if plate else (Path(name).stem, (name,))
    jobs = [
        prepare(
            protocol, model, subjects=subjects, seed=seed, parameters=options.pairs(settings),
            out=out / Path(protocol).stem,
        )
        for protocol in protocols
    ]  # fmt: skip
    experiment = jobs[0].recipe.experiment
    if not jobs[0].recipe.populations:
        raise DescriptionError("--model: these figures show neurons. Give a circuit.")
    if plate is None:
        require_overview(experiment)
    recorded = None if recording is None else _read(name, recording, experiment)
    files = [f"{name}.png"]
    files += [f"{name}.csv"] if plate else []
    files += [f"{name}_overlay.png", f"{name}_overlay.csv"] if recorded else []
    outputs = Outputs(out, files)

    simulate(jobs, workers=workers)
    runs = [job.results() for job in jobs]
    figures = {name: atlas.figure(name, *runs) if plate else atlas.overview(runs[0])}
    tables = {name: atlas.measures(name, *runs)} if plate else {}
    if recorded is not None:
        figures[f"{name}_overlay"] = atlas.overlay(runs[0], *recorded)
        tables[f"{name}_overlay"] = differences = atlas.differences(runs[0], *recorded)
        typer.echo(differences.round(2).to_string(index=False))
    for stem, drawn in figures.items():
        outputs.save(f"{stem}.png", drawn.savefig)
    for stem, table in tables.items():
        outputs.save(f"{stem}.csv", partial(write_csv, table))
    typer.echo(f"Wrote {', '.join(str(out / f'{stem}.png') for stem in figures)}", err=True)


def _read(name: str, path: str, experiment: "bg.Experiment") -> tuple["pd.DataFrame", str]:
    """Return a recording, and what in the model it is a recording of."""
    from basalganglia.atlas import photometry, read_histograms, read_photometry
    from basalganglia.atlas.overlays import shown_phase, shown_region

    if name == "jeong2022":
        return read_photometry(path), photometry.SENSOR
    trial_types = [trial.name for trial in shown_phase(experiment).trials]
    return read_histograms(path, trial_types), shown_region(experiment)
