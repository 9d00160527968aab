"""This module asks what each code means: once, or once for each band in which it may differ."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache, partial
from shlex import quote

from claims.rules.kinds import ON_CALL
from claims.sheets.cells.bands import Band, Bands, ReasonsToAsk
from claims.sheets.cells.contents import CellReader
from claims.sheets.cells.formatting import EMPTY, describe_empty
from claims.sheets.cells.keys import Key, KeyEntry
from claims.sheets.cells.kinds import kind_named
from claims.sheets.cells.meanings import (
    ASKED,
    NOT_WORK,
    NOTE,
    OFF,
    PLAIN_WORDS,
    Meaning,
    Week,
    read_meaning,
    times_in,
)
from claims.sheets.interview import About, Interview, Question
from claims.sheets.readers.lines import Line, Lines
from claims.sheets.readers.table import has_formula_error
from claims.staff.formats.names import role_key
from claims.staff.refusals import Refusal

KIND_HINT = "If it is not a floor shift, add “orientation”, “class” or “on call” after the hours."


@dataclass(frozen=True)
class Surroundings:
    """This is what the rest of the workbook says about a sheet's codes."""

    key: Key
    # The outline identifies the layout, since an empty cell may mean something else in another.
    outline: str
    sheet_name: str = ""  # set only if other sheets contain other people's schedules
    on_other_sheets: set[str] = field(default_factory=set)


