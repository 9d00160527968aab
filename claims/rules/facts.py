"""These types are the inputs to the rules. Every instant is in UTC."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from operator import attrgetter
from typing import NamedTuple

from claims.rules.kinds import FLOOR, ON_CALL
from claims.staff.formats.local_time import LocalClock, Span, local_clock_for


class Slot(NamedTuple):
    """A slot is some hours of work: a shift, or part of a shift."""

    starts_at: datetime
    ends_at: datetime
    busy_until: datetime
    shift_id: int | None = None  # None for a claim that is waiting for approval
    workday: date | None = None  # None if these hours were not cut from a longer shift
    kind: str = FLOOR
    unit: str = ""  # the unit's name and time zone, if they are known
    zone: str = ""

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
        return Slot(starts_at, ends_at, ends_at - allowance, *self[3:])

    def continues_into(self, other: "Slot") -> bool:
        return self.ends_at == other.starts_at and self.workday == other.workday

    def without(self, others: Iterable["Slot"]) -> list["Slot"]:
        """Return what is left of this slot after those of `others` that are parts of its shift."""
        lost = [other for other in others if other.shift_id == self.shift_id]
        return [self.part(*span) for span in Span.of(self).without(*lost)] if lost else [self]

    def describe(self, hours: Span, clock: LocalClock) -> str:
        """Format some hours of this slot. Hours in another time zone are named with their unit."""
        if self.zone in {"", clock.zone.key}:
            return clock.dated_span(*hours)
        return f"{local_clock_for(self.zone, clock.hours_24).dated_span(*hours)} ({self.unit})"


def worked(slots: Iterable[Slot]) -> list[Slot]:
    """Return the slots that count for overtime and rest."""
    return [slot for slot in slots if slot.kind != ON_CALL]


def whole_workdays(slots: Iterable[Slot]) -> list[Slot]:
    """Return the worked slots in order, joining the touching pieces of each workday."""
    found: list[Slot] = []
    for slot in sorted(worked(slots), key=attrgetter("starts_at")):
        if found and slot.workday and found[-1].continues_into(slot):
            found[-1] = Slot(found[-1].starts_at, slot.ends_at, slot.busy_until, *found[-1][3:])
        else:
            found.append(slot)
    return found


@dataclass(frozen=True)
class JobRequirements:
    """These are the role and qualifications that a slot requires of whoever works it."""

    role: str
    covered_by: tuple[str, ...] = ()
    requires: tuple[str, ...] = ()
    unit: str = ""
    is_open: bool = False


@dataclass(frozen=True)
class Nurse:
    role: str
    shifts: tuple[Slot, ...] = ()  # on all the nurse's units, including pending claims
    leave: frozenset[date] = frozenset()
    # Each qualification maps to its last valid day, or to None if it does not expire.
    qualifications: Mapping[str, date | None] = field(default_factory=dict, hash=False)
    role_requires: tuple[str, ...] = ()  # the qualifications that the nurse's own role requires
    on_8_80: bool = False
    orienting_until: date | None = None
