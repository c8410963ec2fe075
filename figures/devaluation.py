"""Devaluation after moderate and extended training, with and without striatal lesions.

The learning curves and cumulative records are those of the same animals.
"""

from pathlib import Path

import basalganglia as bg

results = bg.run("habits", seed=2027)
print(results.devaluation_summary().to_string(index=False))
bg.plot.devaluation(results).savefig(Path(__file__).with_suffix(".png"))
folder = Path(__file__).parent
bg.plot.learning_curve(results, "press").savefig(folder / "learning_curve.png", dpi=130)
record = bg.plot.cumulative_record(results, "press", ["shaping", "moderate"])
record.savefig(folder / "cumulative_record.png", dpi=130)
