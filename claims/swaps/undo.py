"""A nurse can take back a bid, a pending claim, or a claim made in the last few minutes."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q

from claims.roster.models import Shift
from claims.staff.changes import Change, changing
from claims.staff.events import Kind
from claims.staff.formats.local_time import Span
from claims.staff.models import Event, Person
from claims.staff.refusals import AlreadyDone, Code, Refusal
from claims.swaps.allowance import pause_if_over_allowance
from claims.swaps.checks import is_tied_up
from claims.swaps.filling.bids import BID_WITHDRAWN, BY_TEXT, ON_THE_WEB, withdraw_bid
from claims.swaps.filling.record import What, note
from claims.swaps.lifecycle import (
    end_pending_claim,
    offer_again,
)
from claims.swaps.models import STANDING, Bid, Claim, Posting
from claims.swaps.moves import Move, move_hours
from claims.swaps.moves.on_flag import AlreadyScheduled, OnFlag
from claims.swaps.moves.rule_check import Judgment
from claims.swaps.texts import announce, swaps
from claims.swaps.timers.approvals import record_claim_event

STILL_YOURS = "The shift is still yours, but you can post it."


def undo_claim(
    *,
    by: Person,
    posting: Posting,
    seen: Span | None = None,
    bid_only: bool = False,  # the page showed a bid, so this call must not give back a shift
    asked_at: datetime | None = None,
) -> Bid | None:
    """Undo the nurse's claim, or withdraw their bid. Return the bid if one was withdrawn.

    `seen` is the hours that the nurse's page showed as claimed.
    """
    with changing(posting.unit_id, by=by) as change:
        posting = posting.reloaded()
        claim = _last_claim_by(by, posting)
        has_claim = claim and claim.status in STANDING
        if not has_claim and (withdrawn_bid := withdraw_bid(change, posting, by.pk)):
            how = BY_TEXT if asked_at else ON_THE_WEB
            note(change, withdrawn_bid.posting, What.LOWERED_A_HAND, by.pk, how=how)
            return withdrawn_bid
        if bid_only and has_claim:
            raise Refusal(Code.CHANGED, "Bidding has closed, and you won. Nothing was undone.")
        if claim is None and posting.group_bids().filter(person=by).exists():
            raise AlreadyDone(BID_WITHDRAWN)
        if claim is None:
            raise Refusal(Code.NOT_FOUND, "You have no claim on this shift to undo.")
        _require_claim_as_seen(claim, seen, asked_at)
        if claim.status == Claim.Status.PENDING:
            _retract(change, claim)
        else:
            change.lock_people(by.pk, claim.posting.giver_id)
            _require_reversible(change, claim)
            _give_back(change, claim)
        pause_if_over_allowance(change, by)
    return None


def _last_claim_by(person: Person, posting: Posting) -> Claim | None:
    # If this posting was joined with others, its hours were claimed under the joined number.
    same_hours = Q(
        posting__in=posting.family(),
        starts_at=posting.starts_at,
        ends_at=posting.ends_at,
    )
    own_claims = person.claims.with_details().filter(Q(posting__in=posting.group()) | same_hours)
    return own_claims.order_by("pk").last()


def _require_claim_as_seen(claim: Claim, seen: Span | None, asked_at: datetime | None) -> None:
    if claim.status not in STANDING:
        raise AlreadyDone("Your claim on this shift has already ended.")
    if seen and seen != Span.of(claim):
        raise Refusal(Code.CHANGED, "Your claim just changed, so nothing was undone.")
    if asked_at and asked_at < claim.asked_at.replace(microsecond=0):
        raise Refusal(
            Code.CHANGED, "You claimed this shift after you sent UNDO, so the claim was not undone."
        )


def _retract(change: Change, claim: Claim) -> None:
    news = end_pending_claim(change, claim, Claim.Status.UNDONE, "was withdrawn")
    announce(change, record_claim_event(change, claim, Kind.RETRACTED), *news)


def _give_back(change: Change, claim: Claim) -> None:
    posting, claimed = claim.posting, _claimed_event(claim)
    change, before = change.undoing(claimed), (claimed and claimed.before) or {}
    back = Move(
        posting.shift,
        posting.giver,
        Kind.UNDONE,
        part=Span.of(claim),
        for_claim=claim,
        excused=before.get("flags", ()),
        wins=before.get("wins", ()),
        overtime=-claim.overtime,
    )
    moved = move_hours(change, back, on_flag=_GivingBack(posting.giver))
    Claim.objects.filter(pk=claim.pk).update(status=Claim.Status.UNDONE)
    offer_again(change, claim)
    kept = [*moved.rest, *_back_on_call(change, claimed)]
    announce(change, moved.event, *moved.news, *swaps.undone(change.unit, claim, kept))


def _back_on_call(change: Change, claimed: Event | None) -> list[Shift]:
    """Restore the on-call hours that a claim replaced, and return them."""
    if not (claimed and claimed.change):
        return []
    replaced = Event.objects.filter(change=claimed.change, kind=Kind.ON_CALL_REPLACED)
    pieces = list(Shift.objects.canceled().filter(pk__in=replaced.values("shift_id")))
    for piece in pieces:
        facts = {"uncanceled": True}
        back = Move(piece, piece.holder, Kind.RESTORED, restores=True, facts=facts)
        move_hours(change, back, on_flag=AlreadyScheduled())
    return pieces


def _require_reversible(change: Change, claim: Claim) -> None:
    shift = claim.posting.shift
    if claim.undo_until is None:
        raise Refusal(Code.NOT_OFFERED, "A trade cannot be undone. Offer to trade back instead.")
    if shift.cancelled_at:
        raise Refusal(Code.CANCELLED, "This shift was canceled, so there is nothing to undo.")
    if shift.holder_id != claim.taker_id:
        raise Refusal(
            Code.CHANGED,
            "This shift has been reassigned since you claimed it, so there is nothing to undo.",
        )
    if claim.moved_on:
        raise Refusal(Code.CHANGED, f"This shift has changed since you claimed it. {STILL_YOURS}")
    if change.now >= claim.starts_at:
        raise Refusal(
            Code.TOO_LATE, "This shift has started, so it is still yours. Talk to the charge nurse."
        )
    if change.now >= claim.undo_until:
        raise Refusal(Code.TOO_LATE, f"The 10 minutes to undo have passed. {STILL_YOURS}")
    if is_tied_up(shift, claim):
        raise Refusal(Code.TIED_UP, "You have posted this shift again. Withdraw that post first.")
    giver = claim.posting.giver
    if giver and not change.unit.memberships.current().filter(person=giver).exists():
        raise Refusal(Code.NOT_ON_STAFF, f"{giver.name} has left the unit. {STILL_YOURS}")


@dataclass(frozen=True)
class _GivingBack(OnFlag):
    """Hours go back only if the giver can work them as before. Why they cannot is private."""

    giver: Person | None

    def settle(self, change: Change, judgment: Judgment) -> str:
        if judgment.verdict.flagged_for:
            says = f"{self.giver}'s schedule has changed since, so they cannot take it back."
            raise Refusal(judgment.verdict.refusal_code, f"{says} {STILL_YOURS}")
        return ""


def _claimed_event(claim: Claim) -> Event | None:
    pieces = Shift.objects.pieces_of(claim.posting.shift).values("pk")
    events = Event.objects.filter(kind=Kind.CLAIMED, shift_id__in=pieces)
    return events.filter(facts__before__offered__0__0=claim.posting_id).order_by("pk").last()
