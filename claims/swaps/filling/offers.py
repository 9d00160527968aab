"""Offers go out a few at a time, so that a whole unit is not texted about a single shift."""

from dataclasses import replace
from datetime import datetime, timedelta

from claims.rules.filling import Filling
from claims.staff.changes import Change
from claims.staff.models import Unit
from claims.swaps.filling.audience import Audience
from claims.swaps.filling.circumstances import checksum_of, horizon
from claims.swaps.filling.colleague import Colleague, Silence
from claims.swaps.filling.recent import recent_offers
from claims.swaps.filling.record import note_wave
from claims.swaps.filling.shortlist import Shortlist, can_ask_the_likeliest, shortlist
from claims.swaps.models import Offer, Posting
from claims.swaps.texts import postings, tell
from claims.swaps.timers import locked_posting_if_open
from claims.swaps.timers.warnings import warn_nobody_to_text
from notifications.carrier.flow import blockage
from notifications.duplicates import count_duplicate
from notifications.queue.timers import Lane, Timer, arm, job

WAVE_SIZE = 5
WAVE_GAP = timedelta(minutes=10)
# A change wakes an idle wave sooner than this; see idle_offers.py.
LOOK_AGAIN_AFTER = timedelta(hours=6)


@job("send_offers")
def send_offers(*, number: int, wave: int) -> None:
    with locked_posting_if_open(number) as (change, posting):
        if posting is None or posting.only_carries_trades:
            return
        if posting.wave != wave:
            count_duplicate("a repeated wave of offers")
            return
        audience, (chosen, others_at), checksum = _plan_wave(change, posting)
        _queue_offers(change, audience, chosen)
        if posting.widens_at and posting.widens_at > change.now:
            others_at = min(others_at or posting.widens_at, posting.widens_at)

        posting.wave += 1
        posting.idle_since = None if others_at == change.now else change.now
        posting.idle_checksum = checksum
        posting.save(update_fields=["wave", "idle_since", "idle_checksum"])
        if (next_at := _next_wave_at(posting, others_at, change.now)) < posting.closes_at:
            arm(wave_timer(posting, next_at))


def needs_phone_calls(posting: Posting) -> bool:
    """Return whether a new posting is urgent, and its first offers will reach nobody."""
    if not posting.is_urgent(now := posting.posted_at):
        return False
    if blockage(now):
        return True
    audience = Audience(posting, posting.unit, now)
    if can_ask_the_likeliest(audience):
        return False
    return not _first_ready(audience.everyone(), 1, now).chosen


def _plan_wave(change: Change, posting: Posting) -> tuple[Audience, Shortlist, str]:
    """Choose whom to ask, and return the checksum that the wave needs if it runs out of people.

    A checksum reads the whole unit, so a wave that asks only a few is tried without one. It must be
    read before the audience, so that a change that lands during the wave is noticed afterward.
    """
    unit, now = change.unit, change.now
    if _asks_only_a_few(posting, unit, now):
        audience = Audience(posting, unit, now)
        if (listed := shortlist(audience, WAVE_SIZE)).next_at == now:
            return audience, Shortlist(_under_daily_cap(change, listed.chosen), now), ""
    checksum = checksum_of(unit, horizon(now))
    audience = Audience(posting, unit, now)
    return audience, _choose_recipients(change, audience), checksum


def _asks_only_a_few(posting: Posting, unit: Unit, now: datetime) -> bool:
    """Everyone is evaluated for a vacancy's record, for a unit's own order, or in an emergency."""
    has_call_order = Filling.of(unit.filling).has_call_order
    return bool(posting.giver_id) and not posting.is_urgent(now) and not has_call_order


