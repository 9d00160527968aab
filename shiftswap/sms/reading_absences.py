"""This module reads texts such as "I'm sick, can't come in at 7" and "Running 20 min late".

Like a command, such a text is acted on only if every word of it is accounted for. No negation,
question word or coworker's name is in these lists, so a text with one is passed to a person.
"""

import re
import unicodedata
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from claims.roster.models import Shift
from shiftswap.sms.reading import LONGEST_REPLY

WEEKDAYS = ["mon", "tues?", "wed(?:nes|s)?", "thu(?:rs?)?", "fri", "sat(?:ur)?", "sun"]
MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
NEAR = timedelta(hours=24)
SAME_START = timedelta(minutes=45)  # "At 7" can mean a shift that starts at 6:45.
STILL_LAST_NIGHT = 5  # Before this hour, "tomorrow" can mean the coming morning.

_SAYS_SICK = re.compile(
    r"\b(?:(?:(?:ill|will|gonna|going to|gotta|got to|have to|need to|be) )*"
    r"(?:call(?:ing)? (?:in sick|out|off)|calling in|out sick)|callout|calloff"
    r"|(?:still |(?:(?:need|have) to go|going) home )?sick(?: call| day| now)?"
    r"|(?:im|am|feel|feeling) (?:very |too |really )?(?:ill|unwell))\b"
)
_CANNOT_COME = re.compile(
    r"\b(?:(?:cant|cannot|can not|wont|will not|(?:wont be|will not be|not) (?:able|going) to"
    r"|not gonna|unable to|too sick to) (?:come|make it|make|be(?= in| there)|be coming|work)"
    r"|not (?:coming|making it))(?: there| in| into)?(?:(?: to| for)? work)?\b"
)
_HARMLESS_PHRASES = re.compile(
    r"\b(?:thank you|(?:not feeling|dont feel|do not feel) (?:well|good|great)|sent from .*"
    r"|my (?:kid|son|daughter|child|baby)(?:s| is|s are)? sick|(?:for the )?(?:short|late) notice"
    r"|fever (?:of )?(?:99|10[0-6])(?: [0-9])?|this is|good (?:morning|evening)"
    r"|food poisoning|(?:threw|throwing|woke) up"
    r"|(?:car|family) (?:trouble|emergency)|flat tire|(?:stuck )?in traffic)\b"
)
# None of these can be put together to say "but I will be there".
HARMLESS = frozenset(
    {
        *("i", "im", "am", "ive", "my", "the", "a", "and", "so", "for", "this", "really", "very"),
        *("hi", "hey", "hello", "sorry", "please", "pls", "thanks", "thx", "ty", "unfortunately"),
        *("shift", "rn", "lpn", "cna", "ugh", "bad"),
    }
)
HARMLESS_IF_SICK = frozenset(
    {
        *("have", "got", "feel", "feeling", "too", "with", "because", "again", "terrible", "awful"),
        *("fever", "flu", "covid", "migraine", "cold", "stomach", "bug", "vomiting"),
    }
)
HARMLESS_IF_LATE = frozenset(
    {
        *("running", "ill", "will", "be", "going", "gonna", "to", "by", "on", "way", "omw"),
        *("about", "around", "approx", "like", "maybe", "probably", "today", "tonight", "morning"),
        *("traffic", "overslept", "weather", "snow"),
    }
)
_IS_COMING = re.compile(
    r"\b(?:(?:not|no longer) (?:sick|calling)|(?:still|im|but) coming|(?:ill|will) be there"
    r"|make it on time)\b"
)
_DATE = re.compile(rf"\b(?:([0-9]{{1,2}})/|({'|'.join(MONTHS)})[a-z]*\.? )([0-9]{{1,2}})(?![0-9])")
_ON_TIME = re.compile(r"\bon time(?: after all)? ")
_QUESTION = re.compile(r"[?¿؟👎😂🤣]|\b(?:am|will|have) i\b")
_DAY = re.compile(
    rf"\b(?:on )?(today|tonight|tonite|tomorrow|tmrw|tmr|(?:{'|'.join(WEEKDAYS)})(?:day)?)\b"
)
_PART = re.compile(r"\b(?:(this )|in the )?(morning|afternoon|evening|night)\b")
_CLOCK = r"(?P<hour>[01]?[0-9]|2[0-3]):?(?P<minute>[0-5][0-9])? ?(?P<half>[ap])?m?"
_TIME = re.compile(rf"(?P<at>\bat )?\b{_CLOCK}(?P<end> (?:to )?[0-9:]{{1,5}} ?(?:[ap]m?)?)? ")
_HOW_LATE = re.compile(
    r"\b(?:(?P<half>half (?:an )?hour)|(?P<hours>an|one|[1-9]) ?(?:hours?|hrs?|h)"
    r"|(?:(?P<least>[0-9]{1,3}) (?:to |or )?)?(?P<minutes>[0-9]{1,4}) ?(?:minutes?|mins?|m)?) "
)


