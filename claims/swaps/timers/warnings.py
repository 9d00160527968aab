"""Telling the poster and the charge nurse, in time to act, that nobody has taken a shift."""

from datetime import datetime, timedelta
from functools import partial

from claims.rules.quiet import Sleeper
from claims.staff.changes import Change
from claims.staff.models import Person
from claims.swaps.colleague import Silence
from claims.swaps.models import Posting
from claims.swaps.schedules import charge_nurses, next_awake, on_duty
from claims.swaps.texts import postings, swaps, tell
from claims.swaps.timers.waking import woken_if_open
from notifications.questions import has_been_queued
from notifications.queue.timers import Timer, arm, job

HOUR = timedelta(hours=1)
HOURS_BEFORE = (24, 4)
FIRST_WARNING, LAST_WARNING = (hours * HOUR for hours in HOURS_BEFORE)
# Whoever took a sick call is awake for this long, whatever her quiet hours say.
STILL_UP = timedelta(minutes=10)


def warnings_for(posting: Posting, change: Change) -> list[Timer]:
    if posting.only_carries_trades:
        return []
    warning = partial(warn_untaken.timer, number=posting.number, opening=posting.opening)
    timers = [
        warning(at, posting.topic, hours=hours)
        for hours in HOURS_BEFORE
        if (at := posting.starts_at - hours * HOUR) > change.now
    ]
    if (evening := _before_bed(posting, change)) and evening > change.now + HOUR:
        hours = round((posting.starts_at - evening) / HOUR)
        timers.append(warning(evening, posting.topic, hours=hours, only=posting.giver_id))
    return timers


@job("warn_untaken")
def warn_untaken(*, number: int, opening: int, hours: int, only: int | None = None) -> None:
    """`only` is someone who sleeps through the hour at which the others are warned."""
    with woken_if_open(number) as (change, posting):
        if posting is None or posting.opening != opening or _overtaken(posting, hours, change):
            return
        awake, only = [], Person.id_now(only)
        for person in _concerned(posting, change):
            if only not in (None, person.pk):
                continue
            awake_at = next_awake(person, change.unit, change.now)
            if awake_at == change.now:
                awake.append(person)
            elif awake_at < posting.starts_at:
                later = {"number": number, "opening": opening, "hours": hours, "only": person.pk}
                arm(warn_untaken.timer(awake_at, f"{posting.topic}/{awake_at}", **later))
        tell(
            change,
            *(postings.warning(change.unit, posting, person) for person in awake),
            occasion=f"{posting.topic}/opening:{opening}/{hours}h",
            cause=f"Posting {number} was still open {hours} hours before its start.",
            set_off_by=posting.own_poster_id,
        )


def warn_of_silence(change: Change, posting: Posting, silence: Silence) -> None:
    """A hole is near and no offer can go, so the charge nurse must pick up the phone."""
    unit, now = change.unit, change.now
    occasion = f"{posting.topic}/opening:{posting.opening}"
    is_near = not posting.giver_id and posting.starts_at - now <= FIRST_WARNING
    if not is_near or has_been_queued(posting.topic, occasion, kind=postings.SILENCE):
        return
    everyone = charge_nurses(unit, other_than=[posting.absent_id])
    readers = {one for one in on_duty(everyone, unit, now) if next_awake(one, unit, now) == now}
    if now - posting.posted_at < STILL_UP:
        readers |= {one for one in everyone if one.pk == posting.posted_by_id}
    tell(
        change,
        *(postings.silence(change, posting, person, *silence) for person in readers),
        occasion=occasion,
        cause=f"Posting {posting.number} was urgent, and nobody could be offered it.",
    )


def _before_bed(posting: Posting, change: Change) -> datetime | None:
    """Before an early shift she sleeps through the last warning, and must know to set her alarm."""
    if not (giver := posting.giver):
        return None
    sleeper = Sleeper(giver.quiet_from, giver.quiet_until, (), change.unit.clock)
    if night := sleeper.quiet_hours_around(posting.starts_at - LAST_WARNING):
        bedtime, wakes_at = night
        if (
            wakes_at >= posting.starts_at - HOUR
            and bedtime > posting.starts_at - FIRST_WARNING + HOUR
        ):
            return bedtime - HOUR
    return None


def _overtaken(posting: Posting, hours: int, change: Change) -> bool:
    """After an outage or a long sleep, only the latest warning that is due is worth sending."""
    later = max((other for other in HOURS_BEFORE if other < hours), default=0)
    return posting.starts_at - change.now <= timedelta(hours=later)


def _concerned(posting: Posting, change: Change) -> set[Person]:
    poster = swaps.poster(posting)
    return {
        *on_duty(charge_nurses(change.unit), change.unit, change.now),
        *([poster] if poster else []),
    }
