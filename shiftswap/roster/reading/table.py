"""A CSV file as rows of named cells, whatever a spreadsheet put above or between them."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import IO

from shiftswap.staff.names import tidy
from shiftswap.staff.refusals import Refusal

LARGEST_FILE = 5_000_000
MOST_ROWS = 50_000
MOST_TITLE_ROWS = 30

Headings = Mapping[str, Sequence[str]]


class BadRows(Refusal):
    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        super().__init__("\n".join(["Nothing was changed. Fix these rows and try again:", *lines]))


@dataclass
class Problems:
    """Gathers every bad row, so that she can mend the file in one go."""

    found: list[tuple[int, str]] = field(default_factory=list)

    @contextmanager
    def in_row(self, number: int) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            self.found.append((number, str(refusal)))

    def refuse_if_any(self) -> None:
        if self.found:
            raise BadRows([f"Row {number}: {cause}" for number, cause in sorted(self.found)])


@dataclass(frozen=True)
class Row:
    number: int  # as a spreadsheet shows it
    cells: Mapping[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")


def read_path(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return read_file(file)
    except OSError as error:
        raise Refusal(f"{path} cannot be read: {error.strerror}.") from None


def read_file(file: IO[bytes]) -> str:
    data = file.read(LARGEST_FILE + 1)
    if len(data) > LARGEST_FILE:
        raise Refusal(f"The file is larger than {LARGEST_FILE // 1_000_000} MB.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Refusal("The file is not UTF-8 text. Save it as “CSV UTF-8” and try again.") from None


def read_table(
    text: str, headings: Headings, required: Sequence[str], problems: Problems
) -> list[Row]:
    delimiter, header_number, columns = _find_header(text, headings, required)
    rows = []
    for number, cells in islice(_lines(text, delimiter, strict=True), header_number, None):
        if number > MOST_ROWS:
            raise Refusal(f"The file has more than {MOST_ROWS:,} rows.")
        if not any(cells) or _columns(cells, headings) == columns:
            continue
        with problems.in_row(number):
            if any(cells[len(columns) :]):
                raise Refusal("It has more cells than there are headings. Is a comma unquoted?")
            rows.append(Row(number, dict(zip(columns, cells, strict=False))))
    if not rows and not problems.found:
        raise Refusal("The file has headings but no rows.")
    return rows


def _find_header(
    text: str, headings: Headings, required: Sequence[str]
) -> tuple[str, int, list[str]]:
    fewest_missing = list(required)
    for delimiter in ",;\t":
        for number, cells in islice(_lines(text, delimiter, strict=False), MOST_TITLE_ROWS):
            columns = _columns(cells, headings)
            missing = [column for column in required if column not in columns]
            if missing:
                fewest_missing = min(fewest_missing, missing, key=len)
            elif twice := [column for column in headings if columns.count(column) > 1]:
                raise Refusal(f"Row {number} has two columns for the {twice[0]}. Keep one.")
            else:
                return delimiter, number, columns
    raise Refusal(
        f"The file needs a row of headings with {', '.join(required)}. "
        f"Not found: {', '.join(fewest_missing)}."
    )


def _columns(cells: Sequence[str], headings: Headings) -> list[str]:
    """Which of our columns each cell names, or an empty string."""
    column_for = {heading: column for column in headings for heading in headings[column]}
    return [column_for.get(re.sub(r"[\W_]+", " ", cell).strip().lower(), "") for cell in cells]


def _lines(text: str, delimiter: str, *, strict: bool) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict
    )
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            yield number, [tidy(cell) for cell in cells]
    except csv.Error as error:
        raise Refusal(f"Row {number + 1} is not valid CSV ({error}). Check its quotes.") from None
