"""This module reads dates the way people and spreadsheets write them."""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import date, datetime
from functools import lru_cache

from dateutil import parser

from claims.sheets.interview import About, Interview, Question, one_of
from claims.staff.refusals import BadFile

YEARS = range(2000, 2100)
DAY_FIRST, MONTH_FIRST = "day-first", "month-first"
YEAR_LAST = re.compile(
    r"(?<![\d/.-])(\d{1,2})(?: ?[/.-] ?| )(\d{1,2})(?: ?[/.-] ?| )(\d{4}|\d\d)(?![\d/:-]|\.\d)"
)
_WEEKDAY = re.compile(r"\b(mon|tue|wed|thu|fri|sat|sun)", re.I)


def day_comes_first(cells: Collection[str], interview: Interview) -> bool:
    """Return whether the day comes first in a date such as 3/4/2027.

    The file's own dates decide. If they show nothing, the scheduler is asked.
    """
    pairs = {
        cell: (int(found[1]), int(found[2])) for cell in cells if (found := YEAR_LAST.search(cell))
    }
    doubtful = sorted(cell for cell, pair in pairs.items() if max(pair) <= 12 and len({*pair}) > 1)
    evidence = {first > 12 for first, second in pairs.values() if (first > 12) != (second > 12)}
    if len(evidence) > 1 and doubtful:
        raise BadFile("Some dates have the day first and some the month. Write them all one way.")
    if evidence or not doubtful:
        return any(evidence)
    for day_first in (True, False):  # A start date that the scheduler has given settles the order.
        earliest = min(filter(None, (_parse(cell, day_first) for cell in cells)), default=None)
        if str(earliest) == interview.given.get(About.START):
            return day_first
    example = doubtful[0]
    question = Question(
        About.DATES,
        "order",
        f"In “{example[:40]}”, does the day or the month come first?",
        f"--dates {DAY_FIRST} or --dates {MONTH_FIRST}",
        choices=[
            (MONTH_FIRST, f"The month: {_parse(example, False)}"),
            (DAY_FIRST, f"The day: {_parse(example, True)}"),
        ],
    )
    return interview.require_answer(question, one_of(DAY_FIRST, MONTH_FIRST)) == DAY_FIRST


def read_date(cell: str, *, day_first: bool = False) -> date:
    if not cell:
        raise BadFile("The date is missing.")
    day = _parse(cell[:41], day_first)
    if is_serial(cell):
        raise BadFile(
            f"“{cell}” is a spreadsheet's own number for a date. "
            "Format those cells as dates, and save the file again."
        )
    if day is None:
        raise BadFile(f"“{cell[:40]}” is not a date. Write it like 2027-03-08.")
    if (named := _WEEKDAY.search(cell)) and named[1].title() != f"{day:%a}":
        raise BadFile(f"“{cell[:40]}” is a {day:%A}. Check the date.")
    return day


def is_serial(cell: str) -> bool:
    """Return whether the cell looks like a spreadsheet's serial number for a date."""
    return bool(re.fullmatch(r"[45]\d{4}(\.\d{1,12})?", cell))


def whole_date(cell: str, *, day_first: bool) -> date | None:
    """Return the date in the cell, or None unless it has a day, a month and a year.

    dateutil fills in missing parts, so a date is whole only if two different defaults give the same
    result.
    """
    with suppress(ValueError, OverflowError):
        with_min, with_max = (
            parser.parse(cell, default=default, dayfirst=day_first, ignoretz=True).date()
            for default in (datetime.min, datetime.max)  # noqa: DTZ901
        )
        return with_min if with_min == with_max else None
    return None


@lru_cache(maxsize=2000)
def _parse(cell: str, day_first: bool) -> date | None:
    if found := YEAR_LAST.search(cell):
        if int(found[3]) < 20:  # 27-03-08 has its year first, and is not in 2008.
            return None
        cell = f"{cell[: found.start()]}{'/'.join(found.groups())}{cell[found.end() :].lstrip('.')}"
    day = whole_date(cell[:40], day_first=day_first and bool(found))
    return day if day and day.year in YEARS else None
