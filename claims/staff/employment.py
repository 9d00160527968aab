from datetime import date
from enum import StrEnum

EARLIEST_HIRE = date(1950, 1, 1)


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
