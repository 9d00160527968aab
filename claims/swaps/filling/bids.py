"""A nurse can place a bid on an open shift, and withdraw it. awards.py picks the winner."""

from collections.abc import Iterable
from datetime import datetime

from claims.staff.changes import Change
from claims.staff.models import Person
from claims.staff.refusals import AlreadyDone, Code, Refusal
from claims.swaps.filling import bid_texts
from claims.swaps.filling.record import What, note
from claims.swaps.lifecycle import decision_timer
from claims.swaps.models import Bid, Claim, Posting
from claims.swaps.texts import tell
from notifications.queue.timers import arm

BY_TEXT, ON_THE_WEB = "by text", "on the web"
BID_WITHDRAWN = "Your bid is withdrawn."
BEING_DECIDED = "Bidding has closed. The shift is going to one of the bidders."
CLOSED_WITH_NO_WINNER = (
    "Bidding has closed, and the shift is now first come, first served. Claim it if you still "
    "want it."
)


def why_not_claimable_yet(posting: Posting, person_id: int, now: datetime) -> str:
    """Return why a person cannot claim a vacancy yet, or an empty string.

    After bidding closes and until first come begins, a vacancy is only for those who bid.
    """
    match posting.phase_at(now):
        case Posting.Phase.HELD if posting.phase_ends_at and posting.held_for_id != person_id:
            until = posting.unit.clock.moment(posting.phase_ends_at)
            return f"This shift is reserved for the next bidder until {until}."
        case Posting.Phase.DECIDING if posting.group_bids().in_line().exists():
            return BEING_DECIDED
    return ""


def place_bid(change: Change, posting: Posting, person: Person, *, how: str) -> Bid:
    """Place a bid. The caller must have checked that the rules allow this person the shift."""
    if posting.group_bids().active().filter(person=person).exists():
        raise AlreadyDone("You have already bid. The shift is not yours yet.")
    posting.group_bids().filter(person=person).update(status=Bid.Status.DOWN)
    note(change, posting, What.RAISED_A_HAND, person.pk, how=how)
    return Bid.objects.create(posting=posting, person=person, raised_at=change.now)


def withdraw_bid(change: Change, posting: Posting, person_id: int) -> Bid | None:
    """Withdraw and return a person's bid, if any. A shift held for them goes to the next bidder."""
    own_bids = posting.group_bids().filter(person=person_id)
    bid = own_bids.could_win().first()
    if bid:
        _withdraw(change, bid)
    return bid


def withdraw_duplicate_bids(posting: Posting) -> None:
    """Withdraw duplicate bids, since an incentive can make twins of vacancies that have bids."""
    raised = posting.group_bids().filter(status=Bid.Status.RAISED)
    first = raised.order_by("person", "pk").distinct("person").values("pk")
    spare = posting.group_bids().in_line().filter(person__in=raised.values("person"))
    spare.exclude(pk__in=first).update(status=Bid.Status.DOWN)


def settle_takers_bids(change: Change, claim: Claim) -> None:
    """Mark the taker's bid as won, and withdraw their other bids that clash with these hours."""
    won = claim.posting.group_bids().filter(person=claim.taker)
    won.exclude(status=Bid.Status.DOWN).update(status=Bid.Status.WON)
    slot = claim.posting.shift.slot.part(claim.starts_at, claim.ends_at)
    others = Bid.objects.in_line().filter(person=claim.taker)
    for bid in others.filter(posting__ends_at__gt=claim.starts_at).select_related("posting__shift"):
        bid_slot = bid.posting.shift.slot.part(bid.posting.starts_at, bid.posting.ends_at)
        if bid_slot.clashes_with(slot):
            Bid.objects.filter(pk=bid.pk).update(status=Bid.Status.DOWN)
            says = "Won another shift at that time."
            note(change, bid.posting, What.LOWERED_A_HAND, bid.person_id, says=says)


def reject_bids(change: Change, bids: Iterable[Bid], why: str, *, stays_in_line: bool) -> None:
    """Reject these bids, and tell each bidder that they did not get the shift."""
    for bid in bids:
        bid.status = Bid.Status.LOST if stays_in_line else Bid.Status.DOWN
        bid.save(update_fields=["status"])
        note(change, bid.posting, What.NOT_CHOSEN, bid.person_id, says=why)
        tell(
            change,
            bid_texts.not_chosen(change.unit, bid, why),
            occasion=f"{bid.topic}/{change.now}",
            cause=f"{bid.person.name} had bid on shift {bid.posting_id}.",
        )


def require_part_allowed(posting: Posting) -> None:
    if not posting.is_first_come:
        raise Refusal(Code.NOT_OFFERED, "You can only bid on the whole shift.")


def _withdraw(change: Change, bid: Bid) -> None:
    Bid.objects.filter(pk=bid.pk).update(status=Bid.Status.DOWN)
    for held in bid.posting.group().claimable(change.now).filter(held_for=bid.person_id):
        held.set_phase(Posting.Phase.DECIDING, until=change.now)
        arm(decision_timer(held, change.now))
