"""Coverage groups a unit's shifts into days, evenings and nights, and compares them with needs."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta
from enum import IntEnum
from functools import cache, cached_property

from claims.records.crews import Crew, Duty, Tally
from claims.records.rosters import DAY, Rosters
from claims.roster.models import LONGEST_SHIFT
from claims.rules.fitness import has_qualification
from claims.rules.needs import Need, lowest_headcount, short_between
from claims.staff.formats.local_time import LocalClock, Span, dates_from
from claims.staff.models import Access, Unit
from claims.staff.qualifications import CHARGE
from claims.swaps.schedules import valid_through

DAYS_SHOWN = 14
# A shift that starts before this hour belongs to the night before.
FIRST_HOUR = 4
NEXT_WITHIN = timedelta(hours=12)

# A plain pair is cheaper than a Span, and there are thousands of these.
Interval = tuple[datetime, datetime]


class Part(IntEnum):
    """A shift's start decides its part of the day. Each value is the first hour of a part."""

    DAY = FIRST_HOUR
    EVENING = 12
    NIGHT = 18


class Coverage:
    def __init__(
        self,
        unit: Unit,
        now: datetime,
        first: date,
        days: int = DAYS_SHOWN,
        *,
        planned: Iterable[Duty] | None = None,  # used instead of the published shifts
        rosters: Rosters | None = None,  # shared with other units
    ) -> None:
        self.unit, self.clock, self.now = unit, unit.clock, now
        self.dates = [first + offset * DAY for offset in range(days)]
        self.needs = [Need.of(stored) for stored in unit.needs]
        self._period = period = _period_of(unit, first, days)
        self._rosters = rosters = rosters or Rosters([unit], now, period)
        members = rosters.notable_members[unit.pk]
        self.qualifications = {
            person_id: valid_through(on_file) for person_id, on_file, _ in members
        }
        self._ids_with_charge_access = {pk for pk, _, access in members if access >= Access.CHARGE}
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
            duty._replace(in_charge=True)
            if duty.holder_id in self.qualifications and self._is_in_charge(duty)
            else duty
            for duty in duties
        ]
        self._is_planned = planned is not None
        self._needs_on, self._key = cache(self._needs_starting), cache(self._crew_key)
        self._hours_of = cache(self.clock.period)  # Most needs share their hours.
        self._intervals_meeting = cache(self._intervals_meeting_need)

    @classmethod
    def of_units(cls, units: Sequence[Unit], now: datetime, days: int) -> list["Coverage"]:
        """Load each unit's coverage from its current working day, in one set of queries."""
        if not units:
            return []
        firsts = {unit: working_day(unit.clock, now) for unit in units}
        periods = [_period_of(unit, first, days) for unit, first in firsts.items()]
        starts, ends = zip(*periods, strict=True)
        rosters = Rosters(units, now, Span(min(starts), max(ends)))
        return [cls(unit, now, first, days, rosters=rosters) for unit, first in firsts.items()]

    @property
    def parts(self) -> list[Part]:
        return sorted({part for _, part in self.crews}) or [Part.DAY, Part.NIGHT]

    @property
    def grid(self) -> list[tuple[date, list[Crew]]]:
        parts = self.parts
        return [
            (day, [self.crews.get((day, part), Crew()) for part in parts]) for day in self.dates
        ]

    @property
    def by_part(self) -> list[tuple[Part, list[Crew]]]:
        return [
            (part, [self.crews.get((day, part), Crew()) for day in self.dates])
            for part in self.parts
        ]

    @property
    def gaps(self) -> list[Tally]:
        tallies = (tally for crew in self.crews.values() for tally in crew.tallies)
        return [tally for tally in tallies if tally.short and tally.ends_at > self.now]

    def unmet(self, *, roles_within: timedelta, qualifications_within: timedelta) -> list[Tally]:
        """Return the gaps that might remain even if every open shift were filled."""
        found = []
        for day in [self.dates[0] - DAY, *self.dates]:
            for need, start, end in self._needs_on(day):
                within = roles_within if need.role else qualifications_within
                is_near = self.now < end and start < self.now + within
                counts = is_near and self._is_rostered(day)
                if counts and self._tally(need, start, end, count_vacancies=True).short:
                    found.append(self._tally(need, start, end))
        return sorted(found, key=lambda tally: tally.starts_at)

    @property
    def on_now(self) -> Crew:
        now, today = self.now, self.clock.date_of(self.now)
        present = [shift for shift in self.shifts if shift.starts_at <= now < shift.ends_at]
        tallies = [
            self._tally(need, now, now + timedelta.resolution)._replace(
                period=Span(start, end),
                short_for=self._tally(need, start, end).short_for,
            )
            for day in (today - DAY, today)
            for need, start, end in self._needs_on(day)
            if start <= now < end and self._is_rostered(day)
        ]
        return Crew(present, tallies)

    @property
    def up_next(self) -> list[Crew]:
        """Return every crew that starts soon, so that one early starter hides no other crew."""
        coming = [
            Crew(
                [shift for shift in crew.shifts if shift.starts_at > self.now],
                [tally for tally in crew.tallies if tally.starts_at > self.now],
            )
            for crew in self.crews.values()
        ]
        coming = sorted((crew for crew in coming if crew.needed), key=lambda crew: crew.starts_at)
        return [crew for crew in coming if crew.starts_at <= self.now + NEXT_WITHIN] or coming[:1]

    @cached_property
    def crews(self) -> dict[tuple[date, Part], Crew]:
        crews: dict[tuple[date, Part], Crew] = defaultdict(lambda: Crew(now=self.now))
        # Most shifts have the same role and hours, so the lookup is cached.
        crew_for = cache(lambda *slot: crews[self._key(self._crew_start_for(*slot))])
        starts = {shift.whole_id: shift.starts_at for shift in reversed(self.shifts)}
        ends = {shift.whole_id: shift.ends_at for shift in self.shifts}
        for shift in self.shifts:
            whole = starts[shift.whole_id], ends[shift.whole_id]
            crew_for(shift.role, (shift.starts_at, shift.ends_at), whole).shifts.append(shift)
        for day in [*self.dates, self.dates[-1] + DAY]:
            for need, start, end in self._needs_on(day):
                if (key := self._key(start))[0] in self.dates and self._is_rostered(day):
                    crews[key].tallies.append(self._tally(need, start, end))
        return {key: crews[key] for key in sorted(crews) if key[0] in self.dates}

    def _crew_start_for(self, role: str, piece: Interval, uncut: Interval) -> datetime:
        """Return the start time that decides which crew a shift belongs to.

        That is the start of the need that the shift serves, or else of the whole shift that it was
        cut from.
        """
        hours, whole = Span(*piece), Span(*uncut)
        middle = hours.middle
        today = self.clock.date_of(middle)
        if served := [
            start
            for day in (today - DAY, today)
            for need, start, end in self._needs_on(day)
            if need.role == role and start <= middle < end and self._is_rostered(day)
        ]:
            return min(served, key=lambda start: abs(start - hours.starts_at))
        whole_start, local = whole.starts_at, self.clock.local
        # The last hours of a night stay with the night.
        is_end_of_night = FIRST_HOUR <= local(whole_start).hour <= local(whole.middle).hour < 7
        return whole_start - timedelta(hours=FIRST_HOUR) if is_end_of_night else whole_start

    def _crew_key(self, start: datetime) -> tuple[date, Part]:
        hour = self.clock.local(start).hour
        part = max((part for part in Part if part <= hour), default=Part.NIGHT)
        return working_day(self.clock, start), part

    def _needs_starting(self, day: date) -> list[tuple[Need, datetime, datetime]]:
        return [
            (need, *self._hours_of(day, need.start, need.end))
            for need in self.needs
            if need.applies_on(day)
        ]

    def _is_rostered(self, day: date) -> bool:
        """Return whether needs count on this day.

        They do not count beyond the end of the schedule, but they do on a day whose shifts were all
        removed.
        """
        if self._is_planned and day > self.clock.date_of(self.now) and day in self.dates:
            return True  # Whoever plans a day needs to see what it lacks.
        return day in self._days_with_shifts or day in self._days_once_rostered

    @cached_property
    def _days_with_shifts(self) -> set[date]:
        starts = {shift.starts_at for shift in self.shifts}
        return {working_day(self.clock, start) for start in starts}

    @cached_property
    def _days_once_rostered(self) -> set[date]:
        clock, start, end = self.clock, self._period.starts_at - DAY, self._period.ends_at
        canceled = self._rosters.canceled_starts[self.unit.pk]
        days = {working_day(clock, moment) for moment in canceled if start <= moment <= end}
        if listed := self._rosters.listed.get(self.unit.pk):
            first, last = max(listed.starts_at, start), min(listed.ends_at, end)
            days.update(dates_from(clock.date_of(first), clock.date_of(last)))
        return days

    def _tally(
        self, need: Need, start: datetime, end: datetime, *, count_vacancies: bool = False
    ) -> Tally:
        intervals = self._intervals_meeting(need.role, need.qualification, count_vacancies)
        first, last = (
            bisect_left(intervals, (start - LONGEST_SHIFT,)),
            bisect_left(intervals, (end,)),
        )
        since = self.now if start < self.now < end else start
        present, period = intervals[first:last], Span(start, end)
        have, short_for = lowest_headcount(present, since, end), period
        if have < need.count:
            begins, ends = short_between(need.count, present, since, end)
            # A crew that overlaps this one only to hand over does not shorten the gap.
            handover = timedelta(minutes=self.unit.handover_minutes)
            short_for = Span(
                start if begins <= max(since, start + handover) else begins,
                end if ends >= end - handover else ends,
            )
        return Tally(need, self._key(start)[0], start, end, have, period, short_for)

    def _intervals_meeting_need(
        self, role: str, qualification: str, count_vacancies: bool
    ) -> list[Interval]:
        if role:
            in_role = (duty for duty in self.shifts if duty.role == role)
            matching = [duty for duty in in_role if duty.holder_id or count_vacancies]
        else:
            notable = (duty for duty in self.shifts if duty.holder_id in self.qualifications)
            matching = [duty for duty in notable if self._has_qualification(duty, qualification)]
        return sorted((duty.starts_at, duty.ends_at) for duty in matching)

    def _is_in_charge(self, shift: Duty) -> bool:
        """Decide by the Charge qualification if the unit uses it, and otherwise by access."""
        if not self._uses_charge_qualification:
            return shift.holder_id in self._ids_with_charge_access
        return self._has_qualification(shift, CHARGE)

    def _has_qualification(self, shift: Duty, qualification: str) -> bool:
        on_file = self.qualifications.get(shift.holder_id or 0)
        return bool(
            on_file and has_qualification(on_file, qualification, shift.ends_at, self.clock)
        )


def _period_of(unit: Unit, first: date, days: int) -> Span:
    """Return the period to load, with an extra day because the last night runs into it."""
    return Span(unit.clock.instant(first), unit.clock.instant(first + (days + 1) * DAY))


def working_day(clock: LocalClock, moment: datetime) -> date:
    return (clock.local(moment) - timedelta(hours=FIRST_HOUR)).date()
