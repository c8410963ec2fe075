"""The commands that help to design a study."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

import basalganglia as bg
from basalganglia.cli import options
from basalganglia.cli.text import columns
from basalganglia.errors import DescriptionError, require_known
from basalganglia.units import counted

Phase = Annotated[str | None, Option(metavar="P", help="The phase.  [default: the last]")]


def sweep(
    experiment: options.Experiment,
    vary: Annotated[
        list[str],
        Option(
            metavar="KEY=VALUES",
            help="A parameter, a lesion size (lesion.dls=0,0.5,1) or a protocol value "
            "(phases.training.sessions=2:10:5, five steps). Repeat it for a grid.",
        ),
    ],
    out: options.Out,
    model: options.Model = None,
    measure: Annotated[
        str | None, Option(metavar="NAME", help="Keep and draw this measure.  [default: keep all]")
    ] = None,
    phase: Phase = None,
    subjects: options.Subjects = None,
    seed: options.Seed = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    settings: options.Settings = None,
    engine: options.Engine = None,
    start: options.Start = None,
) -> None:
    """Run an experiment on a grid of values. Repeating an interrupted sweep finishes it."""
    if phase is not None:
        names = [each.name for each in bg.load_experiment(experiment).phases]
        require_known(phase, names, kind="phase", where="--phase")
    table = bg.sweep(
        experiment, model, vary=options.pairs(vary, "--vary", "KEY=VALUE,VALUE"), measure=measure,
        subjects=subjects, seed=seed, workers=workers, scheduler=scheduler, engine=engine,
        parameters=options.pairs(settings), start=start, out=out,
    )  # fmt: skip
    typer.echo(f"{counted(table['point'].max(), 'point')} in {Path(out, 'sweep.csv')}", err=True)
    try:
        bg.plot.sweep(table, measure, phase).savefig(Path(out, "sweep.png"))
    except DescriptionError as error:
        typer.echo(f"No figure. {error}", err=True)


def power(
    experiment: Annotated[
        str, typer.Argument(help="A shipped name, an experiment file, or the folder of a run.")
    ],
    measure: Annotated[str, Option(metavar="NAME", help="What to test, as in press_per_minute.")],
    contrast: Annotated[
        list[str],
        Option(
            metavar="FACTOR=A,B",
            help="Two levels of a factor, or two phases. Repeat it for an interaction.",
        ),
    ],
    out: options.Out,
    only: Annotated[
        list[str] | None,
        Option(metavar="FACTOR=LEVEL", help="Keep one level of another factor.  [default: all]"),
    ] = None,
    phase: Phase = None,
    sizes: Annotated[str, Option(metavar="N,N", help="Animals per group.")] = "4,6,8,12,16",
    alpha: Annotated[float, Option(metavar="A", help="The test's level.")] = 0.05,
    model: options.Model = None,
    subjects: Annotated[
        int | None,
        Option(metavar="N", help="Animals to simulate per group.  [default: by the largest size]"),
    ] = None,
    seed: options.Seed = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    settings: options.Settings = None,
) -> None:
    """Estimate the power of a contrast against the number of animals per group."""
    if not all(size.isdecimal() for size in options.listed(sizes)):
        raise DescriptionError(f"--sizes: got {sizes!r}. Write whole numbers, as in 6,8,12.")
    table = bg.power(
        bg.load_results(experiment) if Path(experiment, "recipe.json").is_file() else experiment,
        model, measure=measure, contrast=options.pairs(contrast, "--contrast", "FACTOR=A,B"),
        only=options.pairs(only, "--only", "FACTOR=LEVEL"), phase=phase, alpha=alpha,
        sizes=map(int, options.listed(sizes)), subjects=subjects, seed=seed, workers=workers,
        scheduler=scheduler, parameters=options.pairs(settings), out=out,
    )  # fmt: skip
    bg.plot.power(table).savefig(Path(out, "power.png"))
    first = table.iloc[0]
    rows = [
        (row.animals_per_group, f"{row.power:.0%}", f"{row.power_low:.0%} to {row.power_high:.0%}")
        for row in table.itertuples()
    ]
    typer.echo(
        f"{measure}, {first['contrast']}: {first['effect']:.3g}, with a standard deviation of "
        f"{first['standard_deviation']:.3g} between animals\n"
        + columns([("animals per group", "power", "95% interval"), *rows])
    )
    typer.echo(f"Wrote {Path(out, 'power.csv')} and power.png", err=True)


def robustness(
    out: options.Out,
    claims: Annotated[
        list[str] | None, typer.Argument(help="Claims or topics.  [default: the headline claims]")
    ] = None,
    model: options.Model = None,
    change: Annotated[float, Option(metavar="SHARE", help="How far a parameter moves.")] = 0.2,
    hours: Annotated[float, Option(metavar="H", help="Simulated hours to spend.")] = 330,
    subjects: Annotated[int, Option(metavar="N", help="Animals per group in a sample.")] = 1,
    seed: Annotated[int | None, Option(metavar="S", help="The seed.  [default: 2027]")] = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    record: Annotated[
        bool, Option("--record", help="Also write docs/robustness.md and its data, in a checkout.")
    ] = False,
) -> None:
    """Judge claims again with the tuned parameters changed. Repeat it to finish it."""
    from basalganglia.studies.survival_page import publish, summary

    if record and not Path("docs", "claims.md").is_file():
        raise DescriptionError("--record: no docs/claims.md here. Run it at the top of a checkout.")
    table = bg.robustness(
        *claims or [], model=model, change=change, hours=hours, subjects=subjects, seed=seed,
        out=out, workers=workers, scheduler=scheduler,
    )  # fmt: skip
    for folder in [out, "docs"] if record else [out]:
        publish(table, Path(folder, "robustness.md"))
    rows = [(row.claim, f"{row.held} of {row.samples}") for row in summary(table).itertuples()]
    typer.echo(columns([("claim", "samples that hold"), *rows]))
    typer.echo(f"Wrote {Path(out, 'robustness.md')} and robustness.csv", err=True)
