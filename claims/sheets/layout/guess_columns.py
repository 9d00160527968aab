"""This module guesses what a grid's columns are, and whether its cells contain shifts or names.

`guess_grid.py` then guesses the rows.
"""

from collections import Counter, defaultdict
from itertools import pairwise, takewhile
from typing import Protocol

from claims.sheets.cells.bands import names_time_of_day
from claims.sheets.cells.meanings import times_in
from claims.sheets.cells.times import parse_time
from claims.sheets.files.workbook import Sheet
from claims.sheets.layout.days import are_consecutive_days, label_of, weekdays_named
from claims.sheets.layout.headers import Header
from claims.sheets.layout.model import (
    DAY_COLUMNS,
    NAME_COLUMNS,
    ColumnKind,
    Holds,
    Pointings,
)
from claims.sheets.readers.lines import names_in
from claims.sheets.readers.table import PERSON_HEADINGS, columns_of, is_a_count, is_figure

_BESIDE_THE_NAME = {**PERSON_HEADINGS, "band": "shift, shifts, shift time, hours, usual shift"}
_SAMPLE_ROWS = 200


class KnownNamesAndCodes(Protocol):
    """This protocol tells which names and codes the unit already knows."""

    def is_someone(self, name: str, employee_id: str = "") -> bool: ...
    def is_like_a_name(self, name: str) -> bool: ...
    def is_code(self, cell: str) -> bool: ...
    def has_own_codes(self, band: str) -> bool: ...
    def works_when_empty(self) -> bool: ...


