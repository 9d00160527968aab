"""The steps in a posting's life that actions and timers share: opening, closing and expiry."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from decimal import Decimal

from django.db.models import F, Q

from claims.roster.models import Shift
from claims.rules.filling import URGENT_WITHIN, Filling
from claims.staff.changes import Change
from claims.staff.events import Kind
from claims.staff.formats.local_time import Hours, Span, joined
from claims.swaps.filling.offers import wave_timer
from claims.swaps.models import Claim, Hand, Posting, Trade
from claims.swaps.texts import News, announce, approvals, postings
from claims.swaps.timers import woken_for
from claims.swaps.timers.warnings import warnings_for
from claims.swaps.trades.timers import trade_news_timer
from notifications.database import database_now
from notifications.queue.timers import Timer, arm, disarm, job


@dataclass(frozen=True, kw_only=True)
class Terms:
    """The fields of a posting that its poster and its unit choose."""

    note: str = ""
    offered_to: list[int] | None = None
    wants_trade: bool = False
    absent_id: int | None = None
    posted_by_id: int | None = None
    rest_of_id: int | None = None
    incentive_label: str = ""
    incentive_amount: Decimal = Decimal()
    widens_at: datetime | None = None
    phase: str = Posting.Phase.FIRST_COME
    phase_ends_at: datetime | None = None

    @classmethod
    def of(cls, posting: Posting) -> "Terms":
        return cls(**{name: getattr(posting, name) for name in vars(cls())})

    def first_come(self) -> "Terms":
        return replace(self, phase=Posting.Phase.FIRST_COME, phase_ends_at=None)


def closing_time(shift: Shift, hours: Hours) -> datetime:
    """A nurse cannot give away what she has begun, but a hole is worth filling to its end."""
    return hours.starts_at if shift.holder_id else hours.ends_at


def open_posting(change: Change, shift: Shift, hours: Hours, terms: Terms) -> Posting:
    posting = Posting.with_trades.create(
        unit=change.unit,
        shift=shift,
        giver=shift.holder,
        starts_at=hours.starts_at,
        ends_at=hours.ends_at,
        closes_at=closing_time(shift, hours),
        posted_at=change.now,
        **vars(terms),
    )
    if posting.is_for_all_comers and not posting.rest_of_id:
        _set_times_to_fill(change, posting)
    _arm_timers(change, posting)
    return posting


def _set_times_to_fill(change: Change, posting: Posting) -> None:
    """Sets when a vacancy's bidding closes and when it widens, in step with any twins."""
    unit, now, filling = change.unit, change.now, Filling.of(change.unit.filling)
    if not (filling.bid_minutes or unit.widens):
        return
    twins = list(posting.group().claimable(now).exclude(pk=posting.pk))
    if unit.widens:
        own = now + timedelta(minutes=filling.widen_minutes)
        posting.widens_at = min(
            [own, *(one.widens_at for one in [posting, *twins] if one.widens_at)]
        )
        posting.save(update_fields=["widens_at"])
    if filling.bid_minutes and not posting.is_urgent(now):
        bidding = [twin.phase_ends_at for twin in twins if twin.phase != Posting.Phase.HELD]
        own_close = filling.bids_close_at(now, posting.urgent_at, unit.clock)
        if closes_at := max(filter(None, bidding), default=own_close):
            posting.set_phase(Posting.Phase.BIDDING, until=closes_at)


def decision_timer(posting: Posting, at: datetime) -> Timer:
    """The job is given by name, because timers/bids.py imports this module."""
    return Timer("decide_bids", {"number": posting.number}, at, f"{posting.topic}/{at}")


def repost(change: Change, posting: Posting, shift: Shift, hours: Hours) -> Posting | None:
    """The same offer for other hours, which need a new number. None if it is too late."""
    if posting.only_carries_trades or change.now >= closing_time(shift, hours):
        return None
    terms = replace(Terms.of(posting), rest_of_id=posting.first_number)
    is_too_near = hours.starts_at - (terms.phase_ends_at or change.now) < URGENT_WITHIN
    if posting.phase == Posting.Phase.HELD or is_too_near:
        terms = terms.first_come()
    return open_posting(change, shift, hours, terms)


def repost_the_rest(change: Change, posting: Posting, *, without: Hours) -> None:
    for hours in Span.of(posting).without(without):
        repost(change, posting, posting.shift, hours)


def offer_again(change: Change, claim: Claim) -> None:
    """The hours of a claim that has ended go back on offer, as one with any beside them."""
    family = list(claim.posting.family().order_by("pk"))
    posting = next(one for one in family if one == claim.posting)
    shift, hours = posting.shift, Span.of(claim)
    if change.now >= closing_time(shift, hours):
        close_posting(posting, Posting.Status.EXPIRED)
        close_trades(change, Q(posting=posting))
        return
    join_postings(change, family, posting, hours)


