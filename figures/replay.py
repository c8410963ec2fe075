"""A TD model's error through a made-up log, in which every fourth tone brings no pellet."""

from pathlib import Path

import pandas as pd

import basalganglia as bg

tones = [(20.0 * number, "tone") for number in range(1, 81)]
pellets = [(time_s + 2, "pellet") for time_s, _ in tones if time_s % 80]
log = pd.DataFrame(sorted(tones + pellets), columns=["time_s", "event"])
results = bg.replay(log, "td_microstimulus", cue="tone", outcome="pellet", seed=2027)
bg.plot.replay(results).savefig(Path(__file__).with_suffix(".png"), dpi=130)
