"""Reads a text as a nurse would: by its words alone, for the hours that they do or do not work.

It shares no wording with the product, so a text that is new or reworded cannot be read until it
is added here.
"""

import re
from datetime import UTC, datetime, timedelta
from enum import Enum, auto
from typing import NamedTuple

from benchmarks.soak.staff import ZONE
from claims.staff.formats.local_time import Span

TIME = r"\d\d?(?::\d\d)?[ap]"
MOMENT = rf"[A-Z][a-z]{{2}} [A-Z][a-z]{{2}} \d\d? {TIME}"
HOURS = rf"{MOMENT}-(?:[A-Z][a-z]{{2}} )?{TIME}"
LIST = rf"{HOURS}(?: on \w+)?(?:(?:; | and | or ){HOURS}(?: on \w+)?)*"


class Says(Enum):
    OFF = auto()
    ON = auto()
    SEE_THE_SITE = auto()  # the text leaves these hours out, and says that it does


class Statement(NamedTuple):
    says: Says
    unit: str
    hours: Span

    def about(self, unit):
        """To be told to work on one unit is to be told not to on any other."""
        if self.unit in {unit, EVERY_UNIT}:
            return self.says
        return Says.OFF if self.says == Says.ON else None


class Unreadable(Exception):
    pass


def _patterns(*sentences):
    return [re.compile(one.format(H=HOURS, THESE=f"(?P<hours>{LIST})")) for one in sentences]


SAYS_OFF = _patterns(
    "You are not working {THESE}",
    "(?:took|works) your {THESE} shift",
    "took you off {THESE}",
    "(?:canceled|moved) your {THESE} shift",
    "floated you to \\w+ for {THESE}",
    "Your claim on {THESE} .*(?:The shift is not yours yet|You are not working that shift)",
    "You bid on {THESE}\\. The shift is not yours yet",
    "^{THESE} \\(\\w+\\) is open again, and reserved for you .* It is not yours yet",
    "^{THESE}: You have already bid",
    "Your trade of {H} for (?:[^.]*'s )?{THESE} (?:needs|.*Neither shift was traded)",
    "ot yours yet: {THESE}",
)
SAYS_ON = _patterns(
    "[Yy]ou (?:now |still )?work (?:here only )?{THESE}",
    "put you on {THESE}",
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
    "^(?:Urgent: )?(?:Open \\w+ shift {H}|\\w+ shift {H}.* is open again)",
    "wants {H}.* Reply APPROVE",
    "offers you {H} for your {H}\\. Nothing changes unless you accept",
    "trade offer for your {H} has ended",
    "took the open \\w+ {H} shift",
    "gave back {H}\\. The shift is open again",
    "^You did not get {H}",
    "^Nobody has taken [^.]*'s |expired with no decision|^We can't text anyone",
    "^The open \\w+ shift {H} is still unfilled",
    "is now covered by",
    "^You (?:approved|denied) [^.]*'s claim",
    "^(?:Got it\\. We won't ask|Your bid on {H} is withdrawn|There is no shift|You have no )",
    "^{H}: ",  # a refusal, or a late arrival
    "^(?:Urgent )?(?:[Mm]essage|[Rr]eminder) from ",
    "^We told the charge nurse that you can't work {H}",
    "^(?:Nobody has answered|The charge nurse may not get) your call-off for {H}",
    "can't work {H}.* Reply APPROVE",
    "(?:'s|their) (?:call-off|claim) (?:for|on) {H}",
    "^Your call-off (?:is withdrawn|is NOT recorded|for {H} is still waiting)",
    "^You are (?:already )?off {H}",
    "is running late for {H}",
    "We passed your text to the charge nurse|Nobody has read your text",
)
FLOAT_OFF = re.compile(rf"Your float to (\w+) is canceled\. You work ({HOURS})")
PERIOD = re.compile(rf"From ({MOMENT}) to ({MOMENT}) you (?:work here only|do not work here)")
LEAVES_SOME_OUT = re.compile(r"; and \d+ more\. See|And \d+ more changes?\.")
HOW_THINGS_STAND = "Here is your current schedule."
EVERY_UNIT = "every unit"
FOR_EVER = timedelta(days=365)


def read(body, sent_at):
    """Its statements. Where two are about the same hours, the later one stands."""
    unit, _, words = body.partition(": ")
    # Other texts are about one shift. This one answers for all of their work in some hours.
    off_at = EVERY_UNIT if HOW_THINGS_STAND in words else unit
    off = [*_found(SAYS_OFF, Says.OFF, off_at, words, sent_at)]
    on = [*_found(SAYS_ON, Says.ON, unit, words, sent_at)]
    if found := FLOAT_OFF.search(words):
        off.append(Statement(Says.OFF, found[1], hours_in(found[2], sent_at)))
    if period := PERIOD.search(words):
        start, end = (moment_in(one, sent_at) for one in period.groups())
        off.append(Statement(Says.OFF, unit, Span(start, end)))
    if not (off or on or any(one.search(words) for one in SAYS_NEITHER)):
        raise Unreadable(body)
    if not LEAVES_SOME_OUT.search(words):
        return [*off, *on]
    start = max(one.hours.starts_at for one in (on if period else [*off, *on]))
    rest = Statement(Says.SEE_THE_SITE, unit, Span(start, end if period else start + FOR_EVER))
    return [*off, rest, *on]


def _found(patterns, says, unit, words, sent_at):
    for found in (each for pattern in patterns for each in pattern.finditer(words)):
        for hours, elsewhere in re.findall(rf"({HOURS})(?: on (\w+))?", found["hours"]):
            where = elsewhere or found.groupdict().get("unit") or unit
            yield Statement(says, where, hours_in(hours, sent_at))


def hours_in(words, sent_at):
    """Of "Tue Mar 3 7p-Wed 7:30a"."""
    first, _, last = words.partition("-")
    start = moment_in(first, sent_at)
    day = start.astimezone(ZONE).date() + timedelta(days=" " in last)
    return Span(start, _at(day, last.split()[-1]))


def moment_in(words, sent_at):
    """A text names no year, so it means the nearest in which that date falls on that weekday."""
    weekday, month, day, clock = words.split()
    for year in (sent_at.year, sent_at.year + 1, sent_at.year - 1):
        try:
            date = datetime.strptime(f"{year} {month} {day} Z", "%Y %b %d %z").date()
        except ValueError:  # February 29
            continue
        if f"{date:%a}" == weekday:
            return _at(date, clock)
    raise Unreadable(words)


def _at(day, clock):
    hour, _, minute = clock[:-1].partition(":")
    hour = int(hour) % 12 + 12 * (clock[-1] == "p")
    local = datetime(day.year, day.month, day.day, hour, int(minute or 0), tzinfo=ZONE)
    return local.astimezone(UTC)