def join_postings(change: Change, family: list[Posting], posting: Posting, hours: Span) -> None:
    """Offers these hours of `posting`, with the rest of its family that is open and touches them.

    A number keeps its hours, so the first one that named just those comes back, if any did.
    """
    shift = posting.shift
    others = [
        one
        for one in family
        if one.status_at(change.now) == Posting.Status.OPEN and one.shift_id == shift.pk
    ]
    whole = next(run for run in joined([hours, *others]) if run.covers(hours))
    ending = {posting, *(one for one in others if whole.covers(one))}
    for one in ending:
        close_posting(one, Posting.Status.JOINED)
    free = [one for one in family if one in ending or one.status == Posting.Status.JOINED]
    if same := next((one for one in free if Span.of(one) == whole), None):
        _reopen(change, same, shift)
        _withdraw_if_pointless(same)
    else:
        repost(change, posting, shift, whole)


def _reopen(change: Change, posting: Posting, shift: Shift) -> None:
    has_next_hand = posting.is_for_all_comers and posting.group_hands().in_line().exists()
    Posting.with_trades.filter(pk=posting.pk).update(
        status=Posting.Status.OPEN,
        phase=Posting.Phase.DECIDING if has_next_hand else Posting.Phase.FIRST_COME,
        phase_ends_at=change.now if has_next_hand else None,
        held_for=None,
        shift=shift,
        closes_at=closing_time(shift, posting),
        reopened_at=change.now,
        covered_at=None,
        opening=F("opening") + 1,
        wave=F("wave") + 1,
    )
    posting.refresh_from_db()
    _arm_timers(change, posting)


def _arm_timers(change: Change, posting: Posting) -> None:
    number, topic = posting.number, posting.topic
    arm(
        wave_timer(posting, change.now),
        *warnings_for(posting, change),
        expire_posting.timer(posting.closes_at, topic, number=number, opening=posting.opening),
        *(decision_timer(posting, max(at, change.now)) for at in [posting.phase_ends_at] if at),
    )


def cancel_posting_timers(posting: Posting) -> None:
    disarm(posting.topic)
    if posting.is_for_all_comers and _leaves_something_to_do(posting):
        now = database_now()
        arm(Timer("after_a_vacancy", {"number": posting.number}, now, f"closed:{now}"))


def _leaves_something_to_do(vacancy: Posting) -> bool:
    has_a_hand = Q(hands__status__in=[Hand.Status.RAISED, Hand.Status.OFFERED])
    return vacancy.group().filter(Q(status=Posting.Status.OPEN) | has_a_hand).exists()


def close_posting(
    posting: Posting, status: Posting.Status, covered_at: datetime | None = None
) -> None:
    Posting.with_trades.filter(pk=posting.pk).update(status=status, covered_at=covered_at)
    cancel_posting_timers(posting)


def close_trades(change: Change, which: Q, status: Trade.Status = Trade.Status.CLOSED) -> None:
    for trade in Trade.objects.proposed().filter(which).with_details():
        is_hers = change.is_by(trade.proposer_id)
        Trade.objects.filter(pk=trade.pk).update(
            status=Trade.Status.WITHDRAWN if is_hers else status
        )
        arm(trade_news_timer(trade, change.now))
        _withdraw_if_pointless(trade.posting)


def _withdraw_if_pointless(posting: Posting) -> None:
    """A posting made only to carry trades to colleagues has no life without them."""
    only_for_trades = Posting.with_trades.filter(
        pk=posting.pk, status=Posting.Status.OPEN, offered_to=[]
    )
    if only_for_trades.exists() and not posting.trades.proposed().exists():
        close_posting(posting, Posting.Status.WITHDRAWN)


def end_pending_claim(
    change: Change, claim: Claim, status: Claim.Status, why: str
) -> tuple[News, News]:
    """Reopens its hours if there is time, and returns the news for its taker and its giver."""
    Claim.objects.filter(pk=claim.pk).update(status=status)
    offer_again(change, claim)
    return approvals.fell_through(change.unit, claim, why)


@job("expire_posting")
def expire_posting(*, number: int, opening: int) -> None:
    with woken_for(number) as (change, posting):
        is_overdue = posting.status == Posting.Status.OPEN and posting.closes_at <= change.now
        if not is_overdue or posting.opening != opening:
            return
        close_posting(posting, Posting.Status.EXPIRED)
        close_trades(change, Q(posting=posting))
        event = change.record(Kind.EXPIRED, posting, giver=posting.giver, shift_id=posting.shift_id)
        announce(change, event, postings.expired(change.unit, posting))


@job("expire_trade")
def expire_trade(*, number: int, trade_id: int) -> None:
    """Nobody answered before the first of its two shifts began."""
    with woken_for(number) as (change, _):
        close_trades(change, Q(pk=trade_id))
