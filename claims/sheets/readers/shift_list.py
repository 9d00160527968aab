"""This module reads a schedule that has one row per shift."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import pairwise

from claims.sheets.cells.dates import YEARS, day_comes_first, read_date
from claims.sheets.cells.formatting import Formatting
from claims.sheets.cells.kinds import read_kind
from claims.sheets.cells.meanings import is_leave_word
from claims.sheets.cells.times import (
    SECOND_OCCURRENCE,
    TIME,
    bare_times_are_clear,
    read_times,
    write_range,
)
from claims.sheets.files.exports import VACANT, is_our_export
from claims.sheets.interview import About, Interview, Question, one_of
from claims.sheets.layout.model import NAME_COLUMNS, WHOSE, ColumnKind, Layout, ask_whose_schedule
from claims.sheets.readers.lines import Line, Lines
from claims.sheets.readers.table import PERSON_HEADINGS, ListKind, Row, without_formula_guard
from claims.staff.formats.local_time import LocalClock, dates_from
from claims.staff.refusals import BadFile

LONGEST_RANGE, LONGEST_GAP = 5 * 366, timedelta(days=14)

SHIFT_LIST = ListKind(
    {
        **PERSON_HEADINGS,
        "date": "date, shift date, start date, work date",
        "end date": "end date",
        "start": "start, start time, starts, starts at, shift start, from, begin, time in, in",
        "end": "end, end time, ends, ends at, shift end, to, until, finish, stop, time out, out",
        "shift": "shift, shift code, code, shift time, time, duty",
        "type": "type, shift type, pay code, status",
        "kind": "kind, shift kind, kind of shift",
        "notes": "notes, note, comment, comments, remarks",
        "unit": "unit, ward",
    },
    enough=[["name", "date", "start", "end"], ["name", "date", "shift"], ["name", "start", "end"]],
)
NAMELESS_LIST = ListKind(SHIFT_LIST.headings, enough=[["date", "start", "end"], ["date", "shift"]])
_ONE_PERSONS_LIST = ListKind(SHIFT_LIST.headings, [needed[1:] for needed in SHIFT_LIST.enough])
_WITH_OFFSET = re.compile(r"\d{4}-\d\d-\d\d[T ][\d:.]+(Z|[+-]\d\d:?\d\d)")
_TIMING_COLUMNS = ["date", "end date", "start", "end", "shift", "type"]
_BARE_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_DATE_AND_TIME = re.compile(rf"(.{{5,30}}?\d)(?:T|,? )(?=\d+:|\d+ ?[ap])({TIME})", re.I)


def read_shift_list(formatting: Formatting, layout: Layout, clock: LocalClock) -> Lines:
    sheet, interview = formatting.sheet, formatting.interview
    rows = list(_filled_down(_rows(formatting, layout), interview))
    essential = layout.columns_that_are(*NAME_COLUMNS, *map(ColumnKind, _TIMING_COLUMNS))
    rows = [row for row in rows if not _is_left_out(row, formatting, essential)]
    if len(units := sorted({row["unit"].upper() for row in rows} - {""})) > 1:
        raise BadFile(
            f"The file has rows for “{units[0][:40]}” and “{units[1][:40]}”. Keep only this unit's."
        )
    ends = {cell: _split_date_and_time(cell) for row in rows for cell in _start_and_end_cells(row)}
    dates = {row[column] for row in rows for column in ("date", "end date")}
    reader = _Reader(
        clock,
        day_comes_first(dates | {day for day, _ in ends.values()}, interview),
        bare_times_are_clear({time_text for _, time_text in ends.values()}),
    )
    is_export = is_our_export(sheet)
    lines = []
    for row in rows:
        with interview.in_row(row.number):
            line = Line(
                row.number,
                row.name or (VACANT if is_export else ""),
                reader.cells(row),
                role="" if is_leave_word(row["role"]) else without_formula_guard(row["role"]),
                employee_id=row.employee_id,
                shift_id=sheet.rows[row.number - 1][0] if is_export else "",
                band=(row["band"],) if row["band"] else (),
                kind="" if _is_blank_or_leave(row["kind"]) else read_kind(row["kind"]),
            )
            lines.append(line)
    return Lines(
        lines, _covered_days(sorted({day for line in lines for day in line.cells})), is_grid=False
    )


def _is_blank_or_leave(cell: str) -> bool:
    return not cell or is_leave_word(cell)


def _rows(formatting: Formatting, layout: Layout) -> Iterator[Row]:
    """Yield each row, without any part of a cell that is struck through and to be ignored."""
    sheet, interview, columns = formatting.sheet, formatting.interview, layout.columns.values()
    whose = interview.given.get(WHOSE)
    if whose or (SHIFT_LIST.missing(columns) and not _ONE_PERSONS_LIST.missing(columns)):
        whose = ask_whose_schedule(interview)
    for row in (_ONE_PERSONS_LIST if whose else SHIFT_LIST).rows(sheet, layout, interview):
        unstruck = {
            kind.value: cell
            for column, kind in layout.columns.items()
            if kind in row.cells and (cell := formatting.cell(row.number - 1, column))
        }
        yield Row(row.number, {**row.cells, **unstruck, **({"name": whose} if whose else {})})


def _is_left_out(row: Row, formatting: Formatting, essential: list[int]) -> bool:
    index = row.number - 1
    if formatting.hides_row(index):
        formatting.interview.skip(row.number, [row.name], "it is hidden")
    elif formatting.strikes_out(index, essential):
        formatting.interview.skip(row.number, [row.name], "it is crossed out")
    return row.number in formatting.interview.skipped


def _filled_down(rows: Iterable[Row], interview: Interview) -> Iterator[Row]:
    """Yield each row, with a missing date or missing hours copied from the row above.

    A list may give the date and the hours only on the first of the rows that share them.
    """
    above = None
    for row in rows:
        is_bare = not any(row[column] for column in _TIMING_COLUMNS)
        is_undated = row.name and not row["date"] and (is_bare or (above and above["date"]))
        if (
            above
            and is_undated
            and not _split_date_and_time(_start_and_end_cells(row)[0])[0]
            and _continues_row_above(row, interview)
        ):
            missing = _TIMING_COLUMNS if is_bare else ["date"]
            row = Row(row.number, {**row.cells, **{column: above[column] for column in missing}})
        elif is_bare and sum(map(bool, row.cells.values())) == 1:
            interview.skip(row.number, [row.name], "a name with no shift")
            continue
        yield (above := row)


def _continues_row_above(row: Row, interview: Interview) -> bool:
    key = f"{About.LAYOUT}:ditto"
    question = interview.asked.get(key) or Question(
        About.LAYOUT,
        "ditto",
        f"Row {row.number} has no date. Does such a row go with the one above it?",
        choices=[("yes", "Yes, use its date, and its hours if this row has none"), ("no", "No")],
    )
    return interview.ask_and_remember(question, one_of("yes", "no")) != "no"


def _covered_days(listed: list[date]) -> set[date]:
    """Return the listed days and those between, except across a gap that may be a mistyped date."""
    near = (
        _days(earlier, later)
        for earlier, later in pairwise(listed)
        if later - earlier <= LONGEST_GAP
    )
    return set(listed).union(*near)


@dataclass
class _Reader:
    clock: LocalClock
    day_first: bool
    bare_is_clear: bool

    def cells(self, row: Row) -> dict[date, str]:
        """Return the row as a grid would have it: the hours on one line, and any words below."""
        (first, start), (last, end) = map(self._moment, _start_and_end_cells(row))
        stated = (
            read_date(row["date"], day_first=self.day_first) if row["date"] or not first else first
        )
        if first and first != stated:
            raise BadFile(f"Its date is {stated}, but its start is on {first}.")
        first = stated
        if row["end date"]:
            last = read_date(row["end date"], day_first=self.day_first)
        words = [
            row["shift"],
            row["type"],
            *filter(is_leave_word, [row["role"], row["notes"], row["kind"]]),
        ]
        if start[:1].isalpha() and end in ("", start):  # OFF, where a time would be
            words, start, end = [*words, start], "", ""
        if not start and not end and any(words):
            return dict.fromkeys(_days(first, last or first), "\n".join(filter(None, words)))

        times = read_times(start, end, bare_is_clear=self.bare_is_clear)
        cell = "\n".join(filter(None, [write_range(*times), *words]))
        if last is None or last == self.clock.date_of(self.clock.period(first, *times)[1]):
            return {first: cell}
        if any(map(is_leave_word, words)):
            return dict.fromkeys(_days(first, last), cell)
        raise BadFile("A shift must end after it starts, and within 24 hours.")

    def _moment(self, cell: str) -> tuple[date | None, str]:
        if _WITH_OFFSET.fullmatch(cell):
            try:
                moment = datetime.fromisoformat(cell)
            except ValueError:
                moment = datetime.min  # noqa: DTZ901
            if moment.year not in YEARS:
                raise BadFile(f"“{cell[:40]}” is not a date and time.")
            local = self.clock.local(moment)
            return local.date(), f"{local:%I:%M%p}{SECOND_OCCURRENCE * local.fold}"
        day, time_text = _split_date_and_time(cell)
        return read_date(day, day_first=self.day_first) if day else None, time_text


def _start_and_end_cells(row: Row) -> list[str]:
    """Return a row's start and end, restoring the midnight that a workbook gives as a bare date."""
    ends = [row["start"], row["end"]]
    has_a_moment = any(_split_date_and_time(cell)[0] for cell in ends)
    return [
        f"{cell} 00:00" if has_a_moment and _BARE_DATE.fullmatch(cell) else cell for cell in ends
    ]


def _split_date_and_time(cell: str) -> tuple[str, str]:
    found = _DATE_AND_TIME.fullmatch(cell)
    return (found[1], found[2]) if found else ("", cell)


def _days(first: date, last: date) -> list[date]:
    count = (last - first).days + 1
    if not 1 <= count <= LONGEST_RANGE:
        raise BadFile(f"The dates run from {first} to {last}. Check them.")
    return dates_from(first, last)
