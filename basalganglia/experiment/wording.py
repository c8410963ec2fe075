"""The parts of an experiment in words."""

from collections.abc import Iterator, Mapping

from basalganglia.experiment.fields import Restricted
from basalganglia.experiment.manipulation import Manipulation
from basalganglia.experiment.maze import Maze, Move
from basalganglia.experiment.phase import Phase
from basalganglia.experiment.schedule import Schedule
from basalganglia.experiment.trial import Trial, TrialOutcome
from basalganglia.units import counted


def phase_rows(phase: Phase) -> Iterator[tuple[str, str]]:
    """Yield a row for the phase, and one for each of its trials, baits and schedules."""
    facts = [counted(phase.sessions, "session")]
    if phase.replay is not None:
        facts = [counted(sum(map(len, phase.replay.sessions.values())), "recorded session")]
    elif phase.intertrial is not None:
        waits = dict.fromkeys(f"{s:g}" for s in (phase.intertrial.min_s, phase.intertrial.max_s))
        facts += [
            counted(phase.runs, "run") if phase.runs else phase.order,
            f"{' to '.join(waits)} s between trials",
        ]
    else:
        facts[0] += f" of {_length(phase.duration_s or 0.0)}"
    if phase.max_outcomes is not None:
        facts[0] += f" or {counted(phase.max_outcomes, 'outcome')}"
    if phase.max_pause_s is not None:
        facts[0] += f" or until {phase.max_pause_s:g} s pass without an outcome"
    if phase.task is not None:
        facts.append(f"in the task {getattr(phase.task, '__name__', phase.task)}")
    if phase.context:
        facts.append(f"in the context {' and '.join(phase.context)}")
    if phase.probe:
        facts.append("on a copy of the animal")
    if phase.record is not None:
        facts.append(f"recording {' and '.join(phase.record) or 'nothing'}")
    if phase.signals is not None:
        facts.append(f"sampling {' and '.join(signal_words(phase.signals)) or 'nothing'}")
    yield phase.name, ", ".join(facts) + _only(phase)
    yield from (("", f"  {_trial(trial)}") for trial in phase.trials)
    yield from (("", f"  {line}") for line in _course(phase))
    for _, action, schedule in phase.all_schedules():
        yield "", f"  {action or 'free'}: {_schedule(schedule, free=action is None)}"


def _length(duration_s: float) -> str:
    return f"{duration_s:g} s" if duration_s % 60 else f"{duration_s / 60:g} min"


def maze_rows(maze: Maze) -> Iterator[tuple[str, str]]:
    """Yield a row for the start, and one for each move and special place."""
    yield "start", _chances(maze.start)
    yield from ((move.origin, _move(move)) for move in maze.moves)
    for name, place in maze.places.items():
        looks = place.looks_like and f"looks like {place.looks_like}"
        samples = place.samples and f"{counted(place.samples, 'sample')} of"
        yield name, _words(looks, place.cue and _words("shows", samples, _chances(place.cue)))


def _move(move: Move) -> str:
    return _words(
        " or ".join(move.actions or ["waiting"]),
        f"leads to {_chances(move.to)}",
        move.duration_s and f"in {move.duration_s:g} s",
        move.outcome and f"with {move.outcome}",
    )


def _chances(chances: Mapping[str, float]) -> str:
    return " or ".join(_words(name, p != 1 and f"({p:g})") for name, p in chances.items())


def _course(phase: Phase) -> Iterator[str]:
    for place, bait in phase.baits.items():
        yield _words(
            f"{place}:",
            bait.amount != 1 and f"{bait.amount:g}",
            bait.outcome,
            bait.probability != 1 and f"with probability {bait.probability:g}",
            bait.drift and f"drifting by {bait.drift:g}",
        )
    yield from (f"from {move.origin}, {_move(move)}" for move in phase.moves)
    changes = {
        "start": _chances(phase.start or {}),
        "blocked": ", ".join(phase.blocked),
        "ends": ", ".join(phase.ends),
        "timeout": phase.timeout_s and f"{phase.timeout_s:g} s",
    }
    yield from (f"{key}: {text}" for key, text in changes.items() if text)


def signal_words(rates_hz: Mapping[str, float]) -> list[str]:
    """Name each signal with its rate."""
    return [f"{name} at {rate_hz:g} Hz" for name, rate_hz in rates_hz.items()]


def _trial(trial: Trial) -> str:
    parts = [f"{cue.name} from {cue.at_s:g} to {cue.end_s:g} s" for cue in trial.cues]
    parts += map(_outcome, trial.outcomes)
    return f"{trial.count} x {trial.name}: {', '.join(parts) or 'nothing'}{_only(trial)}"


def _outcome(outcome: TrialOutcome) -> str:
    return _words(
        outcome.amount != 1 and f"{outcome.amount:g}",
        f"{outcome.name} at {outcome.at_s:g}",
        outcome.last_s > outcome.at_s and f"to {outcome.last_s:g}",
        "s",
        outcome.probability != 1 and f"with probability {outcome.probability:g}",
        outcome.cancelled_by and f"unless cancelled by {outcome.cancelled_by}",
    )


def _schedule(schedule: Schedule, *, free: bool) -> str:
    cue_s = schedule.cue_duration_s or schedule.delay_s
    outcome = _words(
        schedule.amount and f"{schedule.amount:g}",
        schedule.outcome,
        schedule.delay_s and f"after {schedule.delay_s:g} s",
    )
    given = " and ".join(filter(None, [schedule.cue and f"{cue_s:g} s of {schedule.cue}", outcome]))
    return _words(
        schedule.kind,
        schedule.ratio and f"{schedule.ratio:g}",
        schedule.step and f"rising by {schedule.step}",
        schedule.growth and f"rising {schedule.growth:g}-fold",
        schedule.probability is not None and f"{schedule.probability:g} in each",
        (schedule.interval_s or schedule.mean_s or schedule.probability is not None)
        and f"{schedule.period_s:g} s",
        schedule.probability is not None and f"with {'no' if free else 'an'} action",
        given and f"for {given}",
        schedule.when and f"when {schedule.when} is on",
        schedule.unless and f"unless {schedule.unless} is on",
    )


def manipulation_words(manipulation: Manipulation) -> str:
    """Say what is done, when and to whom."""
    during, types = manipulation.during, manipulation.trial_types
    pulse = None
    if manipulation.on is not None:
        kind, name = manipulation.on.event
        events = {
            "trial": "the trial's start",
            "due": f"{name} is due",
            "enter": f"entering {name}",
        }
        event = events.get(kind, f"{kind} {name}")
        pulse = f"for {manipulation.duration_s:g} s, {manipulation.lag_s:g} s after {event},"
    return _words(
        manipulation.label,
        manipulation.dose != 1 and f"by {manipulation.dose * 100:g}%",
        pulse,
        types and f"in trials of {' and '.join(types)}",
        f"during {', '.join(during)}" if during else f"from {manipulation.before} on",
    ) + _only(manipulation)


def _words(*parts: object) -> str:
    """Join the parts that are text, and leave out those whose condition failed."""
    return " ".join(part for part in parts if isinstance(part, str) and part)


def _only(part: Restricted) -> str:
    levels = [f"{factor} is {' or '.join(levels)}" for factor, levels in part.only.items()]
    return f" (only where {' and '.join(levels)})" if levels else ""
