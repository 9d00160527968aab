"""This module asks the scheduler about whatever a grid's layout leaves open."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile
from typing import NamedTuple

from claims.rules.kinds import ON_CALL
from claims.sheets.cells.kinds import kind_mentioned
from claims.sheets.cells.meanings import NOT_WORK
from claims.sheets.files.workbook import Sheet
from claims.sheets.interview import About, Interview, Question, column_letters, one_of
from claims.sheets.layout.days import Label
from claims.sheets.layout.headers import labels_over
from claims.sheets.layout.model import ColumnKind, Layout, RowKind, Shape
from claims.sheets.readers.table import is_figure


class Under(NamedTuple):
    """This is what a row's headings say about its shifts."""

    ignored_heading: str = ""  # set if the rows under it are not read
    kind: str = ""


@dataclass
class Doubts:
    sheet: Sheet
    layout: Layout
    interview: Interview

    def column(self, column: int, rows: Sequence[int]) -> str:
        return column_in_words(self.sheet, self.layout, column, rows)

    def not_a_day_message(self, column: int, rows: Sequence[int]) -> str:
        return f"It has a cell in {self.column(column, rows)}, which is not a day."

    def account_for_columns(self, rows: Sequence[int]) -> None:
        layout = self.layout
        for column, why in layout.column_skip_reasons.items():
            self.interview.notes.append(f"Skipped {self.column(column, rows)}: {why}.")
        for column in layout.columns_that_are(ColumnKind.UNSURE):
            entries = layout.rows_that_are(RowKind.ENTRY)
            cells = {index: cell for index in entries if (cell := self.sheet.cell(index, column))}
            worded = min(cells, key=lambda index: is_figure(cells[index]))
            place = self.interview.place(worded + 1)
            prompt = f"{place}: {self.not_a_day_message(column, rows)} What is that?"
            label = labels_over(self.sheet, rows, [column]).get(column, Label(""))
            a_day = "A day" if label.day else "A day. I will retype its heading"
            if label.day and label.is_a_bare_number:
                prompt = (
                    f"Is {self.column(column, rows)} a day, or something else, such as a total?"
                )
            ask_to_point(
                self.interview,
                layout.key_of_column(column),
                prompt,
                [
                    (ColumnKind.DAY, a_day),
                    (ColumnKind.SAME_DAY, "More shifts for the previous day"),
                    (ColumnKind.NAME, "Names, for the days after it"),
                    (ColumnKind.IGNORED, "Nothing. Ignore it"),
                ],
            )

    def under_heading(self, headings: Sequence[str]) -> Under:
        """Ask about a heading such as ON CALL, and about each heading nested under it."""
        headings = list(dropwhile(lambda heading: not NOT_WORK.search(heading), headings))
        if not (heading := " / ".join(dict.fromkeys(filter(None, headings)))[:60]):
            return Under()
        choices = [("yes", "Yes"), ("no", "No, ignore them")]
        if kind_mentioned(heading) == ON_CALL:
            choices.insert(0, (ON_CALL, "They are on-call shifts"))
        question = Question(
            About.LAYOUT,
            f"under {heading.casefold()}",
            f"Are the hours under “{heading}” shifts to be worked?",
            choices=choices,
        )
        answer = self.interview.ask_and_remember(question, one_of(*dict(choices)))
        if answer == ON_CALL:
            return Under(kind=ON_CALL)
        return Under() if answer == "yes" else Under(ignored_heading=heading)

    def ask_whose_row(self, index: int, above: str) -> None:
        continues_choice = [(RowKind.CONTINUES, f"{above}, from the row above")] if above else []
        ask_to_point(
            self.interview,
            self.layout.key_of_row(index),
            f"{self.interview.place(index + 1)}: The name is missing. Who works these shifts?",
            [*continues_choice, (RowKind.IGNORED, "Nobody. Ignore these shifts")],
        )


def column_in_words(sheet: Sheet, layout: Layout, column: int, headings: Sequence[int]) -> str:
    heading = next(filter(None, (sheet.cell(row, column) for row in reversed(headings))), "")
    is_turned = layout.shape == Shape.DOWN
    kind, place = ("row", str(column + 1)) if is_turned else ("column", column_letters(column + 1))
    return f"the {kind} “{heading[:40]}”" if heading else f"a {kind} with no heading ({place})"


def ask_to_point(
    interview: Interview,
    key: str,
    prompt: str,
    choices: Sequence[tuple[str, str]],
    flag: str = "",
) -> None:
    """Ask the scheduler what a row or a column is.

    An answer changes the layout, so a question that is still being asked is still open.
    """
    kind, _, subject = key.partition(":")
    interview.asked[key] = Question(About(kind), subject, prompt, flag, choices)
