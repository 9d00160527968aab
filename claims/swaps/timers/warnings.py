"""These warnings tell the poster and the charge nurse, in time to act, that a shift is untaken."""

from datetime import datetime, timedelta
from functools import partial

from claims.staff.changes import Change
from claims.staff.models import Person
from claims.swaps.filling.colleague import Silence
from claims.swaps.models import Posting
from claims.swaps.schedules import charge_nurses, next_awake, on_duty, sleeper_for
from claims.swaps.texts import postings, swaps, tell
from claims.swaps.timers import locked_posting_if_open
from notifications.questions import has_been_queued
from notifications.queue.timers import Timer, job

HOUR = timedelta(hours=1)
HOURS_BEFORE = (24, 4)
FIRST_WARNING, LAST_WARNING = (hours * HOUR for hours in HOURS_BEFORE)
# Whoever recorded a sick call counts as awake for this long, even during their quiet hours.
AWAKE_AFTER_POSTING = timedelta(minutes=10)


def warnings_for(posting: Posting, change: Change) -> list[Timer]:
    if posting.only_carries_trades:
        return []
    warning = partial(warn_untaken.timer, number=posting.number, opening=posting.opening)
    last_at = posting.starts_at - LAST_WARNING
    # A shift that is posted at short notice gets its first warning once offers have had a chance.
    first_at = max(posting.starts_at - FIRST_WARNING, change.now + HOUR)
    times: dict[datetime, int | None] = {last_at: None} if last_at > change.now else {}
    if first_at + HOUR <= last_at:
        times[first_at] = None
    if giver := posting.giver:
        # Before an early shift, the giver sleeps through the last warning and must set an alarm.
        sleeper = sleeper_for(giver, change.unit, last_at, shifts=())
        evening = sleeper.before_bed(last_at, starts_at=posting.starts_at)
        if evening and first_at + HOUR <= evening:
            times[evening] = giver.pk
    return [
        warning(at, posting.topic, hours=round((posting.starts_at - at) / HOUR), only=only)
        for at, only in times.items()
    ]


@job("warn_untaken")
def warn_untaken(*, number: int, opening: int, hours: int, only: int | None = None) -> None:
    """Warn everyone concerned, or `only` that one person."""
    with locked_posting_if_open(number) as (change, posting):
        if posting is None or posting.opening != opening or _is_superseded(posting, hours, change):
            return
        only = Person.current_id(only)
        readers = [
            person for person in _people_to_warn(posting, change) if only in (None, person.pk)
        ]
        tell(
            change,
            *(postings.warning(change.unit, posting, person) for person in readers),
            occasion=f"{posting.topic}/opening:{opening}/{hours}h",
            cause=f"Shift {number} was still open {hours} hours before its start.",
            set_off_by=posting.own_poster_id,
        )


def warn_nobody_to_text(change: Change, posting: Posting, silence: Silence) -> None:
    """Tell the charge nurse to make calls when a vacancy starts soon and nobody can be texted."""
    unit, now = change.unit, change.now
    occasion = f"{posting.topic}/opening:{posting.opening}"
    is_near = not posting.giver_id and posting.starts_at - now <= FIRST_WARNING
    if not is_near or has_been_queued(posting.topic, occasion, kind=postings.SILENCE):
        return
    everyone = charge_nurses(unit, other_than=[posting.absent_id])
    readers = {
        person for person in on_duty(everyone, unit, now) if next_awake(person, unit, now) == now
    }
    if now - posting.posted_at < AWAKE_AFTER_POSTING:
        readers |= {person for person in everyone if person.pk == posting.posted_by_id}
    tell(
        change,
        *(postings.silence(change, posting, person, *silence) for person in readers),
        occasion=occasion,
        cause=f"Shift {posting.number} was urgent, and nobody could be texted.",
    )


def _is_superseded(posting: Posting, hours: int, change: Change) -> bool:
    """Return whether a later warning is also due. After an outage, only the latest is sent."""
    later = max((other for other in HOURS_BEFORE if other < hours), default=0)
    return posting.starts_at - change.now <= timedelta(hours=later)


def _people_to_warn(posting: Posting, change: Change) -> set[Person]:
    in_charge = on_duty(charge_nurses(change.unit), change.unit, change.now)
    return {person for person in [*in_charge, swaps.poster(posting)] if person}
