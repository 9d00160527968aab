"""What a file does not say, its scheduler is asked. Nothing is guessed."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import StrEnum, auto
from shlex import quote
from string import ascii_uppercase
from typing import TypeVar

from claims.staff.refusals import BadFile, Code, Refusal

Meaning = TypeVar("Meaning")
MOST_NAMED = 200


class About(StrEnum):
    SHEET = auto()
    LAYOUT = auto()
    ROW = auto()
    COLUMN = auto()
    CELL = auto()
    START = auto()
    DATES = auto()
    CODE = auto()
    FORMAT = auto()
    NAME = auto()
    ROLE = auto()
    LEAVER = auto()
    MISSING = auto()
    CONFLICT = auto()
    REMOVALS = auto()


@dataclass
class Question:
    kind: About
    subject: str
    prompt: str
    flag: str = ""  # how a command answers it, if not with --answer
    choices: Sequence[tuple[str, str]] = ()
    hint: str = ""  # for a page
    suggestion: str = ""
    default: str = ""  # stands unless she says otherwise
    answer: str = ""
    problem: str = ""  # with that answer
    needs_own_answer: bool = False  # one that was given for all of its kind does not count

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.subject}"

    @property
    def is_open(self) -> bool:
        return not self.answer or bool(self.problem)

    @property
    def how_to_answer(self) -> str:
        """On the command line."""
        ways = (f"--answer {quote(f'{self.key}={key}')} ({words})" for key, words in self.choices)
        return self.flag or " or ".join(ways)


def fingerprint(*things: object) -> str:
    return hashlib.sha256(repr(things).encode()).hexdigest()[:16]


def column_letters(number: int) -> str:
    """As a spreadsheet heads it: 1 is A, and 27 is AA."""
    before, last = divmod(number - 1, 26)
    return f"{column_letters(before) if before else ''}{ascii_uppercase[last]}"


def lower_first(words: str) -> str:
    return f"{words[:1].lower()}{words[1:]}"


class Unsettled(Refusal):
    """The file has bad rows, or questions that are still open."""

    def __init__(self, sentence: str) -> None:
        super().__init__(Code.UNSETTLED, sentence)


@dataclass
class Interview:
    """One reading of a file. It gathers every question and bad row, for her to settle in one go."""

    given: Mapping[str, str] = field(default_factory=dict)  # by key, or by kind for all of a kind
    remembered: Mapping[str, str] = field(default_factory=dict)
    on_a_page: bool = False  # and so is worded for one, and has no flags
    asked: dict[str, Question] = field(default_factory=dict)
    bad_rows: dict[tuple[int, str], None] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # what was passed over, or is worth a look
    warnings: list[str] = field(default_factory=list)  # notes that must not be missed
    to_remember: dict[str, str] = field(default_factory=dict)  # besides her answers
    skipped: set[int] = field(default_factory=set)  # rows, by number
    is_turned: bool = False  # so what is read as a row is a column of her sheet

    def ask(self, question: Question, read: Callable[[str], Meaning]) -> Meaning | None:
        for_all = None if question.needs_own_answer else self.given.get(question.kind)
        answers = [for_all, self.remembered.get(question.key)]
        if question.kind == About.NAME:  # "add whoever is new" does not unsay who someone is
            answers.reverse()
        question.answer = next(
            filter(None, [self.given.get(question.key), *answers]), question.default
        )
        self.asked[question.key] = question
        try:
            return read(question.answer) if question.answer else None
        except Refusal as refusal:
            question.problem = str(refusal)
            return None

    def ask_for_good(self, question: Question, read: Callable[[str], Meaning]) -> Meaning | None:
        """Her own answer is remembered, and a default is not."""
        meaning = self.ask(question, read)
        if meaning is not None and question.key in self.given:
            self.to_remember[question.key] = question.answer
        return meaning

    def forget(self, key: str) -> None:
        """Set a remembered answer aside, so that its question is asked again."""
        self.remembered = {**self.remembered, key: ""}

    def knows(self, kind: About, subject: str) -> bool:
        return f"{kind}:{subject}" in self.given or f"{kind}:{subject}" in self.remembered

    def answer_to(self, kind: About, subject: str) -> str:
        key = f"{kind}:{subject}"
        return self.given.get(key) or self.remembered.get(key, "")

    def place(self, number: int) -> str:
        return f"Column {column_letters(number)}" if self.is_turned else f"Row {number}"

    def insist(self, question: Question, read: Callable[[str], Meaning]) -> Meaning:
        """For an answer without which reading cannot go on."""
        meaning = self.ask(question, read)
        if meaning is None:
            raise self._unsettled()
        return meaning

    @contextmanager
    def in_row(self, number: int) -> Iterator[None]:
        try:
            yield
        except Unsettled:
            raise
        except Refusal as refusal:
            self.bad_rows[number, str(refusal)] = None

    def skip(self, number: int, cells: Sequence[str], why: str) -> None:
        first = next(filter(None, cells), "").replace("\n", " ")
        self.skipped.add(number)
        self.notes.append(f"Skipped {lower_first(self.place(number))}, “{first[:40]}”: {why}.")

    @property
    def open_questions(self) -> list[Question]:
        return [question for question in self.asked.values() if question.is_open]

    @property
    def problems(self) -> list[str]:
        bad = sorted(self.bad_rows)
        return _the_first([f"{self.place(row)}: {why}" if row > 0 else why for row, why in bad])

    def require_settled(self) -> None:
        if self.bad_rows or self.open_questions:
            raise self._unsettled()

    def _unsettled(self) -> Unsettled:
        questions = [
            " ".join(filter(None, [one.prompt, one.problem, f"Answer with {one.how_to_answer}"]))
            for one in self.open_questions
        ]
        return Unsettled(
            "\n".join(["Nothing was changed.", *self.problems, *_the_first(questions)])
        )


def _the_first(lines: list[str]) -> list[str]:
    more = len(lines) - MOST_NAMED
    return [*lines[:MOST_NAMED], f"And {more:,} more."] if more > 0 else lines


def one_of(*allowed: str) -> Callable[[str], str]:
    def read(answer: str) -> str:
        for choice in allowed:
            if choice.casefold() == answer.strip().casefold():
                return choice
        raise BadFile(f"“{answer[:40]}” is not one of those.")

    return read
