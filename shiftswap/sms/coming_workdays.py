"""This module finds the workdays that a texted call-off can mean, and what to reply for each."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from claims.roster.models import Shift
from claims.staff.models import Person
from claims.swaps.models import CallOff
from claims.swaps.workdays import workdays_of
from shiftswap.sms.reading_absences import CallOffText

MOST_CHOICES = 2

Pieces = list[Shift]  # the unfinished pieces of one workday


def coming_workdays(person: Person, now: datetime) -> list[Pieces]:
    """Return the unfinished workdays that a weekday's name can mean, in order."""
    today = now.date()
    workdays = workdays_of(person.pk, today - timedelta(days=2), today + timedelta(days=7))
    ahead = (pieces for workday in workdays if (pieces := workday.pieces_ahead(now)))
    if not (coming := list(ahead)):
        return []
    # Last night's shift may still be under way, and then its weekday cannot also mean next week.
    first = coming[0][0]
    end = min(first.workday, first.unit.clock.date_of(now)) + timedelta(days=7)
    return [pieces for pieces in coming if pieces[0].unit.clock.date_of(pieces[0].starts_at) < end]


def how_to_call_off(
    offered: Sequence[Pieces], coming: Sequence[Pieces], off: Sequence[CallOff], now: datetime
) -> str:
    """Say what to reply for each offered workday, or return "" if none takes call-offs by text.

    The time is needed only if the day also fits another workday, or one that they are `off` for.
    """
    firsts = [*(pieces[0] for pieces in coming), *(request.shift for request in off)]

    def choice(first: Shift, last: Shift) -> str:
        clock = first.unit.clock
        day = clock.weekday(first.starts_at)
        text = CallOffText(says_sick=True, day=day.lower())
        is_clear = sum(text.may_mean(shift, now) for shift in firsts) == 1
        words = day if is_clear else f"{day} {clock.time(first.starts_at)}"
        hours = clock.dated_span(first.starts_at, last.ends_at, dash="-")
        return f"SICK {words.upper()} for {hours}"

    by_text = [pieces for pieces in offered if not pieces[0].unit.requires_phone_call]
    choices = " or ".join(choice(pieces[0], pieces[-1]) for pieces in by_text[:MOST_CHOICES])
    return choices and f"reply {choices}"
