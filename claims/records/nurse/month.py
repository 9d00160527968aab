"""This module builds one nurse's calendar, across all their units."""

from collections import ChainMap, Counter, defaultdict
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from typing import NamedTuple

from claims.records.nurse.card import Card, State
from claims.records.nurse.own_shifts import set_units, would_work
from claims.roster.models import DaysOff, Leave, Shift
from claims.roster.wishes import wishlist_of
from claims.rules.holidays import holidays_between
from claims.rules.kinds import FLOOR, ON_CALL
from claims.rules.overtime import Timesheet, first_of_workweek
from claims.rules.policy import Policy
from claims.rules.wishes import NO_WISHES, DayWishes
from claims.staff.formats.local_time import DatedHours, dates_from
from claims.staff.models import Unit
from claims.staff.viewer import Viewer
from claims.swaps.models import Claim, Posting

DAY, WEEK = timedelta(days=1), timedelta(days=7)
WEEKS_SHOWN = 5


class Mark(NamedTuple):
    """A mark is a shift, or a claim that is waiting for approval."""

    starts: str
    starts_on: str  # the weekday, if these hours start on a later date than their shift did
    is_night: bool
    standing: str  # "posted", "waiting", or empty for an ordinary shift
    kind: str = FLOOR


class Day(NamedTuple):
    """A day has only plain values, so two days that are equal look the same."""

    date: date
    marks: tuple[Mark, ...]
    is_leave: bool
    is_asked_off: bool
    wishes: DayWishes
    could_take: int
    holiday: str


class Week(NamedTuple):
    days: list[Day]
    worked: timedelta
    overtime: timedelta


class Calendar:
    """The rows are the workweeks of the viewer's first unit, whose rules count their hours."""

    def __init__(
        self,
        viewer: Viewer,
        now: datetime,
        waiting: Iterable[Claim],
        cards: Iterable[Card] = (),
        *,
        starting: date | None = None,  # a day in the first week; today by default
        weeks: int = WEEKS_SHOWN,
        has_postings: bool = True,
    ) -> None:
        self.viewer, self.now = viewer, now
        self.home = next(iter(viewer.memberships.values()))
        self.clock, self.policy = self.home.unit.clock, Policy.of(self.home.unit.rules)
        self.today = self.clock.date_of(now)
        self.first = first_of_workweek(starting or self.today, self.policy)
        self.last = self.first + weeks * WEEK - DAY
        start, end = self.clock.instant(self.first - WEEK), self.clock.instant(self.last + 2 * DAY)
        # This includes the week before, because 8/80 overtime is counted over two weeks.
        worked = Shift.objects.during(start, end).filter(holder=viewer.person.pk)
        shifts = list(
            worked.only("unit", "starts_at", "ends_at", "workday", "kind").order_by("starts_at")
        )
        set_units(viewer, shifts)
        paid = [shift for shift in shifts if shift.kind != ON_CALL]
        self.timesheet = Timesheet(paid, self.policy, self.clock)
        self.holidays = holidays_of(viewer, self.first, self.last)
        posted = self._posted_shift_ids() if has_postings else set()
        self.days = self._days(self._marks(shifts, posted, waiting), cards)

    @property
    def weeks(self) -> list[Week]:
        return [self._week(first) for first in dates_from(self.first, self.last)[::7]]

    def _week(self, first: date) -> Week:
        middle = self.clock.instant(first + 3 * DAY)
        return Week(
            [self.days[day] for day in dates_from(first, first + 6 * DAY)],
            self.timesheet.week_of(middle),
            self.timesheet.overtime_in_week_of(middle, on_8_80=self.home.on_8_80),
        )

    def _posted_shift_ids(self) -> set[int]:
        own = Posting.objects.claimable(self.now).filter(
            unit__in=list(self.viewer.memberships), giver=self.viewer.person.pk
        )
        return set(own.values_list("shift", flat=True))

    def _marks(
        self, shifts: list[Shift], posted: set[int], waiting: Iterable[Claim]
    ) -> dict[date, list[Mark]]:
        entries: list[tuple[DatedHours, Unit, str, str]] = [
            (shift, shift.unit, "posted" * (shift.pk in posted), shift.kind) for shift in shifts
        ]
        entries += (
            (would_work(self.viewer, claim), claim.posting.unit, "waiting", claim.kind)
            for claim in waiting
        )
        marks = defaultdict(list)
        ends = {(work.workday, work.ends_at, *rest) for work, _, *rest in entries}
        for work, unit, standing, kind in sorted(entries, key=lambda entry: entry[0].starts_at):
            clock = unit.clock
            starts_on = clock.weekday(work.starts_at) if clock.part_of(work) else ""
            if starts_on and (work.workday, work.starts_at, standing, kind) in ends:
                continue  # The nurse is already at work, and the day has little room.
            is_night = clock.is_night(work, work.workday)
            marks[work.workday].append(
                Mark(clock.time(work.starts_at), starts_on, is_night, standing, kind)
            )
        return marks

    def _days(self, marks: dict[date, list[Mark]], cards: Iterable[Card]) -> dict[date, Day]:
        person, first, last = self.viewer.person, self.first, self.last
        days_off = Leave.objects.filter(person=person.pk, day__range=(first, last))
        leave, asked_off = set(days_off.values_list("day", flat=True)), self._days_asked_off()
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
                holiday=self.holidays.get(day, ""),
            )
            for day in dates_from(first, last)
        }

    def _days_asked_off(self) -> set[date]:
        if not (units := self.viewer.units_taking_time_off):
            return set()
        waiting = DaysOff.objects.waiting(self.today).touching(self.first, self.last)
        requests = waiting.filter(person=self.viewer.person.pk, unit__in=units)
        return {day for request in requests for day in request.dates if day >= self.today}


def holidays_of(viewer: Viewer, first: date, last: date) -> dict[date, str]:
    holidays = ChainMap(*(unit.holidays for unit in viewer.own_units))
    return holidays_between(holidays, first, last)
