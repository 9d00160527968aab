"""Who is coming: shifts gathered into the days, evenings and nights that a floor thinks in."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from enum import IntEnum

from django.db.models import Exists, OuterRef

from claims.models import Posting
from claims.rules.fitness import holds
from claims.rules.staffing import Need, fewest_on
from claims.schedules import valid_through
from shiftswap.roster.models import Shift
from shiftswap.staff.clockface import Clockface
from shiftswap.staff.models import Unit

DAYS_SHOWN = 14
DAY = timedelta(days=1)
# A shift that starts before this hour belongs to the night before.
FIRST_HOUR = 4


class Part(IntEnum):
    """By the hour at which a shift starts."""

    DAY = FIRST_HOUR
    EVENING = 12
    NIGHT = 18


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

    shifts: list[Shift] = field(default_factory=list)
    tallies: list[Tally] = field(default_factory=list)

    @property
    def needed(self) -> int:
        return sum(one.need.count for one in self._of_roles) + len(self._other_slots)

    @property
    def scheduled(self) -> int:
        held = [shift for shift in self._other_slots if shift.holder_id]
        return sum(one.have for one in self._of_roles) + len(held)

    @property
    def short(self) -> int:
        """One role's spare hands do not make up for another's."""
        vacant = [shift for shift in self._other_slots if not shift.holder_id]
        return sum(one.short for one in self._of_roles) + len(vacant)

    @property
    def lacks(self) -> list[str]:
        return [one.need.qualification for one in self.tallies if one.short and not one.need.role]

    @property
    def posted(self) -> int:
        return sum(vars(shift)["is_posted"] for shift in self.shifts)

    @property
    def by_role(self) -> list[tuple[str, "Crew"]]:
        crews: dict[str, Crew] = defaultdict(Crew)
        for shift in sorted(self.shifts, key=lambda shift: shift.role_id):
            crews[shift.role.name].shifts.append(shift)
        for tally in self._of_roles:
            crews[tally.need.role].tallies.append(tally)
        return list(crews.items())

    @property
    def _of_roles(self) -> list[Tally]:
        return [tally for tally in self.tallies if tally.need.role]

    @property
    def _other_slots(self) -> list[Shift]:
        counted = {tally.need.role for tally in self._of_roles}
        return [shift for shift in self.shifts if shift.role.name not in counted]


class Coverage:
    def __init__(self, unit: Unit, now: datetime, first: date, days: int = DAYS_SHOWN) -> None:
        self.unit, self.clock, self.now = unit, unit.clock, now
        self.dates = [first + offset * DAY for offset in range(days)]
        self.needs = [Need.of(stored) for stored in unit.needs]
        is_posted = Exists(Posting.objects.live().filter(shift=OuterRef("pk"), closes_at__gt=now))
        shifts = unit.shifts.during(
            self.clock.instant(first), self.clock.instant(first + (days + 1) * DAY)
        )
        shifts = shifts.select_related("holder", "role").annotate(is_posted=is_posted)
        self.shifts = list(shifts.order_by("starts_at", "holder__name"))
        self.qualifications = {
            person_id: valid_through(held)
            for person_id, held in unit.memberships.values_list("person", "qualifications")
        }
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
        for shift in self.shifts:
            crews[self._key(self._belongs_with(shift))].shifts.append(shift)
        # A day with no shifts at all has not been rostered yet, which is not a gap.
        rostered = {day for day, _ in crews} & set(self.dates)
        for day in [*self.dates, self.dates[-1] + DAY]:
            for need, start, end in self._needs_on(day):
                if self._key(start)[0] in rostered:
                    crews[self._key(start)].tallies.append(self._tally(need, start, end))
        return {key: crews[key] for key in sorted(crews) if key[0] in rostered}

    def _belongs_with(self, shift: Shift) -> datetime:
        """The start of the need that it serves, so a day's last hours stay with the day."""
        middle = shift.starts_at + (shift.ends_at - shift.starts_at) / 2
        today = self.clock.date_of(middle)
        served = [
            start
            for day in (today - DAY, today)
            for need, start, end in self._needs_on(day)
            if need.role == shift.role.name and start <= middle < end
        ]
        return min(served, key=lambda start: abs(start - shift.starts_at), default=shift.starts_at)

    def _key(self, start: datetime) -> tuple[date, Part]:
        hour = self.clock.local(start).hour
        part = max((part for part in Part if part <= hour), default=Part.NIGHT)
        return working_day(self.clock, start), part

    def _needs_on(self, day: date) -> Iterator[tuple[Need, datetime, datetime]]:
        for need in self.needs:
            if need.applies_on(day):
                yield need, *self.clock.period(day, need.start, need.end)

    def _tally(self, need: Need, start: datetime, end: datetime) -> Tally:
        present = [
            (shift.starts_at, shift.ends_at)
            for shift in self.shifts
            if shift.starts_at < end and shift.ends_at > start and self._meets(shift, need)
        ]
        return Tally(
            need, working_day(self.clock, start), start, end, fewest_on(present, start, end)
        )

    def _meets(self, shift: Shift, need: Need) -> bool:
        if shift.holder_id is None:
            return False
        if need.role:
            return shift.role.name == need.role
        held = self.qualifications.get(shift.holder_id, {})
        return holds(held, need.qualification, shift.ends_at, self.clock)


def working_day(clock: Clockface, moment: datetime) -> date:
    return (clock.local(moment) - timedelta(hours=FIRST_HOUR)).date()
