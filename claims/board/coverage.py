"""Who is coming: shifts gathered into the days, evenings and nights that a floor thinks in."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from enum import IntEnum

from django.db.models import Exists, OuterRef

from claims.models import Posting
from shiftswap.roster.models import Shift
from shiftswap.staff.clockface import Clockface
from shiftswap.staff.models import Unit

DAYS_SHOWN = 14
# A shift that starts before this hour belongs to the night before.
FIRST_HOUR = 4


class Part(IntEnum):
    """By the hour at which a shift starts."""

    DAY = FIRST_HOUR
    EVENING = 12
    NIGHT = 18


@dataclass
class Crew:
    shifts: list[Shift] = field(default_factory=list)

    @property
    def needed(self) -> int:
        return len(self.shifts)

    @property
    def scheduled(self) -> int:
        return sum(shift.holder_id is not None for shift in self.shifts)

    @property
    def short(self) -> int:
        return self.needed - self.scheduled

    @property
    def posted(self) -> int:
        return sum(bool(shift.holder_id and vars(shift)["is_posted"]) for shift in self.shifts)

    @property
    def by_role(self) -> list[tuple[str, "Crew"]]:
        crews: dict[str, Crew] = defaultdict(Crew)
        for shift in sorted(self.shifts, key=lambda shift: shift.role_id):
            crews[shift.role.name].shifts.append(shift)
        return list(crews.items())


@dataclass(frozen=True)
class Coverage:
    on_now: Crew
    up_next: Crew
    parts: list[Part]
    days: list[tuple[date, list[Crew]]]  # a crew for each of `parts`


def coverage(unit: Unit, now: datetime, first_day: date) -> Coverage:
    clock = unit.clock
    days = [first_day + timedelta(days=offset) for offset in range(DAYS_SHOWN)]
    crews = crews_on(unit, now, days[0], days[-1])
    parts = sorted({part for _, part in crews}) or [Part.DAY, Part.NIGHT]

    near = _shifts(unit, now, now, now + timedelta(days=1))
    coming = _into_crews(clock, (shift for shift in near if shift.starts_at > now))
    return Coverage(
        on_now=Crew([shift for shift in near if shift.starts_at <= now]),
        up_next=coming[min(coming)] if coming else Crew(),
        parts=parts,
        days=[(day, [crews.get((day, part), Crew()) for part in parts]) for day in days],
    )


def crews_on(unit: Unit, now: datetime, first: date, last: date) -> dict[tuple[date, Part], Crew]:
    clock = unit.clock
    shifts = _shifts(unit, now, clock.instant(first), clock.instant(last + timedelta(days=2)))
    crews = _into_crews(clock, shifts)
    return {key: crew for key, crew in sorted(crews.items()) if first <= key[0] <= last}


def working_day(clock: Clockface, moment: datetime) -> date:
    return (clock.local(moment) - timedelta(hours=FIRST_HOUR)).date()


def _shifts(unit: Unit, now: datetime, start: datetime, end: datetime) -> list[Shift]:
    is_posted = Exists(Posting.objects.claimable(now).filter(shift=OuterRef("pk")))
    shifts = unit.shifts.during(start, end).select_related("holder", "role")
    return list(shifts.annotate(is_posted=is_posted).order_by("starts_at", "holder__name"))


def _into_crews(clock: Clockface, shifts: Iterable[Shift]) -> dict[tuple[date, Part], Crew]:
    crews: dict[tuple[date, Part], Crew] = defaultdict(Crew)
    for shift in shifts:
        hour = clock.local(shift.starts_at).hour
        part = max((part for part in Part if part <= hour), default=Part.NIGHT)
        crews[working_day(clock, shift.starts_at), part].shifts.append(shift)
    return crews
