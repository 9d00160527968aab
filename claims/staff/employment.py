from datetime import date
from decimal import Decimal
from enum import StrEnum

EARLIEST_HIRE = date(1950, 1, 1)
LARGEST_FTE = Decimal("1.5")


class Employment(StrEnum):
    """The members are in the order in which people are offered extra work.

    The values are stored.
    """

    STAFF = "staff"
    PER_DIEM = "per diem"
    POOL = "pool"
    AGENCY = "agency"


# A unit's open shifts reach people with these kinds of employment when it widens them to the pool.
IN_THE_POOL = [Employment.POOL, Employment.PER_DIEM]


class UsualShift(StrEnum):
    """The values are stored."""

    DAYS = "days"
    EVENINGS = "evenings"
    NIGHTS = "nights"

    def includes(self, hour: int) -> bool:
        """Return whether this hour of the day is in the shift. Evenings overlap the other two."""
        is_daytime = 7 <= hour < 19
        if self == UsualShift.EVENINGS:
            return 15 <= hour < 23
        return is_daytime == (self == UsualShift.DAYS)
