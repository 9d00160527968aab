"""What a reply asks for. A plain command may stand among harmless words, but among no others."""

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
WHY_SHE_UNDOES = frozenset({"WRONG", "ONE", "DAY", "BY", "ACCIDENT", "OFF"})
WITH_A_NO = frozenset(
    {"THANKS", "THANK", "THANKYOU", "THX", "TY", "YOU", "SORRY", "TO", "FOR", "SHIFT", "I", "CANT"}
)
# What follows the command is no signature if it has one of these.
DOUBTS = frozenset(
    {
        *("NO", "NOT", "NOPE", "NEVER", "NEVERMIND", "NVM", "CANT", "CANNOT", "DONT", "WONT"),
        *("ISNT", "COULDNT", "UNABLE", "JK", "KIDDING", "IGNORE", "DISREGARD", "SCRATCH", "CANCEL"),
        *("WAIT", "ACTUALLY", "MAYBE", "MIGHT", "IF", "UNLESS", "ONLY", "BUT", "EXCEPT", "INSTEAD"),
        *("OR", "UNTIL", "TILL", "AFTER", "BEFORE", "HALF", "PART", "FIRST", "LAST"),
    }
)
LONGEST = 400
_SENT_FROM = re.compile(r"\bSENT (?:FROM|VIA|WITH|USING) .*")
_TAKE_ME_OFF = re.compile(r"\bTAKE (?:ME|MY NAME) OFF(?: OF)?\b")  # this TAKE is no command
_ASKS = re.compile(r"[?¿]|\b(?:CAN|WILL|WOULD) (?:I|YOU)\b|\bYOU (?:CAN |WILL )?TAKE")
_QUOTES = re.compile(r"[\"“”«»„]|^\s*>|(?<!\w)['‘]")
_FLOURISH = re.compile(r"\s*(?:--\s*$|~\D*$)")
_PHONE = re.compile(r"(?:\d{3}\W{1,2})?\d{3}\W\d{4}")
_THUMBS_DOWN = re.compile("[👎❌🚫⛔🙅]")


class Reading(NamedTuple):
    word: str = ""  # the command that it is about, if any
    number: int | None = None
    is_plain: bool = False  # only then may it be acted on


def read_reply(body: str, *, signed: str) -> Reading:
    """`signed` is her name."""
    text = _SENT_FROM.sub("", unicodedata.normalize("NFKC", body[:LONGEST]).upper()).strip()
    text = _TAKE_ME_OFF.sub("OFF", text)
    if declined := _a_plain_no(text, signed):
        return declined
    # "Approved 517" is a decision. Among other words, that tense is only talk.
    decided = _read(text.replace("APPROVED", "APPROVE").replace("DENIED", "DENY"), signed)
    return decided if decided.number else _read(text, signed)


def _a_plain_no(text: str, signed: str) -> Reading | None:
    """NO is a command only as the first word, with one number. Anywhere else it is a doubt."""
    first, *rest = _words(text) or [""]
    numbers = [word for word in rest if word.isascii() and word.isdecimal() and len(word) <= 12]
    others = set(rest) - {*numbers, *_words(signed.upper())}
    if first != "NO" or len(numbers) != 1 or others & COMMANDS:
        return None
    is_plain = others <= WITH_A_NO and not _ASKS.search(text)
    return Reading("NO", int(numbers[0]) if is_plain else None, is_plain)


def _read(text: str, signed: str) -> Reading:
    lines = text.splitlines()
    # The command ends with the line that has its number. A signature may follow.
    ends = next((count for count, line in enumerate(lines, 1) if _completes(line)), len(lines))
    if lines and "UNDO" in _words(lines[0]) and not "".join(lines[1:2]).strip(" #.").isdecimal():
        ends = 1  # it needs no number
    said, signature = "\n".join(lines[:ends]), "\n".join(lines[ends:])
    words = _words(said)
    if words == ["SHIFT"]:
        words = ["SHIFTS"]
    commands = [word for word in words if word in COMMANDS]
    numbers = [word for word in words if word.isascii() and word.isdecimal()]
    if not commands:
        return Reading()
    others = [word for word in words if word not in {*commands, *numbers}]
    name = set(_words(signed.upper())) - DOUBTS
    harmless = HARMLESS | name | (WHY_SHE_UNDOES if commands == ["UNDO"] else set())
    is_plain = (
        len(commands) == 1
        and len(numbers) <= 1
        and all(len(one) <= 12 for one in numbers)
        and set(others) <= harmless
        and _only_signs_off(signature, name, harmless)
        and not _THUMBS_DOWN.search(text)
        and not (_ASKS.search(text) and commands != ["SHIFTS"])
        # Quotation marks around nothing else are her copying our own words.
        and not (_QUOTES.search(said) and (others or said.startswith(">")))
    )
    return Reading(commands[0], int(numbers[0]) if numbers and is_plain else None, is_plain)


def _only_signs_off(rest: str, name: set[str], harmless: frozenset[str]) -> bool:
    """A signature opens with her name or a flourish. Any other line may be a condition."""
    if set(_words(rest)) & (DOUBTS | COMMANDS):
        return False
    for line in rest.splitlines():
        words = set(_words(_PHONE.sub("", line)))
        if _FLOURISH.match(line) or (words & name and words <= harmless):
            return True
        if not words <= harmless:
            return False
    return True


def _completes(line: str) -> bool:
    words = _words(line)
    return "SHIFTS" in words or any(word.isdecimal() for word in words)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", re.sub("['’]", "", text))
