"""This module computes paid hours and overtime, by the day, the workweek or 8/80."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime, timedelta
from functools import lru_cache
from operator import attrgetter
from typing import Protocol, TypeVar
from zoneinfo import ZoneInfo

from claims.rules.facts import Slot
from claims.rules.policy import Policy
from claims.staff.formats.local_time import Hours, LocalClock, Span

NOTHING = timedelta()
DAY, CLOCK_CHANGE = timedelta(days=1), timedelta(hours=2)
PAY_PERIOD = 14 * DAY
DAILY_LIMIT, TWO_WEEK_LIMIT = timedelta(hours=8), timedelta(hours=80)


def unpaid_break(stretch: Span, policy: Policy) -> timedelta:
    """Return the break for a continuous stretch of work, however many shifts make it up."""
    has_break = stretch.length >= timedelta(hours=policy.break_after_hours)
    return timedelta(minutes=policy.unpaid_break_minutes) if has_break else NOTHING


def weekly_limit(policy: Policy) -> timedelta:
    return timedelta(hours=policy.overtime_after_hours)


def daily_limit(policy: Policy, *, on_8_80: bool = False) -> timedelta | None:
    """Return the paid hours in one workday after which overtime starts, if there is a limit."""
    limits = [timedelta(hours=policy.daily_overtime_after_hours), DAILY_LIMIT * on_8_80]
    return min(filter(None, limits), default=None)


def first_of_workweek(day: date, policy: Policy) -> date:
    origin = policy.workweek_origin.date()
    return day - (day - origin) % (7 * DAY)


def first_of_pay_period(day: date, policy: Policy) -> date:
    origin = policy.workweek_origin.date()
    return day - (day - origin) % PAY_PERIOD


def pay_periods_around(
    changed: Sequence[Slot], policy: Policy, clock: LocalClock, *, on_8_80: bool
) -> tuple[datetime, datetime]:
    """Return the period outside which no work can affect the overtime that a change adds."""
    origin, period = policy.workweek_origin, (14 if on_8_80 else 7) * DAY
    first, last = min(slot.starts_at for slot in changed), max(slot.ends_at for slot in changed)
    into_first, into_last = (
        (clock.local(moment).replace(tzinfo=None) - origin) % period for moment in (first, last)
    )
    return first - into_first - CLOCK_CHANGE, last - into_last + period + CLOCK_CHANGE


class PaidHours(Hours, Protocol):
    @property
    def workday(self) -> date | None:
        """Return the date on which the whole shift began, if the hours may be a piece of it."""


Worked = TypeVar("Worked", bound=PaidHours)


def paid_parts(
    schedule: Sequence[Worked], policy: Policy, clock: LocalClock
) -> Iterator[tuple[Worked, int, timedelta]]:
    """Yield each slot with a workday that it is paid on, and for how long. A break is negative.

    Day 0 is the policy's `workweek_starts`.
    """
    origin = policy.workweek_origin
    previous_end: datetime | None = None
    previous_workday: date | None = None
    day = 0
    in_order = sorted(schedule, key=attrgetter("starts_at"))
    for slot in in_order:
        # A handover that two of a nurse's shifts share is worked and paid only once.
        start = max(slot.starts_at, previous_end or slot.starts_at)
        # A piece that continues a shift counts with it, unless the unit splits its nights.
        continues = slot.workday and (slot.workday, start) == (previous_workday, previous_end)
        previous_end, previous_workday = max(slot.ends_at, start), slot.workday
        if policy.split_nights or not continues:
            day = _days_from(origin, start, clock.zone)
        while policy.split_nights:
            next_start = origin + (day + 1) * DAY
            if (boundary := clock.instant(next_start.date(), next_start.time())) >= slot.ends_at:
                break
            yield slot, day, boundary - start
            day, start = day + 1, boundary
        yield slot, day, max(slot.ends_at - start, NOTHING)
    for stretch, slots in _continuous(in_order) if policy.unpaid_break_minutes else ():
        day = _days_from(origin, stretch.starts_at, clock.zone)
        yield max(slots, key=_length), day, -unpaid_break(stretch, policy)


def _continuous(in_order: Sequence[Worked]) -> Iterator[tuple[Span, list[Worked]]]:
    """Yield each continuous stretch of work, with the slots that make it up."""
    index = 0
    while index < len(in_order):
        first, end = index, in_order[index].ends_at
        while (index := index + 1) < len(in_order) and in_order[index].starts_at <= end:
            end = max(end, in_order[index].ends_at)
        yield Span(in_order[first].starts_at, end), list(in_order[first:index])


def overtime_in(paid: Mapping[int, timedelta], policy: Policy, *, on_8_80: bool) -> timedelta:
    """Return the overtime in these paid hours, which are keyed by workday."""
    days, limit = (14, TWO_WEEK_LIMIT) if on_8_80 else (7, weekly_limit(policy))
    daily: dict[int, timedelta] = defaultdict(timedelta)
    if each_day := daily_limit(policy, on_8_80=on_8_80):
        for workday, length in paid.items():
            daily[workday // days] += max(length - each_day, NOTHING)
    # An hour that is overtime for its day is not counted again for its week or pay period.
    periods = _totals(paid, days=days).items()
    return sum((max(daily[period], length - limit) for period, length in periods), NOTHING)


class Timesheet:
    """A timesheet totals paid hours by workday. Day 0 is the policy's `workweek_starts`."""

    def __init__(self, schedule: Sequence[PaidHours], policy: Policy, clock: LocalClock) -> None:
        self.policy, self.clock = policy, clock
        self.origin = policy.workweek_origin
        self.paid: dict[int, timedelta] = defaultdict(timedelta)
        for _, workday, length in paid_parts(schedule, policy, clock):
            self.paid[workday] += length
        self._weeks = _totals(self.paid, days=7)

    def week_of(self, moment: datetime) -> timedelta:
        return self._weeks[self._workday(moment) // 7]

    def overtime(self, *, on_8_80: bool) -> timedelta:
        return overtime_in(self.paid, self.policy, on_8_80=on_8_80)

    def overtime_in_week_of(self, moment: datetime, *, on_8_80: bool) -> timedelta:
        """Return the overtime that this week adds to the weeks before it."""

        def overtime_before(end: int) -> timedelta:
            paid = {day: length for day, length in self.paid.items() if day < end}
            return overtime_in(paid, self.policy, on_8_80=on_8_80)

        week = self._workday(moment) // 7
        return overtime_before(7 * week + 7) - overtime_before(7 * week)

    def _workday(self, moment: datetime) -> int:
        return _days_from(self.origin, moment, self.clock.zone)


def _length(hours: Hours) -> timedelta:
    return hours.ends_at - hours.starts_at


@lru_cache(maxsize=4000)  # A unit's shifts start at only a few times each day.
def _days_from(origin: datetime, moment: datetime, zone: ZoneInfo) -> int:
    return (moment.astimezone(zone).replace(tzinfo=None) - origin).days


def _totals(by_workday: Mapping[int, timedelta], *, days: int) -> dict[int, timedelta]:
    totals: dict[int, timedelta] = defaultdict(timedelta)
    for workday, paid in by_workday.items():
        totals[workday // days] += paid
    return totals
