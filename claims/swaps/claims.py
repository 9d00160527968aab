"""This module handles a claim on all or part of a posting, from the tap until the hours move."""

from datetime import datetime, timedelta

from claims.roster.parts import remaining_hours, require_long_enough_pieces, require_part
from claims.rules.filling import Filling
from claims.staff.changes import Change, changing, not_yours
from claims.staff.events import Kind
from claims.staff.formats.local_time import Span
from claims.staff.models import Access, Membership, Person
from claims.staff.refusals import AlreadyDone, Code, Refusal
from claims.swaps.allowance import require_allowance
from claims.swaps.filling.bids import (
    BY_TEXT,
    CLOSED_WITH_NO_WINNER,
    ON_THE_WEB,
    place_bid,
    require_part_allowed,
    settle_takers_bids,
    why_not_claimable_yet,
)
from claims.swaps.filling.incentives import record_incentives
from claims.swaps.guests import GuestMemberships, invited_to, save_guest_membership
from claims.swaps.lifecycle import cancel_posting_timers, repost_the_rest
from claims.swaps.models import Bid, Claim, Portion, Posting
from claims.swaps.moves import Move, move_hours
from claims.swaps.moves.on_flag import ApprovalNeeded, NeedsApproval, OnFlag, require_claimable
from claims.swaps.schedules import next_awake
from claims.swaps.texts import announce, link_to, swaps
from claims.swaps.timers.all_clear import all_clear_for
from claims.swaps.timers.approvals import request_approval
from claims.swaps.too_late import TAKEN, refuse_if_race_is_lost, too_late_refusal
from notifications.database import database_now
from notifications.queue.timers import arm, armed_together

UNDO_WINDOW = timedelta(minutes=10)
WAS_DENIED = "Your claim on this shift was not approved."
NAMED_ONLY = "This shift is only offered to certain coworkers."


def claim_posting(
    *,
    by: Person,
    posting: Posting,
    part: Span | None = None,
    asked_at: datetime | None = None,
    means_to_bid: bool = False,
) -> Claim | Bid:
    """Claim a posting, or place a bid if the posting is open for bids.

    `asked_at` is when the nurse sent the reply, for a claim that came by text.
    """
    # Someone who is clearly too late does not wait for the lock.
    refuse_if_race_is_lost(by, posting)
    if posting.status not in {Posting.Status.OPEN, Posting.Status.JOINED} and not part:
        now = database_now()
        if posting.giver_id or not posting.group().claimable(now).exists():
            raise too_late_refusal(by, posting, now)

    with changing(posting.unit_id, by=by) as change:
        named, hours = posting, part or Span.of(posting)
        posting = _posting_that_offers(change, by, named, hours)
        members = change.lock_members(by.pk, posting.giver_id)
        if posting.giver_id in members and posting.giver_id == posting.shift.holder_id:
            posting.giver = posting.shift.holder = members[posting.giver_id].person  # already read
        member = members.get(by.pk) or _guest_membership(change, by, posting)
        require_allowance(change, member.person)
        _require_on_offer(change, posting, hours)
        _require_phase_allows(change, by, posting, means_to_bid=means_to_bid)
        if part and part != Span.of(posting):
            require_part_allowed(posting)
        require_part(posting.shift, named, hours)
        require_long_enough_pieces(posting.shift, posting, hours)
        hours = remaining_hours(hours, change.now)
        if asked_at:
            _require_unchanged_since_reply(posting, asked_at, named)

        if posting.is_bidding(change.now):
            change.members[by.pk] = member
            require_claimable(change, Move(posting.shift, by, Kind.CLAIMED, part=hours))
            return place_bid(change, posting, by, how=BY_TEXT if asked_at else ON_THE_WEB)
        claim = Claim(
            posting=posting,
            taker=by,
            starts_at=hours.starts_at,
            ends_at=hours.ends_at,
            asked_at=asked_at or change.now,
            made_at=change.now,
        )
        return win(change, claim, member)


def win(change: Change, claim: Claim, taker: Membership) -> Claim:
    """Make this claim the winner and save it. It either completes at once or waits for approval."""
    posting = claim.posting
    if not _take(posting, change.now):
        raise Refusal(Code.TAKEN, TAKEN)
    *_, claim.incentive_label, claim.incentive_amount = posting.incentive_for(claim, change.now)
    change.members[taker.person_id] = taker
    if taker.is_guest:
        save_guest_membership(change, claim.taker, posting.shift.role)
    if claim.by_bid or not posting.is_first_come or Filling.of(change.unit.filling).bid_minutes:
        settle_takers_bids(change, claim)
    cancel_posting_timers(posting)
    repost_the_rest(change, posting, without=claim)
    try:
        hand_over(change, claim, NeedsApproval())
    except ApprovalNeeded as flagged:
        _require_not_denied(claim)
        request_approval(change, claim, flagged.verdict)
    return claim


def _take(posting: Posting, now: datetime) -> bool:
    """Pick the winner in a single statement. Only the claim that changes the row has won."""
    still_open = Posting.with_trades.filter(
        pk=posting.pk, status=Posting.Status.OPEN, closes_at__gt=now
    )
    return still_open.update(status=Posting.Status.CLAIMED, covered_at=now) == 1


