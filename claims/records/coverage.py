"""Who is coming: shifts gathered into the days, evenings and nights that a floor thinks in."""

from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from enum import IntEnum
from functools import cache, cached_property
from statistics import mode
from typing import NamedTuple

from django.db.models import Exists, OuterRef

from claims.roster.models import LONGEST_SHIFT
from claims.rules.fitness import holds
from claims.rules.needs import Need, fewest_on
from claims.staff.clockface import Clockface, Span
from claims.staff.models import Unit
from claims.swaps.models import Posting
from claims.swaps.schedules import valid_through

DAYS_SHOWN = 14
DAY = timedelta(days=1)
# A shift that starts before this hour belongs to the night before.
FIRST_HOUR = 4


class Part(IntEnum):
    """By the hour at which a shift starts."""

    DAY = FIRST_HOUR
    EVENING = 12
    NIGHT = 18


class Duty(NamedTuple):
    """A shift, as much of it as the board shows. Two weeks of full models cost too much to load."""

    pk: int
    starts_at: datetime
    ends_at: datetime
    role_id: int
    role: str
    holder_id: int | None
    holder: str | None
    is_posted: bool

    @property
    def hours(self) -> Span:
        return Span(self.starts_at, self.ends_at)


@dataclass(frozen=True)
class Tally:
    """One need on one day, and the fewest who meet it at any moment."""

    need: Need
    day: date
    starts_at: datetime
    ends_at: datetime
    have: int

    @property
    def short(self) -> int:
        return max(self.need.count - self.have, 0)


@dataclass
class Crew:
    """Where a unit has set no needs, it needs the slots on its roster."""

    shifts: list[Duty] = field(default_factory=list)
    tallies: list[Tally] = field(default_factory=list)

    @cached_property
    def needed(self) -> int:
        return sum(one.need.count for one in self._of_roles) + len(self._other_slots)

    @cached_property
    def scheduled(self) -> int:
        held = [shift for shift in self._other_slots if shift.holder_id]
        return sum(one.have for one in self._of_roles) + len(held)

    @cached_property
    def short(self) -> int:
        """One role's spare hands do not make up for another's."""
        vacant = [shift for shift in self._other_slots if not shift.holder_id]
        return sum(one.short for one in self._of_roles) + len(vacant)

    @cached_property
    def lacks(self) -> list[str]:
        return [one.need.qualification for one in self.tallies if one.short and not one.need.role]

    @cached_property
    def posted(self) -> int:
        return sum(shift.is_posted for shift in self.shifts)

    @cached_property
    def usual(self) -> Span | None:
        """The hours that most of them work. Only those who differ need theirs shown."""
        return mode(shift.hours for shift in self.shifts) if self.shifts else None

    @property
    def by_role(self) -> list[tuple[str, "Crew"]]:
        crews: dict[str, Crew] = defaultdict(Crew)
        for shift in sorted(self.shifts, key=lambda shift: shift.role_id):
            crews[shift.role].shifts.append(shift)
        for tally in self._of_roles:
            crews[tally.need.role].tallies.append(tally)
        return list(crews.items())

    @cached_property
    def _of_roles(self) -> list[Tally]:
        return [tally for tally in self.tallies if tally.need.role]

    @cached_property
    def _other_slots(self) -> list[Duty]:
        counted = {tally.need.role for tally in self._of_roles}
        return [shift for shift in self.shifts if shift.role not in counted]


