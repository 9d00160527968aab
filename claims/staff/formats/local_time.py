"""How a unit says dates and times. Plain Python, so that the rules can use it too."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from functools import cache, lru_cache
from typing import NamedTuple, Protocol
from zoneinfo import ZoneInfo


@dataclass(frozen=True)
class Clockface:
    zone: ZoneInfo
    hours_24: bool = False

    def local(self, moment: datetime) -> datetime:
        return moment.astimezone(self.zone)

    def date_of(self, moment: datetime) -> date:
        return self.local(moment).date()

    def instant(self, day: date, at: time = time()) -> datetime:
        """In UTC, because Python subtracts two times of one zone as if clocks never changed."""
        return datetime.combine(day, at, self.zone).astimezone(UTC)

    def period(self, day: date, start: time, end: time) -> tuple[datetime, datetime]:
        """An end that is not after the start means the next day."""
        comes_round_again = end.hour == start.hour and end.fold > start.fold  # clocks going back
        last_day = day if end > start or comes_round_again else day + timedelta(days=1)
        return self.instant(day, start), self.instant(last_day, end)

    def time_of_day(self, local: time | datetime) -> str:
        """7a, 7:30p or 19:30."""
        if self.hours_24:
            return f"{local.hour:02}:{local.minute:02}"
        minutes = f":{local.minute:02}" if local.minute else ""
        return f"{local.hour % 12 or 12}{minutes}{'a' if local.hour < 12 else 'p'}"

    def time(self, moment: datetime) -> str:
        return self.time_of_day(self.local(moment))

    def day(self, moment: datetime) -> str:
        return day_name(self.date_of(moment))

    def moment(self, moment: datetime) -> str:
        return f"{self.day(moment)} {self.time(moment)}"

    def soon(self, moment: datetime, now: datetime) -> str:
        """7:25a, with its day if that is not plain."""
        is_plain = moment - now < timedelta(hours=1) or self.date_of(moment) == self.date_of(now)
        return self.time(moment) if is_plain else self.moment(moment)

    def span(self, start: datetime, end: datetime) -> str:
        """Tue 7p – Wed 7a, for a page that shows the date nearby."""
        return f"{self._weekday(start)} {self.time(start)} – {self._ending(start, end)}"

    def dated_span(self, start: datetime, end: datetime, dash: str = " – ") -> str:
        """Tue Mar 3 7p – Wed 7a."""
        return f"{self.moment(start)}{dash}{self._ending(start, end)}"

    def is_night(self, hours: "Hours") -> bool:
        """It runs past midnight, or is a piece of a night."""
        middle = self.local(Span.of(hours).middle)
        crosses = self.date_of(hours.starts_at) != self.date_of(hours.ends_at)
        return crosses or not 7 <= middle.hour < 20

    def _ending(self, start: datetime, end: datetime) -> str:
        if self.date_of(start) == self.date_of(end):
            return self.time(end)
        return f"{self._weekday(end)} {self.time(end)}"

    def _weekday(self, moment: datetime) -> str:
        return self.day(moment)[:3]


@lru_cache(maxsize=1000)
def day_name(day: date) -> str:
    """Tue Mar 3."""
    return f"{day:%a %b} {day.day}"


def name_dates(first: date, last: date) -> str:
    """Tue Mar 3, or Tue Mar 3 to Fri Mar 6."""
    return day_name(first) if first == last else f"{day_name(first)} to {day_name(last)}"


def dates_from(first: date, last: date) -> list[date]:
    return [first + timedelta(days=offset) for offset in range((last - first).days + 1)]


@cache
def clockface_for(zone: str, hours_24: bool) -> Clockface:
    return Clockface(ZoneInfo(zone), hours_24)


def hours(length: timedelta) -> str:
    """12 h, or 12.5 h."""
    return f"{round(length / timedelta(hours=1), 2):g} h"


class Hours(Protocol):
    @property
    def starts_at(self) -> datetime: ...
    @property
    def ends_at(self) -> datetime: ...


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
        """The hours that both have."""
        start, end = max(self.starts_at, other.starts_at), min(self.ends_at, other.ends_at)
        return Span(start, end) if start < end else None

    def without(self, *others: Hours) -> "list[Span]":
        left, start = [], self.starts_at
        for gone in joined(filter(None, map(self.within, others))):
            left.append(Span(start, gone.starts_at))
            start = gone.ends_at
        left.append(Span(start, self.ends_at))
        return [span for span in left if span.starts_at < span.ends_at]

    def covers(self, other: Hours) -> bool:
        return self.starts_at <= other.starts_at and other.ends_at <= self.ends_at

    @property
    def length(self) -> timedelta:
        return self.ends_at - self.starts_at

    @property
    def middle(self) -> datetime:
        return self.starts_at + self.length / 2


def joined(spans: Iterable[Hours]) -> list[Span]:
    """In order, with those that touch or overlap made one."""
    runs: list[Span] = []
    for span in sorted(map(Span.of, spans)):
        if runs and span.starts_at <= runs[-1].ends_at:
            runs[-1] = Span(runs[-1].starts_at, max(runs[-1].ends_at, span.ends_at))
        else:
            runs.append(span)
    return runs
