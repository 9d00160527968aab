"""This module reads and writes times of day the way people write them.

A bare time has no a.m. or p.m. It is not read unless something shows which of the two is meant.
"""

import re
from dataclasses import dataclass
from datetime import time
from itertools import product

from claims.staff.refusals import BadFile

# When the clocks go back, an hour comes twice. This suffix marks the second occurrence.
SECOND_OCCURRENCE = " (2nd)"
TIME = r"(?:\d{1,2}(?:[:.h]?\d\d(?::00)?)?h?(?: ?[ap]\.?(?:m\.?)?)?|noon|midnight)(?: \(2nd\))?"
DASH = r" ?(?:[-–—−→]|to) ?"
RANGE = re.compile(rf"(?<![\w:.-])({TIME}){DASH}({TIME})(?![\w:-])", re.I)
_PARTS = re.compile(r"(\d{1,2})(?:[:.h]?(\d\d)(?::00)?)?h? ?([ap])?[.m]*")
LONGEST_SHIFT_WITH_BARE_TIMES = 17 * 60  # minutes
_WORDS = {"noon": "12p", "midnight": "12a"}


@dataclass(frozen=True)
class WrittenTime:
    at: time
    has_am_or_pm: bool
    shows_24_hours: bool  # as 19, 07 and 1100 do
    has_one_digit_hour: bool

    @property
    def is_clear(self) -> bool:
        return self.has_am_or_pm or self.shows_24_hours


def parse_time(cell: str) -> WrittenTime | None:
    # A spreadsheet stores 6 a.m. as 0.25, and nobody writes 00:25 that way.
    if not re.fullmatch(TIME, cell := cell.lower()) or cell.startswith("0."):
        return None
    fold, cell = int(cell.endswith(SECOND_OCCURRENCE)), cell.removesuffix(SECOND_OCCURRENCE)
    found = _PARTS.fullmatch(_WORDS.get(cell, cell))
    if found is None:
        return None
    hour, minute, am_or_pm = int(found[1]), int(found[2] or 0), found[3]
    if minute > 59 or (not 1 <= hour <= 12 if am_or_pm else (hour, minute) > (24, 0)):
        return None
    if am_or_pm:
        return WrittenTime(
            time(hour % 12 + 12 * (am_or_pm == "p"), minute, fold=fold), True, False, False
        )
    military = hour > 12 or found[1].startswith("0") or (cell.isdigit() and len(cell) == 4)
    return WrittenTime(time(hour % 24, minute, fold=fold), False, military, hour < 10)


def read_range(start: str, end: str) -> tuple[time, time] | None:
    """Return the start and end of a range, or None if either is unclear.

    7a-7p, 0700-1930 and 7-19 are clear. 7-3 and 3-11p are not.
    """
    first, last = parse_time(start), parse_time(end)
    if first is None or last is None:
        return None
    both_bare = not (first.has_am_or_pm or last.has_am_or_pm)
    clear = first.is_clear or last.is_clear if both_bare else first.is_clear and last.is_clear
    return (first.at, last.at) if clear else None


def shortest_range(start: str, end: str) -> tuple[time, time] | None:
    """Return the shortest reading of a range with only one clear end, such as 3-11p.

    Use this only for the scheduler's own answers and for suggestions.
    """
    first, last = parse_time(start), parse_time(end)
    if first is None or last is None or first.is_clear == last.is_clear:
        return None
    starts, ends = (
        [written_time.at]
        if written_time.is_clear
        else [
            written_time.at.replace(hour=written_time.at.hour % 12 + offset) for offset in (0, 12)
        ]
        for written_time in (first, last)
    )
    return min(product(starts, ends), key=lambda pair: _minutes_between(*pair) or 1440)


def _minutes_between(start: time, end: time) -> int:
    return ((end.hour - start.hour) * 60 + end.minute - start.minute) % 1440


def bare_times_are_clear(cells: set[str]) -> bool:
    """Return whether a list's times show that the list uses the 24-hour clock."""
    times = [parsed for parsed in map(parse_time, cells) if parsed]
    doubtful = any(parsed.has_am_or_pm or parsed.has_one_digit_hour for parsed in times)
    return any(parsed.shows_24_hours for parsed in times) or not doubtful


def read_times(start: str, end: str, *, bare_is_clear: bool) -> tuple[time, time]:
    """Read a start and an end from two separate columns.

    Even when the rest of the list uses the 24-hour clock, a bare time is accepted only if it looks
    plausible.
    """
    first, last = _read_time(start, "start"), _read_time(end, "end")
    is_long = not 0 < _minutes_between(first.at, last.at) <= LONGEST_SHIFT_WITH_BARE_TIMES
    for cell, parsed in [(start, first), (end, last)]:
        is_odd = first.has_am_or_pm or last.has_am_or_pm or (is_long and parsed.has_one_digit_hour)
        if not parsed.is_clear and (is_odd or not bare_is_clear):
            raise BadFile(f"“{cell}” could be morning or evening. Write it like 07:00 or 7a.")
    if first.at == last.at == time() and not first.has_am_or_pm:
        raise BadFile(f"“{start}” to “{end}” may mean a day off. Write off, or 12a to 12a.")
    return first.at, last.at


def _read_time(cell: str, which: str) -> WrittenTime:
    if not cell:
        raise BadFile(f"The {which} time is missing.")
    found = parse_time(cell)
    if found is None:
        raise BadFile(f"“{cell[:40]}” is not a time. Write it like 07:00 or 7a.")
    return found


def write_time(clock_time: time) -> str:
    return f"{clock_time:%H:%M}{SECOND_OCCURRENCE * clock_time.fold}"


def write_range(start: time, end: time) -> str:
    """Format a range so that it reads back unambiguously.

    10:00-12:00 might be read back as an evening, but 1000-1200 cannot be.
    """
    ends = write_time(start), write_time(end)
    return "-".join(ends).replace(":", ":" if read_range(*ends) else "")
