"""What the box does: plain state machines with timers."""

from functools import partial

import numpy as np

from basalganglia.experiment import Maze, Phase
from basalganglia.experiment.fields import Group
from basalganglia.interface import World
from basalganglia.tasks.box import Box
from basalganglia.tasks.maze import MazeTask
from basalganglia.tasks.operant import Schedules
from basalganglia.tasks.own import TimeLimited
from basalganglia.tasks.pavlovian import Trials
from basalganglia.tasks.replay import ReplayTask
from basalganglia.tasks.task import Event, Task

__all__ = ["Box", "Event", "Task", "task_for"]


def task_for(
    phase: Phase,
    group: Group,
    seed: int,
    maze: Maze | None = None,
    session: int = 1,
    world: World | None = None,
) -> Task:
    """Set the box up for one session of `phase`."""
    random, box = np.random.default_rng(seed), Box()
    if phase.replay:
        return ReplayTask(phase.replay, phase.replay.of(group)[session - 1])
    if phase.task is not None and phase.duration_s:
        return TimeLimited(phase.task(random), phase.duration_s, world)
    if phase.runs and maze and phase.intertrial:
        course = phase.course(maze)
        return MazeTask(course, phase.runs, phase.longest_run_s, phase.intertrial, random)
    for cue in phase.context:
        box.at(0, partial(box.cue_on, cue))
    if phase.duration_s:
        box.end_at(phase.duration_s)
    elif phase.intertrial:
        shuffled = phase.order == "shuffled"
        Trials(box, phase.trials_of(group), phase.intertrial, random, shuffled=shuffled)
    Schedules(box, phase, random)
    return box
