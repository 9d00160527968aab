"""This module finds a unit's usual shifts, and the letters that stand for them in the grid."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import cache
from typing import NamedTuple

from claims.records.placement import Part
from claims.rules.kinds import FLOOR, ORIENTATION
from claims.rules.needs import EVERY_DAY, Need, Times, length_of, times_for
from claims.sheets.cells.meanings import read_meaning
from claims.sheets.interview import About
from claims.staff.formats.local_time import Hours
from claims.staff.models import Unit
from claims.staff.refusals import Refusal
from notifications.database import fetch_rows

USUAL_HOURS_SHOWN = 4
RARITY_FACTOR = 5  # Hours are rare if the most common hours are over this many times as frequent.
LONGEST_LETTER = 3
DAY = timedelta(days=1)

_TWELVE_HOUR_SHIFTS = [(time(7), time(19)), (time(19), time(7))]
_RECENT_HOURS = """
(
    SELECT starts_at, ends_at FROM roster_shift
    WHERE unit_id = %(unit)s AND kind = 'floor' AND piece_of IS NULL AND cancelled_at IS NULL
      AND starts_at > %(since)s
    ORDER BY starts_at LIMIT 500
) UNION ALL (
    SELECT starts_at, ends_at FROM roster_pencilled
    WHERE unit_id = %(unit)s AND kind = 'floor' AND replaced_by_id IS NULL
    ORDER BY id LIMIT 500
)
"""


def common_times(unit: Unit, now: datetime) -> dict[Times, int]:
    """Count the most common times of recent, coming and draft floor shifts, most common first."""
    spans = fetch_rows(_RECENT_HOURS, {"unit": unit.pk, "since": now - 60 * DAY})
    local = cache(unit.clock.local)
    counts = Counter((local(start).time(), local(end).time()) for start, end in spans)
    return dict(counts.most_common(USUAL_HOURS_SHOWN))


def usual_hours(unit: Unit, now: datetime) -> list[Times]:
    """Return the unit's most common shift times, so that adding a shift takes a single tap."""
    counts = common_times(unit, now)
    # The first choice gets the focus, so a shift that was once cut short must not come first.
    rare = {
        hours for hours, count in counts.items() if count * RARITY_FACTOR < max(counts.values())
    }
    shown = set(counts) if len(counts) > 1 else {*counts, *_TWELVE_HOUR_SHIFTS}
    return sorted(shown, key=lambda hours: (hours in rare, hours))


class Letter(NamedTuple):
    text: str
    start: time
    end: time
    kind: str = FLOOR
    weekdays: tuple[int, ...] = EVERY_DAY  # A code in a file may mean other hours on a weekend.

    @property
    def part(self) -> Part:
        return Part.at(self.start.hour)


class Letters:
    """A unit's letters are the codes of its schedule files. Other usual shifts get D, E or N."""

    def __init__(self, unit: Unit, now: datetime) -> None:
        self.clock, handover = unit.clock, unit.handover
        usual = list(common_times(unit, now))
        needs = (Need.of(stored) for stored in unit.needs)
        needed = [times_for((need.start, need.end), usual, handover) for need in needs]
        usual = list(
            dict.fromkeys([*sorted(usual, key=lambda times: times not in needed), *needed])
        )
        if len(usual) < 2 and not needed:
            usual += (times_for(times, usual, handover) for times in _TWELVE_HOUR_SHIFTS)
        self.all = list(_codes_from_files(unit))
        for times in usual:
            self._name(*times)
        self.all.sort(
            key=lambda letter: (letter.kind != FLOOR, letter[1:3] not in usual, letter.part)
        )

    @property
    def choices(self) -> list[Letter]:
        """Return each letter once."""
        return [letter for letter in self.all if letter == self._first_named(letter.text)]

    def named(self, text: str, day: date) -> Letter | None:
        on_that_day = (letter for letter in self.all if day.weekday() in letter.weekdays)
        return next((letter for letter in on_that_day if letter.text == text), None)

    def of(self, hours: Hours, kind: str) -> str:
        """Return the letter for a shift, or "". An orientee's shift has its floor shift's."""
        start, end = self.clock.local(hours.starts_at), self.clock.local(hours.ends_at)
        kinds = {kind, FLOOR} if kind == ORIENTATION else {kind}
        for letter in self.all:
            is_same_time = (letter.start, letter.end) == (start.time(), end.time())
            if is_same_time and letter.kind in kinds and start.weekday() in letter.weekdays:
                return letter.text
        return ""

    def usual_for(self, part: Part) -> str:
        """Return the letter of the usual floor shift in a part of the day, or "" if it has none."""
        on_the_floor = (letter for letter in self.all if letter.kind == FLOOR)
        return next((letter.text for letter in on_the_floor if letter.part == part), "")

    def _first_named(self, text: str) -> Letter | None:
        return next((letter for letter in self.all if letter.text == text), None)

    def _name(self, start: time, end: time) -> None:
        """Give some hours a letter, such as D, or D8 if that is taken, unless they have one."""
        if any(letter[1:4] == (start, end, FLOOR) for letter in self.all):
            return
        initial = Part.at(start.hour).name[0]
        for text in initial, f"{initial}{length_of(start, end) // timedelta(hours=1)}":
            if not self._first_named(text):
                self.all.append(Letter(text, start, end))
                return


def _codes_from_files(unit: Unit) -> Iterator[Letter]:
    """Yield the remembered codes that are short, and that each mean one shift."""
    answers = unit.answers.filter(question__startswith=f"{About.CODE}:").order_by("pk")
    for question, answer in answers.values_list("question", "text"):
        code = question.partition(":")[2].upper()
        if len(code) > LONGEST_LETTER or not code.isalnum():
            continue
        with suppress(Refusal):
            week = read_meaning(answer)
            for meaning in dict.fromkeys(week):
                if len(meaning.shifts) == 1:
                    [hours] = meaning.shifts
                    weekdays = tuple(day for day in EVERY_DAY if week[day] == meaning)
                    yield Letter(code, hours.start, hours.end, hours.kind or FLOOR, weekdays)
