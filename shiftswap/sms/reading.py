"""This module works out which command a reply contains.

A command is plain, and so may be acted on, only if every other word around it is harmless.
"""

import re
import unicodedata
from typing import NamedTuple

COMMANDS = {"TAKE", "UNDO", "APPROVE", "DENY", "SHIFTS"}
HARMLESS = frozenset(
    {
        *("PLEASE", "PLS", "PLZ", "THANKS", "THANK", "THANKYOU", "THX", "TY", "TIA", "YOU", "SO"),
        *("MUCH", "SORRY", "OOPS", "WHOOPS", "MY", "BAD", "MISTAKE", "HI", "HEY", "HELLO", "OK"),
        *("OKAY", "YES", "YEP", "YEAH", "SURE", "I", "ILL", "ID", "WILL", "CAN", "WOULD", "LIKE"),
        *("LOVE", "WANT", "HAPPY", "TO", "THE", "THAT", "THIS", "IT", "SHIFT", "NUMBER", "CLAIM"),
        *("REQUEST", "RN", "LPN", "CNA", "BSN"),
    }
)
HARMLESS_WITH_UNDO = frozenset({"WRONG", "ONE", "DAY", "BY", "ACCIDENT", "OFF"})
HARMLESS_WITH_NO = frozenset(
    {"THANKS", "THANK", "THANKYOU", "THX", "TY", "YOU", "SORRY", "TO", "FOR", "SHIFT", "I", "CANT"}
)
# Text after the command is not a signature if it contains any of these words.
DOUBTS = frozenset(
    {
        *("NO", "NOT", "NOPE", "NEVER", "NEVERMIND", "NVM", "CANT", "CANNOT", "DONT", "WONT"),
        *("ISNT", "COULDNT", "UNABLE", "JK", "KIDDING", "IGNORE", "DISREGARD", "SCRATCH", "CANCEL"),
        *("WAIT", "ACTUALLY", "MAYBE", "MIGHT", "IF", "UNLESS", "ONLY", "BUT", "EXCEPT", "INSTEAD"),
        *("OR", "UNTIL", "TILL", "AFTER", "BEFORE", "HALF", "PART", "FIRST", "LAST"),
    }
)
LONGEST_REPLY = 400
_SENT_FROM = re.compile(r"\bSENT (?:FROM|VIA|WITH|USING) .*")
_TAKE_ME_OFF = re.compile(r"\bTAKE (?:ME|MY NAME) OFF(?: OF)?\b")  # this TAKE is not a command
_QUESTION = re.compile(r"[?¿]|\b(?:CAN|WILL|WOULD) (?:I|YOU)\b|\bYOU (?:CAN |WILL )?TAKE")
_QUOTES = re.compile(r"[\"“”«»„]|^\s*>|(?<!\w)['‘]")
_SIGNATURE_MARKER = re.compile(r"\s*(?:--\s*$|~\D*$)")
_PHONE = re.compile(r"(?:\d{3}\W{1,2})?\d{3}\W\d{4}")
_THUMBS_DOWN = re.compile("[👎❌🚫⛔🙅]")


class Reading(NamedTuple):
    word: str = ""  # the command that the reply mentions, if any
    number: int | None = None
    is_plain: bool = False  # only a plain command may be acted on


def read_reply(body: str, *, signed: str) -> Reading:
    """Parse a reply. `signed` is the sender's name, which may appear as a signature."""
    text = _SENT_FROM.sub("", unicodedata.normalize("NFKC", body[:LONGEST_REPLY]).upper()).strip()
    text = _TAKE_ME_OFF.sub("OFF", text)
    if declined := _read_decline(text, signed):
        return declined
    # "Approved 517" is a decision. Among other words, the past tense is just conversation.
    decided = _read_command(text.replace("APPROVED", "APPROVE").replace("DENIED", "DENY"), signed)
    return decided if decided.number else _read_command(text, signed)


def _read_decline(text: str, signed: str) -> Reading | None:
    """Read NO as a command only if it comes first, with one number. Elsewhere it signals doubt."""
    first, *rest = words_in(text) or [""]
    numbers = [word for word in rest if word.isascii() and word.isdecimal() and len(word) <= 12]
    others = set(rest) - {*numbers, *words_in(signed.upper())}
    if first != "NO" or len(numbers) != 1 or others & COMMANDS:
        return None
    is_plain = others <= HARMLESS_WITH_NO and not _QUESTION.search(text)
    return Reading("NO", int(numbers[0]) if is_plain else None, is_plain)


def _read_command(text: str, signed: str) -> Reading:
    lines = text.splitlines()
    # The command ends with the line that has its number. A signature may follow.
    command_lines = next(
        (count for count, line in enumerate(lines, 1) if _ends_command(line)), len(lines)
    )
    if lines and "UNDO" in words_in(lines[0]) and not "".join(lines[1:2]).strip(" #.").isdecimal():
        command_lines = 1  # UNDO needs no number
    command_text, signature = "\n".join(lines[:command_lines]), "\n".join(lines[command_lines:])
    words = words_in(command_text)
    if words == ["SHIFT"]:
        words = ["SHIFTS"]
    commands = [word for word in words if word in COMMANDS]
    numbers = [word for word in words if word.isascii() and word.isdecimal()]
    if not commands:
        return Reading()
    others = [word for word in words if word not in {*commands, *numbers}]
    name = set(words_in(signed.upper())) - DOUBTS
    harmless = HARMLESS | name | (HARMLESS_WITH_UNDO if commands == ["UNDO"] else set())
    is_plain = (
        len(commands) == 1
        and len(numbers) <= 1
        and all(len(number) <= 12 for number in numbers)
        and set(others) <= harmless
        and _is_only_signature(signature, name, harmless)
        and not _THUMBS_DOWN.search(text)
        and not (_QUESTION.search(text) and commands != ["SHIFTS"])
        # Quotation marks around just the command mean that the sender copied our instructions.
        and not (_QUOTES.search(command_text) and (others or command_text.startswith(">")))
    )
    return Reading(commands[0], int(numbers[0]) if numbers and is_plain else None, is_plain)


def _is_only_signature(rest: str, name: set[str], harmless: frozenset[str]) -> bool:
    """Return whether the text after the command is only a signature or harmless words.

    A signature starts with the sender's name or a marker such as "--". Any other line may be a
    condition.
    """
    if set(words_in(rest)) & (DOUBTS | COMMANDS):
        return False
    for line in rest.splitlines():
        words = set(words_in(_PHONE.sub("", line)))
        if _SIGNATURE_MARKER.match(line) or (words & name and words <= harmless):
            return True
        if not words <= harmless:
            return False
    return True


def _ends_command(line: str) -> bool:
    words = words_in(line)
    return "SHIFTS" in words or any(word.isdecimal() for word in words)


def words_in(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", re.sub("['’]", "", text))
