"""This module shows how an uploaded sheet was read, with corrections for the part tapped."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from claims.planning.roster_file import RosterFile
from claims.sheets.cells.codes import subject_in_band
from claims.sheets.cells.formatting import describe_empty
from claims.sheets.cells.meanings import PLAIN_WORDS, times_in
from claims.sheets.interview import MOST_NAMED, About, Question, column_letters
from claims.sheets.layout.model import ColumnKind, Holds, RowKind, Shape, cell_key
from claims.sheets.marks import Mark, Marks

ROWS_SHOWN, COLUMNS_SHOWN, CHARACTERS_SHOWN = 60, 50, 28
ROWS_IN_AN_ENTRY = 4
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
    Mark.ASKED: "Has a question",
    Mark.UNREAD: "Not read yet",
    Mark.IGNORED: "Ignored",
}
_PERSON_COLUMNS: dict[str, str] = {
    ColumnKind.NAME: "Names",
    ColumnKind.FIRST_NAME: "First names",
    ColumnKind.LAST_NAME: "Last names",
    ColumnKind.ROLE: "Roles",
    ColumnKind.EMPLOYEE_ID: "Employee IDs",
}
_GRID_ROWS: dict[str, str] = {
    RowKind.HEADINGS: "Dates",
    RowKind.ENTRY: "Someone's shifts",
    RowKind.PEOPLE: "The start of the staff list",
    RowKind.CONTINUES: "A continuation of the one before",
    RowKind.SECTION: "A heading, such as NIGHTS",
    RowKind.IGNORED: "Ignored",
}
_GRID_COLUMNS: dict[str, str] = {
    ColumnKind.DAY: "A day",
    ColumnKind.SAME_DAY: "More shifts for the previous day",
    ColumnKind.BESIDE: "End time or job title",
    **_PERSON_COLUMNS,
    ColumnKind.BAND: "Days or nights",
    ColumnKind.IGNORED: "Ignored",
}
_LIST_ROWS: dict[str, str] = {
    RowKind.HEADINGS: "Column headings",
    RowKind.ENTRY: "A shift",
    RowKind.IGNORED: "Ignored",
}
_LIST_COLUMNS: dict[str, str] = {
    **_PERSON_COLUMNS,
    ColumnKind.DATE: "Dates",
    ColumnKind.START: "Start times",
    ColumnKind.END: "End times",
    ColumnKind.SHIFT: "Hours or codes",
    ColumnKind.END_DATE: "End dates",
    ColumnKind.TYPE: "Types of time off",
    ColumnKind.KIND: "Kinds, such as class or on call",
    ColumnKind.BAND: "Days or nights",
    ColumnKind.IGNORED: "Ignored",
}


@dataclass(frozen=True)
class Choice:
    """A choice lists the kinds that the scheduler can assign to one row or column."""

    title: str
    key: str
    kinds: Mapping[str, str]
    current: str


class PlacedQuestion(NamedTuple):
    question: Question
    row: int
    column: int  # 0 if the question is about the whole row

    @property
    def label(self) -> str:
        return f"Cell {column_letters(self.column)}{self.row}" if self.column else f"Row {self.row}"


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
            ("Columns to the left", top, max(left - COLUMNS_SHOWN, 1), left > 1),
            (
                "Columns to the right",
                top,
                left + COLUMNS_SHOWN,
                left + COLUMNS_SHOWN <= self.sheet.width,
            ),
        ]
        return [(words, f"{row}.{column}") for words, row, column, exists in directions if exists]

    @property
    def heading_row(self) -> SafeString:
        return mark_safe("".join(self._header_cell(0, number) for number in self.column_numbers))

    @property
    def rows(self) -> list[tuple[SafeString, list[PlacedQuestion]]]:
        """Return each row's cells, and the questions to show under it.

        The HTML is built here, because a template is ten times slower for thousands of cells.
        """
        return [
            (self._row(row), [placed for placed in self.placed_questions if placed.row == row])
            for row in self.row_numbers
        ]

    @cached_property
    def placed_questions(self) -> list[PlacedQuestion]:
        """Return the open questions that are about a row or a cell in view."""
        found = map(self._place, self.reading.interview.open_questions[:MOST_NAMED])
        return [placed for placed in found if placed and placed.row in self.row_numbers]

    def _place(self, question: Question) -> PlacedQuestion | None:
        """Find the cell that a question is about, or at least its row."""
        is_turned = self.layout.shape == Shape.DOWN
        if question.kind in {About.ROW, About.COLUMN} and question.subject.isdecimal():
            number, is_column = int(question.subject), question.kind == About.COLUMN
        elif question.row > 0:
            number, is_column = question.row, is_turned
        else:
            return None
        # A person's entry can continue on the rows after its first.
        last = number + (ROWS_IN_AN_ENTRY - 1 if question.cell else 0)
        marked = [
            (row, column)
            for row, column in self._asked_cells
            if number <= (column if is_column else row) <= last
            if question.cell.casefold()
            in self.marks.text(row - 1, column - 1).replace("\n", " ").casefold()
        ]
        if marked and not question.versions:
            row, column = min(marked, key=lambda place: place[::-1] if is_column else place)
            return PlacedQuestion(question, row, column)
        return None if is_column else PlacedQuestion(question, number, 0)

    @cached_property
    def _asked_cells(self) -> list[tuple[int, int]]:
        places = product(self.row_numbers, self.column_numbers)
        return [
            (row, column)
            for row, column in places
            if self.marks.of(row - 1, column - 1) == Mark.ASKED
        ]

    def _row(self, row: int) -> SafeString:
        cells = "".join(self._cell(row, column) for column in self.column_numbers)
        return mark_safe(f"{self._header_cell(row, 0)}{cells}")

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
    def _cells_with_questions(self) -> set[tuple[int, int]]:
        return {(placed.row, placed.column) for placed in self.placed_questions}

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
        return format_html(
            '<td class="{}{}"><a href="{}" title="{}">{}</a></td>',
            mark,
            self._highlight(row, column),
            self._link(row, column),
            empty or MARKS[mark],
            self._cell_content(text, place),
        )

    def _highlight(self, row: int, column: int) -> str:
        """Return the extra class of a cell that was tapped or has a question under it."""
        is_tapped = row == (self.row or row) and column == (self.column or column)
        if is_tapped and (self.row or self.column):
            return " tapped"
        return " has-question" if (row, column) in self._cells_with_questions else ""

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
            columns = columns | {ColumnKind.NAME: "Positions, such as Night RN"}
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
        if not (line and codes) or times_in(text) or text.casefold() in PLAIN_WORDS:
            return ""
        band, text = codes.band_of(line), text.replace("\n", " ")
        return subject_in_band(text, band) if band else text
