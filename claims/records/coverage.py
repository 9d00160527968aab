"""Who is coming: shifts gathered into the days, evenings and nights that a floor thinks in."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import date, datetime, timedelta
from enum import IntEnum
from functools import cache, cached_property
from itertools import starmap
from typing import Any

from django.db.models import BigIntegerField, Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from claims.records.crews import Crew, Duty, Tally
from claims.roster.models import LONGEST_SHIFT, Listing, Shift
from claims.rules.fitness import holds
from claims.rules.needs import Need, fewest_on, short_between
from claims.staff.clockface import Clockface, Span, dates_from
from claims.staff.models import Access, Membership, Unit
from claims.staff.qualifications import CHARGE
from claims.swaps.models import Posting
from claims.swaps.schedules import valid_through
from notifications.built_once import built_once

DAYS_SHOWN = 14
DAY = timedelta(days=1)
# A shift that starts before this hour belongs to the night before.
FIRST_HOUR = 4
NEXT_WITHIN = timedelta(hours=12)

Stay = tuple[datetime, datetime]  # a plain pair is cheaper than a Span, and there are thousands


class Part(IntEnum):
    """By the hour at which a shift starts."""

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
        planned: Iterable[Duty] | None = None,  # in place of the floor's shifts
    ) -> None:
        self.unit, self.clock, self.now = unit, unit.clock, now
        self.dates = [first + offset * DAY for offset in range(days)]
        self.needs = [Need.of(stored) for stored in unit.needs]
        start, end = self.clock.instant(first), self.clock.instant(first + (days + 1) * DAY)
        members = _notable_members(unit.pk)
        self.qualifications = {person_id: valid_through(held) for person_id, held, _ in members}
        self._runs_the_board = {pk for pk, _, access in members if access >= Access.CHARGE}
        self._has_charge_qualification = any(CHARGE in held for _, held, _ in members) or any(
            need.qualification == CHARGE for need in self.needs
        )
        if planned is None:
            duties = duties_of(unit, now, start, end)
        else:
            duties = sorted(planned, key=lambda one: one.starts_at)
        self.shifts = [
            duty._replace(in_charge=True) if self._is_in_charge(duty) else duty for duty in duties
        ]
        self._rostered = _rostered_days(unit, self.shifts, start, end) if self.needs else set()
        if planned is not None:  # whoever plans a day needs to see what it lacks
            self._rostered |= {day for day in self.dates if day > self.clock.date_of(now)}
        self._needs_on = cache(self._needs_starting)
        self._meeting = cache(self._stays_that_meet)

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
        """The gaps that filling every vacancy might not close."""
        found = []
        for day in [self.dates[0] - DAY, *self.dates]:
            for need, start, end in self._needs_on(day):
                within = roles_within if need.role else qualifications_within
                is_near = self.now < end and start < self.now + within
                if is_near and self._tally(need, start, end, count_vacancies=True).short:
                    found.append(self._tally(need, start, end))
        return sorted(found, key=lambda tally: tally.starts_at)

    @property
    def on_now(self) -> Crew:
        now, today = self.now, self.clock.date_of(self.now)
        present = [shift for shift in self.shifts if shift.starts_at <= now < shift.ends_at]
        tallies = [
            replace(
                self._tally(need, now, now + timedelta.resolution),
                period=Span(start, end),
                short_for=self._tally(need, start, end).short_for,
            )
            for day in (today - DAY, today)
            for need, start, end in self._needs_on(day)
            if start <= now < end
        ]
        return Crew(present, tallies)

    @property
    def up_next(self) -> list[Crew]:
        """Every crew that starts within some hours, so that one early comer hides no others."""
        coming = [
            Crew(
                [shift for shift in crew.shifts if shift.starts_at > self.now],
                [tally for tally in crew.tallies if tally.starts_at > self.now],
            )
            for crew in self.crews.values()
        ]
        coming = sorted((one for one in coming if one.needed), key=lambda one: one.starts_at)
        return [one for one in coming if one.starts_at <= self.now + NEXT_WITHIN] or coming[:1]

    @cached_property
    def crews(self) -> dict[tuple[date, Part], Crew]:
        crews: dict[tuple[date, Part], Crew] = defaultdict(lambda: Crew(now=self.now))
        # Most shifts are alike.
        crew_for = cache(lambda *slot: crews[self._key(self._belongs_with(*slot))])
        starts = {shift.whole_id: shift.starts_at for shift in reversed(self.shifts)}
        ends = {shift.whole_id: shift.ends_at for shift in self.shifts}
        for shift in self.shifts:
            whole = starts[shift.whole_id], ends[shift.whole_id]
            crew_for(shift.role, (shift.starts_at, shift.ends_at), whole).shifts.append(shift)
        for day in [*self.dates, self.dates[-1] + DAY]:
            for need, start, end in self._needs_on(day):
                crews[self._key(start)].tallies.append(self._tally(need, start, end))
        return {key: crews[key] for key in sorted(crews) if key[0] in self.dates}

    def _belongs_with(self, role: str, its_own: Stay, uncut: Stay) -> datetime:
        """The start of the need that it serves, or else of the shift that it was cut from."""
        hours, whole = Span(*its_own), Span(*uncut)
        middle = hours.middle
        today = self.clock.date_of(middle)
        served = [
            start
            for day in (today - DAY, today)
            for need, start, end in self._needs_on(day)
            if need.role == role and start <= middle < end
        ]
        own, local = whole.starts_at, self.clock.local
        # The last hours of a night stay with the night.
        if FIRST_HOUR <= local(own).hour <= local(whole.middle).hour < 7:
            own -= timedelta(hours=FIRST_HOUR)
        return min(served, key=lambda start: abs(start - hours.starts_at), default=own)

    def _key(self, start: datetime) -> tuple[date, Part]:
        hour = self.clock.local(start).hour
        part = max((part for part in Part if part <= hour), default=Part.NIGHT)
        return working_day(self.clock, start), part

    def _needs_starting(self, day: date) -> list[tuple[Need, datetime, datetime]]:
        return [
            (need, *self.clock.period(day, need.start, need.end))
            for need in self.needs
            if need.applies_on(day) and day in self._rostered
        ]

    def _tally(
        self, need: Need, start: datetime, end: datetime, *, count_vacancies: bool = False
    ) -> Tally:
        stays = self._meeting(need.role, need.qualification, count_vacancies)
        first, last = (bisect_left(stays, (one,)) for one in (start - LONGEST_SHIFT, end))
        since = self.now if start < self.now < end else start
        present, period = stays[first:last], Span(start, end)
        have, short_for = fewest_on(present, since, end), period
        if have < need.count:
            begins, ends = short_between(need.count, present, since, end)
            # A crew that overlaps this one only to hand over does not shorten the gap.
            handover = timedelta(minutes=self.unit.handover_minutes)
            short_for = Span(
                start if begins <= max(since, start + handover) else begins,
                end if ends >= end - handover else ends,
            )
        return Tally(need, working_day(self.clock, start), start, end, have, period, short_for)

    def _stays_that_meet(self, role: str, qualification: str, count_vacancies: bool) -> list[Stay]:
        if role:
            its_own = (one for one in self.shifts if one.role == role)
            meet = [one for one in its_own if one.holder_id or count_vacancies]
        else:
            meet = [one for one in self.shifts if self._holds(one, qualification)]
        return sorted((one.starts_at, one.ends_at) for one in meet)

    def _is_in_charge(self, shift: Duty) -> bool:
        """This goes by the Charge qualification if the unit uses it, and otherwise by access."""
        if not self._has_charge_qualification:
            return shift.holder_id in self._runs_the_board
        return self._holds(shift, CHARGE)

    def _holds(self, shift: Duty, qualification: str) -> bool:
        held = self.qualifications.get(shift.holder_id or 0)
        return bool(held and holds(held, qualification, shift.ends_at, self.clock))


def duties_of(unit: Unit, now: datetime, start: datetime, end: datetime) -> list[Duty]:
    return list(starmap(Duty, _duties(unit.pk, now, start, end)))


def _rostered_days(unit: Unit, shifts: list[Duty], start: datetime, end: datetime) -> set[date]:
    """The days on which needs count. One beyond the roster does not, but an emptied one does."""
    clock, start = unit.clock, start - DAY
    starts = {*(one.starts_at for one in shifts), *_cancelled_starts(unit.pk, start, end)}
    days = {working_day(clock, moment) for moment in starts}
    [(earliest, latest)] = _listed_between(unit.pk)
    if earliest:
        first, last = clock.date_of(max(earliest, start)), clock.date_of(min(latest, end))
        days.update(dates_from(first, last))
    return days


def working_day(clock: Clockface, moment: datetime) -> date:
    return (clock.local(moment) - timedelta(hours=FIRST_HOUR)).date()


@built_once
def _duties(unit_id: int, now: datetime, start: datetime, end: datetime) -> "QuerySet[Shift, Any]":
    live = Posting.objects.posted().live().filter(shift=OuterRef("pk"), closes_at__gt=now)
    shifts = Shift.objects.during(start, end).filter(unit=unit_id)
    return shifts.order_by("starts_at", "holder__name").values_list(
        *("pk", Coalesce("piece_of", "pk", output_field=BigIntegerField()), "starts_at", "ends_at"),
        *("role", "role__name", "holder", "holder__name", Exists(live)),
    )


@built_once
def _notable_members(unit_id: int) -> "QuerySet[Membership, Any]":
    notable = ~Q(qualifications={}) | Q(access__gte=Access.CHARGE)
    members = Membership.objects.filter(notable, unit=unit_id)
    return members.values_list("person", "qualifications", "access")


@built_once
def _cancelled_starts(unit_id: int, start: datetime, end: datetime) -> "QuerySet[Shift, datetime]":
    cancelled = Shift.objects.filter(unit=unit_id, cancelled_at__isnull=False)
    return cancelled.filter(starts_at__range=(start, end)).values_list("starts_at", flat=True)


@built_once
def _listed_between(unit_id: int) -> "QuerySet[Unit, Any]":
    """The first and last starts that any roster has had."""
    starts = Listing.objects.filter(unit=OuterRef("pk")).values("starts_at")
    first, last = starts.order_by("starts_at")[:1], starts.order_by("-starts_at")[:1]
    return Unit.objects.filter(pk=unit_id).values_list(Subquery(first), Subquery(last))
