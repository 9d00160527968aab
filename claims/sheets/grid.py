"""A roster with names down the side and days across the top."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

from claims.sheets.days import (
    Label,
    dates_after,
    dates_of,
    dates_under,
    label_of,
    names_a_month,
    run_on,
    weekdays_named,
)
from claims.sheets.interview import Interview, fingerprint
from claims.sheets.lines import Line, Lines
from claims.sheets.table import MOST_TITLE_ROWS, WHO, Row, columns_of, is_figure, sums_up
from claims.sheets.workbook import Sheet
from claims.staff.refusals import BadFile

MOST_DAYS = 1000
_A_PERIOD = re.compile(r"\b(week|wk|month|period)\b", re.I)
_BESIDE_THE_NAME = {**WHO, "band": "shift, shifts, shift time, hours, usual shift"}


@dataclass(frozen=True)
class Header:
    top: int  # rows, counted from 0. There are two if weekdays have one of their own.
    bottom: int
    labels: dict[int, Label]  # by column


def is_grid(sheet: Sheet) -> bool:
    return _first_header(sheet) is not None


def read_grid(sheet: Sheet, interview: Interview) -> Lines:
    """The days may come again further down: the same ones for a new section, or the next week's."""
    headers = list(_headers(sheet))
    title = "\n".join([sheet.name, *(cell for row in sheet.rows[: headers[0].top] for cell in row)])
    lines: list[Line] = []
    dated: dict[tuple[str, ...], list[date]] = {}
    dates: list[date] = []
    covered: set[date] = set()
    for header, end in zip(headers, [*(one.top for one in headers[1:]), None], strict=True):
        body = list(enumerate(sheet.rows))[header.bottom + 1 : end]
        labels = _days_in_use(header, [cells for _, cells in body])
        texts, days = tuple(one.text for one in labels.values()), list(labels.values())
        heading, is_assumed = _heading_over(sheet, header), False
        if dates and days[0].day and not days[0].month and names_a_month(heading):
            dates = dates_under(days, heading, dates[0])
        elif texts in dated:
            dates, is_assumed = dated[texts], not days[0].month
        elif dates and not days[0].year:
            dates = dates_after(days, dates[0])
        else:
            hints = interview if not dates else Interview()
            dates = dates_of(days, title, fingerprint(sheet.rows), hints)
        block = list(_lines(sheet, header, dict(zip(labels, dates, strict=True)), body, interview))
        if is_assumed and (_A_PERIOD.search(heading) or _repeats_someone(block, lines, days[0])):
            period = "month" if days[0].day else "week"
            raise BadFile(
                f"Row {header.top + 1} starts another {period}. Put dates in its headings."
            )
        dated[texts] = dates
        covered.update(dates)
        lines += block
    return Lines(lines, covered, is_grid=True)


def _heading_over(sheet: Sheet, header: Header) -> str:
    """The words that stand alone on the nearest row above."""
    above = (list(filter(None, cells)) for cells in reversed(sheet.rows[: header.top]))
    nearest = next(filter(None, above), [])
    return nearest[0] if len(nearest) == 1 else ""


def _repeats_someone(block: Sequence[Line], earlier: Sequence[Line], first: Label) -> bool:
    """With day numbers she may be in two sections, but not on one day."""

    def marks(lines: Sequence[Line]) -> set[tuple[str, date | None]]:
        filled = ((line.name, day) for line in lines for day, cell in line.cells.items() if cell)
        return {(name, day if first.day else None) for name, day in filled if not sums_up(name)}

    return bool(marks(block) & marks(earlier))


def _headers(sheet: Sheet) -> Iterator[Header]:
    header = first = _first_header(sheet)
    while first and header:
        yield header
        later = (_header_at(sheet, index) for index in range(header.bottom + 1, len(sheet.rows)))
        header = next((one for one in later if one and _is_like(first, one)), None)


def _first_header(sheet: Sheet) -> Header | None:
    top = range(min(len(sheet.rows), MOST_TITLE_ROWS))
    found = [header for index in top if (header := _header_at(sheet, index))]
    # A few headcounts may count upwards by chance.
    most = max((len(header.labels) for header in found), default=0)
    return next((header for header in found if len(header.labels) >= min(most, 5)), None)


def _is_like(first: Header, other: Header) -> bool:
    one, another = (next(iter(header.labels.values())) for header in (first, other))
    if another.month:
        return bool(one.month)
    enough = len(other.labels) >= min(len(first.labels), 5)
    return enough and not one.month and bool(one.day) == bool(another.day)


