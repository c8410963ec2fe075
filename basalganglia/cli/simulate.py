"""The commands that simulate."""

import typer

import basalganglia as bg
from basalganglia.cli import options
from basalganglia.cli.text import columns
from basalganglia.units import counted


def run(
    experiment: options.Experiment,
    out: options.Out,
    model: options.Model = None,
    subjects: options.Subjects = None,
    seed: options.Seed = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    settings: options.Settings = None,
    engine: options.Engine = None,
    start: options.Start = None,
) -> None:
    """Run an experiment. Repeating an interrupted run finishes it."""
    results = bg.run(
        experiment, model, subjects=subjects, seed=seed, workers=workers, engine=engine,
        parameters=options.pairs(settings), start=start, out=out, scheduler=scheduler,
    )  # fmt: skip
    typer.echo(f"{counted(len(results.recipe.subjects), 'animal')} in {out}", err=True)


def demo(
    out: options.Out = "demo",
    subjects: options.Subjects = None,
    seed: options.Seed = None,
    workers: options.Workers = None,
) -> None:
    """Simulate from nothing, and draw the three main figures."""
    # Imported here to keep `--help` quick.
    from basalganglia.results.folders import claimed
    from basalganglia.runner import arguments
    from basalganglia.runner.dispatch import check_workers, simulate
    from basalganglia.runner.job import prepare

    folder = arguments.path(out, "out", "the path of a folder")
    check_workers(workers, None)
    names = ("schultz1997", "habits")
    jobs = [prepare(name, subjects=subjects, seed=seed, out=folder / name) for name in names]
    with claimed(folder, "demo", {"protocols": names}):
        simulate(jobs, workers=workers)
        conditioning, habits = (job.results() for job in jobs)
        lesions = {each.region for each in habits.experiment.manipulations if each.region}
        figures = {
            "dopamine.png": bg.plot.dopamine(conditioning),
            "devaluation.png": bg.plot.devaluation(habits),
            "circuit.png": bg.plot.circuit(bg.load_circuit("two_loops"), lesions=sorted(lesions)),
        }
        for name, figure in figures.items():
            figure.savefig(folder / name)
    typer.echo(_devaluation_table(habits))
    typer.echo(f"Wrote {', '.join(str(folder / name) for name in figures)}", err=True)


def _devaluation_table(results: "bg.Results") -> str:
    header = ("group", "training", "rewards", "animals", "valued", "devalued", "ratio")
    rows = [
        (
            *(row.comparison, row.training_stage, f"{row.rewards_earned:.0f}", row.animals),
            *(f"{row.valued_per_minute:.1f}", f"{row.devalued_per_minute:.1f}"),
            f"{row.devaluation_ratio:.2f}",
        )
        for row in results.devaluation_summary().itertuples()
    ]
    return f"Presses per minute in extinction\n{columns([header, *rows])}"
