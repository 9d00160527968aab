from collections.abc import Sequence

from django.core.exceptions import ImproperlyConfigured

MAX_IDS_SHOWN = 20


class Unconvertible(ImproperlyConfigured):
    """A migration found rows that it cannot convert."""

    def __init__(self, table: str, ids: Sequence[int], why: str) -> None:
        named = ", ".join(map(str, ids[:MAX_IDS_SHOWN]))
        more = f" and {len(ids) - MAX_IDS_SHOWN:,} more" if len(ids) > MAX_IDS_SHOWN else ""
        super().__init__(
            f"The upgrade stopped, and changed nothing. In {table}, {why}: id {named}{more}. "
            "Correct those rows, or go on with the version that you had."
        )
