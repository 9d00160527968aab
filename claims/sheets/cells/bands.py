"""This module decides when a code needs a separate answer for each band.

A band is a section, a sheet or a value of a Shift column. One mark for "working" may stand for days
in one band and nights in another.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass
from datetime import time

from claims.sheets.cells.meanings import PLAIN_WORDS, Hours, Meaning, times_in
from claims.sheets.cells.times import parse_time
from claims.sheets.readers.lines import Line
from claims.sheets.readers.table import is_figure

Band = tuple[str, ...]  # a sheet's name and some headings, the outermost first

# A shift that is named by each word may start at these hours.
_START_HOURS = {
    "day": range(4, 13),
    "eve": range(11, 20),
    "night": [*range(17, 24), 0],
    "noc": [*range(17, 24), 0],
}
_BAND_WORD = re.compile(r"\b(day|eve|night|noc)(?:s|nings?)?\b", re.I)
_START_TIME = re.compile(r"(?<![\w:])(?:\d\d?(?::\d\d)? ?[ap]m?|\d\d:\d\d|[01]\d[03]0)\b", re.I)
NEARLY_ALL = 0.7


@dataclass(frozen=True)
class ReasonsToAsk:
    """These flags say what calls for a question when no heading says when a band works."""

    for_other_sheets: bool
    for_band_column: bool  # A Shift column is there to tell the bands apart.
    for_every_band: bool  # The scheduler has said that the bands differ.


class Bands:
    def __init__(
        self,
        lines: Iterable[tuple[Band, Line]],
        on_other_sheets: Container[str],
        meaning_of: Callable[[str, Band], Meaning | None],
        reasons_to_ask: ReasonsToAsk,
    ) -> None:
        """Count the marks that each band uses.

        `meaning_of` returns what the scheduler has said about a code so far, for that band or more
        widely.
        """
        self.on_other_sheets, self.meaning_of = on_other_sheets, meaning_of
        self.reasons_to_ask = reasons_to_ask
        counts: dict[Band, Counter[str]] = defaultdict(Counter)
        for band, line in lines:
            counts[band].update(cell.casefold() for cell in line.cells.values() if cell)
        self.marks = {
            band: Counter(
                {
                    cell: count
                    for cell, count in cell_counts.items()
                    if self._may_be_work(cell, band)
                }
            )
            for band, cell_counts in counts.items()
        }
        self.usual = {
            band: cell_counts.most_common(1)[0][0]
            for band, cell_counts in self.marks.items()
            if cell_counts
        }
        # If only one band has anything in it, nothing shows that the others use other marks.
        self.idle = [band for band, cell_counts in counts.items() if not cell_counts]
        if len(self.idle) + 1 < len(counts):
            self.idle = []

    def needs_own_answer(self, code: str, band: Band) -> bool:
        if not band or code not in self.marks.get(band, ()):
            return False
        usual, others = self.usual[band], [other for other in self.usual if other != band]
        is_shared = code in self.on_other_sheets or any(
            code in self.marks[other] for other in others
        )
        idle = self.idle if self._has_one_mark(band) else []
        if not is_shared and not idle:
            return False
        # Where two bands mostly use one mark, no code can be taken to carry its own hours.
        alike = [other for other in others if self.usual[other] == usual] + idle
        is_relative = bool(alike) or (usual in self.on_other_sheets and self._has_one_mark(band))
        is_relative |= self.reasons_to_ask.for_every_band
        if code != usual and not is_relative:
            return False
        if (
            alike
            and len(band) > 1
            and names_time_of_day(band[-2])
            and not names_time_of_day(band[-1])
        ):
            return True  # PER DIEM below NIGHTS may be part of NIGHTS, or a new section.
        if words := _heading_with_time(band):
            meaning = self.meaning_of(code, band)
            return _contradicts(words, meaning.shifts[0]) if meaning else is_relative
        return is_relative and self._may_differ(band, alike)

    def _may_differ(self, band: Band, alike: list[Band]) -> bool:
        usual, reasons_to_ask = self.usual[band], self.reasons_to_ask
        if reasons_to_ask.for_every_band:
            return True
        if not alike:
            return reasons_to_ask.for_other_sheets
        meanings = {self.meaning_of(usual, other) for other in [band, *alike]} - {None}
        return (
            len(meanings) > 1
            or any(
                _heading_with_time(other) and self.needs_own_answer(usual, other) for other in alike
            )
            or (reasons_to_ask.for_band_column and not is_figure(band[-1]))
            or self._has_one_mark(band)
        )

    def _has_one_mark(self, band: Band) -> bool:
        return self.marks[band][self.usual[band]] >= NEARLY_ALL * self.marks[band].total()

    def _may_be_work(self, cell: str, band: Band) -> bool:
        if cell in PLAIN_WORDS or times_in(cell):
            return False
        meaning = self.meaning_of(cell, band)
        return meaning is None or bool(meaning.shifts)


def names_time_of_day(heading: str) -> bool:
    """Return whether a heading gives a time of day, as NIGHTS, 7a-7p and 7P do."""
    return bool(times_in(heading) or _BAND_WORD.search(heading) or _start_in(heading))


def _start_in(heading: str) -> time | None:
    """Return the start time in a heading, which may be just an hour such as 7P."""
    found = _START_TIME.search(heading)
    return start.at if found and (start := parse_time(found[0])) else None


def _heading_with_time(band: Band) -> str:
    return next(filter(names_time_of_day, reversed(band)), "")


def _contradicts(heading: str, hours: Hours) -> bool:
    if stated := times_in(heading):
        return stated[0].start != hours.start
    if words := _BAND_WORD.findall(heading):
        return not any(hours.start.hour in _START_HOURS[word.lower()] for word in words)
    return _start_in(heading) != hours.start
