"""This module reads xlsx, xls, ods, CSV or pasted cells into sheets of text."""

import csv
import io
import json
import re
import subprocess
import sys
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import islice, zip_longest
from math import inf
from pathlib import Path
from typing import IO

from charset_normalizer import from_bytes

from claims.sheets.files import unpack
from claims.staff.formats.names import tidy
from claims.staff.refusals import BadFile

LARGEST_FILE = 10_000_000
LARGEST_UNPACKED = 100_000_000
MOST_ROWS = 50_000
MOST_CELLS = 1_000_000
MOST_TEXT = 10_000_000  # characters, across all sheets
SECONDS_TO_UNPACK = 20
ZIP, OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # as Excel saves them, the strictest first

TOO_MANY_CELLS = (
    f"The file spans more than {MOST_CELLS:,} cells. Look for a stray cell far to the right or "
    "far down, or copy the schedule into a new file."
)
TOO_MUCH_TEXT = (
    f"The workbook unpacks to more than {MOST_TEXT:,} characters. Look for a long text that is "
    "merged or copied over many rows."
)
UNREADABLE = (
    "The workbook is damaged, has a password, or is not a spreadsheet. "
    "Open it, and save a copy as xlsx with no password."
)


@dataclass(frozen=True)
class Sheet:
    name: str  # empty for CSV
    rows: list[list[str]]
    hidden: bool = False
    spans: Sequence[Sequence[int]] = ()  # cells merged across: row, first and last column
    drops: Sequence[Sequence[int]] = ()  # cells merged downward: column, first and last row
    formatting_is_read: bool = False  # If not, the fields below are empty.
    struck: Sequence[tuple[int, int, str]] = ()  # row, column, and the text that is not struck
    fills: Sequence[tuple[int, int, str]] = ()  # row, column, and a hex color
    hidden_rows: Sequence[int] = ()
    hidden_columns: Sequence[int] = ()

    def cell(self, row: int, column: int) -> str:
        return self.rows[row][column] if column < len(self.rows[row]) else ""

    @cached_property
    def width(self) -> int:
        return max(map(len, self.rows), default=0)

    @property
    def is_empty(self) -> bool:
        return not any(map(any, self.rows))

    @cached_property
    def turned(self) -> "Sheet":
        """Return this sheet with its rows and columns swapped."""
        if self.width * len(self.rows) > MOST_CELLS:
            raise BadFile(TOO_MANY_CELLS)
        rows = list(map(list, zip_longest(*self.rows, fillvalue="")))
        return replace(
            self,
            rows=rows,
            spans=self.drops,
            drops=self.spans,
            struck=[(column, row, rest) for row, column, rest in self.struck],
            fills=[(column, row, color) for row, column, color in self.fills],
            hidden_rows=self.hidden_columns,
            hidden_columns=self.hidden_rows,
        )

    @cached_property
    def colors(self) -> dict[tuple[int, int], str]:
        return {(row, column): color for row, column, color in self.fills}

    @cached_property
    def unstruck_text(self) -> dict[tuple[int, int], str]:
        """Return the remaining text of each cell that is partly or wholly struck through."""
        return {(row, column): _tidy_lines(rest) for row, column, rest in self.struck}

    def is_row_hidden(self, row: int) -> bool:
        return row in self._hidden_rows

    @cached_property
    def _hidden_rows(self) -> set[int]:
        return set(self.hidden_rows)

    def is_shaded(self, column: int, rows: Iterable[int]) -> bool:
        """Return whether one color runs down a column, as on a weekend, whatever its cells say."""
        empty = [self.colors.get((row, column)) for row in rows if not self.cell(row, column)]
        under_text = (
            self.colors.get((row, column))
            for row in range(len(self.rows))
            if self.cell(row, column)
        )
        return len(set(empty)) == 1 and None not in empty and empty[0] in under_text

    def above(self, row: int | None) -> "Sheet":
        return self if row is None else replace(self, rows=self.rows[:row])

    def stored(self) -> dict[str, object]:
        return {field.name: getattr(self, field.name) for field in fields(self)}


