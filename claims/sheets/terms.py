"""A staff list's hire dates and employment. What cannot be read is noted, and loads nothing."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime

from dateutil import parser

from claims.sheets.interview import Interview
from claims.sheets.table import Row
from claims.staff.employment import EARLIEST_HIRE, Employment

_WORDS = {
    Employment.STAFF: "staff fulltime parttime ft pt regular permanent",
    Employment.PER_DIEM: "perdiem pd prn casual bank",
    Employment.POOL: "pool floatpool float",
    Employment.AGENCY: "agency travel traveler traveller contract",
}
_EMPLOYMENT = {word: one for one, words in _WORDS.items() for word in words.split()}
_YEAR_LAST = re.compile(r"(\d{1,2})[/.-](\d{1,2})[/.-](\d{4}|\d\d)")


class TermsReader:
    def __init__(self, rows: Sequence[Row], region: str, interview: Interview) -> None:
        self.notes = interview.notes
        found = filter(None, (_YEAR_LAST.fullmatch(row["hire date"]) for row in rows))
        pairs = [(int(one[1]), int(one[2])) for one in found]
        evidence = {first > 12 for first, second in pairs if (first > 12) != (second > 12)}
        self.day_first = any(evidence) if len(evidence) == 1 else region != "US"
        if len(evidence) != 1 and any(first != second for first, second in pairs):
            self.notes.append(f"Hire dates were read {'day' if self.day_first else 'month'} first.")

    def hired_on(self, row: Row) -> date | None:
        if not (cell := row["hire date"][:40]):
            return None
        day_first = self.day_first and bool(_YEAR_LAST.fullmatch(cell))
        with suppress(ValueError, OverflowError):
            # dateutil fills in what is left out, so a whole date is one that two defaults agree on.
            day, other = (
                parser.parse(cell, default=default, dayfirst=day_first, ignoretz=True).date()
                for default in (datetime.min, datetime.max)  # noqa: DTZ901
            )
            if day == other and day >= EARLIEST_HIRE:
                return day
        self.notes.append(f"Row {row.number}: “{cell}” is no hire date. Write it like 2015-03-08.")
        return None

    def employment(self, row: Row) -> str:
        cell = row["employment"][:40]
        found = _EMPLOYMENT.get(re.sub(r"[\W_]", "", cell).casefold(), "")
        if cell and not found:
            self.notes.append(f"Row {row.number}: “{cell}” is none of {', '.join(Employment)}.")
        return str(found)
