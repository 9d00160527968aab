"""This module formats a unit's dates and times, and does arithmetic on spans of time.

It is plain Python, so that the rules can use it too.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from functools import cache, lru_cache
from typing import NamedTuple, Protocol
from zoneinfo import ZoneInfo

QUARTER_HOUR = timedelta(minutes=15)
YEAR_IS_OBVIOUS_WITHIN = timedelta(days=183)


@dataclass(frozen=True)
class LocalClock:
    zone: ZoneInfo
    hours_24: bool = False

    def local(self, moment: datetime) -> datetime:
        return moment.astimezone(self.zone)

    def date_of(self, moment: datetime) -> date:
        return self.local(moment).date()

    def instant(self, day: date, at: time = time()) -> datetime:
        """Return the moment in UTC for a local date and time.

        UTC is needed because Python ignores daylight saving changes when it subtracts two times in
        the same zone.
        """
        return datetime.combine(day, at, self.zone).astimezone(UTC)

    def period(self, day: date, start: time, end: time) -> tuple[datetime, datetime]:
        """Return the start and end in UTC. An end that is not after the start is the next day."""
        hour_repeats = end.hour == start.hour and end.fold > start.fold  # clocks going back
        last_day = day if end > start or hour_repeats else day + timedelta(days=1)
        return self.instant(day, start), self.instant(last_day, end)

    def whole_days(self, first: date, last: date) -> "Span":
        """Return the hours from the start of the first date to the end of the last."""
        return Span(self.instant(first), self.instant(last + timedelta(days=1)))

    def time_of_day(self, local: time | datetime) -> str:
        """Format a local time as 7a, 7:30p or 19:30."""
        if self.hours_24:
            return f"{local.hour:02}:{local.minute:02}"
        minutes = f":{local.minute:02}" if local.minute else ""
        return f"{local.hour % 12 or 12}{minutes}{'a' if local.hour < 12 else 'p'}"

    def time(self, moment: datetime) -> str:
        return self.time_of_day(self.local(moment))

    def day(self, moment: datetime) -> str:
        return day_name(self.date_of(moment))

    def weekday(self, moment: datetime) -> str:
        return self.day(moment)[:3]

    def moment(self, moment: datetime) -> str:
        return f"{self.day(moment)} {self.time(moment)}"

    def soon(self, moment: datetime, now: datetime) -> str:
        """Format an upcoming time as 7:25a, adding the day unless the day is obvious."""
        is_today = self.date_of(moment) == self.date_of(now)
        day_is_obvious = is_today or moment - now < timedelta(hours=1)
        return self.time(moment) if day_is_obvious else self.moment(moment)

    def span(self, start: datetime, end: datetime) -> str:
        """Format a span as Tue 7p – Wed 7a, for a page that shows the date nearby."""
        return f"{self.weekday(start)} {self.time(start)} – {self._ending(start, end)}"

    def dated_span(self, start: datetime, end: datetime, dash: str = " – ") -> str:
        """Format a span as Tue Mar 3 7p – Wed 7a."""
        return f"{self.moment(start)}{dash}{self._ending(start, end)}"

    def last_date(self, hours: "Hours") -> date:
        """Return the last date that is worked. Hours that end at midnight stay out of the next."""
        return self.date_of(hours.ends_at - timedelta.resolution)

    def is_night(self, hours: "Hours", workday: date | None = None) -> bool:
        """Return whether the hours run past midnight or are a piece of a night shift.

        `workday` is the date on which the whole shift began, if the hours may be only a piece.
        """
        start, end = self.local(hours.starts_at), hours.ends_at
        if self.last_date(hours) != start.date():
            return True
        if workday and workday < start.date() and start.hour < 12:
            return True
        if self.date_of(end) != start.date():  # An evening of 4p to 12a is like 4p to 11:59p.
            end -= timedelta(minutes=1)
        return not 7 <= self.local(Span(hours.starts_at, end).middle).hour < 20

    def part_of(self, work: "DatedHours") -> str:
        """Name the shift, such as Wed night, if these hours of it start on a later date."""
        if self.date_of(work.starts_at) <= work.workday:
            return ""
        is_night = self.is_night(work, work.workday)
        return f"{work.workday:%a} night" if is_night else f"{work.workday:%a}'s shift"

    def _ending(self, start: datetime, end: datetime) -> str:
        if self.date_of(start) == self.date_of(end):
            return self.time(end)
        return f"{self.weekday(end)} {self.time(end)}"


@lru_cache(maxsize=1000)
def day_name(day: date) -> str:
    """Format a date as Tue Mar 3."""
    return f"{day:%a %b} {day.day}"


def date_with_year(day: date) -> str:
    """Format a date as Mar 3, 2027."""
    return f"{day:%b} {day.day}, {day.year}"


def year_if_far(day: date, today: date) -> str:
    """Return the year to put after a date, if it is more than six months from today."""
    return f", {day.year}" if abs(day - today) > YEAR_IS_OBVIOUS_WITHIN else ""


def name_dates(first: date, last: date, today: date | None = None) -> str:
    """Format a range as Tue Mar 3, or as Tue Mar 3 to Fri Mar 6. `today` adds a distant year."""
    dates = day_name(first) if first == last else f"{day_name(first)} to {day_name(last)}"
    return dates + (year_if_far(last, today) if today else "")


def dates_from(first: date, last: date) -> list[date]:
    return [first + timedelta(days=offset) for offset in range((last - first).days + 1)]


@cache
def local_clock_for(zone: str, hours_24: bool) -> LocalClock:
    return LocalClock(ZoneInfo(zone), hours_24)


def hours(length: timedelta, rounding: Callable[[float], int] = round) -> str:
    """Format a duration as 12 h or 12.25 h, to a quarter of an hour. A shorter one is in minutes.

    A figure that breaks a limit is rounded away from that limit, so that it never reads as equal.
    """
    if timedelta() < length < QUARTER_HOUR:
        return f"{max(length // timedelta(minutes=1), 1)} min"
    return f"{rounding(length / QUARTER_HOUR) / 4:g} h"


class Hours(Protocol):
    @property
    def starts_at(self) -> datetime: ...
    @property
    def ends_at(self) -> datetime: ...


class DatedHours(Hours, Protocol):
    @property
    def workday(self) -> date: ...


class Work(NamedTuple):
    """This is some hours of a shift, with the date on which the whole shift began."""

    starts_at: datetime
    ends_at: datetime
    workday: date

    @classmethod
    def of(cls, hours: Hours, workday: date) -> "Work":
        return cls(hours.starts_at, hours.ends_at, workday)


class Span(NamedTuple):
    starts_at: datetime
    ends_at: datetime

    @classmethod
    def of(cls, hours: Hours) -> "Span":
        return cls(hours.starts_at, hours.ends_at)

    @classmethod
    def read(cls, stored: list[str]) -> "Span":
        return cls(*map(datetime.fromisoformat, stored))

    def stored(self) -> list[str]:
        return [moment.isoformat() for moment in self]

    def within(self, other: Hours) -> "Span | None":
        """Return the hours that both spans share, or None if they do not overlap."""
        start, end = max(self.starts_at, other.starts_at), min(self.ends_at, other.ends_at)
        return Span(start, end) if start < end else None

    def without(self, *others: Hours) -> "list[Span]":
        remaining, start = [], self.starts_at
        for removed in joined(filter(None, map(self.within, others))):
            remaining.append(Span(start, removed.starts_at))
            start = removed.ends_at
        remaining.append(Span(start, self.ends_at))
        return [span for span in remaining if span.starts_at < span.ends_at]

    def mostly_overlaps(self, other: Hours) -> bool:
        """Say whether the spans share more than half of the shorter one."""
        return self._time_shared_with(other) > min(self.length, Span.of(other).length) / 2

    def overlaps_beyond(self, handover: timedelta, other: Hours) -> bool:
        """Say whether the spans share more than a handover, or most of the shorter one."""
        return self._time_shared_with(other) > handover or self.mostly_overlaps(other)

    def _time_shared_with(self, other: Hours) -> timedelta:
        return shared.length if (shared := self.within(other)) else timedelta()

    def covers(self, other: Hours) -> bool:
        return self.starts_at <= other.starts_at and other.ends_at <= self.ends_at

    @property
    def length(self) -> timedelta:
        return self.ends_at - self.starts_at

    @property
    def middle(self) -> datetime:
        return self.starts_at + self.length / 2


def joined(spans: Iterable[Hours]) -> list[Span]:
    """Return the spans in order, merging any that touch or overlap."""
    runs: list[Span] = []
    for span in sorted(map(Span.of, spans)):
        if runs and span.starts_at <= runs[-1].ends_at:
            runs[-1] = Span(runs[-1].starts_at, max(runs[-1].ends_at, span.ends_at))
        else:
            runs.append(span)
    return runs
