"""Two models fitted to the choices of simulated Q-learners in a drifting bandit."""

from pathlib import Path

import basalganglia as bg

choices = bg.run("bandit_drift", "q_learning", parameters={"variation": 1}, subjects=20, seed=2027)
result = bg.fit(choices, ["q_learning", "actor_critic"])
bg.plot.fit(result).savefig(Path(__file__).with_suffix(".png"), dpi=130)
