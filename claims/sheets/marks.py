"""This module tells how each cell of a sheet was read: for certain, as a question or not at all."""

from bisect import bisect_right
from collections.abc import Container, Mapping
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cached_property

from claims.sheets.cells.formatting import EMPTY, describe_empty
from claims.sheets.cells.meanings import Meaning
from claims.sheets.layout.headers import labels_over, runs_of
from claims.sheets.layout.model import DAY_COLUMNS, NAME_COLUMNS, ColumnKind, Holds, RowKind, Shape
from claims.sheets.readers.lines import names_in
from claims.sheets.reading import Reading


class Mark(StrEnum):
    DATE = auto()
    NAME = auto()
    HEADING = auto()  # a column or section heading, a role or an id
    SHIFT = auto()
    OFF = auto()  # a day off, or time off
    ASKED = auto()
    UNREAD = auto()  # not read until the scheduler settles something else
    IGNORED = auto()


_MARK_BY_COLUMN_KIND = {
    **dict.fromkeys([ColumnKind.DATE, ColumnKind.END_DATE], Mark.DATE),
    **dict.fromkeys([ColumnKind.ROLE, ColumnKind.EMPLOYEE_ID, ColumnKind.BAND], Mark.HEADING),
    **dict.fromkeys([ColumnKind.IGNORED, ColumnKind.NOTES, ColumnKind.UNIT], Mark.IGNORED),
    ColumnKind.UNSURE: Mark.ASKED,
}


@dataclass
class Marks:
    """This class gives the mark for each cell of a sheet.

    Rows and columns are counted from 0, in the sheet as the scheduler sees it.
    """

    reading: Reading
    read_as: Mapping[int, Mapping[str, Meaning]]  # by row number and cell
    unsettled_names: Container[str]

    def __post_init__(self) -> None:
        self.layout = self.reading.layout
        self.sheet = self.layout.oriented(self.reading.sheet)
        self._entries = self.layout.rows_that_are(RowKind.ENTRY)

    def layout_position(self, row: int, column: int) -> tuple[int, int]:
        return (column, row) if self.layout.shape == Shape.DOWN else (row, column)

    def entry_number(self, index: int) -> int:
        """Return the number of the entry that this row begins or continues, or 0 if none."""
        position = bisect_right(self._entries, index)
        return self._entries[position - 1] + 1 if position else 0

    def text(self, row: int, column: int) -> str:
        """Return the cell's text, or the code that stands for it if it is someone's empty day."""
        index, layout_column = self.layout_position(row, column)
        if cell := self.sheet.cell(index, layout_column):
            return cell
        is_a_day = self.layout.columns.get(layout_column) in {ColumnKind.DAY, ColumnKind.SAME_DAY}
        is_entry_row = self.layout.rows.get(index) in {RowKind.ENTRY, RowKind.CONTINUES}
        if is_a_day and is_entry_row and self.layout.holds == Holds.SHIFTS:
            return self.reading.formatting.color_code(index, layout_column) or EMPTY
        return ""

    def of(self, row: int, column: int) -> Mark:
        index, layout_column = self.layout_position(row, column)
        cell, row_kind = self.text(row, column), self.layout.rows.get(index)
        column_kind = self.layout.columns.get(layout_column, ColumnKind.IGNORED)
        if not cell:
            return Mark.IGNORED
        if question := self.reading.formatting.question_about(index, layout_column):
            return Mark.ASKED if question.is_open else Mark.IGNORED
        if row_kind == RowKind.SECTION:
            return Mark.IGNORED if any(self.sheet.rows[index][:layout_column]) else Mark.HEADING
        if row_kind == RowKind.UNSURE:
            return Mark.ASKED
        if row_kind in {RowKind.ENTRY, RowKind.CONTINUES} and self._is_asked_about(layout_column):
            return Mark.ASKED
        if row_kind in {None, RowKind.IGNORED} or column_kind == ColumnKind.IGNORED:
            return Mark.IGNORED
        if column_kind == ColumnKind.DAY and not self._is_dated(index, layout_column):
            return Mark.IGNORED
        if row_kind == RowKind.HEADINGS:
            return Mark.DATE if column_kind == ColumnKind.DAY else Mark.HEADING
        cell = self.sheet.unstruck_text.get((index, layout_column)) or cell
        return self._entry_mark(cell, self.entry_number(index), column_kind)

    def _entry_mark(self, cell: str, number: int, column_kind: ColumnKind) -> Mark:
        holds_names = self.layout.holds == Holds.NAMES
        if number in self.reading.interview.skipped and not holds_names:
            return Mark.IGNORED
        if column_kind in {ColumnKind.DAY, ColumnKind.SAME_DAY} and holds_names:
            is_asked = any(name in self.unsettled_names for name, _ in names_in(cell))
            return Mark.ASKED if is_asked else Mark.NAME
        if column_kind in NAME_COLUMNS and not holds_names:
            return Mark.ASKED if cell.replace("\n", " ") in self.unsettled_names else Mark.NAME
        if column_kind in _MARK_BY_COLUMN_KIND:
            return _MARK_BY_COLUMN_KIND[column_kind]
        meaning_by_text = self.read_as.get(number, {})
        if describe_empty(cell) and cell not in meaning_by_text:
            return Mark.IGNORED
        if not meaning_by_text:
            return Mark.UNREAD
        is_whole = cell in meaning_by_text and column_kind in DAY_COLUMNS
        meanings = [
            meaning_by_text[text]
            for text in meaning_by_text
            if text == cell or (cell in text and not is_whole)
        ]
        if any(meaning.is_asked for meaning in meanings):
            return Mark.ASKED
        return (
            Mark.OFF if meanings and not any(meaning.shifts for meaning in meanings) else Mark.SHIFT
        )

    def _is_asked_about(self, column: int) -> bool:
        return self.layout.key_of_column(column) in self.reading.interview.asked

    def _is_dated(self, index: int, column: int) -> bool:
        """Return whether the column has a date in the block of days that contains this row.

        When months are stacked one below another, some have fewer days.
        """
        above = [dated for top, dated in self._dated_columns if top <= index]
        return not above or column in above[-1]

    @cached_property
    def _dated_columns(self) -> list[tuple[int, Container[int]]]:
        days = self.layout.columns_that_are(ColumnKind.DAY)
        headers = runs_of(self.layout.rows_that_are(RowKind.HEADINGS))
        return [(rows[0], labels_over(self.sheet, rows, days[:1000])) for rows in headers]
