"""This module decides which crew each shift, need and change of need belongs to."""

from collections import defaultdict
from datetime import date, datetime, timedelta
from enum import IntEnum
from functools import cache, cached_property

from claims.records.charge import with_charge
from claims.records.crews import Duty
from claims.records.rosters import DAY
from claims.records.staffing import FIRST_HOUR, DatedNeed, Staffing, working_day
from claims.roster.models import Adjustment
from claims.staff.formats.local_time import LocalClock, Span


class Part(IntEnum):
    """A shift's start decides its part of the day. Each value is the first hour of a part."""

    DAY = FIRST_HOUR
    EVENING = 12
    NIGHT = 18

    @classmethod
    def at(cls, hour: int) -> "Part":
        if cls.DAY <= hour < cls.NIGHT:
            return cls.DAY if hour < cls.EVENING else cls.EVENING
        return cls.NIGHT

    @classmethod
    def named(cls, plural: str) -> "Part | None":
        return next((part for part in cls if part.plural == plural), None)

    @property
    def plural(self) -> str:
        """Return days, evenings or nights, which is also the matching `UsualShift`."""
        return f"{self.name.lower()}s"


CrewKey = tuple[date, Part]


class Placement:
    def __init__(self, staffing: Staffing, clock: LocalClock, handover: timedelta) -> None:
        self.staffing, self.clock, self.handover = staffing, clock, handover
        self._key_at = cache(self._crew_key_at)

    def crew_of(self, shift_id: int) -> list[Duty]:
        """Return the floor shifts of the crew that this one is in."""
        return self.shifts[key] if (key := self.keys_by_shift.get(shift_id)) else []

    @cached_property
    def keys(self) -> list[CrewKey]:
        """Return the crews' keys in order. Last night is among them, since it may still be on."""
        keys = {key for key in {*self.shifts, *self.needs} if key[0] <= self.staffing.dates[-1]}
        return sorted(key for key in keys if self.shifts[key] or self.needs[key])

    @cached_property
    def shifts(self) -> dict[CrewKey, list[Duty]]:
        """Group the floor shifts, with each crew's charge nurse marked."""
        crews = self.by_crew(self.staffing.shifts)
        crews.update({key: with_charge(crew, self.handover) for key, crew in crews.items()})
        return crews

    @cached_property
    def keys_by_shift(self) -> dict[int, CrewKey]:
        return {duty.pk: key for key, crew in self.shifts.items() for duty in crew}

    @cached_property
    def others(self) -> dict[CrewKey, list[Duty]]:
        """Group the other kinds of shift. A 1p class joins the day crew, unless one starts then."""
        found: dict[CrewKey, list[Duty]] = defaultdict(list)
        for (day, part), duties in self.by_crew(self.staffing.others).items():
            earlier = (key for key in self.keys if key[0] == day and key[1] <= part)
            found[max(earlier, default=(day, part))] += duties
        return found

    @cached_property
    def adjustments(self) -> dict[CrewKey, list[Adjustment]]:
        found = defaultdict(list)
        for adjustment in self.staffing.adjustments:
            found[adjustment.day, Part(adjustment.part)].append(adjustment)
        return found

    @cached_property
    def needs(self) -> dict[CrewKey, list[DatedNeed]]:
        by_crew = defaultdict(list)
        for dated in self.staffing.dated_needs:
            by_crew[self._key_at(dated.starts_at)].append(dated)
        return by_crew

    def by_crew(self, shifts: list[Duty]) -> dict[CrewKey, list[Duty]]:
        by_crew = defaultdict(list)
        key_for = cache(self._crew_key_for)  # Most shifts have the same role and hours.
        for shift in shifts:
            began = self._whole_starts[shift.whole_id]
            key = key_for(shift.role, shift.starts_at, shift.ends_at, began, shift.workday)
            by_crew[key].append(shift)
        return by_crew

    @cached_property
    def _whole_starts(self) -> dict[int, datetime]:
        shifts = [*self.staffing.shifts, *self.staffing.others]
        return {shift.whole_id: shift.starts_at for shift in reversed(shifts)}

    @cached_property
    def _needs_by_date(self) -> dict[tuple[str, date], list[DatedNeed]]:
        by_date = defaultdict(list)
        for dated in self.staffing.dated_needs:
            by_date[dated.need.role, self.clock.date_of(dated.starts_at)].append(dated)
        return by_date

    def _crew_key_for(
        self, role: str, start: datetime, end: datetime, began: datetime, workday: date | None
    ) -> CrewKey:
        """Return the crew of the need that a shift serves, or else of the time when it `began`.

        A piece after midnight stays with a crew of its workday.
        """
        middle = Span(start, end).middle
        today = self.clock.date_of(middle)
        served = [
            dated.starts_at
            for day in (today - DAY, today)
            for dated in self._needs_by_date[role, day]
            if dated.starts_at <= middle < dated.ends_at
        ]
        served.sort(key=lambda need_start: abs(need_start - start))
        keys = [self._key_at(moment) for moment in [*served, began]]
        if workday and workday < self.clock.date_of(start):
            return next((key for key in keys if key[0] == workday), (workday, Part.NIGHT))
        return keys[0]

    def _crew_key_at(self, start: datetime) -> CrewKey:
        return working_day(self.clock, start), Part.at(self.clock.local(start).hour)
