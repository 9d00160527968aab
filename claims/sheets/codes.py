"""What a cell says about a day. No letter means anything until the scheduler says so."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import time
from shlex import quote

from claims.sheets.interview import About, Interview, Question
from claims.sheets.times import TIME, read_range, write_range, written
from claims.sheets.workbook import Sheet
from claims.staff.names import role_key
from claims.staff.refusals import BadFile, Refusal

LONGEST_CELL = 400
MIDNIGHT = time()
_DASH = r" ?(?:[-–—−→]|to) ?"
_RANGE = re.compile(rf"(?<![\w:.-])({TIME}){_DASH}({TIME})(?![\w:-])", re.I)
_HALF = re.compile(rf"({TIME})?{_DASH}({TIME})?", re.I)
_WITH_ROLE = re.compile(r"([^\[]+) \[(.+)\]")
_AND = re.compile(r"[/,;+&]| and ")


@dataclass(frozen=True)
class Hours:
    start: time
    end: time
    role: str = ""
    is_half: bool = False  # "7p-" or "-7a": the other half is in the next cell, or the last


@dataclass(frozen=True)
class Meaning:
    shifts: tuple[Hours, ...] = ()
    leave: bool = False
    is_note: bool = False  # a word that changes nothing about the times beside it

    def __add__(self, other: "Meaning") -> "Meaning":
        return Meaning(tuple(dict.fromkeys(self.shifts + other.shifts)), self.leave or other.leave)


OFF, LEAVE, NOTE = Meaning(), Meaning(leave=True), Meaning(is_note=True)
ANSWERS = {"off": OFF, "leave": LEAVE, "note": NOTE}
_PLAIN_WORDS = dict.fromkeys(["off", "day off", "-", "--", "–", "—"], OFF) | dict.fromkeys(
    ["leave", "pto", "vacation", "sick", "annual leave", "sick leave"], LEAVE
)
_NAMES_A_SHIFT = re.compile(
    r"(days?|nights?|evenings?|mornings?|afternoons?|early|late|regular|work|worked)( shift)?|shift"
)


def read_meaning(answer: str) -> Meaning:
    if meaning := ANSWERS.get(answer.strip().lower()):
        return meaning
    ranges = [_RANGE.fullmatch(part.strip()) for part in _AND.split(answer)]
    hours = [found and read_range(*found.groups()) for found in ranges]
    if not all(hours):
        raise BadFile(f"“{answer[:40]}” is not hours like 07:00-19:00 or 7a-7p, leave, or off.")
    return Meaning(tuple(Hours(*one) for one in hours if one))


class Codes:
    """Reads cells, and asks once about each code that it meets."""

    def __init__(
        self, cells: Counter[str], roles: set[str], sheets: Sequence[Sheet], interview: Interview
    ) -> None:
        self.interview, self.sheets = interview, sheets
        self.roles = {role_key(role): role for role in roles}
        self.uses: Counter[str] = Counter()
        for cell, count in cells.items():
            self.uses[cell.casefold()] += count
        self._cells: dict[str, Meaning] = {"": OFF}
        self._codes: dict[str, Meaning] = {}

    def read(self, cell: str) -> Meaning:
        if len(cell) > LONGEST_CELL:
            raise BadFile(f"A cell holds more than {LONGEST_CELL} characters.")
        if cell not in self._cells:
            self._cells[cell] = self._whole(cell)
        return self._cells[cell]

    def hours_of(self, cell: str) -> tuple[Hours, ...]:
        """Nothing for a cell that cannot be read. Its own row will say why."""
        with suppress(Refusal):
            return self.read(cell).shifts
        return ()

    def as_its_own(self, words: str) -> str:
        """Makes these words one code, whatever times or slashes are among them."""
        self._cells[words] = self._code(words)
        return words

    def _whole(self, cell: str) -> Meaning:
        if self._is_answered(cell):
            return self._code(cell)
        total, rest = OFF, []
        for line in cell.split("\n"):
            if (tagged := _WITH_ROLE.fullmatch(line)) and _RANGE.fullmatch(tagged[1]):
                total += _as_role(self._part(tagged[1]), tagged[2])
            else:
                rest.append(line)
        text = "\n".join(rest)
        parts = [part.strip() for part in _AND.split(text) if part.strip()]
        # M/E is two shifts where M and E are codes, but N/A is never a night.
        if text.casefold() == "n/a" or not all(map(self._stands_alone, parts)):
            parts = [text]
        return sum(map(self._part, parts), total)

    def _is_answered(self, code: str) -> bool:
        return self.interview.knows(About.CODE, code.casefold())

    def _stands_alone(self, part: str) -> bool:
        key = part.casefold()
        is_known = key in self.uses or key in _PLAIN_WORDS or self._is_answered(part)
        return is_known or bool(_RANGE.search(part))

    def _part(self, part: str) -> Meaning:
        """Times or codes, perhaps with a job or some other word beside them."""
        if half := _half(part):
            return Meaning((half,))
        times: list[Hours] = []

        def take(found: re.Match[str]) -> str:
            hours = read_range(*found.groups())
            times.extend([Hours(*hours)] if hours else [])
            return "\n" if hours else found[0]

        words = [line.strip(" ():") for line in _RANGE.sub(take, part).split("\n")]
        role, meanings = "", []
        for word in filter(None, words):
            if role_key(word) in self.roles and (times or len(words) > 1):
                role = self.roles[role_key(word)]
            elif not (times and (_NAMES_A_SHIFT.fullmatch(word.casefold()) or word in "-–—")):
                meanings.append(self._code(word))
        # A leave row may carry the hours that it is paid for.
        if times and all(one.shifts or one.is_note for one in meanings):
            meanings = [Meaning(tuple(times))]
        return _as_role(sum(meanings, OFF), role)

    def _code(self, word: str) -> Meaning:
        word = word.replace("\n", " ")
        key = word.casefold()
        if key in _PLAIN_WORDS and not self._is_answered(word):
            return _PLAIN_WORDS[key]
        if key not in self._codes:
            count = self.uses[key]
            where = f", in {count} {'cell' if count == 1 else 'cells'}," if count else ""
            question = Question(
                About.CODE,
                key,
                f"What does “{word[:40]}”{where} mean?",
                f"--code {quote(f'{word[:40]}=07:00-19:00')} (or =leave, or =off)",
            )
            meaning = self.interview.ask(question, read_meaning)
            if meaning is None and len(self._codes) < 50:
                question.suggestion = next(_in_a_legend(word, self.sheets), "")
            self._codes[key] = meaning or OFF
        return self._codes[key]


def times_in(words: str) -> list[Hours]:
    ranges = (read_range(*found) for found in _RANGE.findall(words))
    return [Hours(*one) for one in ranges if one]


def is_leave_word(word: str) -> bool:
    return _PLAIN_WORDS.get(word.casefold()) == LEAVE


def _as_role(meaning: Meaning, role: str) -> Meaning:
    if not role:
        return meaning
    return replace(meaning, shifts=tuple(replace(one, role=role) for one in meaning.shifts))


def _half(part: str) -> Hours | None:
    found = _HALF.fullmatch(part)
    if not found or bool(found[1]) == bool(found[2]):
        return None
    known = written(found[1] or found[2])
    if known is None or not known.is_clear:
        return None
    start, end = (known.at, MIDNIGHT) if found[1] else (MIDNIGHT, known.at)
    return Hours(start, end, is_half=True)


def _in_a_legend(code: str, sheets: Sequence[Sheet]) -> Iterator[str]:
    """The hours that stand beside a code somewhere in the workbook. Only ever a suggestion."""
    for cells in (cells for sheet in sheets for cells in sheet.rows[:200] if code in cells):
        beside = cells[cells.index(code) + 1 :][:2]
        start, end = (f"{one:0>2}" for one in [*beside, "?", "?"][:2])
        if (hours := read_range(start, end)) and hours != (MIDNIGHT, MIDNIGHT):
            yield write_range(*hours)
