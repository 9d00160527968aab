"""This module reads a staff list's FTEs, usual shifts, orientations and certification dates."""

import re
from calendar import monthrange
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal

from claims.sheets.cells.dates import YEAR_LAST, YEARS, whole_date
from claims.sheets.layout.model import ColumnKind
from claims.sheets.readers.table import NO_VALUE, Row
from claims.staff.employment import UsualShift
from claims.staff.formats.names import first_name_first
from claims.staff.refusals import BadFile

# A list from HR may have several headings for one column. The most informative comes first.
HEADINGS = {
    ColumnKind.FTE.value: "fte, ftes, fte status, budgeted fte, position fte, full time equivalent",
    ColumnKind.SHIFT.value: "usual shift, primary shift, home shift, regular shift, shift",
    ColumnKind.TAKES_SHIFTS.value: "takes shifts",
    ColumnKind.TAKES_NO_SHIFTS.value: "does not take shifts",
    ColumnKind.PRECEPTOR.value: "preceptor, preceptor name, primary preceptor",
    ColumnKind.ORIENTING_UNTIL.value: "orienting until, orienting through, orientation until, "
    "orientation end date, orientation ends, orientation end, end of orientation",
}

_EXPIRES = (
    r"(?:exp|expiry|expires?|expiration|renewal)\b\.?(?: (?:date|on))?|valid (?:through|until)"
)
_CERTIFICATION = re.compile(rf"(.+?)[ _-]+\(?(?:{_EXPIRES})\)?|(?:{_EXPIRES}):? (.+)", re.I)
_NOT_A_CERTIFICATION = re.compile(
    r"\b(date|contract|orientation|visa|probation|password|years?|yrs?|months?)\b", re.I
)
_NUMBER = re.compile(r"(-?(?:\d{1,6}[.,]?\d*|[.,]\d+)) ?(%|fte)?", re.I)
_MONTH_AND_YEAR = re.compile(r"(\d\d?)[/-](20\d\d)")
_SHIFT_WORDS = {
    UsualShift.DAYS: "d day days am 1st first",
    UsualShift.EVENINGS: "e eve eves evening evenings 2nd second swing",
    UsualShift.NIGHTS: "n night nights noc nocs 3rd third overnight",
}
_SHIFTS = {word: shift for shift, words in _SHIFT_WORDS.items() for word in words.split()}
_DATE_ADVICE = "Write it like 2027-03-08."
_YES_OR_NO = dict.fromkeys(["yes", "y", "true", "x", "1"], True) | dict.fromkeys(
    ["no", "n", "false", "0"], False
)


@dataclass(frozen=True)
class WorkDetails:
    """A blank cell is None or empty, and changes nothing."""

    fte: Decimal | None = None
    usual_shift: str = ""
    takes_shifts: bool | None = None
    preceptor: str = ""
    orienting_until: date | None = None
    certifications: Mapping[str, date] = field(default_factory=dict)  # with each last valid day


def certification_columns(headings: Sequence[str]) -> dict[int, str]:
    """Return the name of the certification for each column with a heading such as BLS Expires."""
    found = (_CERTIFICATION.fullmatch(" ".join(heading[:60].split())) for heading in headings)
    names = {column: match[1] or match[2] for column, match in enumerate(found) if match}
    return {column: name for column, name in names.items() if not _NOT_A_CERTIFICATION.search(name)}