@armed_together()
def hand_over(change: Change, claim: Claim, on_flag: OnFlag) -> None:
    """Move the hours of a posting that has been won, and tell both nurses."""
    posting, in_return = claim.posting, claim.in_return
    claim.starts_at = remaining_hours(claim, change.now).starts_at
    why = Kind.TRADED if in_return else Kind.CLAIMED
    move = Move(
        posting.shift, claim.taker, why, part=Span.of(claim), in_return=in_return, for_claim=claim
    )
    moved = move_hours(change, move, on_flag=on_flag)
    posting.status = Posting.Status.CLAIMED
    claim.status, claim.overtime = Claim.Status.COMPLETED, moved.verdict.added_overtime
    if not in_return:
        # A bid can be awarded at any hour, so the undo window starts when the taker is awake.
        knows_at = next_awake(claim.taker, change.unit, change.now) if claim.by_bid else change.now
        claim.undo_until = min(knows_at + UNDO_WINDOW, claim.starts_at)
    claim.save()
    won = Portion(*Span.of(claim), claim.incentive_label, claim.incentive_amount)
    record_incentives(change, claim.taker, posting.shift, [won])
    if in_return and posting.giver:
        news = swaps.traded(
            change.unit, posting.shift, in_return, giver=posting.giver, taker=claim.taker
        )
    else:
        arm(*all_clear_for(claim, change))
        news = swaps.claimed(change, claim, moved.rest)
    announce(change, moved.event, *moved.news, *news)


def _guest_membership(change: Change, person: Person, posting: Posting) -> Membership:
    if posting.is_widened(change.now):
        change.lock_people(person.pk)
        for guest in GuestMemberships(change.unit).of(
            invited_to(change.unit).filter(person=person)
        ):
            return guest
    raise not_yours(change.unit, Access.NURSE)


def _require_phase_allows(
    change: Change, by: Person, posting: Posting, *, means_to_bid: bool
) -> None:
    if why := why_not_claimable_yet(posting, by.pk, change.now):
        if posting.group_bids().filter(person=by, status=Bid.Status.RAISED).exists():
            raise AlreadyDone(
                "Bidding has closed. Your bid is in, and we will text you the result shortly."
            )
        raise Refusal(Code.TOO_LATE, why)
    if means_to_bid and not posting.is_bidding(change.now):
        raise Refusal(Code.CHANGED, CLOSED_WITH_NO_WINNER)


def _require_on_offer(change: Change, posting: Posting, hours: Span) -> None:
    if change.is_by(posting.giver_id):
        raise Refusal(Code.NOT_OFFERED, "This is your own shift. To keep it, withdraw your post.")
    if posting.wants_trade:
        raise Refusal(
            Code.NOT_OFFERED, f"This shift is only available as a trade. See {link_to(posting)}"
        )
    if not (change.actor and posting.is_offered_to(change.actor.pk)):
        raise Refusal(Code.NOT_OFFERED, NAMED_ONLY)
    if hours.ends_at <= change.now:
        raise Refusal(Code.TOO_LATE, "Those hours are over.")


def _require_unchanged_since_reply(posting: Posting, asked_at: datetime, named: Posting) -> None:
    # Twilio's times are whole seconds, which must not count against a prompt reply.
    if asked_at < (posting.reopened_at or posting.posted_at.replace(microsecond=0)):
        raise Refusal(
            Code.CHANGED,
            "That shift changed after you sent your text, so you did not claim it. If you still "
            f"want it, reply TAKE {named.number}.",
        )


def _posting_that_offers(change: Change, person: Person, named: Posting, hours: Span) -> Posting:
    """Return the open posting that now offers these hours, or refuse.

    The posting is read again under the lock, so this is where the loser of a race is refused. When
    adjacent hours are taken or come back, these hours stay on offer under another number.
    """
    named = Posting.with_trades.select_related("shift__role").get(pk=named.pk)
    refuse_if_race_is_lost(person, named)
    if twin := None if named.giver_id else _best_twin(change, person, named):
        return twin
    if named.status_at(change.now) == Posting.Status.OPEN:
        return named
    if named.status not in {Posting.Status.WITHDRAWN, Posting.Status.EXPIRED}:
        for posting in named.family().with_details().claimable(change.now):
            if Span.of(posting).covers(hours):
                return posting
    raise too_late_refusal(person, named, change.now)


def _best_twin(change: Change, person: Person, named: Posting) -> Posting | None:
    """Return the open twin to claim, if any.

    A twin that is held for this person comes first, then the named posting, and then any other twin
    that the person can take.
    """
    twins, now = list(named.group().with_details()), change.now
    if len(twins) == 1:
        return None
    has_a_twin = any(
        twin.shift.holder_id == person.pk and not twin.shift.cancelled_at for twin in twins
    )
    if has_a_twin or person.claims.pending().filter(posting__in=twins).exists():
        return None  # A repeat must not take a second twin. The rules would refuse the overlap.

    def preference(twin: Posting) -> tuple[bool, ...]:
        is_reserved = twin.phase_at(now) in {Posting.Phase.DECIDING, Posting.Phase.HELD}
        is_held_for_person = twin.held_for_id == person.pk
        return (
            not is_held_for_person,
            is_reserved,
            twin != named,
            not twin.is_widened(now),
            twin.is_bidding(now),
        )

    still_open = [twin for twin in twins if twin.status_at(now) == Posting.Status.OPEN]
    # Break ties toward the newest twin, since the offers being sent are for the oldest.
    return min(sorted(still_open, key=lambda twin: -twin.pk), key=preference, default=None)


def _require_not_denied(claim: Claim) -> None:
    denied = claim.taker.claims.filter(
        status=Claim.Status.DENIED,
        posting__shift=claim.posting.shift,
        starts_at__lte=claim.starts_at,
        ends_at=claim.ends_at,
        in_return=claim.in_return,
    )
    if any(
        remaining_hours(earlier, claim.made_at).starts_at == claim.starts_at for earlier in denied
    ):
        raise Refusal(Code.RULE, f"{WAS_DENIED} Talk to the charge nurse.")
