"""This module defines what a cell or a code can mean, and parses the scheduler's answers."""

import re
from dataclasses import dataclass, field, replace
from datetime import date, time

from claims.rules.kinds import ShiftKind
from claims.sheets.cells.kinds import kind_named, read_kind
from claims.sheets.cells.times import RANGE, read_range, shortest_range
from claims.staff.refusals import BadFile

AND = re.compile(r"[/,;+&]| and ")
_WITH_ROLE = re.compile(r"([^\[]+) \[(.+)\]")
_TAGGED = re.compile(r"(.+) \[([^\[]+)\]")
_DAY = r"(mon|tue|wed|thu|fri|sat|sun)(?:day|s|sday|nesday|r|rs|rsday|urday)?s?\b\.?"
WEEKDAY_PHRASE = re.compile(
    rf"\b(?:(?:on|at) )?(?:(weekday|weekend)s?\b|{_DAY}(?: ?(?:[-–]|to) ?{_DAY})?):?", re.I
)
NOT_WORK = re.compile(
    r"\b(on[- ]?call|standby|off|leave|vacation|pto|sick|requests?|requested|"
    r"(un)?availab(le|ility)|float(ed|ing)? (to|out))\b",
    re.I,
)
_WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]


@dataclass(frozen=True)
class Hours:
    start: time
    end: time
    role: str = ""
    is_half: bool = False  # "7p-" or "-7a": the other half is in the next or previous cell
    is_coded: bool = field(default=False, compare=False)  # from a code, so a whole shift
    kind: str = ""  # empty if nothing names one


@dataclass(frozen=True)
class Meaning:
    shifts: tuple[Hours, ...] = ()
    leave: bool = False
    is_note: bool = False  # a word that changes nothing about the times beside it
    is_asked: bool = False  # a code that the scheduler has yet to explain
    kind: str = ""  # named by a note, for the shifts beside it

    def __add__(self, other: "Meaning") -> "Meaning":
        return Meaning(
            tuple(dict.fromkeys(self.shifts + other.shifts)),
            self.leave or other.leave,
            self.is_note or other.is_note,
            self.is_asked or other.is_asked,
            self.kind or other.kind,
        )

    def as_kind(self, kind: str) -> "Meaning":
        """Give a kind to the shifts that have none."""
        if not (kind and self.shifts):
            return self
        shifts = tuple(replace(hours, kind=hours.kind or kind) for hours in self.shifts)
        return replace(self, shifts=shifts, kind="")

    def as_role(self, role: str) -> "Meaning":
        shifts = tuple(replace(hours, role=role) for hours in self.shifts)
        return replace(self, shifts=shifts) if role else self


OFF, LEAVE, NOTE = Meaning(), Meaning(leave=True), Meaning(is_note=True)
ASKED = Meaning(is_asked=True)
PLAIN_WORDS = dict.fromkeys(["off", "day off", "-", "--", "–", "—"], OFF) | dict.fromkeys(
    ["leave", "time off", "pto", "vacation", "sick", "annual leave", "sick leave"], LEAVE
)
_ANSWERS = PLAIN_WORDS | {"note": NOTE, "a note": NOTE}

Week = tuple[Meaning, ...]  # one meaning per weekday, starting with Monday


def read_meaning(answer: str) -> Week:
    """Parse an answer such as "3-11p", "8a-4p class" or "8a-8p; Sat-Sun 7a-8p", by weekday."""
    by_weekday: dict[int | None, Meaning] = {}
    pending_days: set[int | None] = set()
    last = OFF
    for part in map(str.strip, AND.split(answer)):
        pending_days |= {day for found in WEEKDAY_PHRASE.finditer(part) for day in _weekdays(found)}
        if (rest := WEEKDAY_PHRASE.sub("", part).strip()) or not pending_days:
            last = _read_single_meaning(rest, answer)
            for day in pending_days or {None}:
                by_weekday[day] = by_weekday[day] + last if day in by_weekday else last
            pending_days = set()
    # Days left over at the end share the last meaning, as in "7a-7p Sat and Sun".
    by_weekday |= dict.fromkeys(pending_days if by_weekday else (), last)
    missing_days = [] if None in by_weekday else [day for day in range(7) if day not in by_weekday]
    if missing_days:
        name = f"{date.fromordinal(missing_days[0] + 1):%A}"
        raise BadFile(f"“{answer[:40]}” does not say what it means on a {name}.")
    return tuple(by_weekday.get(day) or by_weekday[None] for day in range(7))


def _read_single_meaning(words: str, answer: str) -> Meaning:
    if meaning := _ANSWERS.get(words.lower()):
        return meaning
    if kind := kind_named(words):
        return Meaning(is_note=True, kind=kind)
    words, role, kind = without_tags(words)
    found = RANGE.search(words)
    hours = found and (read_range(*found.groups()) or shortest_range(*found.groups()))
    beside = f"{words[: found.start()]} {words[found.end() :]}".strip() if found else ""
    if not hours or re.search(r"\d", beside):
        raise BadFile(
            f"“{answer[:40]}” was not understood. Enter hours like 7a-7p or 07:00-19:00, or "
            "“time off”, or “off”."
        )
    return Meaning(
        (Hours(*hours, role, is_coded=True, kind=read_kind(beside) if beside else kind),)
    )


def without_tags(words: str) -> tuple[str, str, str]:
    """Split “7a-7p [CNA] [on call]” into its hours, its role and its kind. A tag may be missing."""
    role = kind = ""
    if (tagged := _TAGGED.fullmatch(words)) and tagged[2].casefold() in set(ShiftKind):
        words, kind = tagged[1], tagged[2].casefold()
    if tagged := _WITH_ROLE.fullmatch(words):
        words, role = tagged.groups()
    return words, role, kind


def _weekdays(found: re.Match[str]) -> list[int]:
    if found[1]:
        return [5, 6] if found[1].lower() == "weekend" else [0, 1, 2, 3, 4]
    first, last = (_WEEKDAYS.index(name.lower()) for name in (found[2], found[3] or found[2]))
    return [(first + offset) % 7 for offset in range((last - first) % 7 + 1)]


def times_in(words: str) -> list[Hours]:
    ranges = (read_range(*found) for found in RANGE.findall(words))
    return [Hours(*pair) for pair in ranges if pair]


def is_leave_word(word: str) -> bool:
    return PLAIN_WORDS.get(word.casefold()) == LEAVE
