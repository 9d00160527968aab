"""These actions trade two shifts. Once both nurses agree, both shifts move or neither does."""

from collections.abc import Sequence

from django.db.models import Q

from claims.roster.models import Shift
from claims.staff.changes import Change, changing
from claims.staff.events import Kind
from claims.staff.formats.local_time import Span
from claims.staff.models import Access, Membership, Person
from claims.staff.refusals import AlreadyDone, Code, NotYours, Refusal
from claims.swaps.allowance import draw_on_allowance
from claims.swaps.checks import SAME_HOURS, require_coverable, require_unchanged
from claims.swaps.claims import NAMED_ONLY, win
from claims.swaps.judging import not_on_staff
from claims.swaps.lifecycle import Terms, close_trades, expire_trade
from claims.swaps.models import Claim, Posting, Trade
from claims.swaps.moves import Move
from claims.swaps.moves.on_flag import require_claimable
from claims.swaps.postings import put_on_offer
from claims.swaps.trades.timers import trade_news_timer
from notifications.queue.timers import arm

# Proposals for one shift are limited, because each sends a colleague a notification.
MOST_PROPOSALS = 5


def propose_trade(
    *, by: Person, mine: Shift, theirs: Shift, asked: Person, seen: Sequence[str] = ("", "")
) -> Trade:
    """Offer the proposer's shift, `mine`, in exchange for a colleague's shift, `theirs`.

    `asked` is the holder of `theirs` and `seen` is the state of each shift, as the proposer's page
    showed them.
    """
    with changing(mine.unit_id, by=by, access=Access.NURSE) as change:
        mine = _require_tradeable(change, mine, by)
        theirs = _require_tradeable(change, theirs, asked)
        for shift, state in zip([mine, theirs], seen, strict=True):
            require_unchanged(shift, state)
        if asked == by:
            raise Refusal(Code.BAD_INPUT, "Both of those shifts are yours.")
        if Span.of(mine) == Span.of(theirs):
            raise Refusal(Code.BAD_INPUT, SAME_HOURS)
        if mine.kind != theirs.kind:
            raise Refusal(Code.RULE, "An on-call shift can be traded only for another one.")
        if Trade.objects.proposed().filter(mine=mine, theirs=theirs).exists():
            raise AlreadyDone("You have already offered that trade.")
        if Trade.objects.proposed().filter(mine=mine).count() >= MOST_PROPOSALS:
            raise Refusal(
                Code.LIMIT,
                f"You already have {MOST_PROPOSALS} trade offers out for this shift. Withdraw one "
                "first.",
            )
        _lock_traders(change, by, asked)
        require_claimable(change, Move(theirs, by, Kind.TRADED, in_return=mine))
        draw_on_allowance(change, by)

        posting = _posting_for_trade(change, by, mine, theirs)
        trade = Trade.objects.create(
            posting=posting, proposer=by, mine=mine, asked=asked, theirs=theirs
        )
        first_begins = min(mine.starts_at, theirs.starts_at)
        expiry = expire_trade.timer(
            first_begins, posting.topic, number=posting.pk, trade_id=trade.pk
        )
        arm(trade_news_timer(trade, change.now), expiry)
        _record(change, trade, Kind.TRADE_PROPOSED, "offered")
        return trade


def accept_trade(*, by: Person, trade: Trade) -> Claim:
    with changing(trade.posting.unit_id, by=by, access=Access.NURSE) as change:
        trade = _require_still_proposed(trade, Trade.Status.AGREED)
        if by != trade.asked:
            raise NotYours("Only the coworker who was asked can accept a trade.")
        proposer_shift = _require_tradeable(change, trade.mine, trade.proposer)
        asked_shift = _require_tradeable(change, trade.theirs, trade.asked)
        members = _lock_traders(change, trade.proposer, trade.asked)

        # The posted shift is the one that is claimed, and the other shift is given in return.
        posting = trade.posting.reloaded()
        in_return, taker = (
            (asked_shift, by)
            if posting.shift == proposer_shift
            else (proposer_shift, trade.proposer)
        )
        Trade.objects.filter(pk=trade.pk).update(status=Trade.Status.AGREED)
        claim = Claim(
            posting=posting,
            taker=taker,
            in_return=in_return,
            starts_at=posting.starts_at,
            ends_at=posting.ends_at,
            asked_at=change.now,
            made_at=change.now,
        )
        return win(change, claim, members[taker.pk])


def decline_trade(*, by: Person, trade: Trade) -> None:
    """Call off a proposed trade. Either nurse may do this."""
    with changing(trade.posting.unit_id, by=by, access=Access.NURSE) as change:
        if by not in (trade.proposer, trade.asked):
            raise NotYours("That trade is between two other people.")
        is_proposer = by == trade.proposer
        trade = _require_still_proposed(
            trade, Trade.Status.WITHDRAWN if is_proposer else Trade.Status.DECLINED
        )
        close_trades(change, Q(pk=trade.pk), Trade.Status.DECLINED)
        _record(change, trade, Kind.TRADE_OFF, "withdrew" if is_proposer else "declined")


def _posting_for_trade(
    change: Change, proposer: Person, proposer_shift: Shift, asked_shift: Shift
) -> Posting:
    """Return the posting that the trade will win.

    This is the colleague's posting if it asks for trades. Otherwise it is the proposer's own
    posting, which is created if necessary.
    """
    if wanted := asked_shift.postings.claimable(change.now).filter(wants_trade=True).first():
        if not wanted.is_offered_to(proposer.pk):
            raise Refusal(Code.NOT_OFFERED, NAMED_ONLY)
        return wanted
    own = (
        Posting.with_trades.filter(shift=proposer_shift)
        .claimable(change.now)
        .order_by("pk")
        .first()
    )
    if own and own.is_part:
        raise Refusal(
            Code.TIED_UP,
            "Part of your shift is posted. Withdraw that post to trade the whole shift.",
        )
    return own or put_on_offer(change, proposer_shift, Terms(wants_trade=True, offered_to=[]))


def _require_tradeable(change: Change, shift: Shift, holder: Person) -> Shift:
    shifts = change.unit.shifts.standing().select_related("role", "holder")
    current = shifts.filter(pk=shift.pk, holder=holder).first()
    if current is None:
        raise Refusal(
            Code.CHANGED,
            "One of those shifts now belongs to someone else, so that trade is not possible.",
        )
    require_coverable(current)
    if change.now >= current.starts_at:
        raise Refusal(Code.TOO_LATE, "One of those shifts has started, so it is too late to trade.")
    if Claim.objects.pending().involving(shift).exists():
        raise Refusal(
            Code.TIED_UP, "One of those shifts is in a swap that is waiting for approval."
        )
    return current


def _lock_traders(change: Change, first: Person, second: Person) -> dict[int, Membership]:
    members = change.lock_members(first.pk, second.pk)
    if members.keys() != {first.pk, second.pk}:
        raise not_on_staff(change.unit)
    return members


def _require_still_proposed(trade: Trade, intended: Trade.Status) -> Trade:
    trade = Trade.objects.with_details().get(pk=trade.pk)
    if trade.status == intended:
        raise AlreadyDone(f"That trade has been {intended}.")
    if trade.status != Trade.Status.PROPOSED:
        raise Refusal(Code.WITHDRAWN, "That trade offer has ended.")
    return trade


def _record(change: Change, trade: Trade, kind: Kind, verb: str) -> None:
    change.record(
        kind,
        trade.mine,
        giver=trade.proposer,
        taker=trade.asked,
        shift_id=trade.posting.shift_id,
        facts={"verb": verb, "in_return": Span.of(trade.theirs).stored()},
    )