class DetailsReader:
    """This base class reads optional columns, and notes each value that it cannot read."""

    dates_are_called: str

    def __init__(self, date_cells: Iterable[str], region: str) -> None:
        """Work out whether the dates have the day first.

        A single typo can pass for evidence, so an unusual order is always noted.
        """
        matches = filter(None, map(YEAR_LAST.search, date_cells))
        pairs = [(int(found[1]), int(found[2])) for found in matches]
        evidence = {first > 12 for first, second in pairs if (first > 12) != (second > 12)}
        usual = region != "US"
        is_ambiguous = any(first != second and max(first, second) <= 12 for first, second in pairs)
        self._day_first = any(evidence) if len(evidence) == 1 else usual
        self._is_order_in_doubt = evidence != {usual} and is_ambiguous
        self._unread: dict[str, list[int]] = defaultdict(list)  # row numbers, by the note on them

    @property
    def notes(self) -> list[str]:
        """Return the notes about the rows that have been read so far."""
        order = f"{self.dates_are_called} were read {'day' if self._day_first else 'month'} first."
        return [order] * self._is_order_in_doubt + [
            f"Row {first}{f' and {len(rest)} more' if rest else ''}: {note}"
            for note, (first, *rest) in self._unread.items()
        ]

    def _note(self, row: Row, note: str) -> None:
        self._unread[note].append(row.number)

    def _whole_date(self, cell: str) -> date | None:
        return whole_date(cell, day_first=self._day_first and bool(YEAR_LAST.search(cell)))


class WorkDetailsReader(DetailsReader):
    dates_are_called = "Expiration and orientation dates"

    def read(self, row: Row, certifications: Mapping[str, str]) -> WorkDetails:
        """Read one row. `certifications` has its cell for each certification."""
        last_days = {name: self._last_day(row, name, cell) for name, cell in certifications.items()}
        return WorkDetails(
            fte=self._fte(row),
            usual_shift=self._usual_shift(row),
            takes_shifts=_takes_shifts(row),
            preceptor=first_name_first(row.optional(ColumnKind.PRECEPTOR)),
            orienting_until=self._orienting_until(row),
            certifications={name: day for name, day in last_days.items() if day},
        )

    def _fte(self, row: Row) -> Decimal | None:
        if found := _NUMBER.fullmatch(cell := row.optional(ColumnKind.FTE)):
            return round(Decimal(found[1].replace(",", ".")) / (100 if found[2] == "%" else 1), 2)
        if cell:
            self._note(row, f"“{cell}” is not an FTE. Write it like 0.9.")
        return None

    def _usual_shift(self, row: Row) -> str:
        cell = row.optional(ColumnKind.SHIFT)
        words = re.findall(r"\w+", re.sub(r"\(.*\)|\bshift\b", "", cell.casefold()))
        if len(words) == 1 and words[0] in _SHIFTS:
            return str(_SHIFTS[words[0]])
        if cell:
            self._note(row, f"“{cell}” is not one of these: {', '.join(UsualShift)}.")
        return ""

    def _orienting_until(self, row: Row) -> date | None:
        cell = row.optional(ColumnKind.ORIENTING_UNTIL)
        if cell and not (day := self._date_in(cell)):
            raise BadFile(f"“{cell}” is not a date for the end of orientation. {_DATE_ADVICE}")
        return day if cell else None

    def _last_day(self, row: Row, name: str, cell: str) -> date | None:
        if NO_VALUE.fullmatch(cell := cell[:40]):
            return None
        if not (day := self._date_in(cell)):
            self._note(row, f"“{cell}” is not a date for {name}. {_DATE_ADVICE}")
        return day

    def _date_in(self, cell: str) -> date | None:
        if found := _MONTH_AND_YEAR.fullmatch(cell):  # A card is good to the end of its month.
            with suppress(ValueError):
                month, year = map(int, found.groups())
                return date(year, month, monthrange(year, month)[1])
            return None
        day = None if cell.isdecimal() else self._whole_date(cell)
        return day if day and day.year in YEARS else None


def _takes_shifts(row: Row) -> bool | None:
    for column, is_negated in (ColumnKind.TAKES_SHIFTS, False), (ColumnKind.TAKES_NO_SHIFTS, True):
        if cell := row.optional(column):
            if cell.casefold() not in _YES_OR_NO:
                raise BadFile(f"Under “{column}”, write yes or no, not “{cell}”.")
            return _YES_OR_NO[cell.casefold()] != is_negated
    return None
