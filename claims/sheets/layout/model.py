"""A layout says what each row and column of a sheet is.

A guess proposes the layout, and the scheduler corrects it by pointing at rows and columns. A sheet
whose dates run down is turned first, so that in a layout the dates always run across.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from typing import TypeVar

from claims.sheets.files.workbook import Sheet
from claims.sheets.interview import About, Interview, Question

Kind = TypeVar("Kind", bound=StrEnum)
SHAPE, HOLDS = f"{About.LAYOUT}:shape", f"{About.LAYOUT}:holds"
END = f"{About.LAYOUT}:end"  # the number of the first row that is not part of the schedule
WHOSE = f"{About.LAYOUT}:whose"  # the name of the person who works every shift in the sheet
AS_ASKED = "as you asked"


class Shape(StrEnum):
    ACROSS = auto()
    DOWN = auto()
    LIST = auto()  # each row has a date of its own


class Holds(StrEnum):
    """A grid's day cells contain either shifts or people's names."""

    SHIFTS = auto()
    NAMES = auto()


class RowKind(StrEnum):
    HEADINGS = auto()  # in a grid, the dates
    ENTRY = auto()
    CONTINUES = auto()  # more of the entry above
    PEOPLE = auto()  # only as a pointing: this row and those below it are entries
    SECTION = auto()
    IGNORED = auto()
    UNSURE = auto()


class ColumnKind(StrEnum):
    NAME = "name"  # or the assignment, in a grid whose cells contain names
    FIRST_NAME = "first name"
    LAST_NAME = "last name"
    ROLE = "role"
    EMPLOYEE_ID = "employee id"
    IGNORED = "ignored"
    UNSURE = "unsure"
    BAND = "band"  # such as D or N, which says what the row's marks mean
    # In a grid
    DAY = "day"
    SAME_DAY = "same day"  # the same day as the previous column, such as its night shift
    BESIDE = "beside"  # more about the previous cell: its end time, or the job
    # In a list
    DATE = "date"
    END_DATE = "end date"
    START = "start"
    END = "end"
    SHIFT = "shift"
    TYPE = "type"
    KIND = "kind"
    NOTES = "notes"
    UNIT = "unit"
    PHONE = "phone"
    ACCESS = "access"
    HIRE_DATE = "hire date"
    EMPLOYMENT = "employment"
    FTE = "fte"
    TAKES_SHIFTS = "takes shifts"
    TAKES_NO_SHIFTS = "does not take shifts"
    PRECEPTOR = "preceptor"
    ORIENTING_UNTIL = "orienting until"


NAME_COLUMNS = {ColumnKind.NAME, ColumnKind.FIRST_NAME, ColumnKind.LAST_NAME}
DAY_COLUMNS = {ColumnKind.DAY, ColumnKind.SAME_DAY, ColumnKind.BESIDE}
_REPEATABLE = {*DAY_COLUMNS, ColumnKind.IGNORED, ColumnKind.UNSURE}


@dataclass(frozen=True)
class Layout:
    """A layout gives the kind of each row and column. Any that it omits are ignored."""

    shape: Shape
    holds: Holds = Holds.SHIFTS
    rows: Mapping[int, RowKind] = field(default_factory=dict)
    columns: Mapping[int, ColumnKind] = field(default_factory=dict)
    # These say why a row or column is skipped, where that is worth a note.
    row_skip_reasons: Mapping[int, str] = field(default_factory=dict)
    column_skip_reasons: Mapping[int, str] = field(default_factory=dict)

    def oriented(self, sheet: Sheet) -> Sheet:
        """Return the sheet as this layout sees it: turned, if its dates run down."""
        return sheet.turned if self.shape == Shape.DOWN else sheet

    def rows_that_are(self, *kinds: RowKind) -> list[int]:
        return sorted(index for index, kind in self.rows.items() if kind in kinds)

    def columns_that_are(self, *kinds: ColumnKind) -> list[int]:
        return sorted(index for index, kind in self.columns.items() if kind in kinds)

    def key_of_row(self, index: int) -> str:
        """Return the key of the answer in which the scheduler says what this row is."""
        return f"{About.COLUMN if self.shape == Shape.DOWN else About.ROW}:{index + 1}"

    def key_of_column(self, index: int) -> str:
        return f"{About.ROW if self.shape == Shape.DOWN else About.COLUMN}:{index + 1}"


@dataclass(frozen=True)
class Pointings:
    """Pointings are the part of a layout that the scheduler has specified."""

    shape: Shape
    holds: Holds | None = None
    rows: Mapping[int, RowKind] = field(default_factory=dict)
    columns: Mapping[int, ColumnKind] = field(default_factory=dict)
    whose: str = ""

    @classmethod
    def among(cls, answers: Mapping[str, str], shape: Shape, sheet: Sheet) -> "Pointings":
        """Return the pointings in `answers` that make sense for this shape.

        `sheet` is the sheet as it was saved, before any turning.
        """
        axes = [(About.ROW, len(sheet.rows)), (About.COLUMN, sheet.width)]
        rows, columns = reversed(axes) if shape == Shape.DOWN else axes
        return cls(
            shape,
            member_named(Holds, answers.get(HOLDS)),
            dict(_pointings_on_axis(answers, *rows, RowKind)),
            dict(_pointings_on_axis(answers, *columns, ColumnKind)),
            answers.get(WHOSE, ""),
        )

    def over(self, older: "Pointings") -> "Pointings":
        """Return these pointings merged with `older`, with these taking precedence."""
        rows, columns = {**older.rows, **self.rows}, self.correct(older.columns)
        return Pointings(self.shape, self.holds or older.holds, rows, columns, self.whose)

    def correct(self, guessed: Mapping[int, ColumnKind]) -> dict[int, ColumnKind]:
        """Return the guessed columns with the scheduler's corrections applied.

        For example, a column that the scheduler marks as the names replaces any column that was
        guessed to be the names.
        """
        taken = set(self.columns.values()) - _REPEATABLE
        if ColumnKind.NAME in taken:
            taken |= NAME_COLUMNS
        elif taken & NAME_COLUMNS:
            taken.add(ColumnKind.NAME)
        return {column: kind for column, kind in guessed.items() if kind not in taken} | {
            **self.columns
        }


def ask_whose_schedule(interview: Interview) -> str:
    question = Question(
        About.LAYOUT,
        WHOSE.partition(":")[2],
        "No column was found for the name. Whose shifts are these?",
        "--person NAME, or else mark the names on the preview page and use --layout",
        hint="If the sheet does have names, tap their column instead.",
    )
    return interview.require_answer(question, str)


def member_named(kinds: type[Kind], answer: object) -> Kind | None:
    return next((kind for kind in kinds if kind == answer and kind != "unsure"), None)


def _pointings_on_axis(
    answers: Mapping[str, str], axis: About, count: int, kinds: type[Kind]
) -> Iterator[tuple[int, Kind]]:
    for key, answer in answers.items():
        found, kind = re.fullmatch(rf"{axis}:([0-9]{{1,7}})", key), member_named(kinds, answer)
        if found and kind and 0 < int(found[1]) <= count:
            yield int(found[1]) - 1, kind


def cell_key(row: int, column: int) -> str:
    return f"{About.CELL}:{row + 1}.{column + 1}"


def retyped_cells(sheet: Sheet, answers: Mapping[str, str]) -> dict[tuple[int, int], str]:
    """Return the cells that the scheduler has retyped, by row and column.

    Each answer starts with "=", so that the new text can be empty.
    """
    retyped = {}
    for key, answer in answers.items():
        if found := re.fullmatch(rf"{About.CELL}:([0-9]{{1,7}})\.([0-9]{{1,7}})", key):
            row, column = int(found[1]) - 1, int(found[2]) - 1
            if 0 <= row < len(sheet.rows) and 0 <= column < sheet.width:
                retyped[row, column] = answer.removeprefix("=").strip()
    return retyped


def as_retyped(sheet: Sheet, answers: Mapping[str, str]) -> Sheet:
    rows, retyped = list(sheet.rows), retyped_cells(sheet, answers)
    for (row, column), text in retyped.items():
        rows[row] = [*rows[row], *[""] * (column + 1 - len(rows[row]))]
        rows[row][column] = text
    struck, fills = (
        [cell for cell in cells if tuple(cell[:2]) not in retyped]
        for cells in (sheet.struck, sheet.fills)
    )
    return replace(sheet, rows=rows, struck=struck, fills=fills)
