"""What was recorded: spikes, sampled signals, and the fit of a replay to a real trace."""

import math
from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure

from basalganglia import plot
from basalganglia.plot import style
from basalganglia.plot.aligned import FROM_ONSET
from basalganglia.plot.by_trial import MOST_CURVES, MOST_POINTS, by_trial
from basalganglia.plot.means import MOST_IN_PANEL, curves
from basalganglia.plot.panel import labelled, split
from basalganglia.replays import summary as replayed
from basalganglia.reports.parts import Column, Finding, Table, drawn, embedded
from basalganglia.reports.summaries import group_names, summary, unit_and_factors
from basalganglia.results import Results
from basalganglia.results.activity import SPIKES
from basalganglia.results.aligned import edges
from basalganglia.results.onsets import of_events

MOST_RECORDINGS, MOST_EVENTS, MOST_GROUPS = 8, 6, 28
_WINDOW, _RESPONSE, _BASELINE = ("-1 s", "3 s"), ("0 s", "400 ms"), ("-1 s", "0 s")
_ANCHORS = ("cue_on", "outcome", "light_on", "action")
_SLOWEST_HZ = 5
"""A signal sampled more slowly than this is followed through training, and not around events."""


def replay(results: Results) -> Iterator[Finding]:
    """Report what became of a log's events, and the fit to a recorded trace."""
    if not any(phase.replay for phase in results.experiment.phases):
        return
    columns: dict[str, Column] = {"Event": "name", "Role": "role", "Count": "events"}
    columns |= {"Median duration (s)": "median_duration_s"}
    caption = "Every event of the log. Only cues and outcomes reach the model."
    tables = [Table("events", caption, replayed.event_counts(results), columns)]
    caption = "The first animal's last session: its final trials, and means around each event."
    fits, image = replayed.saved_fit(results), results.folder / replayed.FIGURE
    if fits is None or not image.is_file():
        yield Finding("Replay", [drawn(caption, plot.replay, results)], tables)
        return
    columns = {
        **{factor: factor for factor in results.factors},
        "Session": "session",
        "Samples": "samples",
        "r": "r",
        "Variance explained": "variance_explained",
        "When shifted in time": "variance_explained_shifted",
    }
    about = "The share of the recorded trace's variance that the prediction explains."
    tables.insert(0, Table("trace fit", about, fits, columns))
    yield Finding("Replay", [embedded(caption, image.read_bytes(), 7.2)], tables)


def prediction_errors(results: Results) -> Iterator[Finding]:
    """Draw the classic three responses of dopamine neurons, if the run has all three."""
    recipe = results.recipe
    cells = {each.name for each in recipe.populations if each.region == "dopamine"}
    phases = [
        name for name, recorded in recipe.recorded.items() if cells and cells <= set(recorded)
    ]
    trials = results.reward_trials() if phases else pd.DataFrame()
    if len(trials) and trials[trials["phase"].isin(phases)]["reward_condition"].nunique() == 3:
        caption = "Dopamine neurons at an unpredicted, a predicted and an omitted reward."
        yield Finding("Reward prediction errors", [drawn(caption, plot.dopamine, results)])


def activity(results: Results) -> Iterator[Finding]:
    """Report each recorded region and signal, in the last phase that recorded it."""
    recordings = list(_recordings(results).items())
    for title, (name, phase, fast) in recordings[:MOST_RECORDINGS]:
        if fast and (onsets := _onsets(results, phase)):
            yield _around_events(results, title, name, phase, pd.concat(onsets, ignore_index=True))
        elif name in results.recipe.signals:
            caption = f"{name} through the experiment."
            yield Finding(title, [drawn(caption, _course, results, name)])
    if rest := [title for title, _ in recordings[MOST_RECORDINGS:]]:
        caption = "These are in the results, and not drawn here."
        table = Table("not drawn", caption, pd.DataFrame({"name": rest}), {"Recording": "name"})
        yield Finding("Further recordings", tables=[table])


