"""This module defines a unit's staffing needs."""

from calendar import day_abbr
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any

from claims.rules.headcount import Headcount

EVERY_DAY = (0, 1, 2, 3, 4, 5, 6)
MOST_NEEDED = 200
DAY = timedelta(days=1)

Times = tuple[time, time]  # a start and an end


@dataclass(frozen=True)
class Need:
    """A unit needs this many people with a role or a qualification throughout these hours."""

    count: int
    start: time
    end: time
    role: str = ""
    qualification: str = ""
    weekdays: tuple[int, ...] = EVERY_DAY  # on which it starts; Monday is 0

    def __str__(self) -> str:
        days = (
            "daily"
            if self.weekdays == EVERY_DAY
            else " ".join(day_abbr[day] for day in self.weekdays)
        )
        return f"{self.count} {self.who}, {self.start:%H:%M}–{self.end:%H:%M} {days}"

    @classmethod
    def of(cls, stored: Mapping[str, Any]) -> "Need":
        times = {name: time.fromisoformat(stored[name]) for name in ("start", "end")}
        return cls(**{**stored, **times, "weekdays": tuple(stored["weekdays"])})

    def stored(self) -> dict[str, Any]:
        times = {"start": f"{self.start:%H:%M}", "end": f"{self.end:%H:%M}"}
        return {**vars(self), **times, "weekdays": list(self.weekdays)}

    @property
    def who(self) -> str:
        return self.role or self.qualification

    def applies_on(self, day: date) -> bool:
        return day.weekday() in self.weekdays


def length_of(start: time, end: time) -> timedelta:
    return (datetime.combine(date.min, end) - datetime.combine(date.min, start)) % DAY or DAY


def times_for(needed: Times, usual: Sequence[Times], handover: timedelta) -> Times:
    """Return the first of the usual shifts that differs from these hours only by a handover."""

    def is_near(first: time, second: time) -> bool:
        apart = datetime.combine(date.min, first) - datetime.combine(date.min, second)
        return abs(apart) <= handover

    return next((times for times in usual if all(map(is_near, times, needed))), needed)


def lowest_headcount(
    present: Iterable[tuple[datetime, datetime]], start: datetime, end: datetime
) -> int:
    """Return the fewest people who are present at any moment of a period."""
    count = Headcount([(start, end, 1)], ((came, left, True) for came, left in present))
    return min(stretch.scheduled for stretch in count.between(start, end))
