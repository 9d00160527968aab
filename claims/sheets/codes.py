"""Asking once about each code, or once for each part of a workbook in which it may differ."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property, partial
from shlex import quote

from claims.sheets.bands import Band, Bands, Wariness
from claims.sheets.cells import CellReader
from claims.sheets.interview import About, Interview, Question
from claims.sheets.keys import meanings_in
from claims.sheets.lines import Line, Lines
from claims.sheets.meanings import ASKED, PLAIN_WORDS, Meaning, Week, read_meaning
from claims.sheets.table import has_formula_error
from claims.sheets.times import RANGE, shortest_range, write_range
from claims.staff.names import role_key
from claims.staff.refusals import Refusal


@dataclass(frozen=True)
class Surroundings:
    """What the rest of the workbook says about a sheet's codes."""

    key_rows: Sequence[Sequence[str]] = ()
    sheet_name: str = ""  # given if other sheets hold other people's rosters
    on_other_sheets: set[str] = field(default_factory=set)


def own_subject(code: str, band: Band) -> str:
    """How a question, or a flag, names a code in just one band."""
    return f"{code} under {' / '.join(band)}"


class Codes:
    def __init__(
        self,
        found: Lines,
        lines: Sequence[Line],
        roles: Iterable[str],
        around: Surroundings,
        interview: Interview,
    ) -> None:
        """`lines` are those of `found` that are someone's."""
        self.interview, self.around = interview, around
        self.roles = {role_key(role): role for role in roles}
        self.uses = Counter(cell.casefold() for one in lines for cell in one.cells.values() if cell)
        self.read_as: dict[int, dict[str, Meaning]] = defaultdict(dict)  # by row number and cell
        self._readers: dict[tuple[Band, int], CellReader] = {}
        self._weeks: dict[str, Week | None] = {}
        # A command cannot be asked, so its flags are taken to be meant for the sheet that it names.
        is_flagged = not interview.on_a_page and any(
            f"{About.CODE}:{cell}" in interview.given for cell in self.uses
        )
        wariness = Wariness(
            found.bands_are_in_a_column, not is_flagged, interview.on_a_page, found.bands_are_hers
        )
        banded = ((self.band_of(line), line) for line in lines)
        self.bands = Bands(banded, around.on_other_sheets, self._as_answered, wariness)

    def band_of(self, line: Line) -> Band:
        return (self.around.sheet_name, *line.band) if self.around.sheet_name else line.band

    def read(self, line: Line, day: date) -> Meaning:
        key = self.band_of(line), day.weekday()
        if key not in self._readers:
            code = partial(self._code, *key)
            self._readers[key] = CellReader(code, self._is_answered, self.uses, self.roles)
        cell = line.cells[day]
        meaning = self.read_as[line.number][cell] = self._readers[key].read(cell)
        return meaning

    def _is_answered(self, code: str) -> bool:
        return self.interview.knows(About.CODE, code.casefold())

    def _answered_as(self, word: str, band: Band) -> str:
        """The narrowest subject that has an answer. The first release dropped a last bracket."""
        wider = [(one,) for one in reversed(band)]
        subjects = [*(own_subject(word, one) for one in [band, *wider] if one), word]
        return next(filter(self._is_answered, [*subjects, word.rstrip(")")]), "")

    def _as_answered(self, word: str, band: Band) -> Meaning | None:
        """What she has said that a code means, on the first weekday on which it is worked."""
        subject = self._answered_as(word, band).casefold()
        with suppress(Refusal):
            week = read_meaning(self.interview.answer_to(About.CODE, subject))
            return next((one for one in week if one.shifts), week[0])
        return None

    def _code(self, band: Band, weekday: int, word: str, has_times: bool) -> Meaning:
        word = word.replace("\n", " ")
        subject = self._answered_as(word, band)
        if word.casefold() in PLAIN_WORDS and not subject:
            return PLAIN_WORDS[word.casefold()]
        own = own_subject(word, band)
        if subject != own and self.bands.needs_own_answer(word.casefold(), band):
            subject = own
        key = (subject := subject or word).casefold()
        if key not in self._weeks:
            question = self._question(subject, has_times)
            self._weeks[key] = self.interview.ask(question, read_meaning)
            if not question.answer:
                question.suggestion = self._suggestion(word, band if subject == own else ())
        return week[weekday] if (week := self._weeks[key]) else ASKED

    def _question(self, subject: str, has_times: bool) -> Question:
        count, shown = self.uses[subject.casefold()], subject[:60]
        where = f", in {count} {'cell' if count == 1 else 'cells'}," if count else ""
        others, hint = "=leave, or =off", ""
        if has_times:
            others += ", or =note"
            hint = "It stands beside some times. If it changes nothing about them, it is a note."
        elif has_formula_error(subject.partition(" under ")[0]):
            where = f"{where or ','} which is a formula's error,"
            hint = "It may hide a shift. You can tap each such cell below, and retype it."
        flag = f"--code {quote(f'{shown}=07:00-19:00')} (or {others})"
        prompt = f"What does “{shown}”{where} mean?"
        return Question(About.CODE, subject.casefold(), prompt, flag, hint=hint)

    def _suggestion(self, word: str, band: Band) -> str:
        for heading in reversed(band):
            if stated := RANGE.search(heading):
                return stated[0]
            if answer := self.interview.answer_to(About.CODE, heading.casefold()):
                return answer
            if heading.casefold() in self._key:
                return self._key[heading.casefold()]
        if (found := RANGE.fullmatch(word)) and (hours := shortest_range(*found.groups())):
            return write_range(*hours)
        return self._key.get(word.casefold(), "")

    @cached_property
    def _key(self) -> dict[str, str]:
        rows = reversed(self.around.key_rows)
        return {code: meaning for cells in rows for code, meaning in meanings_in(cells).items()}
