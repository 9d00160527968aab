"""A nurse's commitments are the shifts that they owe in one period."""

from calendar import FRIDAY, MONDAY, SATURDAY
from collections import defaultdict
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from enum import StrEnum
from functools import cached_property
from math import floor
from typing import NamedTuple

from claims.rules.facts import Slot
from claims.rules.kinds import CLASS, WITH_PATIENTS
from claims.staff.formats.local_time import LocalClock, dates_from

COMMITMENT = "commitment"  # the rule that a swap keeps its giver's minimums
FULL_TIME_WEEK = timedelta(hours=40)
# A day counts with more hours than this, so covering part of a shift meets no minimum.
PART_OF_A_SHIFT = timedelta(hours=4, minutes=30)


class Minimum(StrEnum):
    """Everyone owes some shifts on these days. The values are stored, and pages show them."""

    WEEKEND = "weekend"
    MONDAY_OR_FRIDAY = "Monday or Friday"
    HOLIDAY = "holiday"


class Tally(NamedTuple):
    done: int
    due: int | None  # None for the shifts of someone who has no FTE

    @property
    def owed(self) -> int:
        return max((self.due or 0) - self.done, 0)

    @property
    def noun(self) -> str:
        return "shift" if max(self.done, self.due or 0) == 1 else "shifts"

    def __str__(self) -> str:
        """Format as 3 of 4, or as just 5 once that is more than is due."""
        return (
            f"{self.done} of {self.due}" if self.due and self.done <= self.due else str(self.done)
        )


class Progress(NamedTuple):
    shifts: Tally
    minimums: Mapping[Minimum, Tally]

    @property
    def unmet(self) -> list[Minimum]:
        return [minimum for minimum, tally in self.minimums.items() if tally.owed]

    @property
    def owes(self) -> bool:
        return bool(self.shifts.owed or self.unmet)

    @property
    def is_at_fte(self) -> bool:
        return self.shifts.due is not None and not self.shifts.owed

    def __str__(self) -> str:
        """Format as 14 of 18 shifts, 3 of 4 weekend."""
        minimums = (f"{tally} {name}" for name, tally in self.minimums.items() if tally.due)
        return ", ".join([f"{self.shifts} {self.shifts.noun}", *minimums])


def is_weekend(day: date) -> bool:
    """A shift counts on the day that it starts, so a Friday night is not a weekend shift."""
    return day.weekday() >= SATURDAY


def days_that_count(
    hours: Mapping[date, timedelta], shift_length: timedelta = timedelta.max
) -> set[date]:
    """Return the days with more than part of a shift. A whole short shift counts too."""
    return {
        day for day, length in hours.items() if length > PART_OF_A_SHIFT or length >= shift_length
    }


@dataclass(frozen=True)
class Commitments:
    first: date
    last: date
    minimums: Mapping[Minimum, int] = field(default_factory=dict)
    holidays: Set[date] = frozenset()

    @cached_property
    def dates(self) -> set[date]:
        return set(dates_from(self.first, self.last))

    @cached_property
    def days_for(self) -> dict[Minimum, set[date]]:
        return {
            Minimum.WEEKEND: set(filter(is_weekend, self.dates)),
            Minimum.MONDAY_OR_FRIDAY: {
                day for day in self.dates if day.weekday() in {MONDAY, FRIDAY}
            },
            Minimum.HOLIDAY: self.dates & self.holidays,
        }

    def progress(
        self,
        shifts: Iterable[Slot],
        clock: LocalClock,
        *,
        fte: Decimal | None,
        shift_length: timedelta,
        leave: Set[date],
    ) -> Progress:
        """Count a nurse's workdays against what they owe.

        Time off reduces the shifts due in proportion, and so do the hours of classes. No minimum
        is more than the shifts that are due, or than the days on which it could be met.
        """
        inside = [slot for slot in shifts if slot.day(clock) in self.dates]
        hours_on: dict[date, timedelta] = defaultdict(timedelta)
        for slot in (slot for slot in inside if slot.kind in WITH_PATIENTS):
            hours_on[slot.day(clock)] += slot.length
        worked = days_that_count(hours_on, shift_length)
        free, due = self.dates - leave, None
        if fte is not None:
            in_class = sum((slot.length for slot in inside if slot.kind == CLASS), timedelta())
            hours = float(fte) * FULL_TIME_WEEK * len(free) / 7 - in_class
            due = max(floor(hours / shift_length + 0.5), 0)
        minimums = {
            minimum: Tally(
                len(worked & days),
                min(
                    self.minimums.get(minimum, 0),
                    len(days & free),
                    len(free) if due is None else due,
                ),
            )
            for minimum, days in self.days_for.items()
        }
        return Progress(Tally(len(worked), due), minimums)
