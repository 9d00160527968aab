"""Proposing a grid's layout. What she has pointed at stands, and the rest is fitted around it."""

import re
from collections import Counter
from functools import cached_property
from itertools import pairwise
from typing import Protocol

from claims.sheets.bands import says_when
from claims.sheets.days import label_of, names_a_period, run_on
from claims.sheets.headers import Header, HeaderSearch
from claims.sheets.keys import meanings_in
from claims.sheets.layout import (
    AS_ASKED,
    NAMING,
    OF_A_DAY,
    ColumnKind,
    Holds,
    Layout,
    Pointings,
    RowKind,
)
from claims.sheets.lines import names_in
from claims.sheets.table import WHO, Row, columns_of, is_figure, sums_up
from claims.sheets.times import written
from claims.sheets.workbook import Sheet

_BESIDE_THE_NAME = {**WHO, "band": "shift, shifts, shift time, hours, usual shift"}
_SAMPLE = 200
Verdict = tuple[RowKind, str]


class Acquaintance(Protocol):
    """What the unit knows already."""

    def is_someone(self, name: str, employee_id: str = "") -> bool: ...
    def is_like_a_name(self, name: str) -> bool: ...
    def is_code(self, cell: str) -> bool: ...


def guess_grid(
    sheet: Sheet, pointed: Pointings, known: Acquaintance, *, in_any_language: bool
) -> Layout | None:
    """`sheet` has been turned, if its dates run down."""
    headers = HeaderSearch(sheet, pointed.rows, in_any_language).all()
    return _Guess(sheet, headers, pointed, known).layout() if headers else None


def _is_a_count(cell: str) -> bool:
    """07:00 is a figure too, but may be a start that has a column of its own."""
    return is_figure(cell) and not (len(cell) > 3 and "." not in cell and written(cell))