class CallOffText(NamedTuple):
    """This is a plain call-off, with whatever it says about which shift is meant."""

    says_sick: bool  # "Can't work" alone may be an answer to an offer.
    day: str = ""
    part: str = ""
    starts: tuple[time, ...] = ()  # "At 7" gives two.

    @property
    def names_a_day(self) -> bool:
        return self.day not in {"", "today", "tonight"}

    def may_mean(self, shift: Shift, sent_at: datetime) -> bool:
        """Return whether the text fits a workday, given its first unfinished piece."""
        start, sent = shift.unit.clock.local(shift.starts_at), shift.unit.clock.local(sent_at)
        is_under_way, is_morning = shift.starts_at <= sent_at, time(4) <= start.time() < time(12)
        if self.part and is_morning != (self.part == "morning"):
            return False
        if self.starts and not any(_is_near(start, at) for at in self.starts):
            return False
        if not self.day:
            return shift.starts_at - sent_at <= NEAR
        if self.day in {"today", "tonight"} and is_under_way:
            return True
        return not self._dates(sent, is_under_way).isdisjoint({shift.workday, start.date()})

    def _dates(self, sent: datetime, is_under_way: bool) -> set[date]:
        today, tomorrow = sent.date(), sent.date() + timedelta(days=1)
        if self.day == "tomorrow":
            is_last_night = sent.hour < STILL_LAST_NIGHT and not is_under_way
            return {today, tomorrow} if is_last_night else {tomorrow}
        if not self.names_a_day:
            return {today}
        week = (today + timedelta(days=ahead) for ahead in range(-is_under_way, 7))
        return {day for day in week if re.match(WEEKDAYS[day.weekday()], self.day)}


def read_call_off(body: str, *, signed: str) -> CallOffText | None:
    words = _HARMLESS_PHRASES.sub("", _plain_words(body))
    says_sick = bool(_SAYS_SICK.search(words))
    if not (says_sick or _CANNOT_COME.search(words)):
        return None
    if re.search("[0-9]/[0-9]", body):
        return None  # Without its slash, "7/4" would read as 7 to 4 o'clock.
    words = _SAYS_SICK.sub("", _CANNOT_COME.sub("", words))
    days = {_day_name(day) for day in _DAY.findall(words)}
    parts = {part == "morning" for _, part in _PART.findall(words)}
    if any(this for this, _ in _PART.findall(words)):
        days = days or {"today"}
    if "tonight" in days:
        parts.add(False)
    times = [found for found in _TIME.finditer(words) if _is_a_time(found)]
    words = words.replace(times[0][0], " ", 1) if times else words
    rest = _PART.sub("", _DAY.sub("", words))
    if len(days) > 1 or len(parts) > 1 or not _is_harmless(rest, body, signed, HARMLESS_IF_SICK):
        return None
    part = ("morning" if parts.pop() else "later") if parts else ""
    return CallOffText(
        says_sick, days.pop() if days else "", part, _times_in(times[0]) if times else ()
    )


