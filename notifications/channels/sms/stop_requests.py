"""This module recognizes replies that ask for texts to stop or start.

The FCC counts any reasonable wording as an opt-out (47 CFR 64.1200), and Twilio knows only its own
keywords. But a nurse who writes about a shift must keep getting texts about that shift.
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
    UNCLEAR = auto()  # the reply asks to stop something, which may be a shift or only some texts


_TEXTS = r"(?:texts?|texting|messages?|messaging|msgs?|sms|contact|contacting)"
_EXTRA_WORK = r"(?:(?:open|extra) shifts?|pick ?ups?|overtime)"
_OFFERS = rf"(?:(?:shift )?offers?|offering|asking|{_EXTRA_WORK})"
_POLITE = r"(?:please|pls|plz|thanks|thank you|thx|now|ok|just)"
_STOP_WORD = rf"(?:{'|'.join(sorted(STOP_WORDS))}|stop (?:all|it|this|these|them))"
_REMOVE_ME = r"(?:remove me|take me off|(?:take|remove) my number(?: off)?)(?: from| of)?"
_NO_MORE = (
    r"(?:stop|quit|end|cancel|no more|no further|turn off|mute|pause|(?:dont|do not|never)"
    r"(?: want)?)(?: (?:me|all|any|the|these|those|your|my|more|to|get|with|send|sending))*"
)
# This matches words that follow a stop request and limit it: "at night", but not "at this number".
_LIMIT = (
    r"(?:me )?(?:about|at|on|of|from|for|until|till|during|when|while|after|before|unless|except) "
    r"(?!(?:(?:the|this|these|my|your) )?"
    rf"(?:all|good|anything|everything|number|phone|cell|list|you|shiftswap|{_TEXTS})\b"
    r"|(?:this|these) $)\w"
)

# These could mean something else inside a longer message, so they must be the whole message.
_IS_ONLY_A_STOP = re.compile(
    rf"(?:{_POLITE} )*(?:(?:{_STOP_WORD}|remove me|{_REMOVE_ME} (?:the )?list) )+(?:{_POLITE} )*"
    r"|(?:(?:sorry|hi|i think|you|youve|have|got|this is|its|the|a) )*wrong number "
    rf"(?:(?:sorry|{_POLITE}|stop) )*",
    re.IGNORECASE,
)
_STOPS_TEXTS = re.compile(
    r"\b(?:opt(?:ing)?(?: me)? out|unsubscribe|revoke (?:my )?consent|leave me alone"
    r"|stop bothering|stop spamming"
    rf"|stop sending(?: me)? (?:these|this|them|those|anything|stuff|{_POLITE}|$)"
    rf"|(?:take|remove) my number|{_NO_MORE} {_TEXTS}"
    rf"|{_REMOVE_ME}(?: this| the| your| these)? {_TEXTS}|{_REMOVE_ME} (?:this|your) list)(?!\w)"
)
_STOPS_SOMETHING = re.compile(
    rf"^(?:{_POLITE} )*(?:stop|no offers|(?:turn )?offers off) "
    rf"|\b(?:stop(?= $)|stop sending|{_REMOVE_ME}|{_NO_MORE} {_OFFERS})\b"
)
_WANTS_TEXTS = re.compile(
    r"\b(?:dont|do not|didnt|did not|never|not)(?: mean to| want to| want you to)? "
    r"(?:stop|opt|unsubscribe|remove|take me off|turn off|cancel|mute|pause)"
    r"|\bwhy\b|reply stop"
    rf"|\bi (?:dont|do not|never) get(?: any| the| your)? (?:{_TEXTS}|{_OFFERS})"
)
_CALLS_OFF = re.compile(
    r"\b(?:sick(?! (?:of|and tired))|(?:im|am|is|feel|feeling|very|too|still) ill|unwell|fever|flu"
    r"|covid|migraine|throwing up|vomiting|not feeling (?:well|good)|call(?:ing)? (?:in|out|off)"
    r"|(?:cant|cannot|wont) (?:come|make|be in|work|do))\b"
)
_NAMES_AN_OCCASION = re.compile(
    r"\d|\b(?:(?:mon|tue|tues|wed|wednes|thu|thur|thurs|fri|sat|satur|sun)(?:days?)?"
    r"|today|tonight|tonite|tomorrow|tmrw|weekends?|(?:this|next) week|holidays?|undo"
    rf"|(?:my|this|that|the)(?: \w+)? (?:shift(?! {_TEXTS}| offers)|claim|swap|trade|schedule)"
    rf"|cancel(?: \w+)? {_EXTRA_WORK})\b"
)
_NAMES_OFFERS = re.compile(rf"\b(?:{_OFFERS}|{_TEXTS}(?: me)? (?:about|for) shifts)\b")
_NAMES_ALL_TEXTS = re.compile(
    rf"\b(?:(?:stop|and) everything|all (?:other )?{_TEXTS}) (?!{_LIMIT})"
)
_HARMLESS_NUMBERS = re.compile(r"\b(?:(?:1 ?)?\d{3} ?\d{3} ?\d{4}|\d+(?:st|nd|rd|th)? times?) ")
_ASKS_TO_START = re.compile(rf"(?:{_POLITE} )*(?:start|unstop) (?:{_POLITE} )*")
_ASKS_FOR_OFFERS = re.compile(
    rf"(?:{_POLITE} )*(?:(?:start|resume|turn on) offers|(?:turn )?offers (?:back )?on) "
    rf"(?:again |{_POLITE} )*"
)


def stop_requested(body: str) -> Stop | None:
    words = _HARMLESS_NUMBERS.sub("", _plain_words(body))
    if _IS_ONLY_A_STOP.fullmatch(words):
        return Stop.ALL_TEXTS
    stops_texts = _STOPS_TEXTS.search(words)
    if not (stops_texts or _STOPS_SOMETHING.search(words)) or _WANTS_TEXTS.search(words):
        return None
    if calls_off(body) or _NAMES_AN_OCCASION.search(words):
        return Stop.UNCLEAR
    if _NAMES_ALL_TEXTS.search(words):
        return Stop.ALL_TEXTS
    if _NAMES_OFFERS.search(words):
        return Stop.OFFERS
    if stops_texts and not re.match(_LIMIT, words[stops_texts.end() :].lstrip()):
        return Stop.ALL_TEXTS
    return Stop.UNCLEAR


def calls_off(body: str) -> bool:
    """Return whether the sender says that they are sick, or cannot come in."""
    return bool(_CALLS_OFF.search(_plain_words(body)))


def asks_to_start(body: str) -> bool:
    return bool(_ASKS_TO_START.fullmatch(_plain_words(body)))


def asks_for_offers(body: str) -> bool:
    return bool(_ASKS_FOR_OFFERS.fullmatch(_plain_words(body)))


def _plain_words(body: str) -> str:
    """Return the words of a reply in lowercase, each followed by one space."""
    plain = re.sub("['’]", "", unicodedata.normalize("NFKC", body[:400]).casefold())
    return "".join(f"{word} " for word in re.findall(r"\w+", plain))
