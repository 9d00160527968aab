from collections.abc import Sequence

from django.core.exceptions import ImproperlyConfigured

MOST_NAMED = 20


class Unconvertible(ImproperlyConfigured):
    """A migration met rows that it cannot carry over."""

    def __init__(self, table: str, ids: Sequence[int], why: str) -> None:
        named = ", ".join(map(str, ids[:MOST_NAMED]))
        more = f" and {len(ids) - MOST_NAMED:,} more" if len(ids) > MOST_NAMED else ""
        super().__init__(
            f"The upgrade stopped, and changed nothing. In {table}, {why}: id {named}{more}. "
            "Correct those rows, or go on with the version that you had."
        )
