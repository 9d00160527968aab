"""A staff list's hire dates and employment. What cannot be read is noted, and loads nothing."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta

from claims.sheets.dates import YEAR_LAST, whole_date
from claims.sheets.table import Row
from claims.staff.employment import EARLIEST_HIRE, Employment

_WORDS = {
    Employment.STAFF: "staff fulltime parttime ft pt regular permanent",
    Employment.PER_DIEM: "perdiem pd prn casual bank",
    Employment.POOL: "pool floatpool float",
    Employment.AGENCY: "agency travel traveler traveller contractor registry contract",
}
_EMPLOYMENT = {word: one for one, words in _WORDS.items() for word in words.split()}
_SAYS_NOTHING = re.compile(r"rn|lpn|lvn|cna|nurse|employee|fte|h|hrs|hours|days?|nights?|weekends?")
_IN_TWO_WORDS = re.compile(r"\b(full|part|per|[fp])[\W_]+(time|diem|t)\b")
_NO_VALUE = re.compile(r"n/?a|none|unknown|tbd|\W*", re.I)
_A_YEAR = timedelta(days=365)


class HireDetailsReader:
    def __init__(self, rows: Sequence[Row], region: str, today: date) -> None:
        self._latest = today + _A_YEAR  # she may be listed before she starts
        self._unread: dict[str, list[int]] = defaultdict(list)
        found = filter(None, (YEAR_LAST.search(_cell(row, "hire date")) for row in rows))
        pairs = [(int(one[1]), int(one[2])) for one in found]
        evidence = {first > 12 for first, second in pairs if (first > 12) != (second > 12)}
        usual = region != "US"
        self._day_first = any(evidence) if len(evidence) == 1 else usual
        # One slip of the finger can pass for evidence, so an unusual order is always told.
        self._order_is_in_doubt = evidence != {usual} and any(
            first != second and max(first, second) <= 12 for first, second in pairs
        )

    @property
    def notes(self) -> list[str]:
        """On the rows that have been read."""
        order = f"Hire dates were read {'day' if self._day_first else 'month'} first."
        return [order] * self._order_is_in_doubt + [
            f"Row {first}{f' and {len(rest)} more' if rest else ''}: {words}"
            for words, (first, *rest) in self._unread.items()
        ]

    def hired_on(self, row: Row) -> date | None:
        if not (cell := _cell(row, "hire date")):
            return None
        if (day := self._date_in(cell)) and EARLIEST_HIRE <= day <= self._latest:
            return day
        is_serial = re.fullmatch(r"[2-4]\d{4}(\.\d+)?", cell)
        advice = "Format those cells as dates." if is_serial else "Write it like 2015-03-08."
        self._unread[f"“{cell}” is no hire date. {advice}"].append(row.number)
        return None

    def employment(self, row: Row) -> str:
        if not (cell := _cell(row, "employment")):
            return ""
        if found := _employment_in(cell):
            return str(found)
        self._unread[f"“{cell}” is none of {', '.join(Employment)}."].append(row.number)
        return ""

    def _date_in(self, cell: str) -> date | None:
        if cell.isdecimal() and not re.fullmatch(r"(19|20)\d{6}", cell):
            return None  # 030815 may be in any order
        day_first = self._day_first and bool(YEAR_LAST.search(cell))
        day = whole_date(cell, day_first=day_first)
        if day and day > self._latest and str(day.year) not in cell:
            return day.replace(year=day.year - 100)  # dateutil takes 74 for 2074.
        return day


def _cell(row: Row, column: str) -> str:
    cell = row[column][:40]
    return "" if _NO_VALUE.fullmatch(cell) else cell


def _employment_in(cell: str) -> Employment | None:
    """Every word must be known, since one such as “non” or “former” turns the rest round."""
    words = re.findall(r"[^\W\d_]+", _IN_TWO_WORDS.sub(r"\1\2", cell.casefold()))
    kinds = {_EMPLOYMENT.get(word) for word in words if not _SAYS_NOTHING.fullmatch(word)}
    # A traveller may be full time. But staff have contracts too.
    if len(kinds) > 1 and "contract" not in words:
        kinds.discard(Employment.STAFF)
    return kinds.pop() if len(kinds) == 1 else None
