"""Two nurses exchanging shifts. Nothing moves until both agree; then both halves do, or neither."""

from collections.abc import Sequence

from django.db.models import Q

from claims.roster.models import Shift
from claims.rules.verdict import Verdict
from claims.staff.changes import Change, changing
from claims.staff.events import Kind
from claims.staff.formats.local_time import Span
from claims.staff.models import Access, Person
from claims.staff.refusals import AlreadyDone, Code, NotYours, Refusal
from claims.swaps.allowance import draw_on_allowance
from claims.swaps.checks import SAME_HOURS, require_unchanged
from claims.swaps.claims import NAMED_ONLY, win
from claims.swaps.judging import Judge, member_of
from claims.swaps.lifecycle import Terms, close_trades, expire_trade
from claims.swaps.models import Claim, Posting, Trade
from claims.swaps.postings import put_on_offer
from claims.swaps.trades.timers import trade_news_timer
from notifications.queue.timers import arm

# Each proposal buzzes a colleague's phone.
MOST_PROPOSALS = 5


def propose_trade(
    *, by: Person, mine: Shift, theirs: Shift, asked: Person, seen: Sequence[str] = ("", "")
) -> Trade:
    """`asked` is whom she saw holding `theirs`, and `seen` the state in which she saw each."""
    with changing(mine.unit_id, by=by, access=Access.NURSE) as change:
        mine, theirs = _tradeable(change, mine, by), _tradeable(change, theirs, asked)
        for shift, state in zip([mine, theirs], seen, strict=True):
            require_unchanged(shift, state)
        if asked == by:
            raise Refusal(Code.BAD_INPUT, "Both of those shifts are yours.")
        if Span.of(mine) == Span.of(theirs):
            raise Refusal(Code.BAD_INPUT, SAME_HOURS)
        if Trade.objects.proposed().filter(mine=mine, theirs=theirs).exists():
            raise AlreadyDone("You have offered that trade.")
        if Trade.objects.proposed().filter(mine=mine).count() >= MOST_PROPOSALS:
            raise Refusal(
                Code.LIMIT,
                f"You have {MOST_PROPOSALS} offers out for this shift. Take one back first.",
            )
        _verdict(change, mine, theirs)
        draw_on_allowance(change, by)

        posting = _carrier(change, by, mine, theirs)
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
        trade = _still_proposed(trade, Trade.Status.AGREED)
        if by != trade.asked:
            raise NotYours("Only the colleague who was asked can accept a trade.")
        mine = _tradeable(change, trade.mine, trade.proposer)
        theirs = _tradeable(change, trade.theirs, trade.asked)
        change.lock_people(trade.proposer_id, trade.asked_id)

        # Whichever shift carries the posting, the other is claimed with in return.
        posting = trade.posting.reloaded()
        in_return, taker = (theirs, by) if posting.shift == mine else (mine, trade.proposer)
        verdict = _verdict(change, in_return, posting.shift)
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
        return win(change, claim, verdict)


def decline_trade(*, by: Person, trade: Trade) -> None:
    """Either nurse may call it off."""
    with changing(trade.posting.unit_id, by=by, access=Access.NURSE) as change:
        if by not in (trade.proposer, trade.asked):
            raise NotYours("That trade is between two other people.")
        is_hers = by == trade.proposer
        trade = _still_proposed(trade, Trade.Status.WITHDRAWN if is_hers else Trade.Status.DECLINED)
        close_trades(change, Q(pk=trade.pk), Trade.Status.DECLINED)
        _record(change, trade, Kind.TRADE_OFF, "withdrew" if is_hers else "declined")


def _carrier(change: Change, proposer: Person, mine: Shift, theirs: Shift) -> Posting:
    """The posting that the trade will win: her colleague's call for trades, or else her own."""
    if wanted := theirs.postings.claimable(change.now).filter(wants_trade=True).first():
        if not wanted.is_offered_to(proposer.pk):
            raise Refusal(Code.NOT_OFFERED, NAMED_ONLY)
        return wanted
    own = Posting.with_trades.filter(shift=mine).claimable(change.now).order_by("pk").first()
    if own and own.is_part:
        raise Refusal(
            Code.TIED_UP, "Part of your shift is posted. Withdraw that to trade the whole of it."
        )
    return own or put_on_offer(change, mine, Terms(wants_trade=True, offered_to=[]))


def _tradeable(change: Change, shift: Shift, holder: Person) -> Shift:
    shifts = change.unit.shifts.standing().select_related("role", "holder")
    current = shifts.filter(pk=shift.pk, holder=holder).first()
    if current is None:
        raise Refusal(
            Code.CHANGED, "One of those shifts has changed hands, so that trade is not possible."
        )
    if change.now >= current.starts_at:
        raise Refusal(Code.TOO_LATE, "One of those shifts has begun, so it is too late to trade.")
    if Claim.objects.pending().involving(shift).exists():
        raise Refusal(
            Code.TIED_UP, "One of those shifts is in a swap that is waiting for approval."
        )
    return current


def _verdict(change: Change, one: Shift, other: Shift) -> Verdict:
    members = [member_of(change.unit, shift.holder_id) for shift in (one, other)]
    judge = Judge(members, [one, other], claimed_at=change.now)
    verdict = judge.trading(members[0], one, members[1], other)
    if verdict.allowed:
        return verdict
    # Her colleague's reasons can be private: a lapsed licence, or a shift on another unit.
    me = next(member for member in members if change.is_by(member.person_id))
    gives, gets = (one, other) if one.holder == me.person else (other, one)
    own = judge.taking(me, gets, gives_up=gives)
    why = own.reasons
    if own.allowed:
        unqualified = any(finding.rule == "qualification" for finding in verdict.findings)
        why = f"It does not fit {gets.holder}'s {'qualifications' if unqualified else 'schedule'}."
    raise Refusal(verdict.refusal_code, f"That trade is not allowed. {why}")


def _still_proposed(trade: Trade, intended: Trade.Status) -> Trade:
    trade = Trade.objects.with_details().get(pk=trade.pk)
    if trade.status == intended:
        raise AlreadyDone(f"That trade has been {intended}.")
    if trade.status != Trade.Status.PROPOSED:
        raise Refusal(Code.WITHDRAWN, "That trade is no longer on offer.")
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
