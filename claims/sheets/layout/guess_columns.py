"""The first half of a guess at a grid: what its columns are, and what its cells hold."""

from collections import Counter, defaultdict
from itertools import pairwise, takewhile
from typing import Protocol

from claims.sheets.cells.bands import says_when
from claims.sheets.cells.meanings import times_in
from claims.sheets.cells.times import written
from claims.sheets.files.workbook import Sheet
from claims.sheets.layout.days import label_of, run_on, weekdays_named
from claims.sheets.layout.headers import Header
from claims.sheets.layout.model import (
    NAMING,
    OF_A_DAY,
    ColumnKind,
    Holds,
    Pointings,
)
from claims.sheets.readers.lines import names_in
from claims.sheets.readers.table import WHO, columns_of, is_a_count, is_figure

_BESIDE_THE_NAME = {**WHO, "band": "shift, shifts, shift time, hours, usual shift"}
_SAMPLE = 200


class Acquaintance(Protocol):
    """What the unit knows already."""

    def is_someone(self, name: str, employee_id: str = "") -> bool: ...
    def is_like_a_name(self, name: str) -> bool: ...
    def is_code(self, cell: str) -> bool: ...
    def has_own_codes(self, band: str) -> bool: ...
    def works_when_empty(self) -> bool: ...


