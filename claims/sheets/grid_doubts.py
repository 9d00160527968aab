"""What a grid's layout leaves open, put to her as questions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from claims.sheets.interview import About, Interview, Question, column_letters, one_of
from claims.sheets.layout import ColumnKind, Layout, RowKind, Shape
from claims.sheets.table import is_figure
from claims.sheets.workbook import Sheet

BY_POINTING = "--layout FILE, saved from the preview page"
_NOT_WORK = re.compile(
    r"\b(on[- ]?call|standby|off|leave|vacation|pto|requests?|requested)\b", re.I
)


@dataclass
class Doubts:
    sheet: Sheet
    layout: Layout
    interview: Interview

    def _column(self, at: int, rows: Sequence[int]) -> str:
        return column_in_words(self.sheet, self.layout, at, rows)

    def is_no_day(self, at: int, rows: Sequence[int]) -> str:
        return f"It has a cell in {self._column(at, rows)}, which is not a day."

    def account_for_columns(self, rows: Sequence[int]) -> None:
        layout = self.layout
        for at, why in layout.why_column.items():
            self.interview.notes.append(f"Skipped {self._column(at, rows)}: {why}.")
        for at in layout.columns_that_are(ColumnKind.UNSURE):
            entries = layout.rows_that_are(RowKind.ENTRY)
            worded = next(one for one in entries if not is_figure(self.sheet.cell(one, at)))
            ask_to_point(
                self.interview,
                layout.key_of_column(at),
                f"{self.interview.place(worded + 1)}: {self.is_no_day(at, rows)} What is that?",
                [
                    (ColumnKind.DAY, "A day. I will retype its heading."),
                    (ColumnKind.SAME_DAY, "More shifts of the day before"),
                    (ColumnKind.NAME, "Names, for the days after it"),
                    (ColumnKind.IGNORED, "Nothing: ignore it"),
                ],
            )

    def is_worked(self, heading: str) -> bool:
        if not _NOT_WORK.search(heading):
            return True
        question = Question(
            About.LAYOUT,
            f"under {heading.casefold()[:60]}",
            f"Are the hours under “{heading[:60]}” shifts to be worked?",
            "",
            choices=[("yes", "Yes"), ("no", "No: ignore them")],
            default="" if self.interview.on_a_page else "yes",
        )
        return self.interview.ask_for_good(question, one_of("yes", "no")) != "no"

    def ask_whose(self, index: int, above: str) -> None:
        hers = [(RowKind.CONTINUES, f"More of {above}'s")] if above else []
        ask_to_point(
            self.interview,
            self.layout.key_of_row(index),
            f"{self.interview.place(index + 1)}: The name is missing. Whose shifts are those?",
            [*hers, (RowKind.IGNORED, "Nobody's: ignore them")],
        )


def column_in_words(sheet: Sheet, layout: Layout, at: int, headings: Sequence[int]) -> str:
    heading = next(filter(None, (sheet.cell(one, at) for one in reversed(headings))), "")
    is_turned = layout.shape == Shape.DOWN
    kind, place = ("row", str(at + 1)) if is_turned else ("column", column_letters(at + 1))
    return f"the {kind} “{heading[:40]}”" if heading else f"a {kind} with no heading ({place})"


def ask_to_point(
    interview: Interview,
    key: str,
    prompt: str,
    choices: Sequence[tuple[str, str]],
    flag: str = BY_POINTING,
) -> None:
    """Her answer changes the layout, so one that is still asked is still open."""
    kind, _, subject = key.partition(":")
    interview.asked[key] = Question(About(kind), subject, prompt, flag, choices)
