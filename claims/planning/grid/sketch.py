"""The grid shows the published schedule with one scheduler's draft shifts laid over it."""

from collections import defaultdict
from datetime import date, datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from claims.records.coverage import Coverage
from claims.records.crews import Duty, is_leftover
from claims.records.rosters import duties_of
from claims.roster.leave import time_off_of_staff
from claims.roster.models import DraftShift, Shift, busy_until
from claims.roster.wishes import wishlists_on
from claims.rules.facts import Slot
from claims.rules.kinds import ON_CALL
from claims.rules.overtime import Timesheet, first_of_workweek
from claims.rules.policy import Policy
from claims.rules.wishes import Wishlists
from claims.staff.formats.local_time import Hours
from claims.staff.models import Person, Unit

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
        self, unit: Unit, author: Person | None, now: datetime, first: date, days: int
    ) -> None:
        """Load `days` days from `first`. With no author, only published shifts are included."""
        self.unit, self.author, self.clock, self.now = unit, author, unit.clock, now
        self.dates = [first + offset * DAY for offset in range(days)]
        start, end = self.clock.instant(first - DAY), self.clock.instant(first + (days + 1) * DAY)
        rows = unit.draft_shifts.filter(author=author).select_related("role", "holder", "shift")
        self.draft_shifts = list(rows.order_by("pk")) if author else []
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
    def _double_booked_ids(self) -> set[int]:
        """Return the duty ids of draft shifts that overlap a shift the holder has since gained."""
        found: set[int] = set()
        for person_id, duties in self.standing.items():
            if person_id and (drafted := [duty for duty in duties if duty.pk < 0]):
                taken = [slot_of(self.unit, duty) for duty in duties if duty.pk > 0]
                found.update(
                    duty.pk
                    for duty in drafted
                    if any(map(slot_of(self.unit, duty).clashes_with, taken))
                )
        return found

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
        """Return the shifts that this unit's people have on other units, by person and day."""
        start, end = self.clock.instant(self.dates[0]), self.clock.instant(self.dates[-1] + 2 * DAY)
        shifts = Shift.objects.during(start, end).filter(holder__memberships__unit=self.unit)
        found = defaultdict(list)
        for shift in shifts.exclude(unit=self.unit):
            found[shift.holder_id or 0, shift.workday].append(shift.slot)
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
            if self.author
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
