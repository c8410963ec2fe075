"""Second-order conditioning in every model of prediction."""

from pathlib import Path

import basalganglia as bg

comparison = bg.compare("second_order")
bg.plot.comparison(comparison).savefig(Path(__file__).with_suffix(".png"), dpi=130)
