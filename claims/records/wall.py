"""The wall sheet prints two weeks, with a row for each person by role and a column for each day."""

from collections import defaultdict
from datetime import date
from typing import NamedTuple

from claims.records.coverage import Coverage
from claims.records.crews import Duty
from claims.records.placement import Part
from claims.roster.leave import time_off_of_staff


class Entry(NamedTuple):
    shift: Duty
    part: Part
    next_day: date | None  # set if a night's last hours start the day after their column


class Row(NamedTuple):
    role: str
    name: str  # empty for the row of open shifts
    days: list[tuple[list[Entry], bool]]  # each day's shifts, and whether it is time off


class _RowKey(NamedTuple):
    """The fields are ordered so that keys sort in the order that rows are printed."""

    role_id: int
    is_vacant: bool
    name: str
    person_id: int
    role: str


def wall_rows(coverage: Coverage) -> list[Row]:
    unit, dates = coverage.unit, coverage.dates
    shifts: dict[_RowKey, dict[date, list[Entry]]] = defaultdict(lambda: defaultdict(list))
    for (day, part), crew in coverage.crews.items():
        for shift in [*crew.shifts, *crew.others]:
            name, starts_on = shift.holder or "", unit.clock.date_of(shift.starts_at)
            key = _RowKey(shift.role_id, not shift.holder, name, shift.holder_id or 0, shift.role)
            shifts[key][day].append(Entry(shift, part, starts_on if starts_on != day else None))

    leave = set(time_off_of_staff(unit).filter(day__in=dates).values_list("person", "day"))
    only_on_leave = {person_id for person_id, _ in leave} - {key.person_id for key in shifts}
    members = unit.memberships.current().filter(person__in=only_on_leave)
    away = [
        _RowKey(member.role_id, False, member.person.name, member.person_id, member.role.name)
        for member in members.select_related("person", "role")
    ]
    return [
        Row(
            key.role, key.name, [(shifts[key][day], (key.person_id, day) in leave) for day in dates]
        )
        for key in sorted([*shifts, *away])
    ]
