"""Dates and times as people and spreadsheets write them. What is ambiguous is refused."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, time

from dateutil import parser

from shiftswap.staff.refusals import Refusal

YEARS = range(2000, 2100)
_TIME = re.compile(r"(\d{1,2})(?:[:.h]?(\d\d)(?::00)?)? ?(?:([ap])\.?(?:m\.?)?)?", re.IGNORECASE)
_YEAR_LAST = re.compile(r"(?<![\d/.-])(\d{1,2})[/.-](\d{1,2})[/.-](\d{4}|\d\d)(?![\d/.-])")


def read_time(cell: str) -> time:
    if not cell:
        raise Refusal("A time is missing.")
    if found := _TIME.fullmatch(cell):
        hour, minute, half = int(found[1]), int(found[2] or 0), (found[3] or "").lower()
        if not half and not found[2]:
            raise Refusal(f"“{cell}” could be morning or evening. Write it like 07:00 or 7a.")
        if half and 1 <= hour <= 12 and minute < 60:
            return time(hour % 12 + (12 if half == "p" else 0), minute)
        if not half and minute < 60 and (hour, minute) <= (24, 0):
            return time(hour % 24, minute)
    raise Refusal(f"“{cell[:40]}” is not a time. Write it like 07:00 or 7a.")


def day_comes_first(cells: Iterable[str]) -> bool | None:
    """What the file's dates show about 3/4/2027, if they show one thing."""
    pairs = [(int(found[1]), int(found[2])) for cell in cells if (found := _YEAR_LAST.search(cell))]
    evidence = {first > 12 for first, second in pairs if (first > 12) != (second > 12)}
    return evidence.pop() if len(evidence) == 1 else None


def read_date(cell: str, *, day_first: bool | None) -> date:
    if not cell:
        raise Refusal("The date is missing.")
    found = _YEAR_LAST.search(cell)
    day = _parse(cell, day_first=bool(found and day_first))
    if day is None or day.year not in YEARS:
        raise Refusal(f"“{cell[:40]}” is not a date. Write it like 2027-03-08.")
    if found and day_first is None and day != _parse(cell, day_first=True):
        raise Refusal(f"“{cell}” could be day or month first. Write it like 2027-03-08.")
    return day


def _parse(cell: str, *, day_first: bool) -> date | None:
    """dateutil fills in what is left out, so a whole date is one that two defaults agree on."""
    with suppress(ValueError, OverflowError):
        one, other = (
            parser.parse(cell[:40], default=default, dayfirst=day_first, ignoretz=True).date()
            for default in (datetime.min, datetime.max)  # noqa: DTZ901
        )
        return one if one == other else None
    return None