class _Guess:
    def __init__(
        self, sheet: Sheet, headers: list[Header], pointed: Pointings, known: Acquaintance
    ) -> None:
        self.sheet, self.headers, self.pointed, self.known = sheet, headers, pointed, known
        self.heading_rows = {index for header in headers for index in header.rows}
        self.body = [
            index
            for index, cells in enumerate(sheet.rows)
            if index not in self.heading_rows and any(cells)
            if index > headers[0].bottom or self._is_no_title(cells)
        ]
        self.why_column: dict[int, str] = {}
        days = {at for header in headers for at in header.labels if not self._is_a_sum(header, at)}
        self.holds = pointed.holds or self._what_cells_hold(days)
        if self.holds == Holds.NAMES and any(map(self._begins_with_a_day, headers)):
            days.add(0)
        self.columns = self._columns(sorted(days))
        self.days = sorted(at for at, kind in self.columns.items() if kind in OF_A_DAY)

    def layout(self) -> Layout:
        verdicts = dict.fromkeys(self.heading_rows, (RowKind.HEADINGS, ""))
        for index in self.body:
            verdicts[index] = self._row(index, verdicts.get(index - 1))
        for index, kind in self.pointed.rows.items():
            verdicts[index] = kind, AS_ASKED if kind == RowKind.IGNORED else ""
        rows = {index: kind for index, (kind, _) in verdicts.items()}
        self._account_for_other_columns([one for one in rows if rows[one] == RowKind.ENTRY])
        why_row = {index: why for index, (_, why) in verdicts.items() if why}
        return Layout(self.pointed.shape, self.holds, rows, self.columns, why_row, self.why_column)

    def _is_no_title(self, cells: list[str]) -> bool:
        """The dates may come after some of the people, or after all of them."""
        is_of_days = any(cells[at] for at in self.headers[0].labels if at < len(cells))
        return is_of_days and sum(map(bool, cells)) > 1 and any(map(self.known.is_someone, cells))

    # Columns

    def _down(self, column: int) -> list[str]:
        return [cell for index in self.body[:_SAMPLE] if (cell := self.sheet.cell(index, column))]

    def _heading(self, column: int) -> str:
        cells = (self.sheet.cell(index, column) for index in reversed(self.headers[0].rows))
        return next(filter(None, cells), "")

    def _is_a_sum(self, header: Header, column: int) -> bool:
        """As are totals headed 1 and 2, which stand apart after the 31st."""
        gaps = [at for at in range(min(header.labels), column) if at not in header.labels]
        if not gaps or header.labels[column].month or not self._heading(gaps[-1]):
            return False
        after = [cell for at in header.labels if at > gaps[-1] for cell in self._down(at)]
        before = (cell for at in header.labels if at < gaps[-1] for cell in self._down(at))
        are_sums = all(is_figure(cell) and not self.known.is_code(cell) for cell in after)
        return bool(after) and are_sums and not all(map(is_figure, before))

    def _what_cells_hold(self, days: set[int]) -> Holds:
        cells = [cell for at in sorted(days)[:31] for cell in self._down(at)]
        named = sum(
            count
            for cell, count in Counter(cells).items()
            if any(self.known.is_someone(name) for name, _ in names_in(cell))
        )
        return Holds.NAMES if 2 * named > len(cells) else Holds.SHIFTS

    def _begins_with_a_day(self, header: Header) -> bool:
        """A calendar has no column of names before its first day."""
        corner = [label for index in header.rows if (label := label_of(self.sheet.cell(index, 0)))]
        return any(run_on([label, *header.labels.values()]) for label in corner)

    def _columns(self, days: list[int]) -> dict[int, ColumnKind]:
        first = days[0] if days else self.sheet.width
        columns = dict.fromkeys(days, ColumnKind.DAY)
        for index in self.headers[0].rows:
            for at, name in enumerate(columns_of(self.sheet.rows[index], _BESIDE_THE_NAME)):
                if name and (name != ColumnKind.BAND or at < first):
                    columns[at] = ColumnKind(name)
        # Days that are evenly spaced each have several columns.
        if len(strides := {b - a for a, b in pairwise(days)}) == 1:
            stride = strides.pop()
            beside = [day + offset for day in days for offset in range(1, stride)]
            if not any(map(self._heading, beside)):
                columns |= dict.fromkeys(beside, ColumnKind.BESIDE)
        columns = self.pointed.correct(columns)
        spare = [at for at in range(first) if at not in columns]
        if spare and not {ColumnKind.NAME, ColumnKind.LAST_NAME} & {*columns.values()}:
            columns[max(spare, key=self._likeness_to_names)] = ColumnKind.NAME
        for at in spare if ColumnKind.BAND not in columns.values() else ():
            if at not in columns and (cells := self._down(at)) and all(map(says_when, cells)):
                is_on_entries = any(self.sheet.cell(one, at) for one in self._filled(days))
                columns |= {at: ColumnKind.BAND} if is_on_entries else {}
        return columns

    def _filled(self, days: list[int]) -> list[int]:
        return [one for one in self.body[:_SAMPLE] if any(self.sheet.cell(one, at) for at in days)]

    def _likeness_to_names(self, column: int) -> tuple[int, int]:
        words = {cell for cell in self._down(column) if not is_figure(cell)}
        return sum(map(self.known.is_someone, words)), len(words)

    def _account_for_other_columns(self, entries: list[int]) -> None:
        """Totals may stand anywhere. Words between the days would be shifts that we had missed."""
        width = len(self.sheet.rows[self.headers[0].bottom])
        for at in range(self.days[0], self.sheet.width) if self.days else ():
            heading = self._heading(at)
            cells = (self.sheet.cell(index, at) for index in entries)
            if at in self.columns or all(is_figure(one) or one == heading for one in cells):
                continue
            if at < self.days[-1] or at >= width:
                self.columns[at] = ColumnKind.UNSURE
            else:
                self.why_column[at] = "it is not a day"

    # Rows

    def _who(self, index: int) -> Row:
        naming = {*NAMING, ColumnKind.EMPLOYEE_ID}
        columns = self.columns.items()
        return Row(index, {k: self.sheet.cell(index, at) for at, k in columns if k in naming})

    def _said(self, index: int) -> list[str]:
        return [cell for at in self.days if (cell := self.sheet.cell(index, at))]

    @cached_property
    def _in_use(self) -> set[str]:
        """What the rows that have a name hold."""
        named = (one for one in self.body if self._who(one).name)
        return {cell.casefold() for index in named for cell in self._said(index)}

    def _row(self, index: int, above: Verdict | None) -> Verdict:
        who, said = self._who(index), self._said(index)
        name, first = who.name, next(filter(None, self.sheet.rows[index]))
        if self.holds == Holds.SHIFTS and name and self.known.is_someone(name, who["employee id"]):
            return RowKind.ENTRY, ""
        if self._is_a_key(index, is_apart=above is None or above[0] == RowKind.IGNORED):
            return RowKind.IGNORED, "a key"
        if sums_up(name or first):
            return RowKind.IGNORED, "headcounts, totals or notes"
        if not said and names_a_period(first):
            return RowKind.IGNORED, ""
        if not said:
            is_plain = not name or says_when(name)
            return RowKind.SECTION, "" if is_plain else "a heading, or a name with no shifts"
        if len(said) == 1 and not name and self._is_a_banner(index, said[0]):
            return RowKind.SECTION, ""
        if self.holds == Holds.NAMES:
            return self._row_of_names(name, said)
        are_codes = name and all(map(self.known.is_code, said))
        if all(map(_is_a_count, said)) and not are_codes and not self.known.is_like_a_name(name):
            return RowKind.IGNORED, "headcounts, totals or notes"
        if columns_of([name], WHO)[0] and above and above[0] == RowKind.HEADINGS:
            return RowKind.IGNORED, "more headings"
        if name:
            return RowKind.ENTRY, ""
        has_shifts = any(
            re.search(r"\d", cell) or self.known.is_code(cell) or cell.casefold() in self._in_use
            for cell in said
        )
        is_under_someone = above and above[0] in {RowKind.ENTRY, RowKind.UNSURE}
        return (
            (RowKind.UNSURE, "") if has_shifts or is_under_someone else (RowKind.IGNORED, "no name")
        )

    def _row_of_names(self, post: str, said: list[str]) -> Verdict:
        if not post and all(map(label_of, said)):  # the short last week of a calendar
            return RowKind.HEADINGS, ""
        if all(map(is_figure, said)):
            return RowKind.IGNORED, "headcounts, totals or notes"
        return RowKind.ENTRY, ""

    def _is_a_banner(self, index: int, words: str) -> bool:
        is_merged = any(row == index and last - first > 2 for row, first, last in self.sheet.spans)
        is_a_shift = words.casefold() in self._in_use or self.known.is_code(words)
        names_a_band = says_when(words) and re.search(r"[^\W\d]{3}", words)
        return bool(is_merged or names_a_band) and not is_a_shift and self.holds == Holds.SHIFTS

    def _is_a_key(self, index: int, *, is_apart: bool) -> bool:
        """A bare code beside some hours could be someone's shifts, unless it stands apart."""
        cells = self.sheet.rows[index]
        if sum(map(bool, cells)) > 8:
            return False
        explained = meanings_in(cells).keys() & self._in_use
        bare = {cell.casefold() for cell in cells}
        name = self._who(index).name.casefold()
        return bool(explained - bare or (is_apart and explained and name in {"", *explained}))
