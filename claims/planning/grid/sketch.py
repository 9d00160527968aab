"""The schedule as one person sees it: the floor, with her own draft drawn over it."""

from collections import defaultdict
from datetime import date, datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from claims.records.coverage import Coverage, duties_of
from claims.records.crews import Duty
from claims.roster.leave import time_off_of_staff
from claims.roster.models import Pencilled, Shift, busy_until
from claims.roster.wishes import wishlists_on
from claims.rules.facts import Slot
from claims.rules.overtime import Timesheet, first_of_workweek
from claims.rules.policy import Policy
from claims.rules.wishes import Wishlists
from claims.staff.formats.local_time import Hours
from claims.staff.models import Person, Unit

DAY, WEEK = timedelta(days=1), timedelta(days=7)


class Stroke(NamedTuple):
    duty: Duty  # its id is minus that of the pencilled row, if it is only in her draft
    pencil: Pencilled | None = None
    is_struck: bool = False  # the floor has it, and her draft does not

    @property
    def state(self) -> str:
        """A form sends this back, to show that it is still as she saw it."""
        duty = self.duty
        hours = f"{duty.starts_at.timestamp():.0f}/{duty.ends_at.timestamp():.0f}"
        return f"{duty.pk}/{duty.holder_id}/{hours}/{self.is_struck:d}"


class Sketch:
    def __init__(
        self, unit: Unit, author: Person | None, now: datetime, first: date, days: int
    ) -> None:
        """With no author, it is the floor alone."""
        self.unit, self.author, self.clock, self.now = unit, author, unit.clock, now
        self.dates = [first + offset * DAY for offset in range(days)]
        start, end = self.clock.instant(first - DAY), self.clock.instant(first + (days + 1) * DAY)
        rows = unit.pencilled.filter(author=author).select_related("role", "holder", "shift")
        self.pencilled = list(rows.order_by("pk")) if author else []
        by_shift = {one.shift_id: one for one in self.pencilled}
        self.strokes = [
            Stroke(duty, by_shift.get(duty.pk), duty.pk in by_shift)
            for duty in duties_of(unit, now, start, end)
        ]
        self.strokes += (
            Stroke(_duty_of(one), one)
            for one in self.pencilled
            if not one.removes and start < one.ends_at and one.starts_at < end
        )

    @cached_property
    def standing(self) -> dict[int | None, list[Duty]]:
        """As they would be once she had published, by holder."""
        by_holder = defaultdict(list)
        for stroke in self.strokes:
            if not stroke.is_struck:
                by_holder[stroke.duty.holder_id].append(stroke.duty)
        return by_holder

    @cached_property
    def _crowded_out(self) -> set[int]:
        """The ids of her drafted shifts whose holders the floor has since given those hours."""
        found: set[int] = set()
        for person_id, hers in self.standing.items():
            if person_id and (drafted := [one for one in hers if one.pk < 0]):
                taken = [slot_of(self.unit, one) for one in hers if one.pk > 0]
                found.update(
                    one.pk
                    for one in drafted
                    if any(map(slot_of(self.unit, one).clashes_with, taken))
                )
        return found

    @cached_property
    def overtaken(self) -> list[Pencilled]:
        """Her edits under which the floor has changed."""
        return [one for one in self.pencilled if is_outdated(one) or -one.pk in self._crowded_out]

    @cached_property
    def cells(self) -> dict[tuple[int | None, date], list[Stroke]]:
        found = defaultdict(list)
        for stroke in sorted(self.strokes, key=lambda one: (not one.is_struck, one.duty.starts_at)):
            found[stroke.duty.holder_id, self.clock.date_of(stroke.duty.starts_at)].append(stroke)
        return dict(found)

    @cached_property
    def leave(self) -> dict[tuple[int, date], bool]:
        """Each person's days off, with whether this is the unit that recorded the day."""
        days = time_off_of_staff(self.unit).filter(day__range=(self.dates[0], self.dates[-1]))
        found: dict[tuple[int, date], bool] = {}
        for person_id, day, unit_id in days.values_list("person", "day", "unit"):
            found[person_id, day] = found.get((person_id, day)) or unit_id == self.unit.pk
        return found

    @cached_property
    def elsewhere(self) -> dict[tuple[int, date], list[Slot]]:
        """The shifts that this unit's people have on other units, by person and day."""
        start, end = self.clock.instant(self.dates[0]), self.clock.instant(self.dates[-1] + 2 * DAY)
        shifts = Shift.objects.during(start, end).filter(holder__memberships__unit=self.unit)
        found = defaultdict(list)
        for shift in shifts.exclude(unit=self.unit):
            found[shift.holder_id or 0, self.clock.date_of(shift.starts_at)].append(shift.slot)
        return dict(found)

    @cached_property
    def wishlists(self) -> Wishlists:
        return wishlists_on(self.unit, self.dates[0], self.dates[-1])

    @cached_property
    def coverage(self) -> Coverage:
        """A nurse counts once, even while the floor and the draft both have her."""
        duties = (duty for hers in self.standing.values() for duty in hers)
        planned = (
            [one for one in duties if one.pk not in self._crowded_out] if self.author else None
        )
        return Coverage(self.unit, self.now, self.dates[0], len(self.dates), planned=planned)

    @cached_property
    def policy(self) -> Policy:
        return Policy.of(self.unit.rules)

    def weekly_hours(self, person_id: int) -> list[timedelta]:
        """Paid, on this unit, in the workweek of each seventh day."""
        timesheet = Timesheet(self.standing.get(person_id, []), self.policy, self.clock)
        return list(map(timesheet.week_of, self._midweeks))

    @cached_property
    def _midweeks(self) -> list[datetime]:
        return [self.clock.instant(day + 3 * DAY) for day in self.dates[::7]]


def week_of(unit: Unit, day: date) -> date:
    """The first day of its workweek."""
    return first_of_workweek(day, Policy.of(unit.rules))


def slot_of(unit: Unit, hours: Hours) -> Slot:
    return Slot(hours.starts_at, hours.ends_at, busy_until(unit, hours.starts_at, hours.ends_at))


def is_outdated(pencil: Pencilled) -> bool:
    """Whether the shift that it edits is no longer as she saw it."""
    if not (shift := pencil.shift) or not pencil.was:
        return False
    seen = pencil.was_for_id, pencil.was.lower, pencil.was.upper
    return bool(shift.cancelled_at) or seen != (shift.holder_id, shift.starts_at, shift.ends_at)


def _duty_of(pencil: Pencilled) -> Duty:
    return Duty(
        -pencil.pk,
        -pencil.pk,
        pencil.starts_at,
        pencil.ends_at,
        pencil.role_id,
        pencil.role.name,
        pencil.holder_id,
        pencil.holder.name if pencil.holder else None,
        is_posted=False,
    )