def may_be_about(body: str, shift: Shift, sent_at: datetime) -> bool:
    """Return whether an unclear text names this workday, or names no day at all."""
    days = {_day_name(day) for day in _DAY.findall(_plain_words(body))}
    dates = {
        (int(month) if month else MONTHS.index(name) + 1, int(day))
        for month, name, day in _DATE.findall(body[:LONGEST_REPLY].casefold())
    }
    return (
        not (days or dates)
        or (shift.workday.month, shift.workday.day) in dates
        or any(CallOffText(says_sick=True, day=day).may_mean(shift, sent_at) for day in days)
    )


def read_minutes_late(body: str, *, signed: str) -> int | None:
    """Return the minutes in a plain "LATE 20". Of "10-15 min", that is the larger number."""
    words = _ON_TIME.sub("0 late ", _HARMLESS_PHRASES.sub("", _plain_words(body)))
    words, mentions = re.subn(r"(?<![a-z])late(?: (?:for|to) work)?(?![a-z]) ?", "", words)
    if mentions != 1 or not (found := _HOW_LATE.search(words)):
        return None
    if not _is_harmless(words.replace(found[0], "", 1), body, signed, HARMLESS_IF_LATE):
        return None
    if hours := found["hours"]:
        return 60 * (int(hours) if hours.isdecimal() else 1)
    minutes = 30 if found["half"] else int(found["minutes"])
    return minutes if int(found["least"] or 0) <= minutes else None


def is_coming(body: str) -> bool:
    """Return whether the sender says that they are coming in, or are not sick after all."""
    return bool(_IS_COMING.search(_plain_words(body)))


def mentions_being_late(body: str) -> bool:
    return bool(
        re.search(
            r"^late\b|\b(?:running|be|im|mins?|minutes?|bit|little) late\b|it on time",
            _plain_words(body),
        )
    )


def _is_harmless(rest: str, body: str, signed: str, also: frozenset[str]) -> bool:
    known = HARMLESS | also | (set(_plain_words(signed).split()) - {"no", "not", "may"})
    is_whole = len(body) <= LONGEST_REPLY
    return (
        is_whole
        and set(rest.split()) <= known
        and not _QUESTION.search(unicodedata.normalize("NFKC", body).casefold())
    )


def _day_name(word: str) -> str:
    if word.startswith(("tom", "tmr")):
        return "tomorrow"
    return "tonight" if word.startswith("toni") else "today" if word.startswith("tod") else word


def _is_a_time(found: re.Match[str]) -> bool:
    """A number by itself, as in "sick 2 days", is not a time."""
    has_minutes = found["minute"] and (":" in found[0] or len(found["hour"]) == 2)
    return bool(found["at"] or found["half"] or found["end"] or has_minutes)


def _times_in(found: re.Match[str]) -> tuple[time, ...]:
    hour, minute = int(found["hour"]), int(found["minute"] or 0)
    if found["half"]:
        return (time(hour % 12 + 12 * (found["half"] == "p"), minute),)
    if hour > 12 or found["hour"].startswith("0"):
        return (time(hour, minute),)
    return time(hour % 12, minute), time(hour % 12 + 12, minute)


def _is_near(start: datetime, at: time) -> bool:
    return abs(start.replace(hour=at.hour, minute=at.minute) - start) <= SAME_START


def _plain_words(body: str) -> str:
    """Return the words of a text in lowercase, each followed by one space."""
    plain = re.sub("['’]", "", unicodedata.normalize("NFKC", body[:LONGEST_REPLY]).casefold())
    return "".join(f"{word} " for word in re.findall(r"[0-9]+:[0-9]{2}\w*|\w+", plain))
