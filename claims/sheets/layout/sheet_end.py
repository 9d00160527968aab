"""This module finds, in the next file, the row from which the rest of a sheet is ignored."""

import re

from claims.sheets.cells.meanings import PLAIN_WORDS
from claims.sheets.files.workbook import Sheet
from claims.sheets.interview import About, Question
from claims.sheets.layout.days import label_of, without_dates
from claims.sheets.layout.guess_columns import KnownNamesAndCodes
from claims.sheets.layout.headers import HeaderSearch
from claims.sheets.layout.model import DAY_COLUMNS, END, Layout, RowKind, Shape

UNMARKED = "(unmarked)"  # The row had no words by which to find it again.
MOST_CHOICES = 5


def end_label(sheet: Sheet, row: int, known: KnownNamesAndCodes) -> str:
    """Return a label by which to find this row in the next file, or "" if it has none.

    Only ordinary words are usable, since a name, a date or a shift may begin any row of the next
    file.
    """
    first = next(filter(None, sheet.rows[row]), "")
    words = without_dates(first)[:60]
    if not re.search(r"\w{4}", words) or label_of(first):
        return ""
    if known.is_someone(first) or known.is_code(first) or first.casefold() in PLAIN_WORDS:
        return ""
    return f"{words} (column {sheet.rows[row].index(first) + 1})"


def question_about_the_end(
    sheet: Sheet, layout: Layout, ends_at: str, matches: list[int], known: KnownNamesAndCodes
) -> Question | None:
    """Return a question about where the schedule ends, unless the remembered end is certain.

    `matches` lists the rows that have the remembered label.
    """
    if ends_at == UNMARKED:
        rows, why = [], "That row has no heading by which to find it again."
    elif len(matches) > 1:
        rows, why = matches, "This sheet has more than one row like it."
    elif matches and _dates_in(sheet, layout) - _dates_in(sheet.above(matches[0]), layout):
        rows, why = matches, "This sheet has more dates below that row."
    elif matches and (name := _name_only_below(sheet, matches[0], known)):
        rows, why = matches, f"In this sheet, {name} is only below that row."
    elif not matches and (rows := _breaks_in_what_is_read(layout)):
        why = "This sheet does not have that row."
    else:
        return None
    choices = [
        (str(row + 1), f"Ignore from row {row + 1} down ({_first_words(sheet, row)})")
        for row in rows[:MOST_CHOICES]
    ]
    return Question(
        About.LAYOUT,
        END.partition(":")[2],
        f"Last time, you ignored everything from one row down. {why} Where does the schedule end?",
        f"--answer {END}=ROW, for the first row to ignore, or --answer {END}=none",
        choices=[*choices, ("none", "Read the whole sheet")],
        hint="Or tap the first row to ignore in your sheet.",
        needs_own_answer=True,
    )


def _first_words(sheet: Sheet, row: int) -> str:
    return next(filter(None, sheet.rows[row]), "an empty row")[:40]


def _name_only_below(sheet: Sheet, end: int, known: KnownNamesAndCodes) -> str:
    above = "\n".join(cell for cells in sheet.rows[:end] for cell in cells)
    below = dict.fromkeys(cell for cells in sheet.rows[end:] for cell in cells[:3] if cell)
    return next((cell for cell in below if known.is_someone(cell) and cell not in above), "")


def _dates_in(sheet: Sheet, layout: Layout) -> set[str]:
    if layout.shape == Shape.LIST:
        return set()
    headers = HeaderSearch(layout.oriented(sheet), {}, in_any_language=True).all()
    return {label.text for header in headers for label in header.labels.values()}


def _breaks_in_what_is_read(layout: Layout) -> list[int]:
    """Return the rows that may now mark the end: unread rows with shifts above and below."""
    if layout.shape == Shape.DOWN:
        read = set(layout.columns_that_are(*DAY_COLUMNS))
    else:
        read = set(layout.rows_that_are(RowKind.ENTRY, RowKind.CONTINUES))
    between = range(min(read, default=0), max(read, default=0))
    return [row for row in between if row not in read]
