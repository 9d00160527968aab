"""The grid shows the published schedule with the unit's draft shifts laid over it."""

from collections import defaultdict
from datetime import date, datetime, timedelta
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple
from zlib import crc32

from claims.records.coverage import Coverage
from claims.records.crews import Duty, is_leftover
from claims.records.rosters import duties_of
from claims.roster.leave import time_off_of_staff
from claims.roster.models import DraftShift, DraftShiftQuerySet, Shift, busy_until
from claims.roster.wishes import wishlists_on
from claims.rules.facts import Slot
from claims.rules.kinds import ON_CALL
from claims.rules.overtime import Timesheet, first_of_workweek
from claims.rules.policy import Policy
from claims.rules.wishes import Wishlists
from claims.staff.formats.local_time import Hours, LocalClock, Span
from claims.staff.models import Unit

DAY, WEEK = timedelta(days=1), timedelta(days=7)


class GridShift(NamedTuple):
    """The grid shows this shift, which is either published or a draft shift."""

    duty: Duty  # For a draft shift, the duty's id is the negative of the draft shift's id.
    draft_shift: DraftShift | None = None
    is_struck: bool = False  # published, but removed or replaced in the draft

    @property
    def state(self) -> str:
        """Return a token that a form sends back to show that the shift has not changed since."""
        duty = self.duty
        hours = f"{duty.starts_at.timestamp():.0f}/{duty.ends_at.timestamp():.0f}"
        return f"{duty.pk}/{duty.holder_id}/{hours}/{self.is_struck:d}"


class GridSchedule:
    def __init__(
        self, unit: Unit, draft: DraftShiftQuerySet | None, now: datetime, first: date, days: int
    ) -> None:
        """Load `days` days from `first`. With no draft, only published shifts are included."""
        self.unit, self.has_draft, self.clock, self.now = unit, draft is not None, unit.clock, now
        self.dates = [first + offset * DAY for offset in range(days)]
        start, end = self.clock.instant(first - DAY), self.clock.instant(first + (days + 1) * DAY)
        self.draft_shifts = [] if draft is None else _load(draft.touching(Span(start, end)))
        by_shift = {draft_shift.shift_id: draft_shift for draft_shift in self.draft_shifts}
        self.shifts = [
            GridShift(duty, by_shift.get(duty.pk), duty.pk in by_shift)
            for duty in duties_of(unit, now, start, end)
        ]
        self.shifts += (
            GridShift(_duty_of(draft_shift), draft_shift)
            for draft_shift in self.draft_shifts
            if not draft_shift.removes
            and start < draft_shift.ends_at
            and draft_shift.starts_at < end
        )

    @cached_property
    def standing(self) -> dict[int | None, list[Duty]]:
        """Return the shifts, by holder, as they would be once the draft was published."""
        by_holder = defaultdict(list)
        for grid_shift in self.shifts:
            if not grid_shift.is_struck:
                by_holder[grid_shift.duty.holder_id].append(grid_shift.duty)
        return by_holder

    @cached_property
    def published(self) -> dict[int | None, list[Duty]]:
        by_holder = defaultdict(list)
        for duty in (grid_shift.duty for grid_shift in self.shifts if grid_shift.duty.pk > 0):
            by_holder[duty.holder_id].append(duty)
        return by_holder

    @cached_property
    def _double_booked_ids(self) -> set[int]:
        """Return the duty ids of draft shifts that overlap another shift of their holder's."""
        found: set[int] = set()
        for person_id in {row.holder_id for row in self.draft_shifts} - {None}:
            in_order = sorted(self.standing.get(person_id, ()), key=attrgetter("starts_at"))
            running: list[Duty] = []
            for duty in in_order:
                running = [
                    earlier
                    for earlier in running
                    if duty.starts_at < busy_until(self.unit, *earlier.hours)
                ]
                found.update(min(earlier.pk, duty.pk) for earlier in running)  # the newer draft
                running.append(duty)
        return {pk for pk in found if pk < 0}

    @cached_property
    def overtaken(self) -> list[DraftShift]:
        """Return the draft shifts that conflict with later changes to the published schedule."""
        return [
            row
            for row in self.draft_shifts
            if is_outdated(row) or -row.pk in self._double_booked_ids
        ]

    @cached_property
    def cells(self) -> dict[tuple[int | None, date], list[GridShift]]:
        found = defaultdict(list)
        for shift in sorted(
            self.shifts, key=lambda shift: (not shift.is_struck, shift.duty.starts_at)
        ):
            if not is_leftover(shift.duty, self.now):
                found[shift.duty.holder_id, shift.duty.day(self.clock)].append(shift)
        return dict(found)

    def cell_state(self, person_id: int | None, day: date) -> str:
        """Return a short token that a form sends back to show that a cell has not changed since."""
        states = " ".join(grid_shift.state for grid_shift in self.cells.get((person_id, day), ()))
        return states and f"{crc32(states.encode()):x}"

    @cached_property
    def leave(self) -> dict[tuple[int, date], bool]:
        """Return each person's days off, with whether this unit recorded the day."""
        days = time_off_of_staff(self.unit).filter(day__range=(self.dates[0], self.dates[-1]))
        found: dict[tuple[int, date], bool] = {}
        for person_id, day, unit_id in days.values_list("person", "day", "unit"):
            found[person_id, day] = found.get((person_id, day)) or unit_id == self.unit.pk
        return found

    @cached_property
    def elsewhere(self) -> dict[tuple[int, date], list[Slot]]:
        """Return this unit's people's shifts and picks on other units, by person and day."""
        start, end = self.clock.instant(self.dates[0]), self.clock.instant(self.dates[-1] + 2 * DAY)
        shifts = Shift.objects.during(start, end).filter(holder__memberships__unit=self.unit)
        found = defaultdict(list)
        for shift in shifts.exclude(unit=self.unit):
            found[shift.holder_id or 0, shift.workday].append(shift.slot)
        picks = DraftShift.objects.picked().filter(starts_at__lt=end, ends_at__gt=start)
        picks = picks.filter(holder__memberships__unit=self.unit).exclude(unit=self.unit)
        for pick in picks.select_related("unit"):
            day = pick.unit.clock.date_of(pick.starts_at)
            found[pick.holder_id or 0, day].append(slot_of(pick.unit, pick))
        return dict(found)

    @cached_property
    def wishlists(self) -> Wishlists:
        return wishlists_on(self.unit, self.dates[0], self.dates[-1])

    @cached_property
    def coverage(self) -> Coverage:
        """Return the staffing. A nurse with overlapping published and draft shifts counts once."""
        duties = (duty for own_duties in self.standing.values() for duty in own_duties)
        planned = (
            [duty for duty in duties if duty.pk not in self._double_booked_ids]
            if self.has_draft
            else None
        )
        return Coverage(self.unit, self.now, self.dates[0], len(self.dates), planned=planned)

    @cached_property
    def policy(self) -> Policy:
        return Policy.of(self.unit.rules)

    def weekly_hours(self, person_id: int) -> list[timedelta]:
        """Return the person's paid hours on this unit in each workweek that is shown."""
        worked = [duty for duty in self.standing.get(person_id, ()) if duty.kind != ON_CALL]
        timesheet = Timesheet(worked, self.policy, self.clock)
        return list(map(timesheet.week_of, self._midweeks))

    @cached_property
    def _midweeks(self) -> list[datetime]:
        return [self.clock.instant(day + 3 * DAY) for day in self.dates[::7]]


