"""This module gives `Headcount` a unit's shifts and needs for some days."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from functools import cache, cached_property
from typing import NamedTuple

from claims.records.crews import Duty
from claims.records.rosters import DAY, Rosters
from claims.rules.fitness import has_qualification
from claims.rules.headcount import Headcount, NeededHours, ScheduledHours
from claims.rules.kinds import FLOOR
from claims.rules.needs import Need
from claims.staff.formats.local_time import Hours, LocalClock, Span, dates_from
from claims.staff.models import Access, Unit
from claims.staff.qualifications import CHARGE
from claims.swaps.schedules import valid_through

# A shift that starts before this hour belongs to the night before.
FIRST_HOUR = 4


class DatedNeed(NamedTuple):
    need: Need
    starts_at: datetime
    ends_at: datetime


class Staffing:
    """This class counts one unit's people, by role and by qualification, on some days.

    Only floor shifts are counted. It also loads the day before and the day after, because nights
    run into them.
    """

    def __init__(
        self,
        unit: Unit,
        now: datetime,
        first: date,
        days: int,
        *,
        planned: Iterable[Duty] | None = None,  # used instead of the published shifts
        rosters: Rosters | None = None,  # shared with other units
        needs_every_day: bool = False,  # even on days that the schedule has not reached
    ) -> None:
        self.unit, self.clock, self.now = unit, unit.clock, now
        self.dates = [first + offset * DAY for offset in range(days)]
        self.needs = [Need.of(stored) for stored in unit.needs]
        self.period = period = period_loaded(unit, first, days)
        self.rosters = rosters = rosters or Rosters([unit], now, period)
        members = rosters.notable_members[unit.pk]
        self._qualifications = {
            person_id: valid_through(on_file) for person_id, on_file, _ in members
        }
        self.ids_with_charge_access = {pk for pk, _, access in members if access >= Access.CHARGE}
        self._uses_charge_qualification = any(
            CHARGE in on_file for _, on_file, _ in members
        ) or any(need.qualification == CHARGE for need in self.needs)
        if planned is None:
            start, end = period
            loaded = rosters.duties[unit.pk]
            duties = [duty for duty in loaded if duty.starts_at < end and duty.ends_at > start]
        else:
            duties = sorted(planned, key=lambda duty: duty.starts_at)
        self.shifts = [
            duty._replace(can_be_charge=True)
            if duty.holder_id in self._qualifications and self._can_be_charge(duty)
            else duty
            for duty in duties
            if duty.kind == FLOOR
        ]
        self.others = [duty for duty in duties if duty.kind != FLOOR]
        self.adjustments = rosters.adjustments[unit.pk]
        self._is_planned, self._needs_every_day = planned is not None, needs_every_day
        self.of_role = cache(self._count_role)
        self.of_qualification = cache(self._count_qualification)

    @cached_property
    def roles(self) -> list[str]:
        """Return the roles with shifts, in the unit's order, and then those with only needs."""
        ids = {role: duties[0].role_id for role, duties in self._shifts_by_role.items()}
        needed = [need.role for need in self.needs if need.role]
        needed += (adjustment.role.name for adjustment in self.adjustments)
        return list(dict.fromkeys([*sorted(ids, key=ids.__getitem__), *needed]))

    @cached_property
    def qualifications(self) -> list[str]:
        return list(dict.fromkeys(need.qualification for need in self.needs if not need.role))

    @cached_property
    def dated_needs(self) -> list[DatedNeed]:
        hours_of = cache(self.clock.period)  # Most needs share their hours.
        return [
            DatedNeed(need, *hours_of(day, need.start, need.end))
            for day in dates_from(self.dates[0] - DAY, self.dates[-1] + DAY)
            for need in self.needs
            if need.applies_on(day) and self._is_scheduled(day)
        ]

    def if_filled(self, role: str, more: Iterable[Span] = ()) -> Headcount:
        """Count a role as if all its open shifts were filled, and any `more` shifts too."""
        duties: list[Hours] = [*self._shifts_by_role.get(role, ()), *more]
        shifts = ((duty.starts_at, duty.ends_at, True) for duty in duties)
        return self._headcount(role, shifts)

    def if_not_adjusted(self, role: str) -> Headcount:
        return Headcount(self._needed(role=role), self._scheduled(role), self.unit.handover)

    def if_away(self, duty: Duty, hours: Span) -> Headcount:
        """Count a shift's role as if these hours of the shift came off the schedule."""
        others = (other for other in self._shifts_by_role[duty.role] if other.pk != duty.pk)
        shifts = [(other.starts_at, other.ends_at, other.holder_id is not None) for other in others]
        shifts += ((*kept, True) for kept in duty.hours.without(hours))
        return self._headcount(duty.role, shifts)

    def of_people(self, duties: Iterable[Duty], needs: Iterable[NeededHours] = ()) -> Headcount:
        """Count the holders of some shifts. Nobody is needed outside the given needs."""
        shifts = ((duty.starts_at, duty.ends_at, True) for duty in duties)
        return Headcount([(*self.period, 0), *needs], shifts, self.unit.handover)

    def is_qualified(self, shift: Duty, qualification: str) -> bool:
        on_file = self._qualifications.get(shift.holder_id or 0)
        return bool(
            on_file and has_qualification(on_file, qualification, shift.ends_at, self.clock)
        )

    def _count_role(self, role: str) -> Headcount:
        return self._headcount(role, self._scheduled(role))

    def _scheduled(self, role: str) -> Iterable[ScheduledHours]:
        return (
            (duty.starts_at, duty.ends_at, duty.holder_id is not None)
            for duty in self._shifts_by_role.get(role, ())
        )

    def _headcount(self, role: str, shifts: Iterable[ScheduledHours]) -> Headcount:
        adjusted = [
            (adjustment.starts_at, adjustment.ends_at, adjustment.needed)
            for adjustment in self.adjustments
            if adjustment.role.name == role
        ]
        return Headcount(self._needed(role=role), shifts, self.unit.handover, adjusted)

    def _count_qualification(self, qualification: str) -> Headcount:
        notable = (duty for duty in self.shifts if duty.holder_id in self._qualifications)
        qualified = (duty for duty in notable if self.is_qualified(duty, qualification))
        return self.of_people(qualified, self._needed(qualification=qualification))

    def _needed(self, role: str = "", qualification: str = "") -> list[NeededHours]:
        return [
            (start, end, need.count)
            for need, start, end in self.dated_needs
            if need.role == role and need.qualification == qualification
        ]

    @cached_property
    def _shifts_by_role(self) -> dict[str, list[Duty]]:
        by_role = defaultdict(list)
        for duty in self.shifts:
            by_role[duty.role].append(duty)
        return dict(by_role)

    def _is_scheduled(self, day: date) -> bool:
        """Return whether needs count on this day.

        They do not count beyond the end of the schedule, but they do on a day whose shifts were all
        removed.
        """
        if self._needs_every_day:
            return True
        if self._is_planned and day > self.clock.date_of(self.now) and day in self.dates:
            return True  # Whoever plans a day needs to see what it lacks.
        return day in self._days_with_shifts or day in self._days_once_scheduled

    @cached_property
    def _days_with_shifts(self) -> set[date]:
        starts = {(shift.starts_at, shift.workday) for shift in self.shifts}
        return {min(working_day(self.clock, start), day or date.max) for start, day in starts}

    @cached_property
    def _days_once_scheduled(self) -> set[date]:
        clock, (start, end) = self.clock, self.period
        canceled = self.rosters.canceled_starts[self.unit.pk]
        days = {
            min(working_day(clock, moment), workday)
            for moment, workday in canceled
            if start <= moment <= end
        }
        if listed := self.rosters.listed.get(self.unit.pk):
            first, last = max(listed.starts_at, start), min(listed.ends_at, end)
            days.update(dates_from(clock.date_of(first), clock.date_of(last)))
        return days

    def _can_be_charge(self, shift: Duty) -> bool:
        """Decide by the Charge qualification if the unit uses it, and otherwise by access."""
        if not self._uses_charge_qualification:
            return shift.holder_id in self.ids_with_charge_access
        return self.is_qualified(shift, CHARGE)


def period_loaded(unit: Unit, first: date, days: int) -> Span:
    return Span(unit.clock.instant(first - DAY), unit.clock.instant(first + (days + 1) * DAY))


def rosters_for(firsts: dict[Unit, date], now: datetime, days: int) -> Rosters:
    """Load several units at once, each for `days` days from its own first day."""
    periods = [period_loaded(unit, first, days) for unit, first in firsts.items()]
    starts, ends = zip(*periods, strict=True)
    return Rosters(firsts, now, Span(min(starts), max(ends)))


def working_day(clock: LocalClock, moment: datetime) -> date:
    return (clock.local(moment) - timedelta(hours=FIRST_HOUR)).date()