class ColumnGuess:
    def __init__(
        self, sheet: Sheet, headers: list[Header], pointed: Pointings, known: KnownNamesAndCodes
    ) -> None:
        self.sheet, self.headers, self.pointed, self.known = sheet, headers, pointed, known
        self.heading_rows = {index for header in headers for index in header.rows}
        above = (index for index in range(headers[0].top) if self._is_person_row(sheet.rows[index]))
        self.body = [
            index
            for index in range(next(above, headers[0].top), len(sheet.rows))
            if index not in self.heading_rows and any(sheet.rows[index])
        ]
        self.column_skip_reasons: dict[int, str] = {}
        self.doubtful: set[int] = set()  # columns that may be days or totals
        self.subheadings = self._find_subheadings(sorted(headers[0].labels))
        if self.subheadings is not None:
            self.heading_rows |= {self.subheadings, *self._repeats_of(self.subheadings)}
            self.body = [index for index in self.body if index not in self.heading_rows]
        days = {column for header in headers for column in self._days_under(header)}
        dated = range(min(days, default=0), max(days, default=0) + 2)
        unheaded = {column for column in dated if not self._heading(column)}
        has_names = self._contain_names(days) or self._contain_names(days | unheaded)
        self.holds = pointed.holds or (Holds.NAMES if has_names else Holds.SHIFTS)
        needs_no_names = (
            self.holds == Holds.NAMES or pointed.whose or self._starts_with_shifts(days)
        )
        if needs_no_names and any(map(self._begins_with_a_day, headers)):
            days.add(0)
        self.columns = self._columns(sorted(days))
        self.days = sorted(column for column, kind in self.columns.items() if kind in DAY_COLUMNS)

    def _is_person_row(self, cells: list[str]) -> bool:
        """Return whether a row above the dates belongs to a person, rather than being a title.

        The dates may come after some of the people, or after all of them.
        """
        is_of_days = any(cells[column] for column in self.headers[0].labels if column < len(cells))
        return is_of_days and sum(map(bool, cells)) > 1 and any(map(self._names_someone, cells))

    def _repeats_of(self, index: int) -> list[int]:
        under = (header.bottom + 1 for header in self.headers)
        return [row for row in under if self.sheet.rows[row : row + 1] == [self.sheet.rows[index]]]

    def _sample_cells(self, column: int) -> list[str]:
        return [
            cell for index in self.body[:_SAMPLE_ROWS] if (cell := self.sheet.cell(index, column))
        ]

    def _heading(self, column: int) -> str:
        rows = [index for index in self.headers[0].rows if index != self.subheadings]
        cells = (self.sheet.cell(index, column) for index in reversed(rows))
        return next(filter(None, cells), "")

    def _days_under(self, header: Header) -> list[int]:
        """Return the header's day columns, leaving out any totals.

        Totals after the last day may be headed 1, 2, 3, and so look like days.
        """
        columns = sorted(header.labels)
        for count, (last, first) in enumerate(pairwise(columns), 1):
            before, label = header.labels[last], header.labels[first]
            restarts = bool(before.month) or not 0 < (before.day or 0) < (label.day or 0)
            is_apart = any(map(self._heading, range(last + 1, first)))
            days, rest = columns[:count], columns[count:]
            if before.text != "0" and (restarts or is_apart) and self._only_figures(header, rest):
                if self._look_like_totals(days, rest):
                    self.column_skip_reasons |= dict.fromkeys(rest, "it has totals")
                    return days
                if restarts and (is_apart or self._cells_in(rest) - self._cells_in(days)):
                    self.doubtful |= {column for column in rest if self._sample_cells(column)}
                    return [column for column in columns if column not in self.doubtful]
        return columns

    def _only_figures(self, header: Header, columns: list[int]) -> bool:
        """Return whether these columns and all their headings contain nothing but numbers."""
        headings = (self.sheet.cell(index, column) for index in header.rows for column in columns)
        if any(map(weekdays_named, headings)):
            return False
        are_numbered = all(header.labels[column].is_a_bare_number for column in columns)
        return are_numbered and all(map(is_a_count, self._cells_in(columns) or ["none"]))

    def _look_like_totals(self, days: list[int], columns: list[int]) -> bool:
        """Return whether these columns look like totals.

        They do if most people whose shifts are not numbers have a number there, unless all those
        numbers are known codes.
        """
        marks = {index: self._cells_in(days, [index]) for index in self.body[:_SAMPLE_ROWS]}
        people = [index for index, cells in marks.items() if not all(map(is_a_count, cells))]
        with_totals = [index for index in people if self._cells_in(columns, [index])]
        are_codes = all(map(self.known.is_code, self._cells_in(columns)))
        return 2 * len(with_totals) > len(people) and not are_codes

    def _cells_in(self, columns: list[int], rows: list[int] | None = None) -> set[str]:
        rows = rows or self.body[:_SAMPLE_ROWS]
        return {self.sheet.cell(index, column) for index in rows for column in columns} - {""}

    def _names_someone(self, cell: str) -> bool:
        return any(self.known.is_someone(name) for name, _ in names_in(cell))

    def _contain_names(self, days: set[int]) -> bool:
        cells = [
            cell
            for column in sorted(days)[:31]
            for cell in self._sample_cells(column)
            if not is_figure(cell)
        ]
        named = sum(count for cell, count in Counter(cells).items() if self._names_someone(cell))
        return 2 * named > len(cells)

    def _starts_with_shifts(self, days: set[int]) -> bool:
        marks = self._cells_in(sorted(days)[:31])
        return all(cell in marks or times_in(cell) for cell in self._sample_cells(0))

    def _begins_with_a_day(self, header: Header) -> bool:
        """Return whether the first column is a day, as in a calendar with no column of names."""
        corner = [label for index in header.rows if (label := label_of(self.sheet.cell(index, 0)))]
        return any(are_consecutive_days([label, *header.labels.values()]) for label in corner)

    def _columns(self, days: list[int]) -> dict[int, ColumnKind]:
        first = days[0] if days else self.sheet.width
        columns = dict.fromkeys(days, ColumnKind.DAY)
        for index in self.headers[0].rows:
            for column, name in enumerate(columns_of(self.sheet.rows[index], _BESIDE_THE_NAME)):
                is_of_hours = column > first or "hours" in self._heading(column).casefold()
                is_a_sum = is_of_hours and all(map(is_figure, self._sample_cells(column)))
                if name and not (name == ColumnKind.BAND and is_a_sum):
                    columns[column] = ColumnKind(name)
        columns = self._columns_after_days(days) | columns
        for column in range(first, days[-1]) if days and self.holds == Holds.SHIFTS else ():
            # These are the names of a side-by-side table.
            if column not in columns and self._contain_names({column}):
                columns[column] = ColumnKind.NAME
        columns = self.pointed.correct(columns)
        spare = [column for column in range(first) if column not in columns]
        named = [
            column
            for column, kind in columns.items()
            if kind in NAME_COLUMNS - {ColumnKind.FIRST_NAME}
        ]
        if spare and all(days and first < column < days[-1] for column in named):
            first_names = [
                column for column, kind in columns.items() if kind == ColumnKind.FIRST_NAME
            ]
            columns.setdefault(
                max([*spare, *first_names], key=self._likeness_to_names), ColumnKind.NAME
            )
        for column in spare if ColumnKind.BAND not in columns.values() else ():
            if (
                column not in columns
                and (cells := self._sample_cells(column))
                and all(map(names_time_of_day, cells))
            ):
                is_on_entries = any(self.sheet.cell(row, column) for row in self._filled_rows(days))
                if is_on_entries and not any(map(str.isdigit, self._heading(column))):
                    columns[column] = ColumnKind.BAND
                    self.column_skip_reasons[column] = "it was read only to tell days from nights"
        return columns

    def _columns_after_days(self, days: list[int]) -> dict[int, ColumnKind]:
        """Classify the unheaded columns after each day, grouped by their distance from that day."""
        strides = {right - left for left, right in pairwise(days)}
        if self.holds == Holds.SHIFTS and len(strides) != 1:
            return {}
        widest = self.sheet.width if self.holds == Holds.NAMES else max(strides)
        by_offset = defaultdict(list)
        for day, following in zip(days, [*days[1:], self.sheet.width], strict=True):
            after = range(day + 1, min(following, day + widest))
            for column in takewhile(lambda column: not self._heading(column), after):
                by_offset[column - day].append(column)
        if self.holds == Holds.SHIFTS and any(
            len(columns) + 1 < len(days) for columns in by_offset.values()
        ):
            return {}
        marks = {cell for column in days[:31] for cell in self._sample_cells(column)}
        kinds: dict[int, ColumnKind] = {}
        for columns in by_offset.values():
            are_shifts = self._contain_more_shifts(columns, marks)
            kinds |= dict.fromkeys(
                columns, ColumnKind.SAME_DAY if are_shifts else ColumnKind.BESIDE
            )
        return kinds

    def _contain_more_shifts(self, columns: list[int], marks: set[str]) -> bool:
        """Return whether these columns contain more shifts, rather than end times or notes."""
        if self.holds == Holds.NAMES:
            return self._contain_names(set(columns))
        cells = {cell for column in columns[:31] for cell in self._sample_cells(column)}
        if any(len(cell) > 1 and parse_time(cell) for cell in cells):
            return False
        return self.subheadings is not None or bool(cells & marks)

    def _find_subheadings(self, days: list[int]) -> int | None:
        """Return the row that repeats the same headings under each date, such as Day and Night."""
        strides, header = {right - left for left, right in pairwise(days)}, self.headers[0]
        if len(strides) != 1 or (stride := strides.pop()) == 1:
            return None
        for index in range(header.top + 1, min(header.bottom + 2, len(self.sheet.rows))):
            parts = {
                tuple(self.sheet.cell(index, day + offset) for offset in range(stride))
                for day in days
            }
            has_a_name = any(map(self.known.is_someone, filter(None, self.sheet.rows[index])))
            lead = [cell for cell in self.sheet.rows[index][: days[0]] if cell]
            is_headed = all(columns_of(lead, _BESIDE_THE_NAME))
            if len(parts) == 1 and all(parts.pop()) and is_headed and not has_a_name:
                return index
        return None

    def _filled_rows(self, days: list[int]) -> list[int]:
        return [
            row
            for row in self.body[:_SAMPLE_ROWS]
            if any(self.sheet.cell(row, column) for column in days)
        ]

    def _likeness_to_names(self, column: int) -> tuple[int, int]:
        words = {cell for cell in self._sample_cells(column) if not is_figure(cell)}
        return sum(map(self.known.is_someone, words)), len(words)