def _choose_recipients(change: Change, audience: Audience) -> Shortlist:
    """Return the people whom this wave asks, and the earliest time to ask anyone else."""
    posting, now = audience.posting, change.now
    if posting.phase_at(now) in {Posting.Phase.DECIDING, Posting.Phase.HELD}:
        return Shortlist([], None)  # Deciding the bids triggers the next wave.
    if any(_sends_offers_instead(twin, posting, now) for twin in audience.open_twins):
        return Shortlist([], None)  # The next wave is triggered when that twin closes.
    urgent, is_for_all = posting.is_urgent(now), posting.goes_to_everyone(now)
    everyone: list[Colleague] = []
    if _asks_only_a_few(posting, change.unit, now):
        listed, others_at = shortlist(audience, WAVE_SIZE)
    else:
        everyone = audience.everyone()
        listed, others_at = _first_ready(everyone, len(everyone) if is_for_all else WAVE_SIZE, now)
    chosen = listed if is_for_all else _under_daily_cap(change, listed)
    if not posting.giver_id:
        note_wave(change, posting, everyone, chosen)
    if urgent and (silence := Silence.among(everyone, posting)):
        warn_nobody_to_text(change, posting, silence)
    return Shortlist(chosen, now if chosen != listed else others_at)


def _first_ready(everyone: list[Colleague], count: int, now: datetime) -> Shortlist:
    unasked = [colleague for colleague in everyone if not colleague.offer]
    ready = [colleague for colleague in unasked if not colleague.why_not]
    waits = [
        colleague.reachable_at
        for colleague in unasked
        if colleague.why_not and colleague.reachable_at
    ]
    return Shortlist(ready[:count], now if ready[count:] else min(waits, default=None))


def _sends_offers_instead(twin: Posting, posting: Posting, now: datetime) -> bool:
    """Say whether `twin` sends the offers in place of `posting`.

    In a group of twins, only the most pressing posting sends offers.
    """

    def priority(candidate: Posting) -> tuple[bool, bool, bool, int]:
        is_held = candidate.phase == Posting.Phase.HELD
        return is_held, not candidate.is_urgent(now), not candidate.is_first_come, candidate.number

    return priority(twin) < priority(posting)


def wave_timer(posting: Posting, at: datetime) -> Timer:
    """Return the timer for a posting's next wave.

    Ordinary waves have their own lane, so that hundreds of them cannot delay a sick call.
    """
    timer = send_offers.timer(at, posting.topic, number=posting.number, wave=posting.wave)
    return timer if posting.is_urgent(at) else replace(timer, lane=Lane.UNHURRIED)


def _under_daily_cap(change: Change, chosen: list[Colleague]) -> list[Colleague]:
    """Return the chosen colleagues who are still under their daily cap on offers.

    The cap covers all of a nurse's units, so offers are counted again under the nurse's lock, when
    no other unit can add to them.
    """
    ids = [colleague.person.pk for colleague in chosen]
    change.lock_people(*ids)
    recent = recent_offers(ids, change.now)
    return [
        colleague
        for colleague in chosen
        if colleague.on_call or len(recent[colleague.person.pk]) < colleague.person.daily_offer_cap
    ]


def _queue_offers(change: Change, audience: Audience, chosen: list[Colleague]) -> None:
    posting, count = audience.posting, len(audience.open_twins)
    urgent = posting.is_urgent(change.now)
    queued = tell(
        change,
        *(
            postings.offer(
                change,
                posting,
                colleague.person,
                urgent=urgent,
                again=colleague.was_offered,
                count=count,
                is_on_call=bool(colleague.on_call),
            )
            for colleague in chosen
        ),
        occasion=f"{posting.topic}/wave:{posting.wave}",
        cause=f"Shift {posting.number} was open, and it was this person's turn to be asked.",
        # Ordinary offers are capped for each phone already.
        set_off_by=posting.own_poster_id if urgent else None,
    )
    Offer.objects.bulk_create(
        Offer(
            posting=posting,
            person=person,
            message_id=pk,
            at=change.now,
            opening=posting.opening,
            phase=posting.phase,
            incentive_amount=posting.incentive_amount,
            is_uncapped=posting.goes_to_everyone(change.now),
        )
        for person, pk in queued.items()
    )


def _next_wave_at(posting: Posting, others_at: datetime | None, now: datetime) -> datetime:
    next_at = min(filter(None, [others_at, now + LOOK_AGAIN_AFTER]))
    return keep_wave_gap(posting, next_at, last_wave=now)


def keep_wave_gap(posting: Posting, at: datetime, *, last_wave: datetime) -> datetime:
    if posting.goes_to_everyone(last_wave):
        return at
    return min(max(at, last_wave + WAVE_GAP), posting.urgent_at)
