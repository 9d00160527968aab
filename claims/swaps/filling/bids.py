"""Bidding, as a nurse meets it: she raises a hand, and may lower it. timers/bids.py decides."""

from collections.abc import Iterable
from datetime import datetime

from claims.staff.changes import Change
from claims.staff.models import Person
from claims.staff.refusals import AlreadyDone, Code, Refusal
from claims.swaps.filling import bid_texts
from claims.swaps.filling.record import What, note
from claims.swaps.lifecycle import decision_timer
from claims.swaps.models import Claim, Hand, Posting
from claims.swaps.texts import tell
from notifications.queue.timers import arm

BY_TEXT, ON_THE_WEB = "by text", "on the web"
BEING_DECIDED = "Bidding has closed, and it is going to those who raised a hand."
CLOSED_WITH_NO_WINNER = (
    "Bidding has closed. It is first come now, so claim it if you still want it."
)


def why_not_yet(posting: Posting, person_id: int, now: datetime) -> str:
    """Between the close of bidding and first come, a vacancy is only for those who bid."""
    match posting.phase_at(now):
        case Posting.Phase.HELD if posting.phase_ends_at and posting.held_for_id != person_id:
            until = posting.unit.clock.moment(posting.phase_ends_at)
            return f"It is held for the next nurse in order until {until}."
        case Posting.Phase.DECIDING if posting.group_hands().in_line().exists():
            return BEING_DECIDED
    return ""


def raise_hand(change: Change, posting: Posting, person: Person, *, how: str) -> Hand:
    """The caller must have checked that the rules allow her the shift."""
    if posting.group_hands().up().filter(person=person).exists():
        raise AlreadyDone("Your hand is up already. It is not yours yet.")
    posting.group_hands().filter(person=person).update(status=Hand.Status.DOWN)
    note(change, posting, What.RAISED_A_HAND, person.pk, how=how)
    return Hand.objects.create(posting=posting, person=person, raised_at=change.now)


def lower_hand(change: Change, posting: Posting, person_id: int) -> Hand | None:
    """Returns her hand, if she had one. Any vacancy held for her goes to the next in line."""
    hers = posting.group_hands().filter(person=person_id)
    hand = hers.could_win().first()
    if hand:
        _end(change, hand)
    return hand


def keep_one_hand_each(posting: Posting) -> None:
    """Lowers spare hands, since an incentive can make twins of vacancies that she had bid for."""
    raised = posting.group_hands().filter(status=Hand.Status.RAISED)
    first = raised.order_by("person", "pk").distinct("person").values("pk")
    spare = posting.group_hands().in_line().filter(person__in=raised.values("person"))
    spare.exclude(pk__in=first).update(status=Hand.Status.DOWN)


def settle_her_hands(change: Change, claim: Claim) -> None:
    """She has won these hours, so she is bidding for nothing else that they clash with."""
    won = claim.posting.group_hands().filter(person=claim.taker)
    won.exclude(status=Hand.Status.DOWN).update(status=Hand.Status.WON)
    slot = claim.posting.shift.slot.part(claim.starts_at, claim.ends_at)
    others = Hand.objects.in_line().filter(person=claim.taker)
    for hand in others.filter(posting__ends_at__gt=claim.starts_at).select_related(
        "posting__shift"
    ):
        its = hand.posting.shift.slot.part(hand.posting.starts_at, hand.posting.ends_at)
        if its.clashes_with(slot):
            Hand.objects.filter(pk=hand.pk).update(status=Hand.Status.DOWN)
            says = "Won another shift at that time."
            note(change, hand.posting, What.LOWERED_A_HAND, hand.person_id, says=says)


def let_down(change: Change, hands: Iterable[Hand], why: str, *, stays_in_line: bool) -> None:
    """Tells each bidder that she did not get the shift."""
    for hand in hands:
        hand.status = Hand.Status.LOST if stays_in_line else Hand.Status.DOWN
        hand.save(update_fields=["status"])
        note(change, hand.posting, What.NOT_CHOSEN, hand.person_id, says=why)
        tell(
            change,
            bid_texts.not_chosen(change.unit, hand, why),
            occasion=f"{hand.topic}/{change.now}",
            cause=f"{hand.person.name} had raised a hand for posting {hand.posting_id}.",
        )


def require_whole(posting: Posting) -> None:
    if not posting.is_first_come:
        raise Refusal(Code.NOT_OFFERED, "A hand is raised for the whole shift, not for a part.")
    if posting.incentive_amount:
        raise Refusal(Code.NOT_OFFERED, "Its incentive is for the whole shift, so take all of it.")


def _end(change: Change, hand: Hand) -> None:
    Hand.objects.filter(pk=hand.pk).update(status=Hand.Status.DOWN)
    for held in hand.posting.group().claimable(change.now).filter(held_for=hand.person_id):
        held.set_phase(Posting.Phase.DECIDING, until=change.now)
        arm(decision_timer(held, change.now))
