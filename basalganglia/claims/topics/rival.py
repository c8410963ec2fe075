"""A rival circuit.

In `cortical_shortcut` the habit is stored in cortex. It forms habits as `two_loops` does, and a DLS
lesion tells the two apart.
"""

from collections.abc import Iterator

from basalganglia.claims import Claim, Measure, Run
from basalganglia.claims.topics._pressing import Tested, habit
from basalganglia.claims.variants import part
from basalganglia.results import Results

_RUNS = [Run("habits", edit=part(surgery=["sham", "DLS lesion"]))]


def _dls_lesion(results: Results) -> Iterator[Measure]:
    return Tested("DLS lesion, extended", results, "extended", surgery="DLS lesion").goal_directed()


CLAIMS = [
    Claim(
        name="rival_habit",
        finding="Pressing is goal-directed after moderate training, and habitual after extended.",
        source="Adams 1982",
        model="cortical_shortcut",
        runs=_RUNS,
        check=habit,
        mark="tuned",
    ),
    Claim(
        name="rival_dls_lesion",
        finding="With a DLS lesion, pressing stays goal-directed after extended training.",
        source="Yin, Knowlton & Balleine 2004",
        model="cortical_shortcut",
        runs=_RUNS,
        check=_dls_lesion,
        mark="fails",
        note="The rival's habit does not pass through DLS. `two_loops` shows this finding.",
    ),
]
