"""This module asks the scheduler about whatever a file leaves unsaid, rather than guessing."""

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
    """Each member is a kind of question."""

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
    hint: str = ""  # shown only on a web page
    suggestion: str = ""
    default: str = ""  # used unless the scheduler gives another answer
    answer: str = ""
    problem: str = ""  # what is wrong with the answer
    needs_own_answer: bool = False  # if so, an answer given for the whole kind does not count
    versions: Sequence[tuple[str, str]] = ()  # each side of a conflict, with its label
    row: int = 0  # the number of the row that raised the question, if any
    cell: str = ""  # the text in that row that the question is about

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.subject}"

    @property
    def is_open(self) -> bool:
        return not self.answer or bool(self.problem)

    @property
    def wording(self) -> str:
        """Return the question as one line, for a command or the API."""
        return " ".join([*(f"{label}: {text}." for label, text in self.versions), self.prompt])

    @property
    def how_to_answer(self) -> str:
        """Return the flags that answer this question on the command line."""
        ways = (f"--answer {quote(f'{self.key}={key}')} ({words})" for key, words in self.choices)
        return self.flag or " or ".join(ways)


def column_letters(number: int) -> str:
    """Return a column's letters as a spreadsheet shows them: 1 is A, and 27 is AA."""
    leading, last = divmod(number - 1, 26)
    return f"{column_letters(leading) if leading else ''}{ascii_uppercase[last]}"


def lower_first(words: str) -> str:
    return f"{words[:1].lower()}{words[1:]}"


class Unsettled(Refusal):
    """The file has bad rows, or questions that are still open."""

    def __init__(self, sentence: str) -> None:
        super().__init__(Code.UNSETTLED, sentence)


@dataclass
class Interview:
    """An interview collects every question and bad row from one reading of a file.

    The scheduler can then settle them all at once.
    """

    # Answers are keyed by question, or by kind to answer every question of that kind.
    given: Mapping[str, str] = field(default_factory=dict)
    remembered: Mapping[str, str] = field(default_factory=dict)
    on_a_page: bool = False  # if so, messages are worded for a web page and name no flags
    asked: dict[str, Question] = field(default_factory=dict)
    bad_rows: dict[tuple[int, str], None] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # what was skipped, or is worth a look
    warnings: list[str] = field(default_factory=list)  # notes that must not be missed
    to_remember: dict[str, str] = field(default_factory=dict)  # besides the scheduler's answers
    skipped: set[int] = field(default_factory=set)  # rows, by number
    is_turned: bool = False  # if so, what is read as a row is a column of the original sheet
    current_row: int = 0

    def ask(self, question: Question, read: Callable[[str], Meaning]) -> Meaning | None:
        """Record the question, and return its parsed answer, or None if it has no valid answer."""
        answer_for_kind = None if question.needs_own_answer else self.given.get(question.kind)
        answers = [answer_for_kind, self.remembered.get(question.key)]
        # A blanket "add whoever is new" must not override a remembered match for a name.
        if question.kind == About.NAME:
            answers.reverse()
        question.answer = next(
            filter(None, [self.given.get(question.key), *answers]), question.default
        )
        question.row = question.row or self.current_row
        self.asked[question.key] = question
        try:
            return read(question.answer) if question.answer else None
        except Refusal as refusal:
            question.problem = str(refusal)
            return None

    def ask_and_remember(
        self, question: Question, read: Callable[[str], Meaning]
    ) -> Meaning | None:
        """Ask the question, and remember the scheduler's own answer, but never a default."""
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

    def require_answer(self, question: Question, read: Callable[[str], Meaning]) -> Meaning:
        """Ask a question that reading depends on, and raise `Unsettled` if it is still open."""
        meaning = self.ask(question, read)
        if meaning is None:
            raise self._unsettled()
        return meaning

    @contextmanager
    def in_row(self, number: int) -> Iterator[None]:
        """Record a refusal raised inside the block as a bad row, so that reading can continue."""
        self.current_row = number
        try:
            yield
        except Unsettled:
            raise
        except Refusal as refusal:
            self.bad_rows[number, str(refusal)] = None
        finally:
            self.current_row = 0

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
        return _truncated([f"{self.place(row)}: {why}" if row > 0 else why for row, why in bad])

    def require_settled(self) -> None:
        if self.bad_rows or self.open_questions:
            raise self._unsettled()

    def _unsettled(self) -> Unsettled:
        questions = [
            " ".join(
                filter(
                    None,
                    [question.wording, question.problem, f"Answer with {question.how_to_answer}"],
                )
            )
            for question in self.open_questions
        ]
        return Unsettled(
            "\n".join(["Nothing was changed.", *self.problems, *_truncated(questions)])
        )


def _truncated(lines: list[str]) -> list[str]:
    more = len(lines) - MOST_NAMED
    return [*lines[:MOST_NAMED], f"And {more:,} more."] if more > 0 else lines


def one_of(*allowed: str) -> Callable[[str], str]:
    """Return an answer parser that accepts only the given choices, ignoring case."""

    def read(answer: str) -> str:
        for choice in allowed:
            if choice.casefold() == answer.strip().casefold():
                return choice
        raise BadFile(f"“{answer[:40]}” is not one of the choices.")

    return read
