"""Two weeks as a sheet for the wall: people down, by role, and days across."""

from collections import defaultdict
from datetime import date
from typing import NamedTuple

from claims.records.coverage import Coverage
from claims.records.crews import Duty
from claims.roster.leave import time_off_of_staff


class Entry(NamedTuple):
    shift: Duty
    next_day: date | None  # the last hours of a night start on the day after their column's


class Row(NamedTuple):
    role: str
    name: str
    days: list[tuple[list[Entry], bool]]  # her shifts, and whether she is on leave


class _Whose(NamedTuple):
    """In the order that rows are printed."""

    role_id: int
    is_vacant: bool
    name: str
    person_id: int
    role: str


def wall_rows(coverage: Coverage) -> list[Row]:
    unit, dates = coverage.unit, coverage.dates
    shifts: dict[_Whose, dict[date, list[Entry]]] = defaultdict(lambda: defaultdict(list))
    for (day, _), crew in coverage.crews.items():
        for one in crew.shifts:
            name, starts_on = one.holder or "VACANT", unit.clock.date_of(one.starts_at)
            whose = _Whose(one.role_id, not one.holder, name, one.holder_id or 0, one.role)
            shifts[whose][day].append(Entry(one, starts_on if starts_on != day else None))

    leave = set(time_off_of_staff(unit).filter(day__in=dates).values_list("person", "day"))
    only_on_leave = {person_id for person_id, _ in leave} - {one.person_id for one in shifts}
    members = unit.memberships.current().filter(person__in=only_on_leave)
    away = [
        _Whose(one.role_id, False, one.person.name, one.person_id, one.role.name)
        for one in members.select_related("person", "role")
    ]
    return [
        Row(
            who.role, who.name, [(shifts[who][day], (who.person_id, day) in leave) for day in dates]
        )
        for who in sorted([*shifts, *away])
    ]
