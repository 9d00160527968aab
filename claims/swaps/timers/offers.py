"""Offers go out a few at a time, so that a floor is not buzzed for a shift that one can fill."""

from datetime import datetime, timedelta

from claims.staff.changes import Change
from claims.swaps.audience import URGENT_WITHIN, Colleague, colleagues, is_urgent, recent_offers
from claims.swaps.models import Offer, Posting
from claims.swaps.texts import postings, tell
from claims.swaps.timers.waking import still_open
from notifications.duplicates import count_duplicate
from notifications.queue.timers import arm, job

WAVE_SIZE = 5
WAVE_GAP = timedelta(minutes=10)
# Rosters and choices change, so someone who cannot be asked now may be later.
LOOK_AGAIN_AFTER = timedelta(hours=6)


@job("send_offers")
def send_offers(*, number: int, wave: int) -> None:
    with still_open(number) as (change, posting):
        if posting is None or posting.only_carries_trades:
            return
        if posting.wave != wave:
            count_duplicate("a repeated wave of offers")
            return
        waiting = [one for one in colleagues(posting, change.unit, change.now) if not one.offer]
        ready = [one for one in waiting if not one.why_not]
        chosen = (
            ready if is_urgent(posting, change.now) else _under_their_cap(change, ready[:WAVE_SIZE])
        )
        _offer(change, posting, chosen)

        Posting.objects.filter(pk=number).update(wave=wave + 1)
        next_at = _next_wave_at(posting, [one for one in waiting if one not in chosen], change.now)
        if next_at < posting.closes_at:
            arm(send_offers.timer(next_at, posting.topic, number=number, wave=wave + 1))


def _under_their_cap(change: Change, chosen: list[Colleague]) -> list[Colleague]:
    """The cap spans her units, so it is counted again once no other unit can add to it."""
    ids = [one.person.pk for one in chosen]
    change.lock_people(*ids)
    recent = recent_offers(ids, change.now)
    return [one for one in chosen if len(recent[one.person.pk]) < one.person.daily_offer_cap]


def _offer(change: Change, posting: Posting, chosen: list[Colleague]) -> None:
    urgent = is_urgent(posting, change.now)
    queued = tell(
        change,
        *(postings.offer(change, posting, one.person, urgent=urgent) for one in chosen),
        occasion=f"{posting.topic}/wave:{posting.wave}",
        cause=f"Posting {posting.number} was open, and it was this person's turn to be asked.",
        # Ordinary offers are capped for each phone already.
        set_off_by=posting.own_poster_id if urgent else None,
    )
    owner = {one.person.phone: one.person for one in chosen}
    Offer.objects.bulk_create(
        Offer(posting=posting, person=owner[phone], message_id=message_id, at=change.now)
        for phone, message_id in queued.items()
    )


def _next_wave_at(posting: Posting, unasked: list[Colleague], now: datetime) -> datetime:
    reachable = [one.reachable_at for one in unasked if one.reachable_at]
    next_at = min([*reachable, now + LOOK_AGAIN_AFTER])
    if is_urgent(posting, now):
        return next_at
    return min(max(next_at, now + WAVE_GAP), posting.starts_at - URGENT_WITHIN)
