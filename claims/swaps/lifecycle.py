"""Actions and timers share these steps in a posting's life: opening, closing and expiring."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from django.db.models import F, Q

from claims.roster.models import Shift
from claims.rules.filling import URGENT_WITHIN, Filling
from claims.staff.changes import Change
from claims.staff.events import Kind
from claims.staff.formats.local_time import Hours, Span, joined
from claims.swaps.filling.offers import wave_timer
from claims.swaps.models import LIVE, Bid, Claim, Portion, Posting, Trade, share_of
from claims.swaps.texts import News, announce, approvals, postings
from claims.swaps.timers import locked_posting
from claims.swaps.timers.warnings import warnings_for
from claims.swaps.trades.timers import trade_news_timer
from notifications.database import database_now
from notifications.queue.timers import Timer, arm, disarm, job


@dataclass(frozen=True, kw_only=True)
class Terms:
    """The terms are the fields of a posting that its poster and its unit choose."""

    note: str = ""
    offered_to: list[int] | None = None
    wants_trade: bool = False
    absent_id: int | None = None
    posted_by_id: int | None = None
    rest_of_id: int | None = None
    portions: Sequence[Portion] = ()  # of its incentive
    widens_at: datetime | None = None
    phase: str = Posting.Phase.FIRST_COME
    phase_ends_at: datetime | None = None

    @classmethod
    def of(cls, posting: Posting) -> "Terms":
        return cls(**{name: getattr(posting, name) for name in vars(cls())})

    def first_come(self) -> "Terms":
        return replace(self, phase=Posting.Phase.FIRST_COME, phase_ends_at=None)


def closing_time(shift: Shift, hours: Hours) -> datetime:
    """Return when a posting of these hours closes.

    A nurse cannot give away hours that have begun, but a vacancy is worth filling until it ends.
    """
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
    if posting.is_public_vacancy and not posting.rest_of_id:
        _set_bidding_and_widening_times(change, posting)
    _arm_timers(change, posting)
    return posting


def _set_bidding_and_widening_times(change: Change, posting: Posting) -> None:
    """Set when a vacancy's bidding closes and when it widens, in step with any twins."""
    unit, now, filling = change.unit, change.now, Filling.of(change.unit.filling)
    if not (filling.bid_minutes or unit.widens):
        return
    twins = list(posting.group().claimable(now).exclude(pk=posting.pk))
    if unit.widens:
        own_widens_at = now + timedelta(minutes=filling.widen_minutes)
        posting.widens_at = min(
            [
                own_widens_at,
                *(vacancy.widens_at for vacancy in [posting, *twins] if vacancy.widens_at),
            ]
        )
        posting.save(update_fields=["widens_at"])
    if filling.bid_minutes and not posting.is_urgent(now):
        bidding = [twin.phase_ends_at for twin in twins if twin.phase != Posting.Phase.HELD]
        own_close = filling.bids_close_at(now, posting.urgent_at, unit.clock)
        if closes_at := max(filter(None, bidding), default=own_close):
            posting.set_phase(Posting.Phase.BIDDING, until=closes_at)


def decision_timer(posting: Posting, at: datetime) -> Timer:
    """Return a timer that decides the bids.

    The job is given by name, because filling/awards.py imports this module.
    """
    return Timer("decide_bids", {"number": posting.number}, at, f"{posting.topic}/{at}")


def repost(change: Change, posting: Posting, shift: Shift, hours: Hours) -> Posting | None:
    """Offer other hours on the same terms, under a new number.

    Return None if it is too late, or if the posting only carries trades. Some of the same hours
    keep their share of an incentive. New times keep all of it, unless they are fewer hours.
    """
    was, portions = Span.of(posting), posting.portions
    if portions and not was.covers(hours):
        as_long = Span(hours.starts_at, hours.starts_at + was.length)
        whole = Portion(*as_long, posting.incentive_label, posting.incentive_amount)
        kept = share_of([whole], hours)
        portions = [kept] if kept.amount else []
    return _repost(change, posting, shift, hours, portions)


def _repost(
    change: Change, posting: Posting, shift: Shift, hours: Hours, portions: Sequence[Portion]
) -> Posting | None:
    if posting.only_carries_trades or change.now >= closing_time(shift, hours):
        return None
    terms = replace(Terms.of(posting), rest_of_id=posting.first_number, portions=portions)
    is_too_near = hours.starts_at - (terms.phase_ends_at or change.now) < URGENT_WITHIN
    if posting.phase == Posting.Phase.HELD or is_too_near:
        terms = terms.first_come()
    return open_posting(change, shift, hours, terms)


def repost_the_rest(change: Change, posting: Posting, *, without: Hours) -> None:
    for hours in Span.of(posting).without(without):
        repost(change, posting, posting.shift, hours)


def offer_again(change: Change, claim: Claim) -> None:
    """Put the hours of an ended claim back on offer, joined with any adjacent open hours."""
    family = list(claim.posting.family().order_by("pk"))
    posting = next(relative for relative in family if relative == claim.posting)
    shift, hours = posting.shift, Span.of(claim)
    if claim.incentive_amount and claim.starts_at <= claim.made_at:
        # The request had the share for the minutes that had passed, so those go back too.
        hours = Span(max(posting.starts_at, shift.starts_at), hours.ends_at)
    if change.now >= closing_time(shift, hours):
        close_posting(posting, Posting.Status.EXPIRED)
        close_trades(change, Q(posting=posting))
        return
    join_postings(change, family, posting, hours)


