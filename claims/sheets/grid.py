"""Reading a roster that has days across the top, by any layout. Nothing is guessed here."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from claims.sheets.grid_dates import GridDates
from claims.sheets.headers import labels_over, runs_of
from claims.sheets.interview import About, Interview, Question
from claims.sheets.layout import ColumnKind, Holds, Layout, RowKind
from claims.sheets.lines import Line, Lines, names_in
from claims.sheets.panels import Panel, panels_of
from claims.sheets.sections import Sections
from claims.sheets.table import Row, is_figure
from claims.sheets.times import written
from claims.sheets.workbook import Sheet
from claims.staff.refusals import BadFile

BY_POINTING = "--layout FILE, saved from the preview page"
_NOBODY = {"", "-", "--", "–", "—"}


class _Cell(NamedTuple):
    column: int
    day: int  # the column that has its date
    text: str
    beside: str


@dataclass
class _Entry:
    """One person's or one post's cells."""

    who: Row
    section: str
    band: tuple[str, ...]
    cells: list[_Cell] = field(default_factory=list)
    merged: set[int] = field(default_factory=set)


def read_grid(sheet: Sheet, layout: Layout, roles: Collection[str], interview: Interview) -> Lines:
    """`sheet` has been turned, if its dates run down."""
    return _Reader(sheet, layout, Sections(roles), interview).read()


class _Reader:
    def __init__(
        self, sheet: Sheet, layout: Layout, sections: Sections, interview: Interview
    ) -> None:
        self.sheet, self.layout, self.sections, self.interview = sheet, layout, sections, interview
        self.headers = list(runs_of(layout.rows_that_are(RowKind.HEADINGS)))
        self.panels = panels_of(layout)
        self.spans = defaultdict(list)
        for row, first, last in sheet.spans:
            self.spans[row].append((first, last))
        self._headings: list[str] = []

    def read(self) -> Lines:
        if not self.headers or not self.panels:
            raise BadFile("No dates were found. Point at where they are.")
        self._account_for_columns()
        dates = GridDates(self.sheet, self.headers[0], self.interview)
        lines, covered = list[Line](), set[date]()
        edges = [0, *(rows[0] for rows in self.headers[1:]), len(self.sheet.rows)]
        for rows, first, end in zip(self.headers, edges, edges[1:], strict=False):
            groups = list(self._groups(range(first, end)))
            for panel in self.panels:
                entries = list(self._entries(panel, groups))
                days = self._days(dates, rows, panel, entries)
                covered.update(days.values())
                parts = self._parts_of_a_day(rows, panel)
                lines += [line for one in entries for line in self._lines(one, days, parts)]
        in_a_column = self.layout.columns_that_are(ColumnKind.BAND, ColumnKind.SAME_DAY)
        return Lines(lines, covered, is_grid=True, bands_are_in_a_column=bool(in_a_column))

    def _groups(self, rows: range) -> Iterator[tuple[list[int], str, tuple[str, ...]]]:
        """Each entry's rows, with its section and band. A later row may add to the last."""
        group: list[int] = []
        for index in rows:
            kind, cells = self.layout.rows.get(index), self.sheet.rows[index]
            if why := self.layout.why_row.get(index):
                self.interview.skip(index + 1, [self._who(self.panels[0], index).name, *cells], why)
            if kind == RowKind.SECTION:
                self._headings.append(next(filter(None, cells), "").replace("\n", " "))
            elif kind == RowKind.ENTRY:
                self.sections.enter(self._headings)
                self._headings, group = [], [index]
                yield group, self.sections.heading, tuple(self.sections.bands)
            elif kind == RowKind.CONTINUES and group:
                group.append(index)
            elif kind in {RowKind.UNSURE, RowKind.CONTINUES}:
                self._ask_whose(index, self._who(self.panels[0], group[0]).name if group else "")

    def _entries(
        self, panel: Panel, groups: Sequence[tuple[list[int], str, tuple[str, ...]]]
    ) -> Iterator[_Entry]:
        above = ""
        for rows, section, band in groups:
            who = self._who(panel, rows[0])
            # A Shift column that is filled in only where it changes, or that has a hole in it.
            own = (who["band"],) if who["band"] else (above, "blank") if above else band
            entry, above = _Entry(who, section, own), who["band"] or above
            for index in rows:
                self._fill(entry, panel, index)
            if who.name or entry.cells:
                yield entry

    def _who(self, panel: Panel, index: int) -> Row:
        cells = ((kind, self.sheet.cell(index, at)) for at, kind in reversed(panel.who.items()))
        return Row(index + 1, {kind: cell for kind, cell in cells if cell})

    def _fill(self, entry: _Entry, panel: Panel, index: int) -> None:
        said = {slot.column: self.sheet.cell(index, slot.column) for slot in panel.slots}
        for first, last in self.spans.get(index, []):
            for at in said.keys() & range(first + 1, last + 1) if first in said else ():
                said[at] = said[first]
                entry.merged.add(at)
        for slot in panel.slots:
            beside = _together([self.sheet.cell(index, at) for at in slot.beside])
            if said[slot.column] or beside:
                entry.cells.append(_Cell(slot.column, slot.day, said[slot.column], beside))

    def _days(
        self, dates: GridDates, rows: list[int], panel: Panel, entries: Sequence[_Entry]
    ) -> dict[int, date]:
        labels = labels_over(self.sheet, rows, panel.days)
        cells = [(one.who, cell) for one in entries for cell in one.cells if cell.text != "0"]
        for who, cell in cells:
            if cell.day not in labels and not is_figure(cell.text):
                with self.interview.in_row(who.number):
                    raise BadFile(self._is_no_day(cell.day, rows))
        filled = {(who.name, cell.day) for who, cell in cells}
        return dates.of(rows[0], labels, filled) if labels else {}

    def _parts_of_a_day(self, rows: list[int], panel: Panel) -> dict[int, str]:
        """What each column is for, such as Day or Night, where a day has several."""
        counts = Counter(slot.day for slot in panel.slots)
        later = [slot.column for slot in panel.slots if slot.column != slot.day]
        headed = [index for index in rows if any(self.sheet.cell(index, at) for at in later)]
        if self.layout.holds == Holds.NAMES and not headed:
            return {}
        return {
            slot.column: (headed and self.sheet.cell(headed[-1], slot.column).replace("\n", " "))
            or f"part {slot.column - slot.day + 1} of a day"
            for slot in panel.slots
            if counts[slot.day] > 1
        }

    def _lines(self, entry: _Entry, days: dict[int, date], parts: dict[int, str]) -> Iterator[Line]:
        who, merged = entry.who, {days[at] for at in entry.merged if at in days}
        found: dict[tuple[str, str], dict[date, str]] = defaultdict(dict)
        holds_names = self.layout.holds == Holds.NAMES
        if not holds_names:
            found[who.name, ""] = {}  # so a row that has been emptied still speaks for her
        for cell in (one for one in entry.cells if one.day in days):
            day, part = days[cell.day], parts.get(cell.column, "")
            hers = [((who.name, part), _together([cell.text, cell.beside]))]
            for key, what in self._named(entry, cell, part, day) if holds_names else hers:
                found[key][day] = "\n".join(filter(None, [found[key].get(day), what]))
        for (name, part), cells in found.items():
            yield Line(
                who.number,
                name,
                cells,
                role=who["role"],
                employee_id="" if holds_names else who["employee id"],
                section=f"{entry.section} {who.name}".strip() if holds_names else entry.section,
                merged=merged,
                band=(*entry.band, part) if part else entry.band,
            )

    def _named(
        self, entry: _Entry, cell: _Cell, part: str, day: date
    ) -> Iterator[tuple[tuple[str, str], str]]:
        """Who is in the cell, each with whatever says which shift she works."""
        post = " ".join(filter(None, [entry.who.name, part])) or entry.who["band"] or entry.section
        for name, hours in names_in(cell.text) if cell.text not in _NOBODY else ():
            if what := hours or cell.beside or post:
                yield (name, ""), what
            else:
                with self.interview.in_row(entry.who.number):
                    raise BadFile(f"Nothing says which shift “{name[:40]}” works on {day}.")

    # Doubts

    def _column(self, at: int, rows: Sequence[int]) -> str:
        heading = next(filter(None, (self.sheet.cell(one, at) for one in reversed(rows))), "")
        kind = "row" if self.interview.is_turned else "column"
        return f"the {kind} “{heading[:40]}”" if heading else f"a {kind} with no heading"

    def _is_no_day(self, at: int, rows: Sequence[int]) -> str:
        return f"It has a cell in {self._column(at, rows)}, which is not a day."

    def _account_for_columns(self) -> None:
        layout, rows = self.layout, self.headers[0]
        for at, why in layout.why_column.items():
            self.interview.notes.append(f"Skipped {self._column(at, rows)}: {why}.")
        for at in layout.columns_that_are(ColumnKind.UNSURE):
            entries = layout.rows_that_are(RowKind.ENTRY)
            worded = next(one for one in entries if not is_figure(self.sheet.cell(one, at)))
            self._ask(
                layout.key_of_column(at),
                f"{self.interview.place(worded + 1)}: {self._is_no_day(at, rows)} What is that?",
                [
                    (ColumnKind.DAY, "A day. I will retype its heading."),
                    (ColumnKind.SAME_DAY, "More shifts of the day before"),
                    (ColumnKind.NAME, "Names, for the days after it"),
                    (ColumnKind.IGNORED, "Nothing: ignore it"),
                ],
            )

    def _ask_whose(self, index: int, above: str) -> None:
        hers = [(RowKind.CONTINUES, f"More of {above}'s")] if above else []
        self._ask(
            self.layout.key_of_row(index),
            f"{self.interview.place(index + 1)}: The name is missing. Whose shifts are those?",
            [*hers, (RowKind.IGNORED, "Nobody's: ignore them")],
        )

    def _ask(self, key: str, prompt: str, choices: Sequence[tuple[str, str]]) -> None:
        """Her answer changes the layout, so one that is still asked is still open."""
        kind, _, subject = key.partition(":")
        self.interview.asked[key] = Question(About(kind), subject, prompt, BY_POINTING, choices)


def _together(cells: Sequence[str]) -> str:
    """A start and an end that have a column each are one range."""
    filled = list(filter(None, cells))
    if len(filled) > 1 and all(map(written, filled[:2])):
        filled[:2] = ["-".join(filled[:2])]
    return "\n".join(filled)