def read_path(path: Path) -> list[Sheet]:
    try:
        with path.open("rb") as file:
            return read_file(file)
    except OSError as error:
        raise BadFile(f"{path} cannot be read: {error.strerror}.") from None


def read_file(file: IO[bytes]) -> list[Sheet]:
    data = file.read(LARGEST_FILE + 1)
    if len(data) > LARGEST_FILE:
        raise BadFile(f"The file is larger than {LARGEST_FILE // 1_000_000} MB.")
    if data.startswith((ZIP, OLD_EXCEL)):
        return _read_workbook(data)
    # If the library ranks the encodings, it mistakes UTF-8 with a “✓” for Windows-1252.
    readings = from_bytes(data, cp_isolation=ENCODINGS, threshold=inf)
    text = min(readings, key=lambda reading: ENCODINGS.index(reading.encoding), default=None)
    if text is None:
        raise BadFile("The file is not a spreadsheet or text. Save it as xlsx, and try again.")
    return read_text(str(text))


def read_text(text: str) -> list[Sheet]:
    def cells_at_the_top(delimiter: str) -> int:
        return sum(map(len, islice(_records(text, delimiter, strict=False), 50)))

    if text.lstrip()[:15].upper() == "BEGIN:VCALENDAR":
        raise BadFile(
            "This is a calendar file (.ics), which ShiftSwap cannot read. "
            "Export the schedule as xlsx or CSV instead."
        )
    delimiter = max("\t;,|", key=cells_at_the_top)
    return [Sheet("", _tidied(_records(text, delimiter, strict=True)))]


def _records(text: str, delimiter: str, *, strict: bool) -> Iterator[list[str]]:
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict
    )
    number = 1
    try:
        for cells in reader:
            yield cells
            number += 1
    except csv.Error as error:
        raise BadFile(f"Row {number} is not valid CSV ({error}). Check its quotes.") from None


def _read_workbook(data: bytes) -> list[Sheet]:
    if data.startswith(ZIP) and _unpacked_size(data) > LARGEST_UNPACKED:
        raise BadFile(f"The workbook unpacks to more than {LARGEST_UNPACKED // 1_000_000} MB.")
    command = [sys.executable, "-P", unpack.__file__, str(MOST_CELLS), str(MOST_TEXT)]
    try:
        process = subprocess.run(
            command, input=data, capture_output=True, timeout=SECONDS_TO_UNPACK
        )
    except subprocess.TimeoutExpired:
        raise BadFile(f"The workbook takes over {SECONDS_TO_UNPACK} seconds to open.") from None
    if re.search(b"memory allocation|MemoryError", process.stderr):
        raise BadFile(f"{TOO_MANY_CELLS} Or else it has a long text copied into many cells.")
    if process.returncode == unpack.TOO_LONG:
        raise BadFile(TOO_MUCH_TEXT)
    if process.returncode == unpack.TOO_LARGE or b"Cell limit exceeded" in process.stderr:
        raise BadFile(TOO_MANY_CELLS)
    if process.returncode:
        raise BadFile(UNREADABLE)
    *sheets, formatting = map(json.loads, process.stdout.splitlines())
    return [
        Sheet(
            **sheet | {"name": tidy(sheet["name"]), "rows": _tidied(sheet["rows"])},
            **formatting.get(sheet["name"], {}),
        )
        for sheet in sheets
    ]


def _unpacked_size(data: bytes) -> int:
    try:
        return sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist())
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise BadFile(UNREADABLE) from None


def _tidied(records: Iterable[list[str]]) -> list[list[str]]:
    rows: list[list[str]] = []
    count = 0
    for cells in records:
        count += len(cells)
        if len(rows) >= MOST_ROWS:
            raise BadFile(f"The file has more than {MOST_ROWS:,} rows.")
        if count > MOST_CELLS:
            raise BadFile(TOO_MANY_CELLS)
        rows.append([cell and _tidy_lines(cell) for cell in cells])
    return rows


def _tidy_lines(cell: str) -> str:
    """Tidy each line of a cell.

    Line breaks are kept, since a cell may have a time on one line and a job on the next.
    """
    return "\n".join(filter(None, map(tidy, cell.splitlines())))