def _header_at(sheet: Sheet, index: int) -> Header | None:
    cells = sheet.rows[index]
    labels = {
        at: label for at, cell in enumerate(cells) if at and cell and (label := label_of(cell))
    }
    if not labels or not run_on(list(labels.values())):
        return None
    if len(labels) > MOST_DAYS:
        raise BadFile(f"The grid has more than {MOST_DAYS:,} days.")
    if not any(label.day for label in labels.values()):
        below = _header_at(sheet, index + 1) if index + 1 < len(sheet.rows) else None
        return below or Header(index, index, labels)
    for beside in (index - 1, index + 1):
        if weekdays := _weekdays_at(sheet, beside, list(labels)):
            both = {
                at: replace(one, weekdays=weekdays_named(name), text=f"{name} {one.text}")
                for (at, one), name in zip(labels.items(), weekdays, strict=True)
                if name
            }
            return Header(min(index, beside), max(index, beside), labels | both)
    return Header(index, index, labels)


def _weekdays_at(sheet: Sheet, index: int, columns: list[int]) -> list[str]:
    """A nurse's codes may all be initials of weekdays, but never in their order."""
    if not 0 <= index < len(sheet.rows):
        return []
    names = [_cell(sheet.rows[index], column) for column in columns]
    days = [weekdays_named(name) for name in names[:5]]
    in_order = any(all((first + n) % 7 in one for n, one in enumerate(days)) for first in range(7))
    spelled_out = all(one and len(name) > 2 for name, one in zip(names, days, strict=False))
    return names if in_order or spelled_out else []


def _days_in_use(header: Header, body: list[list[str]]) -> dict[int, Label]:
    """A month's template has 31 columns, whatever the month."""
    labels = dict(header.labels)
    last = next(reversed(labels.values()))
    if last.day == 31 and not last.month:
        for column, label in reversed(header.labels.items()):
            if (label.day or 0) < 29 or any(
                _cell(cells, column) not in ("", "0") for cells in body
            ):
                break
            del labels[column]
    return labels or header.labels


def _lines(
    sheet: Sheet,
    header: Header,
    days: dict[int, date],
    body: list[tuple[int, list[str]]],
    interview: Interview,
) -> Iterator[Line]:
    columns = _who_columns(sheet, header, [cells for _, cells in body])
    _check_other_columns(sheet, header, columns, body, interview)
    spans: dict[int, list[Sequence[int]]] = {}
    for span in sheet.spans:
        spans.setdefault(span[0], []).append(span)
    section = ""
    for index, cells in body:
        who = Row(index + 1, {name: _cell(cells, at) for at, name in columns.items()})
        said = {day: _cell(cells, column) for column, day in days.items()}
        merged = set()
        for _, first, last in spans.get(index, []):
            for column in days.keys() & range(first + 1, last + 1) if first in days else ():
                said[days[column]] = said[days[first]]
                merged.add(days[column])
        if who.name or any(said.values()):
            yield Line(
                who.number,
                who.name,
                said,
                who["role"],
                who["employee id"],
                section,
                merged=merged,
                band=who["band"] or section,
            )
        if any(cells) and not any(said.values()):
            section = next(filter(None, cells))


def _who_columns(sheet: Sheet, header: Header, body: list[list[str]]) -> dict[int, str]:
    columns = {
        at: name
        for cells in sheet.rows[header.top : header.bottom + 1]
        for at, name in enumerate(columns_of(cells, _BESIDE_THE_NAME))
        if name and (name != "band" or at < min(header.labels))
    }
    if not {"name", "last name"} & set(columns.values()):
        # With no heading that we know, it is the column that has the most different words in it.
        def variety(at: int) -> int:
            return len({_cell(cells, at) for cells in body if not is_figure(_cell(cells, at))})

        columns[max(range(min(header.labels)), key=variety)] = "name"
    return columns


def _check_other_columns(
    sheet: Sheet,
    header: Header,
    who: dict[int, str],
    body: list[tuple[int, list[str]]],
    interview: Interview,
) -> None:
    """Totals may stand anywhere. Words between the days would be shifts that we had missed."""
    width = max((len(cells) for _, cells in body), default=0)
    for column in sorted(set(range(min(header.labels), width)) - header.labels.keys() - who.keys()):
        heading = _cell(sheet.rows[header.bottom], column) or _cell(sheet.rows[header.top], column)
        cells = ((index, _cell(cells, column)) for index, cells in body)
        worded = [index for index, cell in cells if not is_figure(cell) and cell != heading]
        which = f"the column “{heading[:40]}”" if heading else "a column with no heading"
        if worded and (column < max(header.labels) or column >= len(sheet.rows[header.bottom])):
            with interview.in_row(worded[0] + 1):
                raise BadFile(f"It has a cell in {which}, which is not a day.")
        elif worded:
            interview.notes.append(f"Skipped {which}: it is not a day.")


def _cell(cells: Sequence[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""
