"""This module finds and reads the rows that contain a grid's dates."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from claims.sheets.files.workbook import Sheet
from claims.sheets.layout.days import Label, are_consecutive_days, label_of, weekdays_named
from claims.sheets.layout.model import RowKind
from claims.sheets.readers.table import MOST_TITLE_ROWS, is_figure
from claims.staff.refusals import BadFile

MOST_DAYS, MOST_TOTALS = 1000, 6


@dataclass(frozen=True)
class Header:
    top: int  # Rows are counted from 0. A header has two rows if the weekdays have their own.
    bottom: int
    labels: dict[int, Label]  # by column

    @property
    def rows(self) -> range:
        return range(self.top, self.bottom + 1)

    @property
    def is_only_numbered(self) -> bool:
        return len(self.rows) == 1 and all(label.is_a_bare_number for label in self.labels.values())

    @property
    def has_months(self) -> bool:
        return any(label.month for label in self.labels.values())


@dataclass(frozen=True)
class HeaderSearch:
    sheet: Sheet
    pointed: Mapping[int, RowKind]
    in_any_language: bool

    def all(self) -> list[Header]:
        """Return every header. The days may appear again lower down, for a new section or week."""
        pointed_rows = [
            index for index, kind in sorted(self.pointed.items()) if kind == RowKind.HEADINGS
        ]
        first = self._first_header()
        if pointed_rows:
            pointed = self._pointed_header(pointed_rows[0])
            is_earlier = first and first.bottom + 1 < pointed.top and _is_like(pointed, first)
            first = first if is_earlier else pointed
        found = [first] if first else []
        for index in range(found[0].bottom + 1, len(self.sheet.rows)) if found else ():
            if index <= found[-1].bottom:
                continue
            if index in pointed_rows:
                found.append(self._pointed_header(index))
            elif (header := self._header_at(index)) and _is_like(found[0], header):
                found.append(header)
        return found

    def _first_header(self) -> Header | None:
        top = range(min(len(self.sheet.rows), MOST_TITLE_ROWS))
        found = [header for index in top if (header := self._header_at(index))]
        # A few headcounts may count upward by chance, but not beside a row of weekdays.
        enough = min(max((len(header.labels) for header in found), default=0), 5)
        found = [header for header in found if len(header.labels) >= enough or len(header.rows) > 1]
        if found and found[0].is_only_numbered:  # The numbers may count weeks, or days from 1.
            return next((header for header in found if header.has_months), found[0])
        return next(iter(found), None)

    def _header_at(self, index: int) -> Header | None:
        if self.pointed.get(index, RowKind.HEADINGS) != RowKind.HEADINGS:
            return None
        read = label_in_any_language if self.in_any_language else label_of
        cells = enumerate(self.sheet.rows[index])
        labels = {
            column: label for column, cell in cells if column and cell and (label := read(cell))
        }
        if _are_only_totals(self.sheet, index, labels):
            labels = {column: label for column, label in labels.items() if not label.day}
        if not labels or not _are_days(labels):
            return None
        first = min(labels)
        if first > 1 and _counts_from_zero(self.sheet.rows[index][first - 1 :]):
            labels = {first - 1: Label("0"), **labels}
        if not any(label.day for label in labels.values()):
            below = self._header_at(index + 1) if index + 1 < len(self.sheet.rows) else None
            return below or Header(index, index, labels)
        beside = [row for row in (index - 1, index + 1) if row not in self.pointed]
        other = next((row for row in beside if _weekdays_at(self.sheet, row, labels)), index)
        return Header(min(index, other), max(index, other), labels)

    def _pointed_header(self, index: int) -> Header:
        rows = [index]
        while self.pointed.get(rows[-1] + 1) == RowKind.HEADINGS:
            rows.append(rows[-1] + 1)
        labels = labels_over(self.sheet, rows, range(1, self.sheet.width))
        if found := self._header_at(index):
            rows += found.rows
            labels = labels | found.labels if len(set(rows)) == 1 else found.labels
        return Header(min(rows), max(rows), labels)


def labels_over(sheet: Sheet, rows: Sequence[int], columns: Collection[int]) -> dict[int, Label]:
    """Return the date label over each column.

    Of several rows of headings, one row has the dates, and another may have their weekdays.
    """
    readings = {index: _labels_in(sheet, index, columns) for index in rows}
    main = max(rows, key=lambda index: _date_score(readings[index]))
    labels = readings[main]
    if len(labels) > MOST_DAYS:
        raise BadFile(f"The grid has more than {MOST_DAYS:,} days.")
    for index in set(rows) - {main}:
        for column, name in _weekdays_at(sheet, index, labels).items():
            text = f"{name} {labels[column].text}"
            labels[column] = replace(labels[column], weekdays=weekdays_named(name), text=text)
    return labels


def without_stray_words(labels: dict[int, Label]) -> dict[int, Label]:
    """Drop the labels that are notes rather than weekdays.

    Weekdays in another language repeat after seven columns, and a note that follows them does not.
    """
    words = {
        column: label.text.casefold()
        for column, label in labels.items()
        if label == Label(label.text)
    }
    week = list(words.values())[:7]
    return {
        column: label
        for column, label in labels.items()
        if column not in words or words[column] in week or label.is_a_bare_number
    }


def label_in_any_language(cell: str) -> Label | None:
    """Read a date label from the numbers in a cell.

    Words are ignored, since “mar” is Tuesday in one language and March in another.
    """
    if re.search(r"\d ?[ap]m?\b|\d:", cell.lower().removesuffix(" 00:00")):
        return None
    label = label_of(re.sub(r"[^\W\d_]+", " ", cell).strip(" .,-/\n"))
    if label is None and (found := re.fullmatch(r"\D*(\d\d?)\D+20\d\d\D*", cell)):
        label = label_of(found[1])
    return label and replace(label, text=cell.replace("\n", " "))


def _labels_in(sheet: Sheet, index: int, columns: Collection[int]) -> dict[int, Label]:
    cells = {column: cell for column in columns if (cell := sheet.cell(index, column))}
    if _counts_from_zero(list(cells.values())):
        return {column: Label(cell) for column, cell in cells.items() if cell.isdecimal()}
    readings = [
        {column: label for column, cell in cells.items() if (label := read(cell))}
        for read in (label_of, label_in_any_language)
    ]
    best = max(readings, key=len)
    if _are_only_totals(sheet, index, best) and len(best) < len(cells):
        cells, best = {column: cell for column, cell in cells.items() if not cell.isdecimal()}, {}
    if not any(label.day for label in best.values()) and len(best) < len(cells):
        # Weekdays in another language are read as consecutive days, starting from the date that the
        # scheduler gives.
        return {
            column: Label(cell.replace("\n", " "))
            for column, cell in cells.items()
            if len(cell.split()) < 3
        }
    return best


def _are_days(labels: Mapping[int, Label]) -> bool:
    """Return whether the labels are consecutive days, overall or in each side-by-side table."""
    tables = [[labels[column] for column in run] for run in runs_of(list(labels))]
    days = _without_numbered_totals(list(labels.values()))
    return (
        are_consecutive_days(list(labels.values()))
        or are_consecutive_days(days)
        or all(map(are_consecutive_days, tables))
    )


def _without_numbered_totals(labels: list[Label]) -> list[Label]:
    count = _count_numbered_at_end(labels)
    days = labels[: len(labels) - count]
    return days if days and (len(days) > 4 or days[0].month) else labels


def _are_only_totals(sheet: Sheet, index: int, labels: Mapping[int, Label]) -> bool:
    """Return whether the numbered labels are all totals.

    After a row of weekdays, totals headed 1, 2, 3 may be the only cells that look like dates.
    """
    numbered = [column for column, label in labels.items() if label.day]
    if not 0 < len(numbered) <= MOST_TOTALS:
        return False
    if _count_numbered_at_end([labels[column] for column in numbered]) < len(numbered):
        return False
    words = [cell for cell in sheet.rows[index][1 : numbered[0]] if cell.isalpha()]
    below = range(index + 1, min(index + MOST_TITLE_ROWS, len(sheet.rows)))
    return len(words) > 2 and all(
        is_figure(sheet.cell(row, column)) for row in below for column in numbered
    )


def _count_numbered_at_end(labels: Sequence[Label]) -> int:
    """Return how many of the last labels read 1, 2, 3, as totals are often headed."""
    count = labels[-1].day or 0
    texts = [label.text for label in labels[-count:]]
    return count if texts == [str(number) for number in range(1, count + 1)] else 0


def _counts_from_zero(cells: Sequence[str]) -> bool:
    """Return whether the headings start 0, 1, 2, and so give only the order of the days."""
    return list(cells[:3]) == ["0", "1", "2"]


def _date_score(labels: Mapping[int, Label]) -> tuple[int, int]:
    return sum(bool(label.day) for label in labels.values()), len(labels)


def _is_like(first: Header, other: Header) -> bool:
    if not first.labels:
        return False
    first_label, other_label = (next(iter(header.labels.values())) for header in (first, other))
    if other_label.month:
        return bool(first_label.month)
    enough = len(other.labels) >= min(len(first.labels), 5)
    return enough and not first_label.month and bool(first_label.day) == bool(other_label.day)


def _weekdays_at(sheet: Sheet, index: int, columns: Collection[int]) -> dict[int, str]:
    """Return the row's weekday names by column, or nothing if it is not a row of weekdays.

    A nurse's codes may all be initials of weekdays, but never in weekday order.
    """
    if not 0 <= index < len(sheet.rows) or not columns:
        return {}
    names = {column: sheet.cell(index, column) for column in columns}
    first_few = list(names.values())[:5]
    days = [weekdays_named(name) for name in first_few]
    in_order = any(
        all((first + offset) % 7 in weekdays for offset, weekdays in enumerate(days))
        for first in range(7)
    )
    spelled_out = all(
        weekdays and len(name) > 2 for name, weekdays in zip(first_few, days, strict=True)
    )
    return (
        {column: name for column, name in names.items() if name} if in_order or spelled_out else {}
    )


def runs_of(rows: Sequence[int]) -> Iterator[list[int]]:
    """Yield each run of consecutive numbers."""
    run: list[int] = []
    for index in rows:
        if run and index != run[-1] + 1:
            yield run
            run = []
        run.append(index)
    if run:
        yield run
