"""These types are the inputs to the rules. Every instant is in UTC."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import NamedTuple

from claims.staff.formats.local_time import LocalClock


class Slot(NamedTuple):
    """A slot is some hours of work: a shift, or part of a shift."""

    starts_at: datetime
    ends_at: datetime
    busy_until: datetime
    shift_id: int | None = None  # None for a claim that is waiting for approval
    workday: date | None = None  # None if these hours were not cut from a longer shift

    def day(self, clock: LocalClock) -> date:
        """Return the date on which the whole shift began."""
        return self.workday or clock.date_of(self.starts_at)

    @property
    def length(self) -> timedelta:
        return self.ends_at - self.starts_at

    def clashes_with(self, other: "Slot") -> bool:
        """Return whether the slots overlap, by the test in the database's exclusion constraint."""
        return self.starts_at < other.busy_until and other.starts_at < self.busy_until

    def part(self, starts_at: datetime, ends_at: datetime) -> "Slot":
        """Return a part of this slot with the same handover allowance.

        If the part is no longer than that allowance, it gets half its own length instead.
        """
        allowance, length = self.ends_at - self.busy_until, ends_at - starts_at
        allowance = allowance if allowance < length else length / 2
        return Slot(starts_at, ends_at, ends_at - allowance, self.shift_id, self.workday)


@dataclass(frozen=True)
class JobRequirements:
    """These are the role and qualifications that a slot requires of whoever works it."""

    role: str
    covered_by: tuple[str, ...] = ()
    requires: tuple[str, ...] = ()


@dataclass(frozen=True)
class Nurse:
    role: str
    shifts: tuple[Slot, ...] = ()  # on all the nurse's units, including pending claims
    leave: frozenset[date] = frozenset()
    # Each qualification maps to its last valid day, or to None if it does not expire.
    qualifications: Mapping[str, date | None] = field(default_factory=dict, hash=False)
    role_requires: tuple[str, ...] = ()  # the qualifications that the nurse's own role requires
    on_8_80: bool = False
