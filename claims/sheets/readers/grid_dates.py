"""This module works out the dates of each block of a grid.

A later block may repeat the dates above it, or continue from them.
"""

import re
from collections.abc import Collection, Sequence
from datetime import date, timedelta

from claims.sheets.cells.bands import names_time_of_day
from claims.sheets.files.workbook import Sheet
from claims.sheets.interview import Interview
from claims.sheets.layout.days import (
    Label,
    ask_first_day,
    dates_after,
    dates_among,
    dates_of,
    dates_under,
    names_a_month,
    names_a_period,
)
from claims.sheets.readers.sections import USUAL_ROLES, role_in
from claims.staff.fingerprints import fingerprint

DAY = timedelta(days=1)


class GridDates:
    def __init__(self, sheet: Sheet, first_headings: Sequence[int], interview: Interview) -> None:
        self.sheet, self.interview = sheet, interview
        self.title = _title(sheet, first_headings)
        self.subject = fingerprint(sheet.rows)
        self._blocks: list[list[date]] = []
        self._marked: set[tuple[str, str]] = set()

    def of(
        self, top: int, labels: dict[int, Label], filled: Collection[tuple[str, int]]
    ) -> dict[int, date]:
        """Return the dates of a block, by column.

        `filled` has the person's name and the column of each cell that is not empty.
        """
        columns, in_use = list(labels), {column for _, column in filled}
        # A month's template has 31 columns, whatever the month.
        last, spare = labels[columns[-1]], list[int]()
        while last.day == 31 and not last.month and len(columns) > 1:
            if (labels[columns[-1]].day or 0) < 29 or columns[-1] in in_use:
                break
            spare.insert(0, columns.pop())
        # With day numbers, a person may appear in two sections, but not on the same day.
        marked = {
            (name, labels[column].text if last.day else "")
            for name, column in filled
            if column in labels
        }
        dates = self._dates(
            top, [labels[column] for column in columns], bool(marked & self._marked)
        )
        self._marked |= marked
        found = dict(zip(columns, dates, strict=True))
        later = ((column, dates[-1] + offset * DAY) for offset, column in enumerate(spare, 1))
        found |= {column: day for column, day in later if labels[column].fits(day)}
        self._blocks.append(list(found.values()))
        return found

    def _dates(self, top: int, days: list[Label], repeats_someone: bool) -> list[date]:
        first, heading = days[0], self._heading_above(top)
        if not self._blocks or first.year:
            interview = Interview() if self._blocks else self.interview
            return dates_of(days, self.title, self.subject, interview)
        earlier = self._blocks[-1]
        if first.day and not first.month and names_a_month(heading):
            return dates_under(days, heading, earlier[0])
        repeated = next(filter(None, (dates_among(days, run) for run in self._blocks[::-1])), [])
        if repeated and (first.month or not (repeats_someone or _may_be_a_period(heading))):
            return repeated
        if not repeated and not (first.is_a_bare_number and first.fits(earlier[0])):
            return dates_after(days, earlier[0])
        period = "month" if first.day else "week"
        starts = f"{self.interview.place(top + 1)} starts another {period}, or section. "
        subject = f"{self.subject}/{top}/{earlier[0]}"
        return ask_first_day(days, subject, self.interview, later=starts, title=heading)

    def _heading_above(self, top: int) -> str:
        """Return the text of the nearest filled row above, if that row has only one filled cell."""
        above = (list(filter(None, self.sheet.rows[index])) for index in reversed(range(top)))
        nearest = next(filter(None, above), [])
        return nearest[0] if len(nearest) == 1 else ""


def _may_be_a_period(heading: str) -> bool:
    """Return whether a heading may name a period, such as a month.

    A month in another language looks like any other heading.
    """
    if names_a_period(heading) or re.search(r"\b20\d\d\b", heading):
        return True
    return bool(heading) and not names_time_of_day(heading) and not role_in(heading, USUAL_ROLES)


def _title(sheet: Sheet, headings: Sequence[int]) -> str:
    """Return the sheet's name, the text above the first dates, and any month beside them."""
    above = (cell for cells in sheet.rows[: headings[0]] for cell in cells)
    months = filter(names_a_month, (cell for index in headings for cell in sheet.rows[index]))
    dateless = (cell for cell in months if not re.search(r"(?<!\d)\d\d?(?!\d)", cell))
    return "\n".join([sheet.name, *above, *dateless])
