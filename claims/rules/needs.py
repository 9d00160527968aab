"""This module defines staffing needs and counts the people who are on duty to meet them."""

from calendar import day_abbr
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from itertools import pairwise
from typing import Any

EVERY_DAY = (0, 1, 2, 3, 4, 5, 6)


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


def lowest_headcount(
    present: Iterable[tuple[datetime, datetime]], start: datetime, end: datetime
) -> int:
    """Return the lowest headcount in the period. The count can only fall when someone leaves."""
    stays = [(came, left) for came, left in present if came < end and left > start]
    moments = {start, *(left for _, left in stays if left < end)}
    return min(sum(came <= moment < left for came, left in stays) for moment in moments)


def short_between(
    count: int, present: Sequence[tuple[datetime, datetime]], start: datetime, end: datetime
) -> tuple[datetime, datetime]:
    """Return the start of the first shortage and the end of the last.

    A shortage is a time when fewer than `count` people are on duty. The period must contain one.
    """
    boundaries = {
        start,
        end,
        *(moment for stay in present for moment in stay if start < moment < end),
    }
    short = [
        hours for hours in pairwise(sorted(boundaries)) if lowest_headcount(present, *hours) < count
    ]
    return short[0][0], short[-1][1]
