"""This module reads a sheet as rows of named cells, skipping titles, notes and totals.

It also has the tests for figures, totals and formula errors that the other readers share.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from claims.sheets.cells.times import parse_time
from claims.sheets.files.workbook import Sheet
from claims.sheets.interview import Interview, column_letters
from claims.sheets.layout.model import AS_ASKED, ColumnKind, Layout, Pointings, RowKind, Shape
from claims.staff.formats.names import EMPLOYEE_ID_LENGTH
from claims.staff.refusals import BadFile

MOST_TITLE_ROWS = 30
NO_VALUE = re.compile(r"n/?a|none|unknown|tbd|\W*", re.I)
_SUMMING_UP = re.compile(r"(grand |sub-?)?totals?\b|(head ?)?count\b|legend\b|notes?\b", re.I)
# Spreadsheets translate their errors: in German, #REF! is #BEZUG! and #N/A is #NV.
_FORMULA_ERROR = re.compile(
    r"(?<!\w)(#[¡¿]?[^\W\d][\w/]{1,20}[!?]|#(N/[ABD]|NV)\b|###|Err:5\d\d\b)", re.I
)

# This maps each known column to the headings that people give it.
Headings = Mapping[str, str]
PERSON_HEADINGS: Headings = {
    "name": "name, names, full name, employee, employee name, staff, staff name, staff member, "
    "nurse, nurse name, person, worker, team member",
    "first name": "first name, first, given name, forename",
    "last name": "last name, last, surname, family name",
    "role": "role, job, job title, job role, title, position, classification, designation",
    "employee id": "employee id, employee number, employee no, emp id, staff id, staff number, "
    "badge, badge number, badge id",
}


@dataclass(frozen=True)
class Row:
    number: int  # as a spreadsheet shows it
    cells: Mapping[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "").replace("\n", " ")

    def optional(self, column: str) -> str:
        """Return a cell, or "" if it says that there is no value, as N/A does."""
        cell = self[column][:80]
        return "" if NO_VALUE.fullmatch(cell) else cell

    @property
    def employee_id(self) -> str:
        return self.optional("employee id")

    @property
    def name(self) -> str:
        return without_formula_guard(
            self["name"] or f"{self['first name']} {self['last name']}".strip()
        )


def without_formula_guard(cell: str) -> str:
    """Remove the apostrophe that an export puts before text that looks like a formula."""
    return cell[1:] if re.match(r"'+[=+@-]", cell) else cell


def require_employee_id_fits(cell: str) -> None:
    if len(cell) > EMPLOYEE_ID_LENGTH:
        raise BadFile(f"The employee ID is longer than {EMPLOYEE_ID_LENGTH} characters.")


def has_formula_error(words: str) -> bool:
    return bool(_FORMULA_ERROR.search(words))


def is_total_or_note(label: str) -> bool:
    return bool(_SUMMING_UP.match(label))


def is_figure(cell: str) -> bool:
    """Return whether a cell is a count, a total or empty. A range such as 7-19 is not a figure."""
    return not cell.strip("0123456789.,:%+-/ ") and "-" not in cell[1:]


def is_a_count(cell: str) -> bool:
    """Return whether a cell is a figure but not a time.

    07:00 is a figure too, but it may be a start time that has its own column.
    """
    return is_figure(cell) and not (len(cell) > 3 and "." not in cell and parse_time(cell))


def columns_of(cells: Sequence[str], headings: Headings) -> list[str]:
    """Return the known column that each cell names, or "" for a cell that names none."""
    known = {
        usual.replace(" ", ""): column
        for column, names in headings.items()
        for usual in names.split(", ")
    }
    return [known.get(re.sub(r"\(.*\)|[\W_]", "", cell[:60]).lower(), "") for cell in cells]


@dataclass(frozen=True)
class ListKind:
    """A kind of list has its headings, and the sets of columns that are enough to read it."""

    headings: Headings
    enough: Sequence[Sequence[str]]

    def header_in(self, sheet: Sheet) -> int | None:
        top = enumerate(sheet.rows[:MOST_TITLE_ROWS])
        found = (index for index, cells in top if not self.missing(self._columns(cells)))
        return next(found, None)

    def nearest_miss(self, sheets: Sequence[Sheet]) -> str:
        """Name the columns missing from the row that comes closest to being the headings."""
        rows = [cells for sheet in sheets for cells in sheet.rows[:MOST_TITLE_ROWS]]
        fewest = min((self.missing(self._columns(cells)) for cells in rows or [[]]), key=len)
        return ", ".join(fewest)

    def missing(self, columns: Iterable[str]) -> list[str]:
        found = set(columns)
        if {"first name", "last name"} <= found:
            found.add("name")
        return min(
            ([column for column in required if column not in found] for required in self.enough),
            key=len,
        )

    def layout(
        self,
        sheet: Sheet,
        pointed: Pointings | None = None,
        is_someone: Callable[[str], bool] | None = None,
    ) -> Layout:
        """Propose a layout from the known headings and the scheduler's pointings."""
        pointed = pointed or Pointings(Shape.LIST)
        header = self._header(sheet, pointed)
        headings = sheet.rows[header] if header >= 0 else []
        rows, why = {header: RowKind.HEADINGS} if headings else {}, {}
        for index, cells in enumerate(sheet.rows[header + 1 :], header + 1):
            filled = list(filter(None, cells))
            is_a_heading = len(filled) == 1 and not (is_someone and is_someone(filled[0]))
            if is_a_heading or (filled and is_total_or_note(filled[0])):
                why[index] = "a heading, note or total"
            elif filled and cells != headings:
                rows[index] = RowKind.ENTRY
        for index, kind in pointed.rows.items():
            kind = RowKind.ENTRY if kind == RowKind.PEOPLE else kind
            rows[index], why[index] = kind, AS_ASKED if kind == RowKind.IGNORED else ""
        named = {
            column: ColumnKind(name) for column, name in enumerate(self._columns(headings)) if name
        }
        why = {index: words for index, words in why.items() if words}
        return Layout(Shape.LIST, rows=rows, columns=pointed.correct(named), row_skip_reasons=why)

    def rows(self, sheet: Sheet, layout: Layout, interview: Interview) -> Iterator[Row]:
        header = next(iter(layout.rows_that_are(RowKind.HEADINGS)), None)
        headings = [""] * sheet.width if header is None else sheet.rows[header]
        columns = {
            column: kind for column, kind in layout.columns.items() if kind != ColumnKind.IGNORED
        }
        if missing := self.missing(columns.values()):
            raise BadFile(_missing_column_message(missing, interview))
        if twice := [column for column, count in Counter(columns.values()).items() if count > 1]:
            raise BadFile(f"Row {(header or 0) + 1} has two columns for the {twice[0]}. Keep one.")
        self._note_other_columns(sheet, layout, headings, interview)
        width = max(len(headings), max(layout.columns) + 1)
        for index, cells in enumerate(sheet.rows):
            if why := layout.row_skip_reasons.get(index):
                interview.skip(index + 1, cells, why)
            elif layout.rows.get(index) == RowKind.ENTRY:
                with interview.in_row(index + 1):
                    if any(cells[width:]):
                        raise BadFile(
                            "It has more cells than there are headings. Is a comma unquoted?"
                        )
                    yield Row(
                        index + 1,
                        {kind: sheet.cell(index, column) for column, kind in columns.items()},
                    )

    def _columns(self, cells: Sequence[str]) -> list[str]:
        return columns_of(cells, self.headings)

    def _header(self, sheet: Sheet, pointed: Pointings) -> int:
        """Return the index of the row of headings, or -1 if there is none."""
        pointed_rows = (
            index for index, kind in sorted(pointed.rows.items()) if kind == RowKind.HEADINGS
        )
        header = next(pointed_rows, self.header_in(sheet))
        if header is not None:
            return header
        # In another language, the headings are the first full row, unless it has a date or a time.
        for index, cells in enumerate(sheet.rows):
            if sum(map(bool, cells)) > 2 and pointed.rows.get(index) != RowKind.IGNORED:
                is_data = any(re.search(r"\d\d", cell) for cell in cells) or index in pointed.rows
                return -1 if is_data else index
        return -1

    def _note_other_columns(
        self, sheet: Sheet, layout: Layout, headings: Sequence[str], interview: Interview
    ) -> None:
        others = {
            column: heading[:40]
            for column, heading in enumerate(headings)
            if heading and column not in layout.columns
        }
        # The file's own heading for the hours, with another number, is a second shift in any
        # language.
        hours = layout.columns_that_are(ColumnKind.START, ColumnKind.SHIFT)
        hours_headings = {
            _unnumbered(heading) for column, heading in enumerate(headings) if column in hours
        } - {""}
        entries = layout.rows_that_are(RowKind.ENTRY)
        for column, cell in others.items():
            words = _unnumbered(cell)
            is_numbered_start = re.search(r"\d", cell) and self._columns([words]) == ["start"]
            if (is_numbered_start or words in hours_headings) and any(
                sheet.cell(index, column) for index in entries
            ):
                raise BadFile(f"The column “{cell}” has more shifts. Give each shift its own row.")
        unread = [f"“{cell}”" for cell in others.values() if cell != "id"] + [
            column_letters(column + 1)
            for column, heading in enumerate(headings)
            if not heading and column not in layout.columns
            if any(sheet.cell(index, column) for index in entries)
        ]
        if unread:
            more = f", and {len(unread) - 30} more" if unread[30:] else ""
            interview.notes.append(f"Columns not read: {', '.join(unread[:30])}{more}.")


def _unnumbered(heading: str) -> str:
    return re.sub(r"\d", "", heading[:40]).strip().casefold()


def _missing_column_message(missing: Sequence[str], interview: Interview) -> str:
    what = " or the ".join(missing).replace("shift", "hours, or for the start and the end")
    where = "below" if interview.on_a_page else "on the preview page, and use --layout"
    return f"No column was found for the {what}. Choose it {where}."
