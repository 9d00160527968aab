"""How each cell of her sheet was read: for certain, as a question, or not at all."""

from bisect import bisect_right
from collections.abc import Container, Mapping
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cached_property

from claims.sheets.cells.formatting import EMPTY, describe_empty
from claims.sheets.cells.meanings import Meaning
from claims.sheets.layout.headers import labels_over, runs_of
from claims.sheets.layout.model import NAMING, OF_A_DAY, ColumnKind, Holds, RowKind, Shape
from claims.sheets.readers.lines import names_in
from claims.sheets.reading import Reading


class Mark(StrEnum):
    DATE = auto()
    NAME = auto()
    HEADING = auto()  # of a column or a section; or a role, or an id
    SHIFT = auto()
    OFF = auto()  # or on leave
    ASKED = auto()
    UNREAD = auto()  # until she has settled something else
    IGNORED = auto()


_IN_A_LIST = {
    **dict.fromkeys([ColumnKind.DATE, ColumnKind.END_DATE], Mark.DATE),
    **dict.fromkeys([ColumnKind.ROLE, ColumnKind.EMPLOYEE_ID, ColumnKind.BAND], Mark.HEADING),
    **dict.fromkeys([ColumnKind.IGNORED, ColumnKind.NOTES, ColumnKind.UNIT], Mark.IGNORED),
    ColumnKind.UNSURE: Mark.ASKED,
}


@dataclass
class Marks:
    """Rows and columns are counted from 0, in her sheet as she sees it."""

    reading: Reading
    read_as: Mapping[int, Mapping[str, Meaning]]  # by row number and cell
    unsettled_names: Container[str]

    def __post_init__(self) -> None:
        self.layout = self.reading.layout
        self.sheet = self.layout.facing(self.reading.sheet)
        self._entries = self.layout.rows_that_are(RowKind.ENTRY)

    def in_the_layout(self, row: int, column: int) -> tuple[int, int]:
        return (column, row) if self.layout.shape == Shape.DOWN else (row, column)

    def entry_number(self, index: int) -> int:
        """The number of the entry that this row begins or continues, or 0 if there is none."""
        place = bisect_right(self._entries, index)
        return self._entries[place - 1] + 1 if place else 0

    def text(self, row: int, column: int) -> str:
        """Return the cell's text, or the code that stands for it if it is someone's empty day."""
        index, at = self.in_the_layout(row, column)
        if cell := self.sheet.cell(index, at):
            return cell
        is_a_day = self.layout.columns.get(at) in {ColumnKind.DAY, ColumnKind.SAME_DAY}
        is_someones = self.layout.rows.get(index) in {RowKind.ENTRY, RowKind.CONTINUES}
        if is_a_day and is_someones and self.layout.holds == Holds.SHIFTS:
            return self.reading.formatting.color_code(index, at) or EMPTY
        return ""

    def of(self, row: int, column: int) -> Mark:
        index, at = self.in_the_layout(row, column)
        cell, across = self.text(row, column), self.layout.rows.get(index)
        down = self.layout.columns.get(at, ColumnKind.IGNORED)
        if not cell:
            return Mark.IGNORED
        if question := self.reading.formatting.question_about(index, at):
            return Mark.ASKED if question.is_open else Mark.IGNORED
        if across == RowKind.SECTION:
            return Mark.IGNORED if any(self.sheet.rows[index][:at]) else Mark.HEADING
        if across == RowKind.UNSURE:
            return Mark.ASKED
        if across in {RowKind.ENTRY, RowKind.CONTINUES} and self._is_asked_about(at):
            return Mark.ASKED
        if across in {None, RowKind.IGNORED} or down == ColumnKind.IGNORED:
            return Mark.IGNORED
        if down == ColumnKind.DAY and not self._is_dated(index, at):
            return Mark.IGNORED
        if across == RowKind.HEADINGS:
            return Mark.DATE if down == ColumnKind.DAY else Mark.HEADING
        cell = self.sheet.left_standing.get((index, at)) or cell
        return self._of_an_entry(cell, self.entry_number(index), down)

    def _of_an_entry(self, cell: str, number: int, down: ColumnKind) -> Mark:
        holds_names = self.layout.holds == Holds.NAMES
        if number in self.reading.interview.skipped and not holds_names:
            return Mark.IGNORED
        if down in {ColumnKind.DAY, ColumnKind.SAME_DAY} and holds_names:
            is_asked = any(name in self.unsettled_names for name, _ in names_in(cell))
            return Mark.ASKED if is_asked else Mark.NAME
        if down in NAMING and not holds_names:
            return Mark.ASKED if cell.replace("\n", " ") in self.unsettled_names else Mark.NAME
        if down in _IN_A_LIST:
            return _IN_A_LIST[down]
        read = self.read_as.get(number, {})
        if describe_empty(cell) and cell not in read:
            return Mark.IGNORED
        if not read:
            return Mark.UNREAD
        is_whole = cell in read and down in OF_A_DAY
        meanings = [read[one] for one in read if one == cell or (cell in one and not is_whole)]
        if any(one.is_asked for one in meanings):
            return Mark.ASKED
        return Mark.OFF if meanings and not any(one.shifts for one in meanings) else Mark.SHIFT

    def _is_asked_about(self, at: int) -> bool:
        return self.layout.key_of_column(at) in self.reading.interview.asked

    def _is_dated(self, index: int, at: int) -> bool:
        """Of months that stand one below another, some have fewer days."""
        above = [dated for top, dated in self._dated if top <= index]
        return not above or at in above[-1]

    @cached_property
    def _dated(self) -> list[tuple[int, Container[int]]]:
        days = self.layout.columns_that_are(ColumnKind.DAY)
        headers = runs_of(self.layout.rows_that_are(RowKind.HEADINGS))
        return [(rows[0], labels_over(self.sheet, rows, days[:1000])) for rows in headers]
