"""Reading a roster that has days across the top, by any layout. Nothing is guessed here."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date

from claims.sheets.days import (
    Label,
    ask_first_day,
    dates_after,
    dates_of,
    dates_under,
    names_a_month,
    names_a_period,
)
from claims.sheets.headers import labels_over, runs_of
from claims.sheets.interview import About, Interview, Question, fingerprint
from claims.sheets.layout import OF_A_DAY, ColumnKind, Holds, Layout, RowKind
from claims.sheets.lines import Line, Lines, names_in
from claims.sheets.sections import Sections
from claims.sheets.table import Row, is_figure
from claims.sheets.times import written
from claims.sheets.workbook import Sheet
from claims.staff.refusals import BadFile

BY_POINTING = "--layout FILE, saved from the preview page"
_NOBODY = {"", "-", "--", "–", "—"}


@dataclass
class _Entry:
    """One person's or one post's cells, by the column of their day."""

    who: Row
    section: str
    band: tuple[str, ...]
    cells: dict[int, list[tuple[str, str]]] = field(default_factory=dict)  # with what is beside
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
        self.beside: dict[int, list[int]] = {}
        for at in layout.columns_that_are(*OF_A_DAY):
            if layout.columns[at] == ColumnKind.DAY:
                self.beside[at] = []
            elif self.beside:
                self.beside[max(self.beside)].append(at)
        self.spans = defaultdict(list)
        for row, first, last in sheet.spans:
            self.spans[row].append((first, last))
        self._headings: list[str] = []
        self._dated: dict[tuple[str, ...], list[date]] = {}
        self._dates: list[date] = []
        self._marked: set[tuple[str, str]] = set()

    def read(self) -> Lines:
        if not self.headers or not self.beside:
            raise BadFile("No dates were found. Point at where they are.")
        self._account_for_columns()
        lines: list[Line] = []
        covered: set[date] = set()
        tops = [rows[0] for rows in self.headers[1:]]
        for rows, first, end in zip(
            self.headers, [0, *tops], [*tops, len(self.sheet.rows)], strict=True
        ):
            entries = list(self._entries(range(first, end)))
            if labels := self._days_in_use(rows, entries):
                days = dict(zip(labels, self._dates_of(rows, labels, entries), strict=True))
                covered.update(days.values())
                lines += (line for entry in entries for line in self._lines(entry, days))
        in_a_column = bool(self.layout.columns_that_are(ColumnKind.BAND))
        return Lines(lines, covered, is_grid=True, bands_are_in_a_column=in_a_column)

    def _entries(self, rows: range) -> Iterator[_Entry]:
        """A later row may add to one that has been yielded."""
        entry = None
        for index in rows:
            kind, cells = self.layout.rows.get(index), self.sheet.rows[index]
            if why := self.layout.why_row.get(index):
                self.interview.skip(index + 1, [self._who(index).name, *cells], why)
            if kind == RowKind.SECTION:
                self._headings.append(next(filter(None, cells), "").replace("\n", " "))
            elif kind == RowKind.ENTRY:
                self.sections.enter(self._headings)
                self._headings, who = [], self._who(index)
                band = (who["band"],) if who["band"] else tuple(self.sections.bands)
                yield (entry := _Entry(who, self.sections.heading, band))
            elif kind == RowKind.UNSURE or (kind == RowKind.CONTINUES and not entry):
                self._ask_whose(index, entry)
            if entry and kind in {RowKind.ENTRY, RowKind.CONTINUES}:
                self._fill(entry, index)

    def _who(self, index: int) -> Row:
        columns = self.layout.columns.items()
        return Row(index + 1, {kind: self.sheet.cell(index, at) for at, kind in columns})

    def _fill(self, entry: _Entry, index: int) -> None:
        said = {at: self.sheet.cell(index, at) for at in self.beside}
        for first, last in self.spans.get(index, []):
            for at in said.keys() & range(first + 1, last + 1) if first in said else ():
                said[at] = said[first]
                entry.merged.add(at)
        for at, cell in said.items():
            beside = _together([self.sheet.cell(index, one) for one in self.beside[at]])
            if cell or beside:
                entry.cells.setdefault(at, []).append((cell, beside))

    def _lines(self, entry: _Entry, days: dict[int, date]) -> Iterator[Line]:
        who, merged = entry.who, {days[at] for at in entry.merged if at in days}

        def line(name: str, cells: dict[date, str], employee_id: str = "") -> Line:
            section = f"{entry.section} {who.name}" if name != who.name else entry.section
            return Line(
                who.number, name, cells, who["role"], employee_id, section, "", merged, entry.band
            )

        said = {day: entry.cells.get(at, []) for at, day in days.items()}
        if self.layout.holds == Holds.SHIFTS:
            cells = {day: "\n".join(map(_together, pairs)) for day, pairs in said.items()}
            yield line(who.name, cells, who["employee id"])
            return
        by_name: dict[str, dict[date, str]] = defaultdict(dict)
        for day, cell, beside in ((day, *pair) for day, pairs in said.items() for pair in pairs):
            for name, hours in names_in(cell) if cell not in _NOBODY else ():
                what = hours or beside or who.name or entry.section
                if not what:
                    with self.interview.in_row(who.number):
                        raise BadFile(f"Nothing says which shift “{name[:40]}” works on {day}.")
                by_name[name][day] = "\n".join(filter(None, [by_name[name].get(day), what]))
        yield from (line(name, cells) for name, cells in by_name.items())

    # Dates

    def _days_in_use(self, rows: list[int], entries: Sequence[_Entry]) -> dict[int, Label]:
        labels = labels_over(self.sheet, rows, self.beside)
        for entry in entries:
            for at in entry.cells.keys() - labels.keys():
                if not is_figure(entry.cells[at][0][0]):
                    with self.interview.in_row(entry.who.number):
                        raise BadFile(self._is_no_day(at, rows))
        # A month's template has 31 columns, whatever the month.
        last = next(reversed(labels.values()), None)
        for at in reversed(list(labels)[1:]) if last and last.day == 31 and not last.month else ():
            cells = {cell for entry in entries for cell, _ in entry.cells.get(at, [])}
            if (labels[at].day or 0) < 29 or cells - {"0"}:
                break
            del labels[at]
        return labels

    def _dates_of(
        self, rows: list[int], labels: dict[int, Label], entries: Sequence[_Entry]
    ) -> list[date]:
        days, earlier = list(labels.values()), self._dates
        texts, heading = tuple(one.text for one in days), self._heading_over(rows[0])
        # With day numbers she may be in two sections, but not on one day.
        marked = {
            (entry.who.name, labels[at].text if days[0].day else "")
            for entry in entries
            for at in entry.cells.keys() & labels.keys()
        }
        subject = fingerprint(self.sheet.rows)
        if earlier and days[0].day and not days[0].month and names_a_month(heading):
            dates = dates_under(days, heading, earlier[0])
        elif texts not in self._dated and earlier and not days[0].year:
            dates = dates_after(days, earlier[0])
        elif texts not in self._dated:
            dates = dates_of(days, self._title, subject, Interview() if earlier else self.interview)
        elif not days[0].month and (names_a_period(heading) or marked & self._marked):
            period = "month" if days[0].day else "week"
            starts = f"{self.interview.place(rows[0] + 1)} starts another {period}. "
            dates = ask_first_day(days, f"{subject}/{rows[0]}", self.interview, later=starts)
        else:
            dates = self._dated[texts]
        self._dated[texts] = self._dates = dates
        self._marked |= marked
        return dates

    @property
    def _title(self) -> str:
        """Whatever stands above the first dates, such as a month."""
        above = self.sheet.rows[: self.headers[0][0]]
        beside = (cell for row in self.headers[0] for cell in self.sheet.rows[row])
        months = filter(names_a_month, beside)
        dateless = [cell for cell in months if not re.search(r"(?<!\d)\d\d?(?!\d)", cell)]
        return "\n".join([self.sheet.name, *(cell for row in above for cell in row), *dateless])

    def _heading_over(self, top: int) -> str:
        """The words that stand alone on the nearest row above."""
        above = (list(filter(None, self.sheet.rows[index])) for index in reversed(range(top)))
        nearest = next(filter(None, above), [])
        return nearest[0] if len(nearest) == 1 else ""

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
                [(ColumnKind.BESIDE, "More of the day before"), (ColumnKind.IGNORED, "Ignore it")],
            )

    def _ask_whose(self, index: int, above: _Entry | None) -> None:
        hers = [(RowKind.CONTINUES, f"More of {above.who.name}'s")] if above else []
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
