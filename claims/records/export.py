"""The current schedule is exported as CSV or as a workbook. Both import back with no change."""

import csv
from collections import defaultdict
from datetime import date, datetime, timedelta
from io import BytesIO
from itertools import zip_longest
from typing import Protocol

from django.db.models import Max, Min
from xlsxwriter import Workbook

from claims.roster.directory import Directory
from claims.roster.models import Shift
from claims.rules.kinds import FLOOR
from claims.sheets.cells.times import write_range
from claims.sheets.files.exports import (
    EXPORT_COLUMNS,
    EXPORT_GRID_COLUMNS,
    EXPORT_SHEET,
    STAMP_SHEET,
    VACANT,
    ExportStamp,
)
from claims.staff.changes import as_of_one_moment
from claims.staff.formats.local_time import dates_from
from claims.staff.models import Unit

DAY = timedelta(days=1)
GRID_LOOKS_BACK = 92 * DAY
SHORTEST_GRID = 7


class Writable(Protocol):
    def write(self, text: str, /) -> object: ...


def write_roster(unit: Unit, out: Writable) -> None:
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(EXPORT_COLUMNS)
    shifts = unit.shifts.standing().select_related("holder", "role").order_by("starts_at", "pk")
    clock = unit.clock
    for shift in shifts.iterator():
        writer.writerow(
            [
                shift.pk,
                as_text(shift.holder.name if shift.holder else ""),
                as_text(shift.role.name),
                clock.local(shift.starts_at).isoformat(),
                clock.local(shift.ends_at).isoformat(),
                shift.kind,
            ]
        )


def as_text(cell: str) -> str:
    """Escape a cell that starts like a formula, which a spreadsheet would otherwise run."""
    return f"'{cell}" if cell.lstrip("'").startswith(("=", "+", "-", "@")) else cell


@as_of_one_moment()
def roster_workbook(unit: Unit, now: datetime) -> bytes:
    days, out = _grid_days(unit, now), BytesIO()
    with Workbook(out, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet(EXPORT_SHEET)
        look = {"border": 1, "border_color": "#BBBBBB", "valign": "top", "text_wrap": True}
        plain = workbook.add_format(look | {"num_format": "@"})
        heading = workbook.add_format(look | {"bold": True, "num_format": "ddd mmm d"})
        sheet.write_row(0, 0, [*EXPORT_GRID_COLUMNS, *days], heading)
        for row, cells in enumerate(_grid_rows(unit, days), 1):
            for column, cell in enumerate(cells):
                if cell:
                    sheet.write_string(row, column, cell, plain)  # never taken for a formula
        sheet.set_column(0, 0, 24)
        sheet.set_column(1, len(days) + 2, 12, workbook.add_format({"num_format": "@"}))
        sheet.freeze_panes(1, 1)
        stamp = workbook.add_worksheet(STAMP_SHEET)
        stamp.write_string(0, 0, str(_stamp(unit)))
        stamp.hide()
    return out.getvalue()


def _stamp(unit: Unit) -> ExportStamp:
    newest = (rows.aggregate(id=Max("pk", default=0))["id"] for rows in (unit.shifts, unit.events))
    return ExportStamp(unit.pk, *newest)


def _grid_days(unit: Unit, now: datetime) -> list[date]:
    extent = unit.shifts.standing().aggregate(
        first=Min("starts_at", default=now), last=Max("starts_at", default=now)
    )
    first = unit.clock.date_of(max(extent["first"], min(now, extent["last"]) - GRID_LOOKS_BACK))
    last = max(unit.clock.date_of(extent["last"]), first + (SHORTEST_GRID - 1) * DAY)
    return dates_from(first, last)


def _grid_rows(unit: Unit, days: list[date]) -> list[list[str]]:
    clock, directory = unit.clock, Directory(unit)
    roles = {member.person_id: member.role_id for member in directory.members}
    cells: dict[int, dict[date, list[str]]] = defaultdict(lambda: defaultdict(list))
    vacancies: dict[str, dict[date, list[str]]] = defaultdict(lambda: defaultdict(list))
    for leave in unit.leave.filter(day__range=(days[0], days[-1])):
        cells[leave.person_id][leave.day].append("LEAVE")
    shifts = unit.shifts.standing().filter(starts_at__gte=clock.instant(days[0]))
    for shift in shifts.select_related("role").order_by("starts_at", "pk"):
        day, hours = clock.date_of(shift.starts_at), _hours(unit, shift)
        kind = "" if shift.kind == FLOOR else f" [{shift.kind}]"
        if shift.holder_id is None:
            vacancies[shift.role.name][day].append(hours + kind)
        else:
            role = "" if roles.get(shift.holder_id) == shift.role_id else f" [{shift.role}]"
            cells[shift.holder_id][day].append(hours + role + kind)

    rows = []
    for member in sorted(
        directory.members, key=lambda member: (member.role_id, member.person.name)
    ):
        if not member.left_at or member.person_id in cells:
            who = [member.person.name, member.role.name, directory.id_of(member)]
            day_cells = ("\n".join(cells[member.person_id][day]) for day in days)
            rows.append([*who, *(cell.replace("LEAVE\n", "LEAVE /\n") for cell in day_cells)])
    for role, by_day in vacancies.items():
        for layer in zip_longest(*(by_day[day] for day in days), fillvalue=""):
            rows.append([VACANT, role, "", *layer])
    return rows


def _hours(unit: Unit, shift: Shift) -> str:
    return write_range(
        *(unit.clock.local(moment).time() for moment in (shift.starts_at, shift.ends_at))
    )
