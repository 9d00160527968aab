"""Proposing a grid's layout. What she has pointed at stands, and the rest is fitted around it."""

import re
from functools import cached_property

from claims.sheets.bands import says_when
from claims.sheets.days import label_of, names_a_period
from claims.sheets.guess_columns import Acquaintance, ColumnGuess
from claims.sheets.headers import HeaderSearch
from claims.sheets.keys import meanings_in
from claims.sheets.layout import (
    AS_ASKED,
    NAMING,
    ColumnKind,
    Holds,
    Layout,
    Pointings,
    RowKind,
)
from claims.sheets.meanings import times_in
from claims.sheets.table import WHO, Row, columns_of, is_figure, sums_up
from claims.sheets.times import written
from claims.sheets.workbook import Sheet

Verdict = tuple[RowKind, str]


def guess_grid(
    sheet: Sheet, pointed: Pointings, known: Acquaintance, *, in_any_language: bool
) -> Layout | None:
    """`sheet` has been turned, if its dates run down."""
    headers = HeaderSearch(sheet, pointed.rows, in_any_language).all()
    return _Guess(sheet, headers, pointed, known).layout() if headers else None


def _is_a_count(cell: str) -> bool:
    """07:00 is a figure too, but may be a start that has a column of its own."""
    return is_figure(cell) and not (len(cell) > 3 and "." not in cell and written(cell))


class _Guess(ColumnGuess):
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

    def _account_for_other_columns(self, entries: list[int]) -> None:
        """Totals may stand anywhere. Words between the days would be shifts that we had missed."""
        width = len(self.sheet.rows[self.headers[0].bottom])
        for at in range(self.days[0], self.sheet.width) if self.days else ():
            heading = self._heading(at)
            cells = [self.sheet.cell(index, at) for index in entries]
            if at in self.columns or all(is_figure(one) or one == heading for one in cells):
                continue
            has_shifts = any(times_in(one) or one.casefold() in self._in_use for one in cells)
            may_be_a_day = has_shifts and (not heading or re.search(r"\d", heading))
            if at < self.days[-1] or at >= width or may_be_a_day:
                self.columns[at] = ColumnKind.UNSURE
            else:
                self.why_column[at] = "it is not a day"

    def _who(self, index: int) -> Row:
        naming = {*NAMING, ColumnKind.EMPLOYEE_ID}
        cells = ((kind, self.sheet.cell(index, at)) for at, kind in reversed(self.columns.items()))
        return Row(index, {kind: cell for kind, cell in cells if cell and kind in naming})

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
        if says_when(name) and all(map(_is_a_count, said)) and self._heads_people(index):
            return RowKind.SECTION, ""
        if self.holds == Holds.NAMES:
            return self._row_of_names(index, said, above)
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

    def _heads_people(self, index: int) -> bool:
        """Whether a person's row comes next, as it does under a heading such as NIGHTS."""
        below = index + 1 < len(self.sheet.rows) and self._who(index + 1).name
        return bool(below) and not says_when(str(below)) and not sums_up(str(below))

    def _row_of_names(self, index: int, said: list[str], above: Verdict | None) -> Verdict:
        post = any(self.sheet.rows[index][: self.days[0]])
        if not post and all(map(label_of, said)):  # the short last week of a calendar
            return RowKind.HEADINGS, ""
        if all(map(is_figure, said)) and re.search(r"\d", "".join(said)):
            return RowKind.IGNORED, "headcounts, totals or notes"
        is_under_a_post = above and above[0] in {RowKind.ENTRY, RowKind.CONTINUES}
        return RowKind.CONTINUES if is_under_a_post and not post else RowKind.ENTRY, ""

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
