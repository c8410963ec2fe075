"""The moments that spikes are aligned on."""

import pandas as pd

from basalganglia.errors import DescriptionError
from basalganglia.experiment.trial import TIME_DECIMALS
from basalganglia.results.tables import SESSION_KEY, Selection, Tables, select
from basalganglia.units import to_si

TRIAL_KEY = [*SESSION_KEY, "trial"]


def read_time(written: object, *, where: str) -> float:
    """Read an argument such as ``"400 ms"`` in seconds."""
    try:
        return to_si(written, "time")
    except ValueError as error:
        raise DescriptionError(f"{where}: {error}.") from None


def columns(tables: Tables) -> list[str]:
    """List the columns that every table of onsets has."""
    return ["subject", *tables.factors, "phase", "session", "trial", "trial_type", "time_s"]


def events_named(tables: Tables, kind: str, name: str) -> pd.DataFrame:
    """Return the rows of `events` that have one kind and name."""
    events = tables.events
    return events[(events["kind"] == kind) & (events["name"] == name)]


def of_events(tables: Tables, kind: str, name: str) -> pd.DataFrame:
    """Return the time of every event of one kind and name."""
    return _typed(tables, events_named(tables, kind, name))


def of_deliveries(tables: Tables, name: str) -> pd.DataFrame:
    """Return every time at which an outcome was due, and whether it was `delivered`."""
    due = tables.deliveries
    return _typed(tables, due[due["name"] == name], "delivered")


def _typed(tables: Tables, rows: pd.DataFrame, *kept: str) -> pd.DataFrame:
    types = tables.trials[[*TRIAL_KEY, "trial_type"]]
    return rows.merge(types, on=TRIAL_KEY, how="left")[[*columns(tables), *kept]]


def in_trials(tables: Tables, at_s: float) -> pd.DataFrame:
    """Return the time `at_s` after the start of every trial."""
    trials = tables.trials
    return trials.assign(time_s=(trials["start_s"] + at_s).round(TIME_DECIMALS))[columns(tables)]


def onsets(
    tables: Tables, anchors: dict[str, str | None], phase: Selection, trial_type: Selection
) -> pd.DataFrame:
    """List the moments that the one given anchor names. See `Results.onsets`."""
    given = [(anchor, name) for anchor, name in anchors.items() if name is not None]
    if len(given) != 1:
        raise DescriptionError(f"onsets: give exactly one of {', '.join(anchors)}.")
    experiment = tables.experiment
    match given[0]:
        case "cue", name:
            found = of_events(tables, "cue_on", *select(name, experiment.cues, kind="cue"))
        case "action", name:
            found = of_events(tables, "action", *select(name, experiment.behaviours, kind="action"))
        case "outcome", name:
            found = of_events(tables, "outcome", *select(name, experiment.outcomes, kind="outcome"))
        case "due", name:
            found = of_deliveries(tables, *select(name, experiment.outcomes, kind="outcome"))
        case _, written:
            found = in_trials(tables, read_time(written, where="at"))
    phases = tables.phases(phase)
    found = found[found["phase"].isin(phases)]
    if trial_type is not None:
        known = {t.name for each in experiment.phases if each.name in phases for t in each.trials}
        known |= set(tables.trials.query("phase in @phases")["trial_type"])
        found = found[found["trial_type"].isin(select(trial_type, known, kind="trial_type"))]
    return found.reset_index(drop=True)