def subject_in_band(code: str, band: Band) -> str:
    """Return the subject by which a question or a flag names a code in just one band."""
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
        """Count the codes in `lines`, which are the lines of `found` that belong to someone."""
        self.interview, self.around = interview, around
        self.roles = {role_key(role): role for role in roles}
        self.uses = Counter(
            cell.casefold() for line in lines for cell in line.cells.values() if cell
        )
        self.read_as: dict[int, dict[str, Meaning]] = defaultdict(dict)  # by row number and cell
        self._readers: dict[tuple[Band, int], CellReader] = {}
        self._lone_notes: set[str] = set()
        self._weeks: dict[str, Week | None] = {}
        self.stated = cache(around.key.of)
        # A command names one sheet, and its --code flags are meant for that sheet.
        is_flagged = not interview.on_a_page and any(
            f"{About.CODE}:{cell}" in interview.given for cell in self.uses
        )
        reasons_to_ask = ReasonsToAsk(
            not is_flagged, found.bands_are_in_a_column, found.bands_are_confirmed
        )
        banded = ((self.band_of(line), line) for line in lines)
        self.bands = Bands(banded, around.on_other_sheets, self.meaning_of, reasons_to_ask)

    def band_of(self, line: Line) -> Band:
        return (self.around.sheet_name, *line.band) if self.around.sheet_name else line.band

    def read(self, line: Line, day: date) -> Meaning:
        key = self.band_of(line), day.weekday()
        if key not in self._readers:
            code = partial(self._code, *key)
            self._readers[key] = CellReader(code, self._is_known, self.uses, self.roles)
        cell = line.cells[day]
        meaning = self.read_as[line.number][cell] = self._readers[key].read(cell)
        if replace(meaning, kind="") == NOTE and cell not in self._lone_notes:
            self._lone_notes.add(cell)
            self.interview.warnings.append(
                f"{self.interview.place(line.number)}: “{cell[:40]}” is a note with no hours "
                "beside it, so it was not read as a shift."
            )
        return meaning

    def is_in_the_key(self, code: str) -> bool:
        return bool((stated := self.stated(code)) and stated.meaning)

    def meaning_of(self, word: str, band: Band) -> Meaning | None:
        """Return what is known of a code, for the first weekday on which it is worked."""
        answer = self.interview.answer_to(About.CODE, self._answered_as(word, band).casefold())
        if not answer and describe_empty(word):
            return OFF  # A color is most often decoration, so it is asked about only once.
        stated = self.stated(word)
        week = _week_in(answer or (stated.meaning if stated else ""))
        return next((day for day in week if day.shifts), week[0]) if week else None

    def _is_known(self, code: str) -> bool:
        return self._is_answered(code) or self.is_in_the_key(code)

    def _is_answered(self, code: str) -> bool:
        return self.interview.knows(About.CODE, code.casefold())

    def _answered_as(self, word: str, band: Band) -> str:
        """Return the narrowest subject that has an answer."""
        wider = [(heading,) for heading in reversed(band)]
        subjects = [*(subject_in_band(word, scope) for scope in [band, *wider] if scope), word]
        return next(filter(self._is_answered, subjects), "")

    def _code(self, band: Band, weekday: int, word: str, has_times: bool) -> Meaning:
        word = word.replace("\n", " ")
        subject = self._answered_as(word, band)
        if word.casefold() in PLAIN_WORDS and not subject:
            return PLAIN_WORDS[word.casefold()]
        if has_times and not subject and (kind := kind_named(word)):
            return Meaning(is_note=True, kind=kind)
        band_subject = subject_in_band(word, band)
        key_decides = self.is_in_the_key(word) and not self.bands.reasons_to_ask.for_every_band
        if (
            subject != band_subject
            and not key_decides
            and self.bands.needs_own_answer(word.casefold(), band)
        ):
            subject = band_subject
        key = (subject := subject or word).casefold()
        if key not in self._weeks:
            question = self._question(word, subject, has_times)
            self._consult_the_key(question, word, applies=key_decides)
            self._weeks[key] = self.interview.ask(question, read_meaning)
        return week[weekday] if (week := self._weeks[key]) else ASKED

    def _question(self, word: str, subject: str, has_times: bool) -> Question:
        count, shown = self.uses[subject.casefold()], subject[:60]
        where = f" (in {count} {'cell' if count == 1 else 'cells'})" if count else ""
        what, others, hint = f"“{shown}”", "=leave, or =off", KIND_HINT
        if empty := describe_empty(word):
            what, where = f"{empty}{subject.removeprefix(word)[:60]}", ""
            hint = "These cells are marked in your sheet. If they are not shifts, answer “off”."
        elif has_times:
            others += ", or =note"
            hint = (
                "It appears next to some times. If it does not change them, answer “note”, "
                "or a kind of shift such as “class”."
            )
        elif has_formula_error(word):
            what = f"the formula error “{shown}”"
            hint = "The error may hide a shift. You can tap each of these cells and retype it."
        prompt, example = f"What does {what} mean{where}?", "07:00-19:00"
        if stated := self.stated(word):
            prompt += f" The file's key says “{stated.quote}”."
            example = stated.suggestion or stated.meaning or "START-END"
        # With a space, a leading dash would be mistaken for another flag.
        gap = "=" if subject.startswith("-") else " "
        flag = f"--code{gap}{quote(f'{subject[:120]}={example}')} (or {others})"
        return Question(About.CODE, subject.casefold(), prompt, flag, hint=hint, cell=word)

    def _consult_the_key(self, question: Question, word: str, *, applies: bool) -> None:
        """Use the key's answer if it is plain, and ask again if the key has changed to disagree."""
        interview, stated = self.interview, self.stated(word) or KeyEntry("")
        earlier = interview.remembered.get(question.key, "")
        # An answer that contradicts the key stands, but only until that key changes.
        basis, basis_key = stated.meaning or stated.quote, f"{question.key}/key"
        if word == EMPTY:
            basis += self.around.outline
        last_basis = interview.remembered.get(basis_key)
        interview.to_remember |= {basis_key: basis} if basis else {}
        if applies:
            question.suggestion = stated.suggestion or stated.meaning
            question.default = stated.meaning if stated.is_plain and word != EMPTY else ""
        if given := interview.given.get(question.key):
            if _disagrees(stated, given):
                interview.warnings.append(
                    f"Your answer for {word}, {given}, is used. The key says “{stated.quote}”."
                )
        elif earlier and basis and basis != last_basis:
            # Only a person can interpret a reworded key that states no meaning in full.
            is_reworded = last_basis and not stated.meaning
            if word == EMPTY or is_reworded or _disagrees(stated, earlier):
                interview.forget(question.key)
                question.prompt += f" Last time it was {earlier}."
                question.default = ""


def _week_in(answer: str) -> Week | None:
    with suppress(Refusal):
        return read_meaning(answer)
    return None


def _disagrees(stated: KeyEntry, answer: str) -> bool:
    week = _week_in(answer) or ()
    if stated.meaning:
        return tuple(map(_without_kinds, week)) != _week_in(stated.meaning)
    answered = {(hours.start, hours.end) for day in week for hours in day.shifts}
    in_the_key = {(hours.start, hours.end) for hours in times_in(stated.quote)}
    if NOT_WORK.search(stated.quote):
        return any(hours.kind != ON_CALL for day in week for hours in day.shifts)
    return bool(in_the_key - answered)


def _without_kinds(meaning: Meaning) -> Meaning:
    return replace(meaning, shifts=tuple(replace(hours, kind="") for hours in meaning.shifts))
