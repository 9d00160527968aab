"""One nurse's calendar, on all her units."""

import calendar
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from typing import NamedTuple

from django.db.models import QuerySet

from claims.records.card import Card, State
from claims.records.days_off import taking_requests
from claims.records.own_shifts import waiting_claims
from claims.roster.models import DaysOff, Leave, Shift
from claims.roster.wishes import wishlist_of
from claims.rules.overtime import Timesheet, first_of_workweek
from claims.rules.policy import Policy
from claims.rules.wishes import NO_WISHES, DayWishes
from claims.staff.clockface import Hours, dates_from
from claims.staff.models import Unit
from claims.staff.viewer import Viewer
from claims.swaps.models import Posting
from notifications.built_once import built_once

DAY, WEEK = timedelta(days=1), timedelta(days=7)


class Mark(NamedTuple):
    """A shift, or a claim that is waiting for approval."""

    starts: str
    is_night: bool
    standing: str  # "posted", "waiting", or empty if it is plainly hers


class Day(NamedTuple):
    """Plain values only, so two days that are equal look the same."""

    date: date
    marks: tuple[Mark, ...]
    is_leave: bool
    is_asked_off: bool
    wishes: DayWishes
    could_take: int


class Week(NamedTuple):
    days: list[Day]
    worked: timedelta
    overtime: timedelta


class Month(NamedTuple):
    first: date
    weeks: list[Week]


class Calendar:
    """Its rows are the workweeks of her first unit, whose rules count her hours."""

    def __init__(
        self, viewer: Viewer, now: datetime, months: list[date], cards: Iterable[Card] = ()
    ) -> None:
        """`months` is the first day of each, in order."""
        self.viewer, self.now, self.firsts = viewer, now, months
        self.home = next(iter(viewer.memberships.values()))
        self.clock, self.policy = self.home.unit.clock, Policy.of(self.home.unit.rules)
        self.today = self.clock.date_of(now)
        self.first, self.last = (
            self._weeks_of(months[0])[0],
            self._weeks_of(months[-1])[-1] + 6 * DAY,
        )
        start, end = self.clock.instant(self.first - WEEK), self.clock.instant(self.last + 2 * DAY)
        # With the week before, which an 8/80 fortnight counts.
        shifts = _her_shifts(viewer.person.pk, start, end)
        self.timesheet = Timesheet(shifts, self.policy, self.clock)
        self.days = self._days(self._marks(shifts), cards)

    @property
    def months(self) -> list[Month]:
        return [Month(first, list(map(self._week, self._weeks_of(first)))) for first in self.firsts]

    def _weeks_of(self, first: date) -> list[date]:
        last = first.replace(day=calendar.monthrange(first.year, first.month)[1])
        return dates_from(first_of_workweek(first, self.policy), last)[::7]

    def _week(self, first: date) -> Week:
        middle = self.clock.instant(first + 3 * DAY)
        return Week(
            [self.days[day] for day in dates_from(first, first + 6 * DAY)],
            self.timesheet.week_of(middle),
            self.timesheet.overtime_in_week_of(middle, on_8_80=self.home.on_8_80),
        )

    def _marks(self, shifts: list[Shift]) -> dict[date, list[Mark]]:
        me = self.viewer.person.pk
        posted = set(_posted_shift_ids(me, set(self.viewer.memberships), self.now))
        hers: list[tuple[Hours, Unit, str]] = [
            *((one, self._unit_of(one), "posted" if one.pk in posted else "") for one in shifts),
            *((one, one.posting.unit, "waiting") for one in waiting_claims(me, self.now)),
        ]
        marks = defaultdict(list)
        for hours, unit, standing in hers:
            clock = unit.clock
            mark = Mark(clock.time(hours.starts_at), clock.is_night(hours), standing)
            marks[clock.date_of(hours.starts_at)].append(mark)
        return marks

    def _unit_of(self, shift: Shift) -> Unit:
        member = self.viewer.memberships.get(shift.unit_id)
        return member.unit if member else shift.unit

    def _days(self, marks: dict[date, list[Mark]], cards: Iterable[Card]) -> dict[date, Day]:
        person, first, last = self.viewer.person, self.first, self.last
        leave = set(_days_of_leave(person.pk, first, last))
        units = {unit.pk for unit in taking_requests(self.viewer)}
        asked = _days_asked_off(person.pk, units, self.today, first, last)
        asked_off = {day for one in asked for day in one.dates if day >= self.today}
        wishlist = wishlist_of(person, first, last)
        could_take = Counter(card.date for card in cards if card.state == State.TAKEABLE)
        return {
            day: Day(
                date=day,
                marks=tuple(marks[day]),
                is_leave=day in leave,
                is_asked_off=day in asked_off,
                wishes=wishlist.on(day) if day >= self.today else NO_WISHES,
                could_take=0 if day in leave else could_take[day],
            )
            for day in dates_from(first, last)
        }


@built_once
def _her_shifts(me: int, start: datetime, end: datetime) -> QuerySet[Shift]:
    return Shift.objects.during(start, end).filter(holder=me).order_by("starts_at")


@built_once
def _posted_shift_ids(me: int, units: set[int], now: datetime) -> "QuerySet[Posting, int]":
    on_offer = Posting.objects.claimable(now).posted().filter(unit__in=units, giver=me)
    return on_offer.values_list("shift", flat=True)


@built_once
def _days_of_leave(me: int, first: date, last: date) -> "QuerySet[Leave, date]":
    return Leave.objects.filter(person=me, day__range=(first, last)).values_list("day", flat=True)


@built_once
def _days_asked_off(
    me: int, units: set[int], today: date, first: date, last: date
) -> QuerySet[DaysOff]:
    return DaysOff.objects.waiting(today).touching(first, last).filter(person=me, unit__in=units)
