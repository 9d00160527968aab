"""Reading a reply that asks for texts to stop or start.

The FCC counts any reasonable wording as an opt-out (47 CFR 64.1200), and Twilio knows only its own
words. But a nurse who writes about a shift must go on hearing about that shift.
"""

import re
import unicodedata
from enum import Enum, auto

# Twilio acts on these itself, as whole messages in any case, and sends its own answer.
STOP_WORDS = frozenset(
    {"STOP", "STOPALL", "UNSUBSCRIBE", "CANCEL", "END", "QUIT", "REVOKE", "OPTOUT"}
)
START_WORDS = frozenset({"START", "YES", "UNSTOP"})
HELP_WORDS = frozenset({"HELP", "INFO"})


class Stop(Enum):
    ALL_TEXTS = auto()
    OFFERS = auto()
    UNCLEAR = auto()  # it asks to stop something, but is about a shift, a day or being sick


_TEXTS = r"(?:texts?|texting|messages?|messaging|msgs?|sms|contact|contacting)"
_OFFERS = r"(?:offers?|offering|asking|(?:open|extra) shifts?|shift offers?|pick ?ups?|overtime)"
_POLITE = r"(?:please|pls|plz|thanks|thank you|thx|now|ok|just)"
_STOP_WORD = rf"(?:{'|'.join(sorted(STOP_WORDS))}|stop (?:all|it|this|these|them))"
_REMOVE_ME = r"(?:remove me|take me off|take my number off|remove my number)"

# These could mean something else inside a longer message, so they must be all of it.
_IS_ONLY_A_STOP = re.compile(
    rf"(?:{_POLITE} )*(?:(?:{_STOP_WORD}|{_REMOVE_ME}) )+(?:{_POLITE} )*"
    r"|(?:(?:sorry|hi|i think|you|youve|have|got|this is|its|the|a) )*wrong number "
    rf"(?:(?:sorry|{_POLITE}|stop) )*",
    re.IGNORECASE,
)
_INCLUDES_A_STOP = re.compile(
    r"\b(?:opt(?:ing)?(?: me)? out|unsubscribe|revoke (?:my )?consent|leave me alone"
    r"|stop (?:sending|bothering))\b"
    r"|\b(?:stop|quit|end|cancel|no more|no further|turn off|mute|(?:dont|do not|never)(?: want)?)"
    r"(?: (?:me|all|any|the|these|those|your|my|more|to|get|with|send|sending))*"
    rf" (?:{_TEXTS}|{_OFFERS})\b"
    rf"|\b{_REMOVE_ME}(?: (?:from|of))?(?: (?:this|the|your|these))?"
    rf" (?:{_TEXTS}|{_OFFERS}|list)\b"
)
_WANTS_TEXTS = re.compile(
    r"\b(?:dont|do not|didnt|did not|never|not)(?: mean to| want to| want you to)? "
    r"(?:stop|opt|unsubscribe|remove|take me off|turn off|cancel|mute)"
    r"|\bwhy\b|reply stop"
    rf"|\bi (?:dont|do not|never) get(?: any| the| your)? (?:{_TEXTS}|{_OFFERS})"
)
_NAMES_AN_OCCASION = re.compile(
    r"\d|\b(?:(?:mon|tue|tues|wed|wednes|thu|thur|thurs|fri|sat|satur|sun)(?:days?)?"
    r"|today|tonight|tonite|tomorrow|tmrw|weekends?|(?:this|next) week|holidays?"
    r"|sick(?! (?:of|and tired))|ill|fever|flu|covid|call(?:ing)? (?:in|out|off)"
    r"|(?:cant|cannot|wont) (?:come|make|be in|work)"
    r"|undo|(?:my|this|that|the) (?:shift|claim|swap|trade|schedule))\b"
)
_NAMES_OFFERS = re.compile(rf"\b(?:{_OFFERS}|shifts?)\b")
_NAMES_ALL_TEXTS = re.compile(rf"\b(?:everything|all (?:other )?{_TEXTS}(?! (?:about|for)))\b")
_PHONE_NUMBER = re.compile(r"\b(?:1 ?)?\d{3} ?\d{3} ?\d{4}\b")
_ASKS_TO_START = re.compile(rf"(?:{_POLITE} )*(?:start|unstop) (?:{_POLITE} )*")


def stop_requested(body: str) -> Stop | None:
    words = _PHONE_NUMBER.sub("", _plain_words(body))
    if _IS_ONLY_A_STOP.fullmatch(words):
        return Stop.ALL_TEXTS
    if not _INCLUDES_A_STOP.search(words) or _WANTS_TEXTS.search(words):
        return None
    if _NAMES_AN_OCCASION.search(words):
        return Stop.UNCLEAR
    if _NAMES_OFFERS.search(words) and not _NAMES_ALL_TEXTS.search(words):
        return Stop.OFFERS
    return Stop.ALL_TEXTS


def asks_to_start(body: str) -> bool:
    return bool(_ASKS_TO_START.fullmatch(_plain_words(body)))


def _plain_words(body: str) -> str:
    """In lower case, each followed by one space."""
    plain = re.sub("['’]", "", unicodedata.normalize("NFKC", body[:400]).casefold())
    return "".join(f"{word} " for word in re.findall(r"\w+", plain))
