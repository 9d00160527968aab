"""Times of day as people write them. Seven o'clock with nothing to say which is not read."""

import re
from dataclasses import dataclass
from datetime import time
from itertools import product

from claims.staff.refusals import BadFile

# When the clocks go back, an hour comes twice.
SECOND = " (2nd)"
TIME = r"(?:\d{1,2}(?:[:.h]?\d\d(?::00)?)?h?(?: ?[ap]\.?(?:m\.?)?)?|noon|midnight)(?: \(2nd\))?"
DASH = r" ?(?:[-–—−→]|to) ?"
RANGE = re.compile(rf"(?<![\w:.-])({TIME}){DASH}({TIME})(?![\w:-])", re.I)
_PARTS = re.compile(r"(\d{1,2})(?:[:.h]?(\d\d)(?::00)?)?h? ?([ap])?[.m]*")
LONGEST_BARE = 17 * 60  # minutes
_WORDS = {"noon": "12p", "midnight": "12a"}


@dataclass(frozen=True)
class Written:
    at: time
    has_am_or_pm: bool
    shows_24_hours: bool  # as 19, 07 and 1100 do
    one_digit: bool

    @property
    def is_clear(self) -> bool:
        return self.has_am_or_pm or self.shows_24_hours


def written(cell: str) -> Written | None:
    # 0.25 is how a spreadsheet keeps 6 am, and nobody's way to write 00:25.
    if not re.fullmatch(TIME, cell := cell.lower()) or cell.startswith("0."):
        return None
    fold, cell = int(cell.endswith(SECOND)), cell.removesuffix(SECOND)
    found = _PARTS.fullmatch(_WORDS.get(cell, cell))
    if found is None:
        return None
    hour, minute, half = int(found[1]), int(found[2] or 0), found[3]
    if minute > 59 or (not 1 <= hour <= 12 if half else (hour, minute) > (24, 0)):
        return None
    if half:
        return Written(time(hour % 12 + 12 * (half == "p"), minute, fold=fold), True, False, False)
    military = hour > 12 or found[1].startswith("0") or (cell.isdigit() and len(cell) == 4)
    return Written(time(hour % 24, minute, fold=fold), False, military, hour < 10)


def read_range(start: str, end: str) -> tuple[time, time] | None:
    """7a-7p, 0700-1930 and 7-19 are clear. 7-3 and 3-11p are not."""
    first, last = written(start), written(end)
    if first is None or last is None:
        return None
    both_bare = not (first.has_am_or_pm or last.has_am_or_pm)
    clear = first.is_clear or last.is_clear if both_bare else first.is_clear and last.is_clear
    return (first.at, last.at) if clear else None


def shortest_range(start: str, end: str) -> tuple[time, time] | None:
    """As someone means 3-11p. Only for her own answers, and for suggestions."""
    first, last = written(start), written(end)
    if first is None or last is None or first.is_clear == last.is_clear:
        return None
    starts, ends = (
        [one.at] if one.is_clear else [one.at.replace(hour=one.at.hour % 12 + n) for n in (0, 12)]
        for one in (first, last)
    )
    return min(product(starts, ends), key=lambda pair: _minutes_between(*pair) or 1440)


def _minutes_between(start: time, end: time) -> int:
    return ((end.hour - start.hour) * 60 + end.minute - start.minute) % 1440


def bare_times_are_clear(cells: set[str]) -> bool:
    """Whether a list's times show that it keeps the 24-hour clock."""
    times = [one for one in map(written, cells) if one]
    doubtful = any(one.has_am_or_pm or one.one_digit for one in times)
    return any(one.shows_24_hours for one in times) or not doubtful


def read_times(start: str, end: str, *, bare_is_clear: bool) -> tuple[time, time]:
    """From two columns. The rest of the list vouches for a bare time only if it looks right."""
    first, last = _read_time(start, "start"), _read_time(end, "end")
    is_long = not 0 < _minutes_between(first.at, last.at) <= LONGEST_BARE
    for cell, one in [(start, first), (end, last)]:
        is_odd = first.has_am_or_pm or last.has_am_or_pm or (is_long and one.one_digit)
        if not one.is_clear and (is_odd or not bare_is_clear):
            raise BadFile(f"“{cell}” could be morning or evening. Write it like 07:00 or 7a.")
    if first.at == last.at == time() and not first.has_am_or_pm:
        raise BadFile(f"“{start}” to “{end}” may mean a day off. Write off, or 12a to 12a.")
    return first.at, last.at


def _read_time(cell: str, which: str) -> Written:
    if not cell:
        raise BadFile(f"The {which} time is missing.")
    found = written(cell)
    if found is None:
        raise BadFile(f"“{cell[:40]}” is not a time. Write it like 07:00 or 7a.")
    return found


def write_time(at: time) -> str:
    return f"{at:%H:%M}{SECOND * at.fold}"


def write_range(start: time, end: time) -> str:
    """10:00-12:00 might be read back as an evening, and 1000-1200 cannot be."""
    ends = write_time(start), write_time(end)
    return "-".join(ends).replace(":", ":" if read_range(*ends) else "")
