"""The command that plays a lab's own sessions to a model."""

from typing import Annotated, Any

import typer
from typer import Argument, Option

import basalganglia as bg
from basalganglia.cli import options
from basalganglia.cli.text import columns
from basalganglia.errors import DescriptionError
from basalganglia.units import counted

Text = str | None
Texts = list[str] | None


def _one(metavar: str, about: str) -> Any:
    return Option(metavar=metavar, help=about)


def _many(metavar: str, about: str) -> Any:
    return Option(metavar=metavar, help=f"{about} Repeat it for more.")


def replay(
    logs: Annotated[list[str], Argument(metavar="FILE...", help="CSV, NWB or MED-PC event logs.")],
    out: options.Out,
    cue: Annotated[Texts, _many("EVENT", "An event that starts a cue.")] = None,
    outcome: Annotated[Texts, _many("EVENT[=VALUE]", "An outcome: pellet, or shock=-1.")] = None,
    cue_end: Annotated[Texts, _many("CUE=EVENT", "What ends a cue, if not CUE_off.")] = None,
    cue_duration: Annotated[
        Texts, _many("[CUE=]TIME", "How long cues last, if not until the usual outcome.")
    ] = None,
    trial_gap: Annotated[str, _one("TIME", "The longest wait from cue end to outcome.")] = "3 s",
    time_column: Annotated[Text, _one("NAME", "[default: time_s]")] = None,
    event_column: Annotated[Text, _one("NAME", "[default: event]")] = None,
    subject_column: Annotated[Text, _one("NAME", "[default: subject, if it is there]")] = None,
    session_column: Annotated[Text, _one("NAME", "[default: session, if it is there]")] = None,
    amount_column: Annotated[Text, _one("NAME", "[default: amount, if it is there]")] = None,
    duration_column: Annotated[Text, _one("NAME", "[default: duration_s, if it is there]")] = None,
    time_unit: Annotated[
        Text, _one("TIME", "What 1 stands for: ms, '10 ms'.  [default: s]")
    ] = None,
    layout: Annotated[
        Text, _one("L", "For MED-PC: parallel:D,E or packed:B,10000 or decimal:C or arrays.")
    ] = None,
    code: Annotated[Texts, _many("CODE=NAME", "Name an event code or MED-PC array.")] = None,
    trace: Annotated[Texts, _many("FILE", "A recorded trace to compare, CSV or NWB.")] = None,
    trace_column: Annotated[
        Texts, _many("[KEY=]NAME", "The trace's signal column, or time_s=, subject=, session=.")
    ] = None,
    trace_time_unit: Annotated[Text, _one("TIME", "[default: s]")] = None,
    site: Annotated[Texts, _many("REGION", "Where to sample dopamine: value, dls or dms.")] = None,
    rate: Annotated[str, _one("HZ", "How often to sample.")] = "20 Hz",
    record: Annotated[Texts, _many("REGION", "Spikes to record besides dopamine's.")] = None,
    lesion: Annotated[Texts, _many("REGION[=FRACTION]", "Lesion the circuit first.")] = None,
    model: options.Model = None,
    subjects: Annotated[
        int | None, _one("N", "Virtual animals per real one.  [default: 1]")
    ] = None,
    seed: options.Seed = None,
    settings: options.Settings = None,
    engine: options.Engine = None,
    start: options.Start = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Play a real session's events to a model, and predict its dopamine."""
    named = {
        "time_s": time_column, "event": event_column, "subject": subject_column,
        "session": session_column, "amount": amount_column, "duration_s": duration_column,
    }  # fmt: skip
    durations = _keyed(cue_duration, "--cue-duration", *(cue or []))
    experiment = bg.replay_experiment(
        logs, cue=cue or (), outcome=_numbered(outcome), cue_duration=durations,
        cue_end=options.pairs(cue_end, "--cue-end", "CUE=EVENT"), trial_gap=trial_gap,
        columns={key: name for key, name in named.items() if name}, time_unit=time_unit,
        layout=layout, codes=dict(options.pairs(code, "--code", "CODE=NAME").items()),
        record=record or (),
        manipulations=[
            {"kind": "lesion", "region": region, "fraction": fraction}
            for region, fraction in _numbered(lesion).items()
        ],
    )  # fmt: skip
    results = bg.replay(
        experiment, model, trace=trace or None, trace_time_unit=trace_time_unit,
        trace_columns=_keyed(trace_column, "--trace-column", "signal"),
        site=site or (), rate=rate, subjects=subjects, seed=seed,
        parameters=options.pairs(settings), engine=engine, start=start, out=out, workers=workers,
        scheduler=scheduler,
    )  # fmt: skip
    typer.echo(_summary(results))
    typer.echo(f"{counted(len(results.recipe.subjects), 'animal')} in {out}", err=True)


def _summary(results: "bg.Results") -> str:
    """Say what each event became, so that a wrong role or unit shows at once."""
    from basalganglia.replays.summary import event_counts, saved_fit

    rows = [
        (name, role, f"{events:,}", f"lasting {median_s:g} s" if role == "cue" else "")
        for name, role, events, median_s in event_counts(results).itertuples(index=False)
    ]
    text = f"Events\n{columns(rows)}"
    if (fits := saved_fit(results)) is not None:
        labels = [*results.factors, "session", "samples"]
        shares = fits[["variance_explained", "variance_explained_shifted"]].map("{:.1%}".format)
        lines = fits[labels].join(shares).itertuples(index=False)
        header = (*labels, "explained", "when shifted")
        text += f"\nVariance of the recorded trace\n{columns([header, *lines])}"
    return text


def _numbered(written: list[str] | None) -> dict[str, float]:
    """Read NAME or NAME=NUMBER. Any other text, such as ``=1+1``, is a name."""
    found = {}
    for each in written or []:
        name, _, number = each.rpartition("=")
        try:
            found[name or each] = float(number) if name else 1.0
        except ValueError:
            found[each] = 1.0
    return found


def _keyed(written: list[str] | None, option: str, *keys: str) -> dict[str, str]:
    """Read KEY=VALUE, where a bare VALUE goes to all of `keys`."""
    bare = [each for each in written or [] if "=" not in each]
    if len(bare) > 1:
        raise DescriptionError(f"{option}: got both {bare[0]!r} and {bare[1]!r}. Give one.")
    pairs = options.pairs([each for each in written or [] if "=" in each], option)
    return {key: value for key in keys for value in bare} | pairs