def week_of(unit: Unit, day: date) -> date:
    """Return the first day of the workweek that contains `day`."""
    return first_of_workweek(day, Policy.of(unit.rules))


def slot_of(unit: Unit, hours: Hours) -> Slot:
    return Slot(hours.starts_at, hours.ends_at, busy_until(unit, hours.starts_at, hours.ends_at))


def is_outdated(draft_shift: DraftShift) -> bool:
    """Return whether the published shift has changed since the scheduler first edited it."""
    if not (shift := draft_shift.shift) or not draft_shift.was:
        return False
    seen = draft_shift.was_for_id, draft_shift.was.lower, draft_shift.was.upper
    return bool(shift.cancelled_at) or seen != (shift.holder_id, shift.starts_at, shift.ends_at)


def days_later(clock: LocalClock, hours: Hours, days: timedelta) -> Span:
    """Return the hours with the same local times on another date."""
    start, end = clock.local(hours.starts_at), clock.local(hours.ends_at)
    return Span(*clock.period(start.date() + days, start.time(), end.time()))


def _load(draft: DraftShiftQuerySet) -> list[DraftShift]:
    """Load draft shifts. A period has a thousand, so they share their people and roles."""
    return list(draft.prefetch_related("role", "holder", "shift").order_by("pk"))


def _duty_of(draft_shift: DraftShift) -> Duty:
    return Duty(
        -draft_shift.pk,
        -draft_shift.pk,
        draft_shift.starts_at,
        draft_shift.ends_at,
        draft_shift.role_id,
        draft_shift.role.name,
        draft_shift.holder_id,
        draft_shift.holder.name if draft_shift.holder else None,
        is_posted=False,
        kind=draft_shift.kind,
    )
