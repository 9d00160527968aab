"""This module reads a text as a nurse would, by its words alone, for the hours that they work.

It shares no wording with the product, so a text that is new or reworded cannot be read until it
is added here.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, timedelta
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from benchmarks.soak.staff import ZONE
from claims.staff.formats.local_time import Span

TIME = r"\d\d?(?::\d\d)?[ap]"
DATE = r"[A-Z][a-z]{2} \d\d?"
DAY = rf"[A-Z][a-z]{{2}} {DATE}"
MOMENT = rf"{DAY} {TIME}"
HOURS = rf"{MOMENT}-(?:[A-Z][a-z]{{2}} )?{TIME}"
ON_CALL_NOTE = r" \((?:\w+ )?on[ -]call\)"
SHIFT = rf"{HOURS}(?:{ON_CALL_NOTE})?"
LIST = rf"{SHIFT}(?: on \w+)?(?:(?:; | and | or ){SHIFT}(?: on \w+)?)*"

FLOOR, ON_CALL, ANY_KIND = "floor", "on call", "any kind"
EVERY_UNIT = "every unit"
ONE_DAY, FOREVER = timedelta(days=1), timedelta(days=365)
INTO_THE_MORNING = timedelta(hours=8)  # as far as a night shift runs past midnight


class Says(Enum):
    OFF = auto()
    ON = auto()
    SEE_THE_SITE = auto()  # the text leaves these hours out, and says that it does


class Statement(NamedTuple):
    says: Says
    unit: str
    hours: Span
    kind: str = FLOOR
    runs_overnight: bool = False  # it is about a day, so it covers all of a shift that starts then

    def about(self, unit: str, kind: str) -> Says | None:
        """Apply this to one kind of shift on one unit. Having any shift rules out every other."""
        if self.unit in {unit, EVERY_UNIT} and self.kind in {kind, ANY_KIND}:
            return self.says
        return Says.OFF if self.says == Says.ON else None


class Unreadable(Exception):
    pass


def _patterns(*sentences: str) -> list[re.Pattern[str]]:
    these = f"(?P<hours>{LIST})"
    return [re.compile(sentence.format(H=SHIFT, THESE=these, DAY=DAY)) for sentence in sentences]


SAYS_OFF = _patterns(
    "You are not working {THESE}",
    "(?:took|works) your {THESE} shift",
    "took you off {THESE}",
    "(?:canceled|moved) your {THESE} shift",
    "floated you to \\w+ for {THESE}",
    "Your claim on {THESE} .*(?:The shift is not yours yet|You are not working that shift)",
    "You bid on {THESE}\\. The shift is not yours yet",
    "^{THESE}(?: \\(\\w+\\))? is open again, and reserved for you .* It is not yours yet",
    "^{THESE}: You have already bid",
    "Your trade of {H} for (?:[^.]*'s )?{THESE} (?:needs|.*Neither shift was traded)",
    "ot yours yet: {THESE}",
)
SAYS_ON = _patterns(
    "[Yy]ou (?:now |still )?work (?:here only )?{THESE}",
    "put you on {THESE}",
    "(?:Added:|Your next shifts:|You have) {THESE}",
    "floated you to (?P<unit>\\w+) for {THESE}",
    "gave back {THESE}\\. It is your shift again",
    "wants to take your {THESE} shift\\. It is still yours",
    "'s claim on {THESE} .* You still work that shift",
    "Your trade of {THESE} for .*(?:you keep your own shift|Neither shift was traded)",
    "did not go through\\. {THESE} is still yours",
    "(?:Nobody has taken|posted) your {THESE} shift .*It is still yours",
    "(?:Nobody took|withdrew the post for) {THESE}\\. You still work that shift",
    "Reminder: you picked up {THESE}",
    "^{THESE}: .*(?:It's yours|(?:[Ii]t|The shift) is still yours)",
)
SAYS_NEITHER = _patterns(
    "^(?:Urgent: )?(?:Open [\\w -]+ shift {H}|[\\w -]+ shift {H}.* is open again)",
    "^[^.]* wants {H}",
    "offers you {H} for your {H}\\. Nothing changes unless you accept",
    "trade offer for your {H} has ended",
    "took the open \\w+ {H} shift",
    "gave back {H}\\. The shift is open again",
    "^You did not get {H}",
    "^Nobody has taken [^.]*'s |expired with no decision|^We can't text anyone",
    "^The open [\\w -]+ shift {H} is still unfilled",
    "is now covered by",
    "^You (?:approved|denied) [^.]*'s claim",
    "^(?:Got it\\. We won't ask|Your bid on {H} is withdrawn|There is no shift|You have no )",
    "^{H}: ",  # a refusal, or a late arrival
    "^(?:Urgent )?(?:[Mm]essage|[Rr]eminder) from ",
    "^We told the charge nurse that you can't work {H}",
    "^(?:Nobody has answered|The charge nurse may not get) your call-off for {H}",
    "^[^.]* can't work {H}",
    "(?:'s|their) (?:call-off|claim) (?:for|on) {H}",
    "^Your call-off (?:is withdrawn|is NOT recorded|for {H} is still waiting)",
    "^You are (?:already )?off {H}",
    "is running late for {H}",
    "We passed your text to the charge nurse|Nobody has read your text",
    "^Your time-off request for {DAY}|your time off for {DAY}",
    "^Sign-up for ",
    "^A system failure ",
)
SAYS_ON_CALL = _patterns(
    "(?:You are (?:now |still )?on call|On call:) {THESE}",
    "took you off {THESE}\\. You are on call, so",
)
SAYS_OFF_CALL = _patterns("ended your on-call for {THESE}")
FLOAT_OFF = re.compile(rf"Your float to (\w+) is canceled\. You work ({HOURS})")
PERIOD = re.compile(rf"From ({MOMENT}) to ({MOMENT}) you (?:work here only|do not work here)")
ALL_DAYS_OFF = re.compile(rf"request for ({DAY})(?: to ({DAY}))? was approved\. You are off all")
SCHEDULE_IS_OUT = re.compile(rf"^The ({DATE})(?: to ({DATE}))? schedule is out")
MOVED_PICKS = re.compile(rf"moved or removed: ({DATE}(?:, {DATE})*)( and \d+ more)?")
WHOLE_DAY = re.compile(rf"(?:You are not working|, and nothing else on) ({DAY})\.")
LEAVES_SOME_OUT = re.compile(r"; and \d+ more\. See|And \d+ more changes?\.")
# Most texts are about one unit's shift. These speak for all of the reader's work in some hours.
HOW_THINGS_STAND, TIME_OFF_ANSWER = "Here is your current schedule.", "Your time-off request for"


def read(body: str, sent_at: datetime, picks: Sequence[Span] = ()) -> list[Statement]:
    """Return a text's statements. Where two are about the same hours, the later one stands.

    `picks` are the hours that the reader knows they picked in that unit's sign-ups.
    """
    unit, _, words = body.partition(": ")
    is_general = HOW_THINGS_STAND in words or words.startswith(TIME_OFF_ANSWER)
    off = [
        *_found(SAYS_OFF, Says.OFF, EVERY_UNIT if is_general else unit, words, sent_at),
        *_found(SAYS_OFF_CALL, Says.OFF, unit, words, sent_at, ON_CALL),
    ]
    if is_general:
        off = [statement._replace(kind=ANY_KIND) for statement in off]
    on = [
        *_found(SAYS_ON, Says.ON, unit, words, sent_at),
        *_found(SAYS_ON_CALL, Says.ON, unit, words, sent_at, ON_CALL),
    ]
    if found := SCHEDULE_IS_OUT.search(words):
        return [*_published_period(found, unit, sent_at, picks), *off, *on]
    off += _off_in_general(unit, words, sent_at)
    if not (off or on or any(pattern.search(words) for pattern in SAYS_NEITHER)):
        raise Unreadable(body)
    if not LEAVES_SOME_OUT.search(words):
        return [*off, *on]
    if PERIOD.search(words):
        rest = Span(max(listed.hours.starts_at for listed in on), off[-1].hours.ends_at)
    else:
        start = max(listed.hours.starts_at for listed in [*off, *on])
        rest = Span(start, start + FOREVER)
    return [*off, Statement(Says.SEE_THE_SITE, unit, rest, ANY_KIND), *on]


def _found(
    patterns: list[re.Pattern[str]],
    says: Says,
    unit: str,
    words: str,
    sent_at: datetime,
    kind: str = FLOOR,
) -> Iterator[Statement]:
    for found in (match for pattern in patterns for match in pattern.finditer(words)):
        listed = re.findall(rf"({HOURS})({ON_CALL_NOTE})?(?: on (\w+))?", found["hours"])
        for hours, on_call, elsewhere in listed:
            where = elsewhere or found.groupdict().get("unit") or unit
            yield Statement(says, where, hours_in(hours, sent_at), ON_CALL if on_call else kind)


def _off_in_general(unit: str, words: str, sent_at: datetime) -> Iterator[Statement]:
    """Read the sentences that take hours away without naming them as a shift."""
    if found := FLOAT_OFF.search(words):
        yield Statement(Says.OFF, found[1], hours_in(found[2], sent_at))
    if found := ALL_DAYS_OFF.search(words):
        first, last = (_date_of(day or found[1], sent_at.year) for day in found.groups())
        yield Statement(Says.SEE_THE_SITE, EVERY_UNIT, _workdays(first, last), ANY_KIND)
    for day in (_date_of(named, sent_at.year) for named in WHOLE_DAY.findall(words)):
        hours = Span(_at(day, "12a"), _at(day + ONE_DAY, "12a"))
        yield Statement(Says.OFF, EVERY_UNIT, hours, ANY_KIND, runs_overnight=True)
    if found := PERIOD.search(words):
        hours = Span(*(_moment_of(moment, sent_at.year) for moment in found.groups()))
        yield Statement(Says.OFF, unit, hours, ANY_KIND)


def _published_period(
    found: re.Match[str], unit: str, sent_at: datetime, picks: Sequence[Span]
) -> list[Statement]:
    """The reader works each of their picks that the text does not say was moved."""
    first, last = (_next_date(words or found[1], sent_at) for words in found.groups())
    period, moved = _workdays(first, last), MOVED_PICKS.search(found.string)
    own = [pick for pick in picks if first <= pick.starts_at.astimezone(ZONE).date() <= last]
    if not own or (moved and moved[2]):
        return [Statement(Says.SEE_THE_SITE, unit, period)]
    days_moved = moved_days(found.string, sent_at)
    statements = [
        Statement(Says.ON, unit, pick)
        for pick in own
        if pick.starts_at.astimezone(ZONE).date() not in days_moved
    ]
    is_partial = LEAVES_SOME_OUT.search(found.string)
    return [Statement(Says.SEE_THE_SITE, unit, period)] * bool(is_partial) + statements


def moved_days(body: str, sent_at: datetime) -> set[date]:
    """Return the days of the picks that a published period's text says were moved."""
    found = MOVED_PICKS.search(body)
    return {_next_date(words, sent_at) for words in found[1].split(", ")} if found else set()


