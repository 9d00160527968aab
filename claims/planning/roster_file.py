"""What a roster file says: who works when, who is on leave, and whom and which days it covers."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from itertools import pairwise

from claims.planning.names import People
from claims.roster.directory import Directory
from claims.roster.models import busy_until, shift_hours
from claims.sheets.bands import tell_bands_apart
from claims.sheets.codes import MIDNIGHT, Codes, Hours
from claims.sheets.dates import is_serial, read_date
from claims.sheets.grid import is_grid, read_grid
from claims.sheets.interview import Interview
from claims.sheets.lines import Line, Lines
from claims.sheets.shift_list import SHIFT_LIST, read_shift_list
from claims.sheets.table import MOST_TITLE_ROWS, choose_sheet
from claims.sheets.workbook import Sheet
from claims.staff.models import Membership, Unit
from claims.staff.names import ROLE_NAME_LENGTH, read_name, role_key
from claims.staff.refusals import BadFile, Code, Refusal

MOST_SHIFTS = 50_000
DAY = timedelta(days=1)


@dataclass(frozen=True, eq=False)
class Entry:
    """One shift in the file."""

    person_id: int | None  # None for a vacancy
    starts_at: datetime
    ends_at: datetime
    role: str
    row: int


@dataclass
class RosterFile:
    people: dict[int, Membership]  # the unit's, and the file's newcomers
    days: set[date]
    listed: set[int | None] = field(default_factory=set)
    entries: list[Entry] = field(default_factory=list)
    leave: set[tuple[int, date]] = field(default_factory=set)
    speaks_of_leave: bool = False


def read_roster(sheets: Sequence[Sheet], unit: Unit, interview: Interview) -> RosterFile:
    found = _lines(sheets, unit, interview)
    people = People(Directory(unit), interview)
    owned = sorted(people.of(found.lines, is_grid=found.is_grid), key=lambda one: one[0].number)
    cells = Counter(cell for line, _ in owned for cell in line.cells.values() if cell)
    if cells.total() > 2 * MOST_SHIFTS:
        raise BadFile(f"The file has more than {MOST_SHIFTS:,} shifts.")
    roles = {role_key(role.name): role.name for role in unit.roles.all()}
    reader = _Reader(unit, Codes(cells, set(roles.values()), sheets, interview), roles)
    tell_bands_apart([line for line, _ in owned], reader.codes)
    roster = RosterFile(people.by_id, found.days)
    for line, person_id in owned:
        with interview.in_row(line.number):
            reader.read(line, person_id, roster)
    if len(roster.entries) > MOST_SHIFTS:
        raise BadFile(f"The file has more than {MOST_SHIFTS:,} shifts.")
    roster.speaks_of_leave = found.is_grid or bool(roster.leave)
    roster.entries = list(_without_repeats(roster, unit, interview))
    interview.require_settled()
    if not roster.listed:
        raise BadFile(
            "\n".join(["The file has headings, but nobody's shifts.", *interview.notes[:9]])
        )
    return roster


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
    roles: dict[str, str]  # the first spelling of each

    def read(self, line: Line, person_id: int | None, roster: RosterFile) -> None:
        roster.listed.add(person_id)
        worked: list[tuple[date, Hours]] = []
        for day, cell in line.cells.items():
            meaning = self.codes.read(cell)
            if meaning.leave and person_id:
                roster.leave.add((person_id, day))
            for hours in meaning.shifts:
                if day not in line.merged or hours.end > hours.start:
                    worked.append((day, hours))
                elif day - DAY in line.merged:
                    raise BadFile(
                        f"“{cell}” is merged over several nights. Give each its own cell."
                    )
        own_role = roster.people[person_id].role.name if person_id else ""
        for day, hours in _joined_at_midnight(worked, min(roster.days)):
            role = read_name(
                hours.role or line.role or own_role, what="role", longest=ROLE_NAME_LENGTH
            )
            period = shift_hours(self.unit.clock, day, hours.start, hours.end)
            role = self.roles.setdefault(role_key(role), role)
            roster.entries.append(Entry(person_id, *period, role, line.number))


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


def _without_repeats(roster: RosterFile, unit: Unit, interview: Interview) -> Iterator[Entry]:
    """The same shift twice is one. Two that overlap are a mistake."""
    by_person: dict[int, dict[object, Entry]] = defaultdict(dict)
    for entry in roster.entries:
        if entry.person_id is None:
            yield entry
        else:
            by_person[entry.person_id].setdefault(
                (entry.starts_at, entry.ends_at, entry.role), entry
            )
    for person_id, entries in by_person.items():
        hers = sorted(entries.values(), key=lambda entry: (entry.starts_at, entry.row))
        yield from hers
        for one, other in pairwise(hers):
            if other.starts_at < busy_until(unit, one.starts_at, one.ends_at):
                name = roster.people[person_id].person.name
                first, second = (
                    unit.clock.dated_span(x.starts_at, x.ends_at) for x in (one, other)
                )
                with interview.in_row(other.row):
                    raise Refusal(
                        Code.OVERLAP, f"{name}'s {second} overlaps {first}, in row {one.row}."
                    )
