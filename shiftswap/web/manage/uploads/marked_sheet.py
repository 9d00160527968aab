"""This module shows how an uploaded sheet was read, with corrections for the part tapped."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from claims.planning.roster_file import RosterFile
from claims.sheets.cells.codes import subject_in_band
from claims.sheets.cells.formatting import describe_empty
from claims.sheets.cells.meanings import PLAIN_WORDS, times_in
from claims.sheets.interview import About, column_letters
from claims.sheets.layout.model import ColumnKind, Holds, RowKind, Shape, cell_key
from claims.sheets.marks import Mark, Marks

ROWS_SHOWN, COLUMNS_SHOWN, CHARACTERS_SHOWN = 60, 50, 28
_SWATCH = (
    '<svg class="swatch" aria-hidden="true"><rect width="100%" height="100%" fill="#{}"/></svg>'
)

SHAPES = {
    (Shape.ACROSS, Holds.SHIFTS): "Dates across, with shifts in the cells",
    (Shape.ACROSS, Holds.NAMES): "Dates across, with names in the cells",
    (Shape.DOWN, Holds.SHIFTS): "Dates down, with shifts in the cells",
    (Shape.DOWN, Holds.NAMES): "Dates down, with names in the cells",
    (Shape.LIST, Holds.SHIFTS): "One row for each shift",
}
MARKS = {
    Mark.DATE: "Date",
    Mark.NAME: "Name",
    Mark.HEADING: "Heading",
    Mark.SHIFT: "Shift",
    Mark.OFF: "Not working",
    Mark.ASKED: "Asked about",
    Mark.UNREAD: "Not read yet",
    Mark.IGNORED: "Ignored",
}
_PERSON_COLUMNS: dict[str, str] = {
    ColumnKind.NAME: "Names",
    ColumnKind.FIRST_NAME: "First names",
    ColumnKind.LAST_NAME: "Last names",
    ColumnKind.ROLE: "Roles",
    ColumnKind.EMPLOYEE_ID: "Employee ids",
}
_GRID_ROWS: dict[str, str] = {
    RowKind.HEADINGS: "The dates",
    RowKind.ENTRY: "Someone's shifts",
    RowKind.PEOPLE: "People, from here on",
    RowKind.CONTINUES: "More of the one before",
    RowKind.SECTION: "A heading, such as NIGHTS",
    RowKind.IGNORED: "To be ignored",
}
_GRID_COLUMNS: dict[str, str] = {
    ColumnKind.DAY: "A day",
    ColumnKind.SAME_DAY: "More shifts of the day before",
    ColumnKind.BESIDE: "An end or a job, for the cell before",
    **_PERSON_COLUMNS,
    ColumnKind.BAND: "Who is on days or nights",
    ColumnKind.IGNORED: "To be ignored",
}
_LIST_ROWS: dict[str, str] = {
    RowKind.HEADINGS: "The headings",
    RowKind.ENTRY: "A shift",
    RowKind.IGNORED: "To be ignored",
}
_LIST_COLUMNS: dict[str, str] = {
    **_PERSON_COLUMNS,
    ColumnKind.DATE: "Dates",
    ColumnKind.START: "Starts",
    ColumnKind.END: "Ends",
    ColumnKind.SHIFT: "Hours or codes",
    ColumnKind.END_DATE: "End dates",
    ColumnKind.TYPE: "Kinds of leave",
    ColumnKind.BAND: "Who is on days or nights",
    ColumnKind.IGNORED: "To be ignored",
}


@dataclass(frozen=True)
class Choice:
    """A choice lists the kinds that the scheduler can assign to one row or column."""

    title: str
    key: str
    kinds: Mapping[str, str]
    current: str


class MarkedSheet:
    """This is the visible part of an uploaded sheet, with each cell marked as it was read.

    `at` is the tapped cell and `corner` is the top left cell shown. Both are written "row.column",
    numbered from 1. In `at`, row 0 selects a whole column, and column 0 selects a whole row.
    """

    def __init__(self, roster: RosterFile, *, at: str, corner: str) -> None:
        self.roster, self.reading = roster, roster.reading
        self.sheet, self.layout = self.reading.sheet, self.reading.layout
        read_as = roster.codes.read_as if roster.codes else {}
        self.marks = Marks(self.reading, read_as, roster.people.unsettled)
        self.row, self.column = self._parse_position(at)
        top, left = (max(number, 1) for number in self._parse_position(corner))
        self.corner = f"{top}.{left}"
        self.row_numbers = range(top, min(top + ROWS_SHOWN, len(self.sheet.rows) + 1))
        self.column_numbers = range(left, min(left + COLUMNS_SHOWN, self.sheet.width + 1))

    def _parse_position(self, typed: str) -> tuple[int, int]:
        found = re.fullmatch(r"([0-9]{1,7})\.([0-9]{1,7})", typed)
        row, column = map(int, found.groups()) if found else (0, 0)
        return min(row, len(self.sheet.rows)), min(column, self.sheet.width)

    @property
    def shape(self) -> str:
        holds = Holds.SHIFTS if self.layout.shape == Shape.LIST else self.layout.holds
        return SHAPES[self.layout.shape, holds]

    @property
    def elsewhere(self) -> list[tuple[str, str]]:
        """Return a label and a top left corner for each adjacent part that is not shown."""
        top, left = self.row_numbers.start, self.column_numbers.start
        directions = [
            ("Earlier rows", max(top - ROWS_SHOWN, 1), left, top > 1),
            ("Later rows", top + ROWS_SHOWN, left, top + ROWS_SHOWN <= len(self.sheet.rows)),
            ("Further left", top, max(left - COLUMNS_SHOWN, 1), left > 1),
            ("Further right", top, left + COLUMNS_SHOWN, left + COLUMNS_SHOWN <= self.sheet.width),
        ]
        return [(words, f"{row}.{column}") for words, row, column, exists in directions if exists]

    @property
    def table(self) -> SafeString:
        """Build the HTML here, because a template is ten times slower for thousands of cells."""
        letters = "".join(self._header_cell(0, number) for number in self.column_numbers)
        rows = "".join(map(self._row, self.row_numbers))
        return mark_safe(f"<thead><tr><td></td>{letters}</tr></thead><tbody>{rows}</tbody>")

    def _row(self, row: int) -> str:
        cells = "".join(self._cell(row, column) for column in self.column_numbers)
        return f"<tr>{self._header_cell(row, 0)}{cells}</tr>"

    def _link(self, row: int, column: int) -> str:
        corner = "" if self.corner == "1.1" else f"&from={self.corner}"
        return f"?at={row}.{column}{corner}#point"

    def _header_cell(self, row: int, column: int) -> str:
        index, _ = self.marks.layout_position(row, column)
        return format_html(
            '<th scope="{}" class="{}"><a href="{}">{}</a></th>',
            "row" if row else "col",
            "bad" if index in self._bad_rows else "",
            self._link(row, column),
            row or column_letters(column),
        )

    @cached_property
    def _bad_rows(self) -> set[int]:
        return {number for number, _ in self.reading.interview.bad_rows if number}

    def _cell(self, row: int, column: int) -> str:
        place = row - 1, column - 1
        text = self.sheet.cell(*place) or self.reading.as_saved.cell(*place)
        empty = "" if text else describe_empty(self.marks.text(*place))
        if not text and not empty:
            return "<td></td>"
        mark = self.marks.of(*place)
        is_tapped = row == (self.row or row) and column == (self.column or column)
        return format_html(
            '<td class="{}{}"><a href="{}" title="{}">{}</a></td>',
            mark,
            " tapped" if is_tapped and (self.row or self.column) else "",
            self._link(row, column),
            empty or MARKS[mark],
            self._cell_content(text, place),
        )

    def _cell_content(self, text: str, place: tuple[int, int]) -> str:
        if not text:
            color = self.sheet.colors.get(place)
            return format_html(_SWATCH, color) if color else ""
        text = text if len(text) <= CHARACTERS_SHOWN else f"{text[:CHARACTERS_SHOWN]}…"
        is_struck = self.sheet.unstruck_text.get(place) == ""
        return format_html("<s>{}</s>", text) if is_struck else text

    @property
    def choices(self) -> list[Choice]:
        layout, is_list = self.layout, self.layout.shape == Shape.LIST
        rows, columns = (_LIST_ROWS, _LIST_COLUMNS) if is_list else (_GRID_ROWS, _GRID_COLUMNS)
        if layout.holds == Holds.NAMES and not is_list:
            rows = rows | {RowKind.ENTRY: "Who works"}
            del rows[RowKind.PEOPLE]
            columns = columns | {ColumnKind.NAME: "Posts, such as Night RN"}
        axes: list[tuple[Mapping[str, str], Mapping[int, str]]] = [
            (rows, layout.rows),
            (columns, layout.columns),
        ]
        tapped = [
            (f"Row {self.row} is", About.ROW, self.row),
            (f"Column {column_letters(self.column or 1)} is", About.COLUMN, self.column),
        ]
        return [
            Choice(title, f"{axis}:{number}", kinds, current.get(number - 1, RowKind.IGNORED))
            for (title, axis, number), (kinds, current) in zip(
                tapped, axes[::-1] if layout.shape == Shape.DOWN else axes, strict=True
            )
            if number
        ]

    @property
    def tapped_cell(self) -> dict[str, object] | None:
        if not (self.row and self.column):
            return None
        place = self.row - 1, self.column - 1
        text, as_saved = self.sheet.cell(*place), self.reading.as_saved.cell(*place)
        code = self._code_within_band(text) if text else self.marks.text(*place)
        return {
            "name": f"{column_letters(self.column)}{self.row}",
            "key": cell_key(*place),
            "text": text.replace("\n", " "),
            "as_saved": as_saved,
            "is_retyped": text != as_saved,
            "mark": MARKS[self.marks.of(*place)] if text or as_saved else "Empty",
            "code": describe_empty(code).replace("an", "Each", 1) or (code and f"“{code}”"),
            "code_key": code.casefold(),
        }

    def _code_within_band(self, text: str) -> str:
        """Return the tapped code, qualified by its band so that it can have other hours there."""
        index, _ = self.marks.layout_position(self.row - 1, self.column - 1)
        number, codes = self.marks.entry_number(index), self.roster.codes
        entry_lines = (line for line in self.roster.lines if line.number == number)
        line = next((line for line in entry_lines if text in line.cells.values()), None)
        if not (text and line and codes) or times_in(text) or text.casefold() in PLAIN_WORDS:
            return ""
        band, text = codes.band_of(line), text.replace("\n", " ")
        return subject_in_band(text, band) if band else text
