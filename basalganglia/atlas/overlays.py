"""Any Pavlovian design by type of trial, alone or over a recording."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from basalganglia.atlas.moments import Moment
from basalganglia.atlas.panels import sheet, traces
from basalganglia.errors import DescriptionError, require_known
from basalganglia.experiment import Experiment, Phase, Trial
from basalganglia.plot import style
from basalganglia.plot.keys import legend_inside, pen
from basalganglia.plot.means import MOST_IN_PANEL, band
from basalganglia.plot.panel import labelled, require_room
from basalganglia.results import Results

MOST_PANELS = 24
_RESPONSE_S = 0.6


def shown_phase(experiment: Experiment) -> Phase:
    """Return the last phase that has trials and records spikes."""
    for phase in reversed(experiment.phases):
        if phase.trials and _record(experiment, phase):
            return phase
    raise DescriptionError(
        'figure: no phase with trials records spikes. Add record = ["dopamine"] to the experiment.'
    )


def shown_region(experiment: Experiment) -> str:
    """Return dopamine if `shown_phase` records it, and otherwise the first region that it does."""
    regions = _record(experiment, shown_phase(experiment))
    return "dopamine" if "dopamine" in regions else regions[0]


def require_overview(experiment: Experiment) -> None:
    """Refuse an experiment that `overview` could not draw."""
    fix = "Run it, and draw some with plot.histogram"
    require_room(len(shown_phase(experiment).trials), MOST_PANELS, "types of trial", fix)
    require_room(len(experiment.groups), MOST_IN_PANEL, "groups", fix)


def _record(experiment: Experiment, phase: Phase) -> Sequence[str]:
    return experiment.record if phase.record is None else phase.record


def overview(results: Results, name: str | None = None) -> Figure:
    """Draw each type of trial in the last recorded phase, with a curve for each group.

    `name` is as for `Results.sweeps`. The default is dopamine, or else the first recorded region.

    Examples
    --------
    >>> overview(bg.run("blocking.toml")).savefig("blocking.png")  # doctest: +SKIP
    """
    require_overview(results.experiment)
    phase, name = shown_phase(results.experiment), name or shown_region(results.experiment)
    label = name if name in results.recipe.signals else f"{name} (per s)"
    with sheet(results.experiment.title, *_grid(len(phase.trials))) as (figure, panels):
        for axes, trial in zip(panels, phase.trials, strict=False):
            bin_s = 0.05 * math.ceil((trial.end_s + 2) / 10)
            span_s = (-10 * bin_s, round(bin_s * math.ceil((trial.end_s + 1.5) / bin_s), 6))
            moment = Moment(phase.name, trial.name)
            traces(axes, results, moment, span_s, {}, name, label, f"{bin_s:g} s")
            _describe(axes, trial)
        _finish(panels, len(phase.trials))
    return figure


def beside(results: Results, recorded: pd.DataFrame, name: str = "dopamine") -> pd.DataFrame:
    """Return `recorded` with the model's mean (`value`, `low`, `high`) in the same bins.

    Spikes are compared as they are. A signal has arbitrary units, so both sides lose their mean
    before the trial and are divided by their highest peak.
    """
    phase = shown_phase(results.experiment)
    parts = []
    for trial_type, rows in recorded.groupby("trial_type", sort=False):
        require_known(trial_type, [t.name for t in phase.trials], kind="trial", where="recording")
        time_s = rows["time_s"].to_numpy()
        width_s = (time_s[-1] - time_s[0]) / (len(time_s) - 1)
        window = (f"{time_s[0] - width_s / 2:.9f} s", f"{time_s[-1] + width_s / 2:.9f} s")
        onsets = Moment(phase.name, trial_type).onsets(results)
        means = results.average(name, onsets, window, f"{width_s:.12f} s", by=[])
        parts.append(means.assign(trial_type=trial_type, recorded=rows["value"].to_numpy()))
    both = pd.concat(parts, ignore_index=True)
    unit = parts[0].attrs["unit"]
    if name in results.recipe.signals:
        unit, before = "share of peak", both[both["time_s"] < 0].groupby("trial_type")
        for columns in (["recorded"], ["value", "low", "high"]):
            shifted = both[columns].sub(both["trial_type"].map(before[columns[0]].mean()), axis=0)
            both[columns] = shifted / shifted[columns[0]].max()
    both.attrs["unit"] = unit
    return both


def differences(results: Results, recorded: pd.DataFrame, name: str = "dopamine") -> pd.DataFrame:
    """Say where the model and a recording differ, at each cue and outcome inside the recording.

    Returns
    -------
    pandas.DataFrame
        A row for each type of trial, event and `source`: the `baseline` before the trial, then
        over 600 ms the `peak`, its `latency_s`, and the mean `response` above baseline. `r` is
        the correlation of the two whole curves.
    """
    trials = {trial.name: trial for trial in shown_phase(results.experiment).trials}
    rows = []
    for trial_type, part in beside(results, recorded, name).groupby("trial_type", sort=False):
        curves, trial = part.set_index("time_s"), trials[trial_type]
        r = curves["value"].corr(curves["recorded"])
        events = [(each.name, each.at_s) for each in trial.cues]
        events += [(each.name, each.at_s) for each in trial.outcomes]
        for event, at_s in events:
            for source, column in (("recorded", "recorded"), ("model", "value")):
                curve, after_s = curves[column], curves.index - at_s
                baseline = curve[curves.index < 0].mean()
                response = curve[(after_s >= 0) & (after_s < _RESPONSE_S)].dropna()
                if len(response) and after_s.max() > _RESPONSE_S / 2:
                    rows.append({
                        "trial_type": trial_type, "event": event, "source": source,
                        "baseline": baseline, "peak": response.max(),
                        "latency_s": response.idxmax() - at_s,
                        "response": response.mean() - baseline, "r": r,
                    })  # fmt: skip
    return pd.DataFrame(rows)


def overlay(results: Results, recorded: pd.DataFrame, name: str = "dopamine") -> Figure:
    """Draw the model over a recording, with a panel for each type of trial that it has.

    Examples
    --------
    >>> recorded = read_histograms("my_cells.csv", ["A+", "B-"])  # doctest: +SKIP
    >>> overlay(results, recorded).savefig("overlay.png")  # doctest: +SKIP
    """
    both = beside(results, recorded, name)
    trials = {trial.name: trial for trial in shown_phase(results.experiment).trials}
    parts = both.groupby("trial_type", sort=False)
    with sheet(results.experiment.title, *_grid(len(parts))) as (figure, panels):
        for axes, (trial_type, part) in zip(panels, parts, strict=False):
            time_s = part["time_s"]
            lines = [
                *axes.plot(time_s, part["recorded"], **pen(0)),
                band(axes, time_s, part, pen(1)),
            ]
            _describe(axes, trials[trial_type])
            axes.set(xlim=(time_s.min(), time_s.max()), xlabel="Time (s)")
            axes.set_ylabel(labelled(name.partition(".")[0], both.attrs["unit"]))
        legend_inside(panels[0], lines, ["recorded", "model"])
        _finish(panels, len(parts))
    return figure


def _grid(panels: int) -> tuple[int, int]:
    rows = math.ceil(panels / 4)
    return math.ceil(panels / rows), rows


def _describe(axes: Axes, trial: Trial) -> None:
    """Name the trial, shade its cues and mark its outcomes."""
    axes.set_title(trial.name, size=9)
    for cue in trial.cues:
        axes.axvspan(cue.at_s, cue.end_s, color=style.PALE, linewidth=0, zorder=0)
    for each in trial.outcomes:
        dashes = "-" if each.probability == 1 else "--"
        axes.axvline(each.at_s, color=style.VERMILION, linewidth=0.7, linestyle=dashes)


def _finish(panels: list[Axes], used: int) -> None:
    """Give the panels in use one scale, and hide the rest."""
    limits = np.array([axes.get_ylim() for axes in panels[:used]])
    for place, axes in enumerate(panels):
        axes.set(ylim=(limits.min(), limits.max()), visible=place < used)
