"""How large an experiment may be. Past a limit it is refused before anything runs."""

from basalganglia.errors import DescriptionError

NAME_LENGTH = 100
NAMES = 1_000
FACTORS = 20
GROUPS = 1_000
PHASES = 1_000
SUBJECTS = 100_000

HOURS_PER_REPLAYED_SESSION = 100
HOURS_PER_SUBJECT = 2_000
HOURS_PER_RUN = 200_000
SESSIONS_PER_PHASE = 10_000
SESSIONS_PER_SUBJECT = 100_000
SESSIONS_PER_RUN = 10_000_000
TRIALS_PER_SESSION = 100_000
TRIALS_PER_SUBJECT = 1_000_000
TRIALS_PER_RUN = 1_000_000_000
TIMED_OUTCOMES_PER_SUBJECT = 20_000_000
TIMED_OUTCOMES_PER_RUN = 1_000_000_000
CUE_SAMPLES_PER_PLACE = 1_000

SAMPLES_PER_RUN = 10_000_000_000
SPIKES_PER_RUN = 100_000_000_000
ROWS_PER_TABLE = 100_000_000


def require_within(amount: float, limit: int, *, what: str, where: str, fix: str) -> None:
    """Refuse an amount that is past its limit, and give both."""
    if amount > limit:
        shown = max(round(amount), limit + 1)
        raise DescriptionError(f"{where}: {shown:,} {what}, and the limit is {limit:,}. {fix}.")
