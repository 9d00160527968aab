import random
from datetime import timedelta

FIRST_WAIT = timedelta(seconds=2)
LONGEST_WAIT = timedelta(minutes=1)


def backoff(failures: int) -> timedelta:
    """Doubles with each failure. Jitter stops all that failed together from returning together."""
    doublings = min(failures - 1, 10)
    return min(FIRST_WAIT * (1 << doublings), LONGEST_WAIT) * random.uniform(0.5, 1)