def _recordings(results: Results) -> dict[str, tuple[str, str, bool]]:
    """Map each title to its name for `Results.average`, its last phase, and whether it is fast."""
    recipe, found = results.recipe, {}
    for phase in results.experiment.phases:
        recorded = set(recipe.recorded[phase.name])
        for population in (each for each in recipe.populations if each.name in recorded):
            kin = {each.name for each in recipe.populations if each.region == population.region}
            name = population.region if kin <= recorded else population.name
            found[f"Spikes: {name}"] = SPIKES + name, phase.name, True
        for name, rate_hz in results.experiment.signals_in(phase).items():
            if name in recipe.signals:
                fast = rate_hz >= _SLOWEST_HZ and not name.startswith("weight")
                found[f"Signal: {name}"] = name, phase.name, fast
    return found


def _onsets(results: Results, phase: str) -> list[pd.DataFrame]:
    """List the times of each event of a phase, with its name in the column `onset`."""
    events = results.events
    present = events.loc[events["phase"] == phase, ["kind", "name"]].drop_duplicates()
    anchors = [
        (kind, name) for kind in _ANCHORS for name in present["name"][present["kind"] == kind]
    ]
    found = [
        of_events(results, *anchor).assign(onset=anchor[1]) for anchor in anchors[:MOST_EVENTS]
    ]
    return [rows[rows["phase"] == phase] for rows in found]


def _around_events(
    results: Results, title: str, name: str, phase: str, onsets: pd.DataFrame
) -> Finding:
    responses = results.responses(name, onsets, _RESPONSE, baseline=_BASELINE)
    unit = results.recipe.signals[name].unit if name in results.recipe.signals else "Hz"
    table = summary(
        results, responses, "response", ["onset"], name=f"responses of {name}",
        caption=f"The change{f' ({unit})' if unit else ''} from the second before the trial to "
        f"the 400 ms after each onset, in the phase {phase}.",
    )  # fmt: skip
    caption = (
        f"Means around each event in the phase {phase}, with 95% intervals over simulated animals."
    )
    onsets = onsets.assign(group=group_names(results, onsets))
    means = results.average(name, onsets, _WINDOW, _bin_width(results, name), by=["onset", "group"])
    label = labelled(name.removeprefix(SPIKES), means.attrs["unit"])
    groups = onsets.sort_values("subject")["group"].unique()[:MOST_GROUPS]
    batches = (groups[at : at + MOST_IN_PANEL] for at in range(0, len(groups), MOST_IN_PANEL))
    pictures = [
        drawn(caption, _panels, means[means["group"].isin(each)], label) for each in batches
    ]
    return Finding(title, pictures, [table])


def _course(results: Results, name: str) -> Figure:
    """Draw a signal through training: in one panel if it fits, and else a row for each group."""
    info = results.recipe.signals[name]
    groups = sum(subject.number_in_group == 1 for subject in results.recipe.subjects)
    if len(info.channels) * groups <= MOST_IN_PANEL:
        return plot.course(results, name)
    unit, _ = unit_and_factors(results)
    rows = results.course(name, points=MOST_POINTS)
    lines = rows["channel"] if len(info.channels) <= MOST_CURVES else "mean of all channels"
    rows = rows[[*{"subject", unit}, "phase", "point", "value"]].assign(
        row=group_names(results, rows), curve=lines
    )
    key = [column for column in rows if column != "value"]
    rows = rows.groupby(key, sort=False, as_index=False)["value"].mean()
    return by_trial(rows, "value", info.unit, unit=unit, step="Part of the phase")


def _panels(means: pd.DataFrame, label: str) -> Figure:
    events = split(means, ["onset"])
    across = min(len(events), 3)
    down = math.ceil(len(events) / across)
    with style.styled():
        figure, first = style.new_figure(max(2.9 * across, 5), 2.4 * down), None
        for index, (event, rows) in enumerate(events):
            axes = figure.add_subplot(down, across, index + 1, sharey=first)
            curves(axes, rows, "time_s", ["group"])
            axes.set(title=event, xlim=edges(_WINDOW), xlabel=FROM_ONSET)
            axes.set_ylabel("" if index % across else label)
            style.tidy(axes)
            first = first or axes
    return figure


def _bin_width(results: Results, name: str) -> str:
    """Choose bins of 50 ms, unless one of them could be left without a sample."""
    experiment = results.experiment
    slow = any(experiment.signals_in(phase).get(name, 20) < 20 for phase in experiment.phases)
    return "200 ms" if slow else "50 ms"