def join_postings(
    change: Change, family: list[Posting], posting: Posting, hours: Span
) -> Posting | None:
    """Offer these hours as one posting, together with adjacent open postings in the family.

    A number always means the same hours. If an earlier number named exactly the joined hours, the
    first such number is reopened.
    """
    shift = posting.shift
    others = [
        relative
        for relative in family
        if relative.status_at(change.now) == Posting.Status.OPEN and relative.shift_id == shift.pk
    ]
    whole = next(run for run in joined([hours, *others]) if run.covers(hours))
    ending = {posting, *(relative for relative in others if whole.covers(relative))}
    for relative in ending:
        close_posting(relative, Posting.Status.JOINED)
    reusable = [
        relative
        for relative in family
        if relative in ending or relative.status == Posting.Status.JOINED
    ]
    if same := next((relative for relative in reusable if Span.of(relative) == whole), None):
        _reopen(change, same, shift)
        _withdraw_if_no_trades_left(same)
        return same
    return _repost(change, posting, shift, whole, posting.portions)


def put_back_on_offer(
    change: Change, posting: Posting, shift: Shift, hours: Span
) -> Posting | None:
    """Offer some hours of a closed posting again, on its terms, if they are still its giver's."""
    is_too_late = change.now >= closing_time(shift, hours)
    if is_too_late or posting.status in LIVE or posting.giver_id != shift.holder_id:
        return None
    Posting.with_trades.filter(pk=posting.pk).update(shift=shift)
    family = list(posting.family().order_by("pk"))
    return join_postings(change, family, family[family.index(posting)], hours)


def _reopen(change: Change, posting: Posting, shift: Shift) -> None:
    has_next_bid = posting.is_public_vacancy and posting.group_bids().in_line().exists()
    Posting.with_trades.filter(pk=posting.pk).update(
        status=Posting.Status.OPEN,
        phase=Posting.Phase.DECIDING if has_next_bid else Posting.Phase.FIRST_COME,
        phase_ends_at=change.now if has_next_bid else None,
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
    if posting.is_public_vacancy and _has_open_twins_or_bids(posting):
        now = database_now()
        arm(Timer("after_a_vacancy", {"number": posting.number}, now, f"closed:{now}"))


def _has_open_twins_or_bids(vacancy: Posting) -> bool:
    has_a_bid = Q(bids__status__in=[Bid.Status.RAISED, Bid.Status.OFFERED])
    return vacancy.group().filter(Q(status=Posting.Status.OPEN) | has_a_bid).exists()


def close_posting(
    posting: Posting, status: Posting.Status, covered_at: datetime | None = None
) -> None:
    Posting.with_trades.filter(pk=posting.pk).update(status=status, covered_at=covered_at)
    cancel_posting_timers(posting)


def close_trades(change: Change, which: Q, status: Trade.Status = Trade.Status.CLOSED) -> None:
    for trade in Trade.objects.proposed().filter(which).with_details():
        is_proposer = change.is_by(trade.proposer_id)
        Trade.objects.filter(pk=trade.pk).update(
            status=Trade.Status.WITHDRAWN if is_proposer else status
        )
        arm(trade_news_timer(trade, change.now))
        _withdraw_if_no_trades_left(trade.posting)


def _withdraw_if_no_trades_left(posting: Posting) -> None:
    """Withdraw a posting that exists only to carry trades, once no proposed trades remain."""
    only_for_trades = Posting.with_trades.filter(
        pk=posting.pk, status=Posting.Status.OPEN, offered_to=[]
    )
    if only_for_trades.exists() and not posting.trades.proposed().exists():
        close_posting(posting, Posting.Status.WITHDRAWN)


def end_pending_claim(
    change: Change, claim: Claim, status: Claim.Status, why: str
) -> tuple[News, News]:
    """End a request, and return the news for its taker and its giver.

    The hours go back on offer if there is still time.
    """
    Claim.objects.filter(pk=claim.pk).update(status=status)
    offer_again(change, claim)
    return approvals.fell_through(change.unit, claim, why)


@job("expire_posting")
def expire_posting(*, number: int, opening: int) -> None:
    with locked_posting(number) as (change, posting):
        is_overdue = posting.status == Posting.Status.OPEN and posting.closes_at <= change.now
        if not is_overdue or posting.opening != opening:
            return
        close_posting(posting, Posting.Status.EXPIRED)
        close_trades(change, Q(posting=posting))
        event = change.record(Kind.EXPIRED, posting, giver=posting.giver, shift_id=posting.shift_id)
        announce(change, event, postings.expired(change.unit, posting))


@job("expire_trade")
def expire_trade(*, number: int, trade_id: int) -> None:
    """Close a trade that nobody answered before the first of its two shifts began."""
    with locked_posting(number) as (change, _):
        close_trades(change, Q(pk=trade_id))
