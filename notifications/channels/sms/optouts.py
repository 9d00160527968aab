import re
import unicodedata
from collections.abc import Iterable
from datetime import datetime

from django.db.models import QuerySet

from notifications.built_once import built_once
from notifications.models import OptOut

# Twilio acts on these itself, as whole messages in any case, and sends its own answer.
STOP_WORDS = frozenset(
    {"STOP", "STOPALL", "UNSUBSCRIBE", "CANCEL", "END", "QUIT", "REVOKE", "OPTOUT"}
)
START_WORDS = frozenset({"START", "YES", "UNSTOP"})
HELP_WORDS = frozenset({"HELP", "INFO"})

_TEXTS = r"(?:texts?|texting|messages?|messaging|msgs?|sms|contact|contacting)"
_POLITE = r"(?:please|pls|plz|thanks|thank you|thx|now|ok|just)"
# The FCC counts any reasonable wording (47 CFR 64.1200), and Twilio knows only its own words.
_ASKS_TO_STOP = re.compile(
    rf"^(?:{_POLITE} )*(?:(?:{'|'.join(sorted(STOP_WORDS))}|stop (?:all|it|this|these|them)) )+"
    rf"(?:{_POLITE} )*$"
    r"|\b(?:opt(?:ing)?(?: me)? out|unsubscribe|revoke (?:my )?consent"
    r"|leave me alone|stop (?:sending|bothering|asking))\b(?! of (?!all|the|these|this|your|text))"
    rf"|\b(?:stop|quit|end|cancel|no more|no further|turn off"
    r"|(?:dont|do not|never)(?: want| send)?)"
    rf"(?: (?:me|all|any|the|these|those|your|my|more|to|get|with))* {_TEXTS}\b"
    r"|\b(?:remove me|take me off|take my number off|remove my number)"
    rf"(?: (?:from|of))?(?: (?:this|the|your|these))?(?: {_TEXTS})?(?: list)?(?: {_POLITE})* $",
    re.IGNORECASE,
)
_WANTS_THEM = re.compile(
    r"\b(?:dont|do not|didnt|did not|never|not)(?: mean to| want to| want you to)? "
    r"(?:stop|opt|unsubscribe|remove|take me off|turn off|cancel)"
    rf"|\bwhy\b|reply stop|\bi (?:dont|do not|never) get(?: any| the| your)? {_TEXTS}"
)
# A stranger says this of her phone. A nurse says it of a shift's number, with more words.
_NOT_HER_PHONE = re.compile(
    r"(?:(?:sorry|hi|i think|you|youve|have|got|this is|its|the|a) )*wrong number "
    rf"(?:(?:sorry|{_POLITE}|stop) )*"
)
_ASKS_TO_START = re.compile(rf"(?:{_POLITE} )*(?:start|unstop) (?:{_POLITE} )*")


def asks_to_stop(body: str) -> bool:
    words = _plain_words(body)
    asks = _ASKS_TO_STOP.search(words) or _NOT_HER_PHONE.fullmatch(words)
    return bool(asks) and not _WANTS_THEM.search(words)


def asks_to_start(body: str) -> bool:
    return bool(_ASKS_TO_START.fullmatch(_plain_words(body)))


def _plain_words(body: str) -> str:
    """In lower case, each followed by one space."""
    plain = re.sub("['’]", "", unicodedata.normalize("NFKC", body[:400]).casefold())
    return "".join(f"{word} " for word in re.findall(r"\w+", plain))


def set_stopped(phone: str, stopped: bool, *, as_of: datetime) -> None:
    news = {"stopped": stopped, "as_of": as_of}
    OptOut.objects.get_or_create(phone=phone, defaults=news)
    OptOut.objects.filter(phone=phone, as_of__lte=as_of).update(**news)


def stopped_phones() -> QuerySet[OptOut, str]:
    return OptOut.objects.filter(stopped=True).values_list("phone", flat=True)


def stopped_among(phones: Iterable[str | None]) -> set[str]:
    return set(_stopped_among({phone for phone in phones if phone}))


@built_once
def _stopped_among(phones: set[str]) -> QuerySet[OptOut, str]:
    return stopped_phones().filter(phone__in=phones)
