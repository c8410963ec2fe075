"""The entry point: read the log and any trace, run, and draw."""

import os
from collections.abc import Mapping
from typing import Any

from basalganglia.errors import DescriptionError, require_known
from basalganglia.experiment import Experiment
from basalganglia.interface import Agent, World
from basalganglia.logs import write_csv
from basalganglia.logs.events import Sources
from basalganglia.logs.traces import read_trace
from basalganglia.replays.comparison import fit_sessions, match_sessions, usual_signal
from basalganglia.replays.design import Names, replay_experiment
from basalganglia.replays.summary import FIGURE, FIT
from basalganglia.results import Results
from basalganglia.runner import arguments
from basalganglia.runner.dispatch import simulate
from basalganglia.runner.job import prepare
from basalganglia.runner.model import Model, template_for

USUAL_RATE = "20 Hz"
_USUAL_SIGNALS = ("value", "error")
_DOPAMINE = "dopamine"


def replay(
    log: "Sources | Experiment",
    model: "Model | None" = None,
    *,
    cue: Names = (),
    outcome: Names | Mapping[str, float] = (),
    trace: "Sources | None" = None,
    trace_columns: Mapping[str, str] | None = None,
    trace_time_unit: str | None = None,
    site: Names = (),
    rate: str = USUAL_RATE,
    subjects: int | None = None,
    seed: int | None = None,
    parameters: Mapping[str, Any] | None = None,
    engine: str | None = None,
    start: Results | str | os.PathLike[str] | None = None,
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    scheduler: Any = None,
    progress: bool = True,
    **reading: Any,
) -> Results:
    """Play recorded sessions to a model, and return its results on the log's own clock.

    A circuit records its dopamine neurons' spikes, and its dopamine concentration, photometry
    and value. Any other model gives its value and prediction error, if it has them.

    Parameters
    ----------
    log
        CSV, NWB or MED-PC files, a data frame, or what `replay_experiment` made of them.
    cue, outcome, **reading
        Which events reach the model, and every other argument of `replay_experiment`.
    trace, trace_columns, trace_time_unit
        A recorded trace, read as by `compare_trace`, which returns the fit as tables. Given here,
        it is checked before the run, and ``trace_fit.csv`` and ``replay.png`` join the results.
    site
        Where in a circuit to sample dopamine. The default is the first of its targets, ``value``.
    rate
        How often to sample.
    model, subjects, seed, parameters, engine, start, out, workers, scheduler, progress
        As for `run`. `subjects` is the virtual animals for each real one: 1 by default.

    Examples
    --------
    >>> results = replay("events.csv", cue="tone", outcome="pellet")  # doctest: +SKIP
    >>> results.signals("photometry.value")  # doctest: +SKIP
    """
    start = arguments.saved_animals(start)
    if not isinstance(log, Experiment):
        log = replay_experiment(log, cue=cue, outcome=outcome, **reading)
    elif cue or outcome or reading:
        raise DescriptionError("log: is an experiment already. Leave out how to read it.")
    agent = template_for(model, parameters, engine, start.recipe.model if start else None, log)
    experiment, matched = _instrumented(log, agent, site, rate), None
    job = prepare(experiment, agent, subjects=subjects, seed=seed, start=start, out=out)
    if trace is not None:
        usual_signal(job.recipe.signals)
        recorded = read_trace(trace, columns=trace_columns, time_unit=trace_time_unit)
        matched = match_sessions(experiment, recorded)
    simulate([job], workers=workers, scheduler=scheduler, progress=progress)
    results = job.results()
    if matched is not None:
        from basalganglia.plot.replayed import replay as draw

        fit = fit_sessions(results, matched)
        write_csv(fit.sessions, results.folder / FIT)
        draw(results, fit).savefig(results.folder / FIGURE)
    return results


def _instrumented(experiment: Experiment, agent: Agent, site: Names, rate: str) -> Experiment:
    """Add to the experiment's recordings the usual ones that this model offers."""
    world = World(experiment.cues, (), tuple(experiment.outcomes))
    agent.check(world)
    offered = agent.signals(world)
    known = [name.split(".")[1] for name in offered if name.startswith("photometry.")]
    sites = [each.lower() for each in ([site] if isinstance(site, str) else site)] or known[:1]
    for each in sites:
        require_known(each, known, kind="dopamine target", where="site")
    names = [f"{kind}.{each}" for each in sites for kind in ("photometry", "concentration")]
    names += [name for name in _USUAL_SIGNALS if name in offered]
    record = [_DOPAMINE for each in agent.populations(world) if each.region == _DOPAMINE]
    data = experiment.to_data()
    data |= {
        "phases": experiment.phases,
        "record": list(dict.fromkeys([*record, *experiment.record])),
        "signals": dict.fromkeys(names, rate) | data.get("signals", {}),
    }
    return Experiment.from_data(data, where="replay")
