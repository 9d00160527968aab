"""This module proposes a grid's layout, fitting its guesses around the scheduler's pointings."""

import re
from collections.abc import Iterator
from functools import cached_property

from claims.sheets.cells.bands import names_time_of_day
from claims.sheets.cells.formatting import EMPTY
from claims.sheets.cells.keys import names_a_key, statements_in
from claims.sheets.cells.meanings import times_in
from claims.sheets.files.workbook import Sheet
from claims.sheets.layout.days import label_of, names_a_period
from claims.sheets.layout.guess_columns import ColumnGuess, KnownNamesAndCodes
from claims.sheets.layout.headers import HeaderSearch
from claims.sheets.layout.model import (
    AS_ASKED,
    NAME_COLUMNS,
    ColumnKind,
    Holds,
    Layout,
    Pointings,
    RowKind,
)
from claims.sheets.readers.sections import USUAL_ROLES, Sections
from claims.sheets.readers.table import (
    PERSON_HEADINGS,
    Row,
    columns_of,
    is_a_count,
    is_figure,
    is_total_or_note,
)

Verdict = tuple[RowKind, str]
_KEY_ROW = RowKind.IGNORED, "a key"
_TOTALS_ROW = RowKind.IGNORED, "headcounts, totals or notes"


def guess_grid(
    sheet: Sheet, pointed: Pointings, known: KnownNamesAndCodes, *, in_any_language: bool
) -> Layout | None:
    """Return a layout for the grid, or None if no dates are found.

    `sheet` must already be turned if its dates run down.
    """
    headers = HeaderSearch(sheet, pointed.rows, in_any_language).all()
    return _GridGuess(sheet, headers, pointed, known).layout() if headers else None


def _may_be_a_person(name: str) -> bool:
    is_a_heading = (
        is_total_or_note(name) or names_time_of_day(name) or Sections(USUAL_ROLES).is_a_role(name)
    )
    return bool(name) and not is_a_heading


