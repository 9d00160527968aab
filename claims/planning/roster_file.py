"""From a file's sheets to a draft."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

from claims.planning.draft import MOST_SHIFTS, Draft, Entry
from claims.planning.names import People
from claims.roster.directory import Directory
from claims.roster.models import shift_hours
from claims.sheets.bands import tell_bands_apart
from claims.sheets.codes import MIDNIGHT, Codes, Hours
from claims.sheets.dates import is_serial, read_date
from claims.sheets.grid import is_grid, read_grid
from claims.sheets.interview import Interview
from claims.sheets.lines import Line, Lines
from claims.sheets.shift_list import SHIFT_LIST, read_shift_list
from claims.sheets.table import MOST_TITLE_ROWS, choose_sheet
from claims.sheets.workbook import Sheet
from claims.staff.models import Unit
from claims.staff.refusals import BadFile

DAY = timedelta(days=1)


def read_roster(sheets: Sequence[Sheet], unit: Unit, interview: Interview) -> Draft:
    """Bad rows and open questions are left in the interview, and the planner stops at them."""
    found = _lines(sheets, unit, interview)
    people = People(Directory(unit), interview)
    owned = sorted(people.of(found.lines, is_grid=found.is_grid), key=lambda one: one[0].number)
    cells = Counter(cell for line, _ in owned for cell in line.cells.values() if cell)
    if cells.total() > 2 * MOST_SHIFTS:
        raise BadFile(f"The file has more than {MOST_SHIFTS:,} shifts.")
    codes = Codes(cells, {role.name for role in unit.roles.all()}, sheets, interview)
    tell_bands_apart([line for line, _ in owned], codes)
    draft = Draft(days=found.days, listed=set(), entries=[], newcomers=people.newcomers)
    reader = _Reader(unit, codes, people.roles, draft)
    for line, person_id in owned:
        with interview.in_row(line.number):
            reader.read(line, person_id)
    if not draft.listed:
        interview.require_settled()
        raise BadFile(
            "\n".join(["The file has headings, but nobody's shifts.", *interview.notes[:9]])
        )
    return replace(draft, speaks_of_leave=found.is_grid or bool(draft.leave))


def _lines(sheets: Sequence[Sheet], unit: Unit, interview: Interview) -> Lines:
    def is_list(sheet: Sheet) -> bool:
        return SHIFT_LIST.header_in(sheet) is not None

    sheet = choose_sheet(sheets, lambda sheet: is_list(sheet) or is_grid(sheet), interview)
    if sheet is None:
        for cells in (cells for one in sheets for cells in one.rows[:MOST_TITLE_ROWS]):
            if len(serials := list(filter(is_serial, cells))) > 1:
                read_date(serials[0])  # which says what is wrong with it
        raise BadFile(
            "No roster was found. It needs a row of days across the top, or a row of headings "
            f"with name, date, start and end. Not found: {SHIFT_LIST.nearest_miss(sheets)}."
        )
    if is_list(sheet):
        return read_shift_list(sheet, unit.clock, interview)
    return read_grid(sheet, interview)


@dataclass
class _Reader:
    unit: Unit
    codes: Codes
    roles: dict[int, str]  # each person's own
    draft: Draft

    def read(self, line: Line, person_id: int | None) -> None:
        draft = self.draft
        draft.listed.add(person_id)
        worked: list[tuple[date, Hours]] = []
        for day, cell in line.cells.items():
            meaning = self.codes.read(cell)
            if meaning.leave and person_id:
                draft.leave.add((person_id, day))
            for hours in meaning.shifts:
                if day not in line.merged or hours.end > hours.start:
                    worked.append((day, hours))
                elif day - DAY in line.merged:
                    raise BadFile(
                        f"“{cell}” is merged over several nights. Give each its own cell."
                    )
        own_role = self.roles[person_id] if person_id else ""
        for day, hours in _joined_at_midnight(worked, min(draft.days)):
            role = hours.role or line.role or own_role
            period = shift_hours(self.unit.clock, day, hours.start, hours.end)
            draft.entries.append(Entry(person_id, *period, role, line.number))


def _joined_at_midnight(
    worked: list[tuple[date, Hours]], first_day: date
) -> Iterator[tuple[date, Hours]]:
    """A night may be spread over the cells of its two days."""
    mornings = {day: hours for day, hours in worked if hours.start == MIDNIGHT != hours.end}
    joined = set()
    for day, hours in worked:
        rest = mornings.get(day + DAY)
        if (day, hours) in joined or (hours.is_half and day == first_day and day in mornings):
            continue
        if rest and hours.end == MIDNIGHT and rest.role == hours.role and rest.end <= hours.start:
            joined.add((day + DAY, rest))
            yield day, replace(hours, end=rest.end)
        elif hours.is_half:
            raise BadFile(f"The shift on {day} has only a start or only an end.")
        else:
            yield day, hours