class ColumnGuess:
    def __init__(
        self, sheet: Sheet, headers: list[Header], pointed: Pointings, known: Acquaintance
    ) -> None:
        self.sheet, self.headers, self.pointed, self.known = sheet, headers, pointed, known
        self.heading_rows = {index for header in headers for index in header.rows}
        above = (index for index in range(headers[0].top) if self._is_no_title(sheet.rows[index]))
        self.body = [
            index
            for index in range(next(above, headers[0].top), len(sheet.rows))
            if index not in self.heading_rows and any(sheet.rows[index])
        ]
        self.why_column: dict[int, str] = {}
        self.doubtful: set[int] = set()  # columns that may be days or totals
        self.subheadings = self._find_subheadings(sorted(headers[0].labels))
        if self.subheadings is not None:
            self.heading_rows |= {self.subheadings, *self._repeats_of(self.subheadings)}
            self.body = [index for index in self.body if index not in self.heading_rows]
        days = {at for header in headers for at in self._days_under(header)}
        dated = range(min(days, default=0), max(days, default=0) + 2)
        unheaded = {at for at in dated if not self._heading(at)}
        has_names = self._hold_names(days) or self._hold_names(days | unheaded)
        self.holds = pointed.holds or (Holds.NAMES if has_names else Holds.SHIFTS)
        needs_no_names = (
            self.holds == Holds.NAMES or pointed.whose or self._starts_with_shifts(days)
        )
        if needs_no_names and any(map(self._begins_with_a_day, headers)):
            days.add(0)
        self.columns = self._columns(sorted(days))
        self.days = sorted(at for at, kind in self.columns.items() if kind in OF_A_DAY)

    def _is_no_title(self, cells: list[str]) -> bool:
        """The dates may come after some of the people, or after all of them."""
        is_of_days = any(cells[at] for at in self.headers[0].labels if at < len(cells))
        return is_of_days and sum(map(bool, cells)) > 1 and any(map(self._names_someone, cells))

    def _repeats_of(self, index: int) -> list[int]:
        under = (header.bottom + 1 for header in self.headers)
        return [one for one in under if self.sheet.rows[one : one + 1] == [self.sheet.rows[index]]]

    def _down(self, column: int) -> list[str]:
        return [cell for index in self.body[:_SAMPLE] if (cell := self.sheet.cell(index, column))]

    def _heading(self, column: int) -> str:
        rows = [index for index in self.headers[0].rows if index != self.subheadings]
        cells = (self.sheet.cell(index, column) for index in reversed(rows))
        return next(filter(None, cells), "")

    def _days_under(self, header: Header) -> list[int]:
        """Totals after the last day may be headed 1, 2, 3, and so look like days."""
        columns = sorted(header.labels)
        for count, (last, first) in enumerate(pairwise(columns), 1):
            before, label = header.labels[last], header.labels[first]
            restarts = bool(before.month) or not 0 < (before.day or 0) < (label.day or 0)
            is_apart = any(map(self._heading, range(last + 1, first)))
            days, rest = columns[:count], columns[count:]
            if before.text != "0" and (restarts or is_apart) and self._only_figures(header, rest):
                if self._look_like_totals(days, rest):
                    self.why_column |= dict.fromkeys(rest, "it holds totals")
                    return days
                if restarts and (is_apart or self._cells_in(rest) - self._cells_in(days)):
                    self.doubtful |= {at for at in rest if self._down(at)}
                    return [at for at in columns if at not in self.doubtful]
        return columns

    def _only_figures(self, header: Header, columns: list[int]) -> bool:
        """Return whether these columns, and all their headings, hold nothing but numbers."""
        headings = (self.sheet.cell(index, at) for index in header.rows for at in columns)
        if any(map(weekdays_named, headings)):
            return False
        are_numbered = all(header.labels[at].is_a_bare_number for at in columns)
        return are_numbered and all(map(is_a_count, self._cells_in(columns) or ["none"]))

    def _look_like_totals(self, days: list[int], columns: list[int]) -> bool:
        """Most people have a total, and where shifts are not numbers, a number is not a shift."""
        marks = {index: self._cells_in(days, [index]) for index in self.body[:_SAMPLE]}
        people = [index for index, cells in marks.items() if not all(map(is_a_count, cells))]
        with_totals = [index for index in people if self._cells_in(columns, [index])]
        are_codes = all(map(self.known.is_code, self._cells_in(columns)))
        return 2 * len(with_totals) > len(people) and not are_codes

    def _cells_in(self, columns: list[int], rows: list[int] | None = None) -> set[str]:
        rows = rows or self.body[:_SAMPLE]
        return {self.sheet.cell(index, at) for index in rows for at in columns} - {""}

    def _names_someone(self, cell: str) -> bool:
        return any(self.known.is_someone(name) for name, _ in names_in(cell))

    def _hold_names(self, days: set[int]) -> bool:
        cells = [one for at in sorted(days)[:31] for one in self._down(at) if not is_figure(one)]
        named = sum(count for cell, count in Counter(cells).items() if self._names_someone(cell))
        return 2 * named > len(cells)

    def _starts_with_shifts(self, days: set[int]) -> bool:
        marks = self._cells_in(sorted(days)[:31])
        return all(cell in marks or times_in(cell) for cell in self._down(0))

    def _begins_with_a_day(self, header: Header) -> bool:
        """A calendar has no column of names before its first day."""
        corner = [label for index in header.rows if (label := label_of(self.sheet.cell(index, 0)))]
        return any(run_on([label, *header.labels.values()]) for label in corner)

    def _columns(self, days: list[int]) -> dict[int, ColumnKind]:
        first = days[0] if days else self.sheet.width
        columns = dict.fromkeys(days, ColumnKind.DAY)
        for index in self.headers[0].rows:
            for at, name in enumerate(columns_of(self.sheet.rows[index], _BESIDE_THE_NAME)):
                is_of_hours = at > first or "hours" in self._heading(at).casefold()
                is_a_sum = is_of_hours and all(map(is_figure, self._down(at)))
                if name and not (name == ColumnKind.BAND and is_a_sum):
                    columns[at] = ColumnKind(name)
        columns = self._further_columns(days) | columns
        for at in range(first, days[-1]) if days and self.holds == Holds.SHIFTS else ():
            if at not in columns and self._hold_names({at}):  # of a table beside the first
                columns[at] = ColumnKind.NAME
        columns = self.pointed.correct(columns)
        spare = [at for at in range(first) if at not in columns]
        named = [at for at, kind in columns.items() if kind in NAMING - {ColumnKind.FIRST_NAME}]
        if spare and all(days and first < at < days[-1] for at in named):
            first_names = [at for at, kind in columns.items() if kind == ColumnKind.FIRST_NAME]
            columns.setdefault(
                max([*spare, *first_names], key=self._likeness_to_names), ColumnKind.NAME
            )
        for at in spare if ColumnKind.BAND not in columns.values() else ():
            if at not in columns and (cells := self._down(at)) and all(map(says_when, cells)):
                is_on_entries = any(self.sheet.cell(one, at) for one in self._filled(days))
                if is_on_entries and not any(map(str.isdigit, self._heading(at))):
                    columns[at] = ColumnKind.BAND
                    self.why_column[at] = "it was read only to tell days from nights"
        return columns

    def _further_columns(self, days: list[int]) -> dict[int, ColumnKind]:
        """What the unheaded columns after each day are, judged by how far they follow it."""
        strides = {b - a for a, b in pairwise(days)}
        if self.holds == Holds.SHIFTS and len(strides) != 1:
            return {}
        widest = self.sheet.width if self.holds == Holds.NAMES else max(strides)
        by_offset = defaultdict(list)
        for day, following in zip(days, [*days[1:], self.sheet.width], strict=True):
            after = range(day + 1, min(following, day + widest))
            for at in takewhile(lambda at: not self._heading(at), after):
                by_offset[at - day].append(at)
        if self.holds == Holds.SHIFTS and any(
            len(one) + 1 < len(days) for one in by_offset.values()
        ):
            return {}
        marks = {cell for at in days[:31] for cell in self._down(at)}
        kinds: dict[int, ColumnKind] = {}
        for columns in by_offset.values():
            are_shifts = self._hold_shifts_too(columns, marks)
            kinds |= dict.fromkeys(
                columns, ColumnKind.SAME_DAY if are_shifts else ColumnKind.BESIDE
            )
        return kinds

    def _hold_shifts_too(self, columns: list[int], marks: set[str]) -> bool:
        """Whether these columns hold more shifts, and not end times or notes on the cell before."""
        if self.holds == Holds.NAMES:
            return self._hold_names(set(columns))
        cells = {cell for at in columns[:31] for cell in self._down(at)}
        if any(len(cell) > 1 and written(cell) for cell in cells):
            return False
        return self.subheadings is not None or bool(cells & marks)

    def _find_subheadings(self, days: list[int]) -> int | None:
        """A row under the dates that says the same under each, such as Day and Night."""
        strides, header = {b - a for a, b in pairwise(days)}, self.headers[0]
        if len(strides) != 1 or (stride := strides.pop()) == 1:
            return None
        for index in range(header.top + 1, min(header.bottom + 2, len(self.sheet.rows))):
            parts = {tuple(self.sheet.cell(index, day + n) for n in range(stride)) for day in days}
            is_anyones = any(map(self.known.is_someone, filter(None, self.sheet.rows[index])))
            lead = [cell for cell in self.sheet.rows[index][: days[0]] if cell]
            is_headed = all(columns_of(lead, _BESIDE_THE_NAME))
            if len(parts) == 1 and all(parts.pop()) and is_headed and not is_anyones:
                return index
        return None

    def _filled(self, days: list[int]) -> list[int]:
        return [one for one in self.body[:_SAMPLE] if any(self.sheet.cell(one, at) for at in days)]

    def _likeness_to_names(self, column: int) -> tuple[int, int]:
        words = {cell for cell in self._down(column) if not is_figure(cell)}
        return sum(map(self.known.is_someone, words)), len(words)