class _GridGuess(ColumnGuess):
    def layout(self) -> Layout:
        verdicts = dict.fromkeys(self.heading_rows, (RowKind.HEADINGS, ""))
        for index in self.body:
            verdicts[index] = self._classify_row(index, verdicts.get(index - 1))
        for index, kind in sorted(self.pointed.rows.items()):
            if kind == RowKind.PEOPLE:
                verdicts |= dict.fromkeys(self._people_from(index), (RowKind.ENTRY, ""))
            else:
                verdicts[index] = kind, AS_ASKED if kind == RowKind.IGNORED else ""
        rows = {index: kind for index, (kind, _) in verdicts.items()}
        self._account_for_other_columns([index for index in rows if rows[index] == RowKind.ENTRY])
        row_skip_reasons = {index: why for index, (_, why) in verdicts.items() if why}
        column_skip_reasons = {
            column: why
            for column, why in self.column_skip_reasons.items()
            if column not in self.pointed.columns
        }
        return Layout(
            self.pointed.shape,
            self.holds,
            rows,
            self.columns,
            row_skip_reasons,
            column_skip_reasons,
        )

    def _people_from(self, first: int) -> Iterator[int]:
        """Yield this row, and each named row below it up to an empty one, except for headings."""
        yield first
        for index in range(first + 1, len(self.sheet.rows)):
            if not any(self.sheet.rows[index]):
                return
            if index not in self.heading_rows and _may_be_a_person(
                self._identity_cells(index).name
            ):
                yield index

    def _account_for_other_columns(self, entries: list[int]) -> None:
        """Mark each remaining column that contains shift codes for a question or a note.

        Totals may appear anywhere.
        """
        width = len(self.sheet.rows[self.headers[0].bottom])
        marks = {cell.casefold() for index in entries for cell in self._day_cells(index)}
        is_in_a_key = False
        for column in range(self.sheet.width) if self.days else ():
            heading = self._heading(column)
            cells = {self.sheet.cell(index, column) for index in entries}
            cells -= {""} if is_figure(heading) else {"", heading}
            if heading or is_in_a_key or column > self.days[-1] + 1:
                starts_a_key = any(map(names_a_key, [heading, *cells])) and column > self.days[-1]
                is_in_a_key = starts_a_key or (is_in_a_key and not heading)
            if column in self.columns or column in self.column_skip_reasons or not cells:
                continue
            codes = {cell for cell in cells if times_in(cell) or cell.casefold() in marks}
            has_words = not all(map(is_figure, cells))
            is_between = self.days[0] < column < self.days[-1]
            is_dated = bool(re.search(r"\d", heading) or label_of(heading))
            if is_in_a_key:
                self.column_skip_reasons[column] = "a key"
            elif column in self.doubtful or (
                codes == cells and is_dated and column < self.days[-1]
            ):
                self.columns[column] = ColumnKind.UNSURE
            elif column < self.days[0] or not has_words:
                self.column_skip_reasons |= {column: "it is not a day"} if codes == cells else {}
            elif is_between or column >= width or (codes and (is_dated or not heading)):
                self.columns[column] = ColumnKind.UNSURE
            else:
                self.column_skip_reasons[column] = "it is not a day"

    def _identity_cells(self, index: int) -> Row:
        naming = {*NAME_COLUMNS, ColumnKind.EMPLOYEE_ID}
        cells = (
            (kind, self.sheet.cell(index, column))
            for column, kind in reversed(self.columns.items())
        )
        return Row(index, {kind: cell for kind, cell in cells if cell and kind in naming})

    def _day_cells(self, index: int) -> list[str]:
        return [cell for column in self.days if (cell := self.sheet.cell(index, column))]

    def _may_have_shifts_without_text(self, index: int) -> bool:
        """Return whether a row's empty cells may stand for shifts.

        Colors may be shifts, but a banner's color runs all the way across, and a weekend's runs all
        the way down.
        """
        if self.known.works_when_empty():
            return True
        colors = {column: self.sheet.colors.get((index, column)) for column in self.days}
        return len(set(colors.values())) > 1 and any(
            color and column not in self._shaded_columns for column, color in colors.items()
        )

    @cached_property
    def _shaded_columns(self) -> set[int]:
        return {column for column in self.days if self.sheet.is_shaded(column, self._named_rows)}

    @cached_property
    def _named_rows(self) -> list[int]:
        return [
            index for index in self.body if self._identity_cells(index).name or self.pointed.whose
        ]

    @cached_property
    def _marks_in_use(self) -> set[str]:
        """Return the contents of the day cells in every row that has a name."""
        return {cell.casefold() for index in self._named_rows for cell in self._day_cells(index)}

    @cached_property
    def _marks_of_staff(self) -> set[str]:
        staff = (
            index
            for index in self._named_rows
            if self.known.is_someone(self._identity_cells(index).name)
        )
        return {cell for index in staff for cell in self._day_cells(index)}

    @cached_property
    def _has_only_numbers(self) -> bool:
        rows = (index for index in self._named_rows if not self._is_a_key(index, is_apart=True))
        return all(is_a_count(cell) for index in rows for cell in self._day_cells(index))

    def _may_be_shifts(self, name: str, figures: list[str]) -> bool:
        """Return whether a row's numbers may be shifts.

        Numbers are headcounts, unless this sheet marks its shifts with them.
        """
        if all(map(self.known.is_code, figures)) or self.known.is_like_a_name(name):
            return bool(name)
        is_marked_alike = set(figures) <= self._marks_of_staff
        is_like_the_rest = is_marked_alike if self._marks_of_staff else self._has_only_numbers
        return is_like_the_rest and _may_be_a_person(name)

    def _classify_row(self, index: int, above: Verdict | None) -> Verdict:
        identity, day_cells = self._identity_cells(index), self._day_cells(index)
        name, first = identity.name, next(filter(None, self.sheet.rows[index]))
        if (
            self.holds == Holds.SHIFTS
            and name
            and self.known.is_someone(name, identity.employee_id)
        ):
            return RowKind.ENTRY, ""
        if len(day_cells) > 2 and day_cells in map(self._day_cells, self.headers[0].rows):
            return RowKind.IGNORED, "the headings again"
        is_in_a_key = names_a_key(first) or (above == _KEY_ROW and not name)
        if is_in_a_key or self._is_a_key(index, is_apart=not above or above[0] == RowKind.IGNORED):
            return _KEY_ROW
        if is_total_or_note(name or first):
            return _TOTALS_ROW
        if not day_cells and names_a_period(first):
            return RowKind.IGNORED, ""
        if not day_cells and _may_be_a_person(name) and self._may_have_shifts_without_text(index):
            return RowKind.ENTRY, ""
        if not day_cells:
            is_plain = not name or names_time_of_day(name)
            return RowKind.SECTION, "" if is_plain else "a heading, or a name with no shifts"
        if len(day_cells) == 1 and not name and self._is_a_banner(index, day_cells[0]):
            return RowKind.SECTION, ""
        if (
            names_time_of_day(name)
            and all(map(is_a_count, day_cells))
            and self._heads_people(index)
        ):
            return RowKind.SECTION, ""
        if self.holds == Holds.NAMES:
            return self._classify_row_of_names(index, day_cells, above)
        name = name or self.pointed.whose
        if all(map(is_a_count, day_cells)) and not self._may_be_shifts(name, day_cells):
            return _TOTALS_ROW
        if columns_of([name], PERSON_HEADINGS)[0] and above and above[0] == RowKind.HEADINGS:
            return RowKind.IGNORED, "more headings"
        if name:
            return RowKind.ENTRY, ""
        has_shifts = any(
            re.search(r"\d", cell)
            or self.known.is_code(cell)
            or cell.casefold() in self._marks_in_use
            for cell in day_cells
        )
        is_under_someone = above and above[0] in {RowKind.ENTRY, RowKind.UNSURE}
        return (
            (RowKind.UNSURE, "") if has_shifts or is_under_someone else (RowKind.IGNORED, "no name")
        )

    def _heads_people(self, index: int) -> bool:
        """Return whether a person's row comes next, as it does under a heading such as NIGHTS."""
        below = index + 1 < len(self.sheet.rows) and self._identity_cells(index + 1).name
        return (
            bool(below) and not names_time_of_day(str(below)) and not is_total_or_note(str(below))
        )

    def _classify_row_of_names(
        self, index: int, day_cells: list[str], above: Verdict | None
    ) -> Verdict:
        has_assignment = any(self.sheet.rows[index][: self.days[0]])
        if not has_assignment and all(
            map(label_of, day_cells)
        ):  # the short last week of a calendar
            return RowKind.HEADINGS, ""
        if all(map(is_figure, day_cells)) and re.search(r"\d", "".join(day_cells)):
            return _TOTALS_ROW
        is_under_an_assignment = above and above[0] in {RowKind.ENTRY, RowKind.CONTINUES}
        return (
            RowKind.CONTINUES if is_under_an_assignment and not has_assignment else RowKind.ENTRY,
            "",
        )

    def _is_a_banner(self, index: int, words: str) -> bool:
        is_merged = any(row == index and last - first > 2 for row, first, last in self.sheet.spans)
        is_a_shift = words.casefold() in self._marks_in_use or self.known.is_code(words)
        names_a_band = names_time_of_day(words) and re.search(r"[^\W\d]{3}", words)
        return bool(is_merged or names_a_band) and not is_a_shift and self.holds == Holds.SHIFTS

    def _is_a_key(self, index: int, *, is_apart: bool) -> bool:
        """Return whether a row is part of the key.

        A bare code beside some hours could be someone's shifts, unless the row is set apart.
        """
        cells = self.sheet.rows[index]
        if sum(map(bool, cells)) > 8:
            return False
        explained = self._explained_by(cells)
        name = self._identity_cells(index).name
        is_named_for_code = name.casefold() in {"", *explained} or names_time_of_day(name)
        if is_apart and explained and is_named_for_code and not self.pointed.whose:
            return True
        if not is_named_for_code and "(" not in name and not self._explained_by([name]):
            cells = [cell for cell in cells if "=" in cell]  # “D 7a-3p” may be that person's shift.
        return bool(
            self._explained_by(cells) - {cell.casefold() for cell in self.sheet.rows[index]}
        )

    def _explained_by(self, cells: list[str]) -> set[str]:
        codes = {code for code, _ in statements_in(list(filter(None, cells)))}
        return codes & {*self._marks_in_use, EMPTY}
