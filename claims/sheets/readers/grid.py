"""This module reads a schedule that has days across the top, by its layout and without guessing."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import filterfalse
from typing import NamedTuple

from claims.sheets.cells.bands import names_time_of_day
from claims.sheets.cells.formatting import EMPTY, Formatting, describe_empty
from claims.sheets.cells.times import parse_time
from claims.sheets.layout.headers import labels_over, runs_of, without_stray_words
from claims.sheets.layout.model import (
    DAY_COLUMNS,
    NAME_COLUMNS,
    WHOSE,
    ColumnKind,
    Holds,
    Layout,
    RowKind,
)
from claims.sheets.readers.grid_dates import GridDates
from claims.sheets.readers.grid_doubts import Doubts
from claims.sheets.readers.lines import Line, Lines, names_in
from claims.sheets.readers.panels import Panel, panels_of
from claims.sheets.readers.sections import Sections
from claims.sheets.readers.table import Row, is_figure
from claims.staff.refusals import BadFile

NO_DATES = "No dates were found. Tap the row or column that has them."
_IN_PARENTHESES = re.compile(r"\((.*?)\)")
_NO_NAME_MARKS = {"", "-", "--", "–", "—"}


class _Cell(NamedTuple):
    column: int
    day: int  # the column that has its date
    text: str
    beside: str


@dataclass
class _Entry:
    """An entry has the cells of one person, or of one assignment."""

    identity: Row
    section: str
    band: tuple[str, ...]
    kind: str
    cells: list[_Cell] = field(default_factory=list)
    merged: set[int] = field(default_factory=set)


def read_grid(
    formatting: Formatting, layout: Layout, roles: Collection[str], *, reads_empty_cells: bool
) -> Lines:
    """Read a grid into lines. The sheet must already be turned if its dates run down."""
    return _Reader(formatting, layout, roles, reads_empty_cells).read()


class _Reader:
    def __init__(
        self, formatting: Formatting, layout: Layout, roles: Collection[str], reads_empty: bool
    ) -> None:
        sheet, interview = formatting.sheet, formatting.interview
        self.sheet, self.layout, self.interview = sheet, layout, interview
        self.formatting, self.reads_empty = formatting, reads_empty
        self.holds_names = layout.holds == Holds.NAMES
        self.headers = list(runs_of(layout.rows_that_are(RowKind.HEADINGS)))
        self.doubts = Doubts(sheet, layout, interview)
        self.panels = panels_of(layout)
        entries, days = layout.rows_that_are(RowKind.ENTRY), layout.columns_that_are(*DAY_COLUMNS)
        self.shading = formatting.shading(entries, days)
        self.spans = defaultdict(list)
        for row, first, last in sheet.spans:
            self.spans[row].append((first, last))
        self.sections = [Sections(roles) for _ in self.panels]

    def read(self) -> Lines:
        if not self.headers or not self.panels:
            raise BadFile(NO_DATES)
        self.doubts.account_for_columns(self.headers[0])
        for code in sorted(self.shading):
            self.interview.notes.append(f"Read {describe_empty(code)} as shading of a whole day.")
        dates = GridDates(self.sheet, self.headers[0], self.interview)
        lines, covered = list[Line](), set[date]()
        edges = [0, *(rows[0] for rows in self.headers[1:]), len(self.sheet.rows)]
        for rows, first, end in zip(self.headers, edges, edges[1:], strict=False):
            groups = list(self._groups(range(first, end)))
            tables = []
            for panel, sections in zip(self.panels, self.sections, strict=True):
                entries = list(self._entries(panel, sections, groups))
                is_a_footer = covered and rows is self.headers[-1]
                if not is_a_footer or any(entry.cells for entry in entries):
                    tables.append((panel, entries, self._days(dates, rows, panel, entries)))
            block_dates = [day for *_, days in tables for day in days.values()]
            covered.update(block_dates)
            for panel, entries, days in tables:
                parts = self._parts_of_a_day(rows, panel)
                table_band = (
                    self._table_heading(rows, panel)
                    if len(set(block_dates)) < len(block_dates)
                    else ()
                )
                for entry in entries:
                    lines += self._lines(
                        replace(entry, band=(*table_band, *entry.band)), days, parts
                    )
        if not covered:
            raise BadFile(NO_DATES)
        in_a_column = self.layout.columns_that_are(ColumnKind.BAND, ColumnKind.SAME_DAY)
        return Lines(lines, covered, True, bool(in_a_column) or len(self.panels) > 1)

    def _groups(self, rows: range) -> Iterator[list[int]]:
        """Yield the row of each section heading, and the rows of each entry.

        A later row may be appended to a group that has already been yielded.
        """
        group: list[int] = []
        for index in rows:
            kind, cells = self.layout.rows.get(index), self.sheet.rows[index]
            if why := self.layout.row_skip_reasons.get(index):
                name = self._identity_cells(self.panels[0], index).name
                if not (kind == RowKind.SECTION and self.sections[0].is_a_role(name)):
                    self.interview.skip(index + 1, [name, *cells], why)
            if kind == RowKind.SECTION:
                yield [index]
            elif kind == RowKind.ENTRY:
                yield (group := [index])
            elif kind == RowKind.CONTINUES and group:
                group.append(index)
            elif kind in {RowKind.UNSURE, RowKind.CONTINUES}:
                self.doubts.ask_whose_row(
                    index, self._identity_cells(self.panels[0], group[0]).name if group else ""
                )

    def _entries(
        self, panel: Panel, sections: Sections, groups: Sequence[list[int]]
    ) -> Iterator[_Entry]:
        above = ""
        for first, *more in groups:
            if self.layout.rows[first] == RowKind.SECTION:
                cells = self.sheet.rows[first]
                own = filter(None, cells[panel.columns.start : panel.columns.stop])
                sections.pass_heading(next(own, "") or next(filter(None, cells), ""))
                continue
            sections.settle()
            identity = self._identity_cells(panel, first)
            headings = [*sections.bands, sections.last_heading, identity["band"], identity["role"]]
            heading, kind = self.doubts.under_heading(headings)
            if why := f"under {heading}" if heading else self._why_left_out(panel, first):
                self.interview.skip(identity.number, [identity.name], why)
                continue
            stated_band = identity["band"] or next(
                filter(names_time_of_day, _IN_PARENTHESES.findall(identity.name)), ""
            )
            # A Shift column may be filled in only where it changes, or may have a gap.
            band = (
                (stated_band,)
                if stated_band
                else (above, "blank")
                if above
                else tuple(sections.bands)
            )
            entries, above = (
                [_Entry(identity, sections.heading, band, kind)],
                identity["band"] or above,
            )
            for index in filterfalse(self.formatting.hides_row, [first, *more]):
                if (own_band := self._identity_cells(panel, index)["band"]) not in {
                    "",
                    *entries[-1].band,
                }:
                    entries.append(_Entry(identity, sections.heading, (own_band,), kind))
                self._add_row_to_entry(entries[-1], panel, index)
            yield from (entry for entry in entries if identity.name or entry.cells)

    def _why_left_out(self, panel: Panel, index: int) -> str:
        if self.holds_names:
            return ""
        if self.formatting.hides_row(index):
            return "it is hidden"
        names = (column for column, kind in panel.identity.items() if kind in NAME_COLUMNS)
        return "its name is crossed out" if self.formatting.strikes_out(index, names) else ""

    def _table_heading(self, rows: list[int], panel: Panel) -> tuple[str]:
        """Return the heading that tells a table from others beside it that have the same dates."""
        for index in [*reversed(range(rows[0])[-2:]), *rows]:
            own, other = (
                [
                    self.sheet.cell(index, column)
                    for column in table.columns
                    if column in table.identity or index < rows[0]
                ]
                for table in (panel, self.panels[panel is self.panels[0]])
            )
            if (words := next(filter(None, own), "")) and words not in other:
                return (words.replace("\n", " "),)
        return (f"table {self.panels.index(panel) + 1}",)

    def _identity_cells(self, panel: Panel, index: int) -> Row:
        is_read = self.layout.rows.get(index) in {RowKind.ENTRY, RowKind.CONTINUES}
        read = self.formatting.cell if is_read else self.sheet.cell
        cells = {
            kind.value: read(index, column) or self.sheet.cell(index, column)
            for column, kind in reversed(panel.identity.items())
            if self.sheet.cell(index, column)
            and kind not in {ColumnKind.IGNORED, ColumnKind.UNSURE}
        }
        if (whose := self.interview.given.get(WHOSE)) and not self.holds_names:
            cells["name"] = whose
        return Row(index + 1, cells)

    def _add_row_to_entry(self, entry: _Entry, panel: Panel, index: int) -> None:
        texts = {slot.column: self._text(index, slot.column) for slot in panel.slots}
        for first, last in self.spans.get(index, []):
            for column in texts.keys() & range(first + 1, last + 1) if first in texts else ():
                texts[column] = texts[first]
                entry.merged.add(column)
        for slot in panel.slots:
            is_struck = self.formatting.strikes_out(index, [slot.column])
            beside = _join_cells(
                [self.formatting.cell(index, column) for column in slot.beside if not is_struck]
            )
            if texts[slot.column] or beside:
                entry.cells.append(_Cell(slot.column, slot.day, texts[slot.column], beside))

    def _text(self, index: int, column: int) -> str:
        text = self.formatting.cell(index, column)
        if text or self.holds_names:
            return text
        is_struck = bool(self.sheet.cell(index, column))
        code = "off" if is_struck else self.formatting.color_code(index, column)
        return "" if code in self.shading else code

    def _days(
        self, dates: GridDates, rows: list[int], panel: Panel, entries: Sequence[_Entry]
    ) -> dict[int, date]:
        labels = without_stray_words(labels_over(self.sheet, rows, panel.days))
        cells = [
            (entry.identity, cell) for entry in entries for cell in entry.cells if cell.text != "0"
        ]
        cells = [(identity, cell) for identity, cell in cells if not describe_empty(cell.text)]
        for identity, cell in cells:
            if cell.day not in labels and not is_figure(cell.text):
                with self.interview.in_row(identity.number):
                    raise BadFile(self.doubts.not_a_day_message(cell.day, rows))
        filled = {(identity.name, cell.day) for identity, cell in cells}
        if undated := {day for _, day in filled} - labels.keys():
            column = self.doubts.column(min(undated), rows)
            self.interview.notes.append(f"Skipped the numbers in {column}: it is not a day.")
        days = dates.of(rows[0], labels, filled) if labels else {}
        block = [*rows, *(entry.identity.number - 1 for entry in entries)]
        if all(map(self.sheet.is_row_hidden, block)) and self.formatting.hides_row(rows[0]):
            return {}
        return {
            column: day for column, day in days.items() if not self.formatting.hides_column(column)
        }

    def _parts_of_a_day(self, rows: list[int], panel: Panel) -> dict[int, str]:
        """Return what each column is for, such as Day or Night, where a day has several columns."""
        counts = Counter(slot.day for slot in panel.slots)
        later = [slot.column for slot in panel.slots if slot.column != slot.day]
        headed = [
            index for index in rows if any(self.sheet.cell(index, column) for column in later)
        ]
        if self.holds_names and not headed:
            return {}
        return {
            slot.column: (headed and self.sheet.cell(headed[-1], slot.column).replace("\n", " "))
            or f"part {slot.column - slot.day + 1} of a day"
            for slot in panel.slots
            if counts[slot.day] > 1
        }

    def _lines(self, entry: _Entry, days: dict[int, date], parts: dict[int, str]) -> Iterator[Line]:
        identity, merged = (
            entry.identity,
            {days[column] for column in entry.merged if column in days},
        )
        found: dict[tuple[str, str], dict[date, str]] = defaultdict(dict)
        if not self.holds_names:
            # A row that has been emptied still yields a line, which says that the person has no
            # shifts.
            found[identity.name, ""] = {}
        for cell in entry.cells:
            if cell.day not in days or self.formatting.hides_column(cell.column):
                continue
            day, part = days[cell.day], parts.get(cell.column, "")
            own_shifts = [((identity.name, part), _join_cells([cell.text, cell.beside]))]
            for key, shift_text in (
                self._people_in_cell(entry, cell, part, day) if self.holds_names else own_shifts
            ):
                found[key][day] = _join_cells([found[key].get(day, ""), shift_text])
        if self.reads_empty and not self.holds_names:
            empty = set(days.values()).difference(*found.values())
            found[identity.name, ""] |= dict.fromkeys(sorted(empty), EMPTY)
        for (name, part), cells in found.items():
            yield Line(
                identity.number,
                name,
                cells,
                role=identity["role"],
                employee_id="" if self.holds_names else identity.employee_id,
                section=f"{entry.section} {identity.name}".strip()
                if self.holds_names
                else entry.section,
                merged=merged,
                band=(*entry.band, part) if part else entry.band,
                kind=entry.kind,
            )

    def _people_in_cell(
        self, entry: _Entry, cell: _Cell, part: str, day: date
    ) -> Iterator[tuple[tuple[str, str], str]]:
        """Yield each person in the cell, with the text that says which shift they work."""
        assignment = (
            " ".join(filter(None, [entry.identity.name, part]))
            or entry.identity["band"]
            or entry.section
        )
        for name, hours in names_in(cell.text) if cell.text not in _NO_NAME_MARKS else ():
            if shift_text := hours or cell.beside or assignment:
                yield (name, ""), shift_text
            else:
                with self.interview.in_row(entry.identity.number):
                    raise BadFile(f"Nothing says which shift “{name[:40]}” works on {day}.")


def _join_cells(cells: Sequence[str]) -> str:
    """Join cells into one text, in which a separate start and end become one range."""
    filled = list(filter(None, cells))
    filled = list(filterfalse(describe_empty, filled)) or filled[:1]
    if len(filled) > 1 and all(map(parse_time, filled[:2])):
        filled[:2] = ["-".join(filled[:2])]
    return "\n".join(filled)
