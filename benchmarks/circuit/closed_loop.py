"""Sessions with their task and their tables, against the same spikes with no task in the loop."""

import json

import numpy as np
import sessions
from sessions import Recording, sessions_s, weights

for name in ("lever", "pavlovian", "maze"):
    experiment = getattr(sessions, name)()
    recording = Recording(experiment)
    steps, times_s = recording.last.step, []
    for _ in range(7):
        twin = recording.first.copy()
        times_s.append((sessions_s(experiment)[1], recording.replay(twin, steps)))
    closed, opened = steps * twin.dt_s / np.median(times_s, axis=0)
    same = np.allclose(weights(twin), weights(recording.last), rtol=0, atol=1e-12)
    figures = {"closed": closed, "open": opened, "cells": twin.recorded.size, "same": same}
    print(json.dumps({"name": name, **figures}))
