from datetime import date
from enum import StrEnum

EARLIEST_HIRE = date(1950, 1, 1)


class Employment(StrEnum):
    """In the order in which they are offered extra work. The values are stored."""

    STAFF = "staff"
    PER_DIEM = "per diem"
    POOL = "pool"
    AGENCY = "agency"


# Whom a unit's vacancies reach when it widens them to the pool.
IN_THE_POOL = [Employment.POOL, Employment.PER_DIEM]