class Coverage:
    def __init__(self, unit: Unit, now: datetime, first: date, days: int = DAYS_SHOWN) -> None:
        self.unit, self.clock, self.now = unit, unit.clock, now
        self.dates = [first + offset * DAY for offset in range(days)]
        self.needs = [Need.of(stored) for stored in unit.needs]
        self.shifts = _duties(
            unit, now, self.clock.instant(first), self.clock.instant(first + (days + 1) * DAY)
        )
        self._starts = [shift.starts_at for shift in self.shifts]
        qualified = unit.memberships.exclude(qualifications={})
        self.qualifications = {
            person_id: valid_through(held)
            for person_id, held in qualified.values_list("person", "qualifications")
        }
        self._needs_on = cache(self._needs_starting)
        self.crews = self._crews()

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
    def gaps(self) -> list[Tally]:
        tallies = (tally for crew in self.crews.values() for tally in crew.tallies)
        return [tally for tally in tallies if tally.short and tally.ends_at > self.now]

    @property
    def on_now(self) -> Crew:
        now, today = self.now, self.clock.date_of(self.now)
        present = [shift for shift in self.shifts if shift.starts_at <= now < shift.ends_at]
        tallies = [
            self._tally(need, now, now + timedelta.resolution)
            for day in (today - DAY, today)
            for need, start, end in self._needs_on(day)
            if start <= now < end
        ]
        return Crew(present, tallies if present else [])

    @property
    def up_next(self) -> Crew:
        for crew in self.crews.values():
            if coming := [shift for shift in crew.shifts if shift.starts_at > self.now]:
                return Crew(coming, [one for one in crew.tallies if one.starts_at > self.now])
        return Crew()

    def _crews(self) -> dict[tuple[date, Part], Crew]:
        crews: dict[tuple[date, Part], Crew] = defaultdict(Crew)
        key_of = cache(lambda *slot: self._key(self._belongs_with(*slot)))  # most shifts are alike
        for shift in self.shifts:
            crews[key_of(shift.role, shift.starts_at, shift.ends_at)].shifts.append(shift)
        # A day with no shifts at all has not been rostered yet, which is not a gap.
        rostered = {day for day, _ in crews} & set(self.dates)
        for day in [*self.dates, self.dates[-1] + DAY]:
            for need, start, end in self._needs_on(day):
                if (key := self._key(start))[0] in rostered:
                    crews[key].tallies.append(self._tally(need, start, end))
        return {key: crews[key] for key in sorted(crews) if key[0] in rostered}

    def _belongs_with(self, role: str, starts_at: datetime, ends_at: datetime) -> datetime:
        """The start of the need that it serves, so a day's last hours stay with the day."""
        middle = starts_at + (ends_at - starts_at) / 2
        today = self.clock.date_of(middle)
        served = [
            start
            for day in (today - DAY, today)
            for need, start, end in self._needs_on(day)
            if need.role == role and start <= middle < end
        ]
        return min(served, key=lambda start: abs(start - starts_at), default=starts_at)

    def _key(self, start: datetime) -> tuple[date, Part]:
        hour = self.clock.local(start).hour
        part = max((part for part in Part if part <= hour), default=Part.NIGHT)
        return working_day(self.clock, start), part

    def _needs_starting(self, day: date) -> list[tuple[Need, datetime, datetime]]:
        return [
            (need, *self.clock.period(day, need.start, need.end))
            for need in self.needs
            if need.applies_on(day)
        ]

    def _tally(self, need: Need, start: datetime, end: datetime) -> Tally:
        first, last = (bisect_left(self._starts, one) for one in (start - LONGEST_SHIFT, end))
        present = [
            (shift.starts_at, shift.ends_at)
            for shift in self.shifts[first:last]
            if shift.ends_at > start and self._meets(shift, need)
        ]
        return Tally(
            need, working_day(self.clock, start), start, end, fewest_on(present, start, end)
        )

    def _meets(self, shift: Duty, need: Need) -> bool:
        if shift.holder_id is None:
            return False
        if need.role:
            return shift.role == need.role
        held = self.qualifications.get(shift.holder_id, {})
        return holds(held, need.qualification, shift.ends_at, self.clock)


def _duties(unit: Unit, now: datetime, start: datetime, end: datetime) -> list[Duty]:
    is_posted = Exists(Posting.objects.live().filter(shift=OuterRef("pk"), closes_at__gt=now))
    rows = unit.shifts.during(start, end).values_list(
        "pk", "starts_at", "ends_at", "role", "role__name", "holder", "holder__name", is_posted
    )
    return [Duty(*row) for row in rows.order_by("starts_at", "holder__name")]


def working_day(clock: Clockface, moment: datetime) -> date:
    return (clock.local(moment) - timedelta(hours=FIRST_HOUR)).date()
