import random
from datetime import timedelta

FIRST_WAIT = timedelta(seconds=2)
LONGEST_WAIT = timedelta(minutes=1)


def backoff(failures: int) -> timedelta:
    """Return the wait before a retry, which doubles with each failure.

    The jitter keeps things that failed together from all being retried together.
    """
    doublings = min(failures - 1, 10)
    return min(FIRST_WAIT * (1 << doublings), LONGEST_WAIT) * random.uniform(0.5, 1)
