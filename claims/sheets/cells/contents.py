"""This module reads what a cell says about a day.

No letter means anything until the scheduler says so.
"""

import re
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, field
from datetime import time

from claims.sheets.cells.meanings import AND, OFF, PLAIN_WORDS, Hours, Meaning, without_tags
from claims.sheets.cells.times import DASH, RANGE, TIME, parse_time, read_range
from claims.staff.formats.names import role_key
from claims.staff.refusals import BadFile

LONGEST_CELL = 400
MIDNIGHT = time()
_HALF_SHIFT = re.compile(rf"({TIME})?{DASH}({TIME})?", re.I)
_NAMES_A_SHIFT = re.compile(
    r"(days?|nights?|evenings?|mornings?|afternoons?|early|late|regular|work|worked)( shift)?|shift"
)


@dataclass
class CellReader:
    code: Callable[[str, bool], Meaning]  # takes a word, and whether times are beside it
    is_answered: Callable[[str], bool]
    sheet_cells: Container[str]  # the text of every cell in the sheet, in lowercase
    roles: Mapping[str, str]  # by key
    _read: dict[str, Meaning] = field(default_factory=lambda: {"": OFF})

    def read(self, cell: str) -> Meaning:
        if len(cell) > LONGEST_CELL:
            raise BadFile(f"A cell has more than {LONGEST_CELL} characters.")
        if cell not in self._read:
            self._read[cell] = self._read_whole_cell(cell)
        return self._read[cell]

    def _read_whole_cell(self, cell: str) -> Meaning:
        if self.is_answered(cell):
            return self.code(cell, False)
        total, rest = OFF, []
        for line in cell.split("\n"):
            hours, role, kind = without_tags(line)
            if hours != line and RANGE.fullmatch(hours):
                total += self._read_part(hours).as_role(role).as_kind(kind)
            elif half := _half_shift(line):
                total += Meaning((half,))
            else:
                rest.append(line)
        text = "\n".join(rest)
        parts = [part.strip() for part in AND.split(text) if part.strip()]
        # M/E is two shifts where M and E are codes, but N/A is never a night.
        if text.casefold() == "n/a" or not all(map(self._stands_alone, parts)):
            parts = [text]
        total = sum(map(self._read_part, parts), total)
        return total.as_kind(total.kind)

    def _stands_alone(self, part: str) -> bool:
        key = part.casefold()
        is_known = key in self.sheet_cells or key in PLAIN_WORDS or self.is_answered(part)
        return is_known or bool(RANGE.search(part))

    def _read_part(self, part: str) -> Meaning:
        """Read times or codes, which may have a job or some other word beside them."""
        if half := _half_shift(part):
            return Meaning((half,))
        times: list[Hours] = []

        def take_range(found: re.Match[str]) -> str:
            hours = read_range(*found.groups())
            times.extend([Hours(*hours)] if hours else [])
            return "\n" if hours else found[0]

        words = list(map(_without_parentheses, RANGE.sub(take_range, part).split("\n")))
        role, meanings = "", []
        for word in filter(None, words):
            if role_key(word) in self.roles and (times or len(words) > 1):
                role = self.roles[role_key(word)]
            elif not (times and (_NAMES_A_SHIFT.fullmatch(word.casefold()) or word in "-–—")):
                meanings.append(self.code(word, bool(times)))
        # A time-off row may list the hours that are paid.
        total = sum(meanings, OFF)
        if times and all(meaning.shifts or meaning.is_note for meaning in meanings):
            coded_kind = next((hours.kind for hours in total.shifts), "")
            total = Meaning(tuple(times), kind=total.kind or coded_kind)
        return total.as_kind(total.kind).as_role(role)


def _without_parentheses(word: str) -> str:
    """Strip enclosing parentheses: “(CHG)” becomes CHG, but “Float (ICU)” is unchanged."""
    bare = word.strip(" ():")
    return f"{bare})" if bare.count("(") > bare.count(")") and f"{bare})" in word else bare


def _half_shift(part: str) -> Hours | None:
    """Return the hours of a range that lacks one end, such as “7p-” or “-7a”, or else None."""
    found = _HALF_SHIFT.fullmatch(part)
    if not found or bool(found[1]) == bool(found[2]):
        return None
    written_time = parse_time(found[1] or found[2])
    if written_time is None or not written_time.is_clear:
        return None
    start, end = (written_time.at, MIDNIGHT) if found[1] else (MIDNIGHT, written_time.at)
    return Hours(start, end, is_half=True)
