"""This module reads the words that a file or a scheduler uses for a kind of shift."""

import re

from claims.rules.kinds import CLASS, FLOOR, ON_CALL, ORIENTATION, ShiftKind
from claims.staff.refusals import BadFile

_WORDS = {
    FLOOR: "floor|regular",
    ORIENTATION: "orientation|orientee",
    CLASS: "class|education|meeting|office(?: time)?|training|in-?service",
    ON_CALL: "on[-_ ]?call|stand[- ]?by",
}
_ANY_WORD = re.compile(rf"\b(?:{'|'.join(_WORDS.values())})\b", re.I)


def kind_named(word: str) -> str:
    """Return the kind that a word names, or "" if it names none."""
    bare = word.strip(" ()[]")
    return next((kind for kind, words in _WORDS.items() if re.fullmatch(words, bare, re.I)), "")


def kind_mentioned(words: str) -> str:
    """Return the one kind other than floor that some words mention, or ""."""
    kinds = set(map(kind_named, _ANY_WORD.findall(words))) - {FLOOR}
    return kinds.pop() if len(kinds) == 1 else ""


def read_kind(word: str) -> str:
    if not (kind := kind_named(word)):
        *others, last = ShiftKind
        raise BadFile(f"“{word[:40]}” is not a kind of shift. Use {', '.join(others)} or {last}.")
    return kind