def _workdays(first: date, last: date) -> Span:
    return Span(_at(first, "12a"), _at(last + ONE_DAY, "12a") + INTO_THE_MORNING)


def hours_in(words: str, sent_at: datetime) -> Span:
    """Read hours such as "Tue Mar 3 7p-Wed 7:30a"."""
    return _hours_of(words, sent_at.year)


@cache
def _hours_of(words: str, year: int) -> Span:
    first, _, last = words.partition("-")
    start = _moment_of(first, year)
    day = start.astimezone(ZONE).date() + timedelta(days=" " in last)
    return Span(start, _at(day, last.split()[-1]))


def _moment_of(words: str, year: int) -> datetime:
    day, _, clock = words.rpartition(" ")
    return _at(_date_of(day, year), clock)


@cache
def _date_of(words: str, near_year: int) -> date:
    """A text names no year, so it means the nearest in which that date falls on that weekday."""
    weekday, _, month_and_day = words.partition(" ")
    for day in _in_years(month_and_day, near_year, near_year + 1, near_year - 1):
        if f"{day:%a}" == weekday:
            return day
    raise Unreadable(words)


def _next_date(words: str, sent_at: datetime) -> date:
    """Read a date with no weekday, such as "Mar 3", which is never in the past."""
    today = sent_at.astimezone(ZONE).date()
    return next(day for day in _in_years(words, today.year, today.year + 1) if day >= today)


def _in_years(month_and_day: str, *years: int) -> Iterator[date]:
    for year in years:
        try:
            yield datetime.strptime(f"{year} {month_and_day} Z", "%Y %b %d %z").date()
        except ValueError:  # February 29
            continue


def _at(day: date, clock: str) -> datetime:
    hour, _, minute = clock[:-1].partition(":")
    hour = int(hour) % 12 + 12 * (clock[-1] == "p")
    local = datetime(day.year, day.month, day.day, hour, int(minute or 0), tzinfo=ZONE)
    return local.astimezone(UTC)
