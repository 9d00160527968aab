"""This module treats formatting like any code: it means nothing until the scheduler explains it."""

import re
from collections.abc import Iterable, Sequence
from colorsys import rgb_to_hls
from enum import StrEnum, auto
from functools import lru_cache

from claims.sheets.files.workbook import Sheet
from claims.sheets.interview import About, Interview, Question, column_letters, one_of

EMPTY = "empty cell"  # the code that stands for an empty cell
IGNORE, READ = "ignore", "read"
NOT_READ = "Colors, crossed-out text and hidden rows were not read from this file."
_COLORED = re.compile(r"(\w+) cell #([0-9a-f]{6})", re.I)
# Each name applies to the hues below its number of degrees.
_HUES = {15: "red", 42: "orange", 70: "yellow", 170: "green", 255: "blue", 290: "purple"}
_HUES |= {345: "pink", 361: "red"}


class Format(StrEnum):
    STRUCK = auto()
    HIDDEN_ROWS = "hidden rows"
    HIDDEN_COLUMNS = "hidden columns"


@lru_cache(maxsize=1000)
def code_for_color(color: str) -> str:
    hue, light, saturation = rgb_to_hls(*(part / 255 for part in bytes.fromhex(color)))
    name = next(name for limit, name in _HUES.items() if hue * 360 < limit)
    return f"{'black' if light < 0.1 else 'gray' if saturation < 0.1 else name} cell #{color}"


def describe_empty(code: str) -> str:
    """Describe a code that stands for an empty cell, or return "" for any other code."""
    if colored := _COLORED.fullmatch(code):
        return f"an empty {colored[1]} cell (#{colored[2].upper()})"
    return f"an {EMPTY}" if code.casefold() == EMPTY else ""


class Formatting:
    """This class asks about each kind of formatting when it first affects a shift."""

    def __init__(self, sheet: Sheet, interview: Interview, *, is_turned: bool) -> None:
        self.sheet, self.interview, self.is_turned = sheet, interview, is_turned
        self._hidden_columns = set(sheet.hidden_columns)
        self._is_read: dict[Format, bool] = {}

    def cell(self, row: int, column: int) -> str:
        """Return the cell's text, without any struck-through text that is to be ignored."""
        rest = self.sheet.unstruck_text.get((row, column))
        if rest is None or self._should_read(Format.STRUCK, row, column):
            return self.sheet.cell(row, column)
        return rest

    def color_code(self, row: int, column: int) -> str:
        color = self.sheet.colors.get((row, column))
        return code_for_color(color) if color else ""

    def shading(self, rows: Sequence[int], columns: Iterable[int]) -> set[str]:
        """Return the codes of colors that only shade whole days, and so set nobody apart."""
        shading, marks = set[str](), set[str]()
        for column in columns if self.sheet.fills else ():
            empty = (row for row in rows if not self.sheet.cell(row, column))
            codes = {self.color_code(row, column) for row in empty}
            (shading if self.sheet.is_shaded(column, rows) else marks).update(codes)
        return {
            code for code in shading - marks if not self.interview.knows(About.CODE, code.lower())
        }

    def strikes_out(self, row: int, columns: Iterable[int]) -> bool:
        return any(
            self.sheet.cell(row, column) and not self.cell(row, column) for column in columns
        )

    def hides_row(self, row: int) -> bool:
        return self.sheet.is_row_hidden(row) and not self._should_read(
            self._hidden_formats[0], row, 0
        )

    def hides_column(self, column: int) -> bool:
        return column in self._hidden_columns and not self._should_read(
            self._hidden_formats[1], 0, column
        )

    def question_about(self, row: int, column: int) -> Question | None:
        """Return the question, open or answered, that kept this cell from being read."""
        applies = {
            self._hidden_formats[0]: self.sheet.is_row_hidden(row),
            self._hidden_formats[1]: column in self._hidden_columns,
            Format.STRUCK: self.sheet.unstruck_text.get((row, column)) == "",
        }
        unread = (kind for kind in applies if applies[kind] and self._is_read.get(kind) is False)
        return next((self.interview.asked[f"{About.FORMAT}:{kind}"] for kind in unread), None)

    @property
    def _hidden_formats(self) -> list[Format]:
        """Return what a hidden row and a hidden column correspond to in the sheet as saved."""
        return [Format.HIDDEN_ROWS, Format.HIDDEN_COLUMNS][:: -1 if self.is_turned else 1]

    def _should_read(self, kind: Format, row: int, column: int) -> bool:
        if kind not in self._is_read:
            row, column = (column, row) if self.is_turned else (row, column)
            question = _question(kind, row + 1, column_letters(column + 1))
            question.row = (column if self.is_turned else row) + 1
            answer = self.interview.ask_and_remember(question, one_of(IGNORE, READ))
            self._is_read[kind] = answer == READ
        return self._is_read[kind]


def _question(kind: Format, row: int, column: str) -> Question:
    prompts = {
        Format.STRUCK: f"Cell {column}{row} is crossed out. Is crossed-out text",
        Format.HIDDEN_ROWS: f"Row {row} is hidden. Are hidden rows",
        Format.HIDDEN_COLUMNS: f"Column {column} is hidden. Are hidden columns",
    }
    no = "No, leave it out" if kind == Format.STRUCK else "No, leave them out"
    prompt = f"{prompts[kind]} part of the schedule?"
    return Question(About.FORMAT, kind, prompt, choices=[(IGNORE, no), (READ, "Yes")])
