"""This module logs people's answers when asked to work, and checks the order of asking."""

from collections.abc import Sequence

from claims.roster.models import Shift
from claims.rules.filling import Filling
from claims.rules.policy import Finding, Level
from claims.staff.changes import Actor, Change, changing
from claims.staff.formats.local_time import Hours
from claims.staff.models import Access, Person
from claims.staff.refusals import AlreadyDone, Code, Refusal
from claims.swaps.filling import bid_texts
from claims.swaps.filling.audience import Audience
from claims.swaps.filling.bids import withdraw_bid
from claims.swaps.filling.colleague import Colleague, in_order
from claims.swaps.filling.record import What, note, note_order, note_passed_over
from claims.swaps.models import STANDING, Bid, Posting
from claims.swaps.texts import tell

BY_PHONE = "by phone"
MOST_NAMED = 3
STILL_CLAIMED = "You have claimed this shift, and it is still yours. To give it back, use UNDO."
STILL_PENDING = "Your claim on this shift is waiting for approval. To withdraw it, use UNDO."


def decline_posting(*, by: Person, posting: Posting, how: str) -> Bid | None:
    """Stop asking a nurse about a posting and its twins, and return any bid that this withdrew.

    The nurse can still claim the shift.
    """
    with changing(posting.unit_id, by=by) as change:
        posting = posting.reloaded()
        if change.is_by(posting.giver_id):
            raise Refusal(Code.NOT_OFFERED, "That was your own post, so nothing was changed.")
        claims = by.claims.filter(posting__in=posting.group(), status__in=STANDING)
        if claims.pending().exists():
            raise Refusal(Code.CHANGED, STILL_PENDING)
        if claims.filter(posting__shift__in=by.shifts.standing()).exists():
            raise Refusal(Code.CHANGED, STILL_CLAIMED)
        return _log(change, posting, by, What.DECLINED, how)


def log_call(*, by: Actor, posting: Posting, person: Person, outcome: What) -> None:
    """Log a call's outcome. The latest outcome counts, so a second tap corrects a wrong tap."""
    with changing(posting.unit_id, by=by, access=Access.CHARGE) as change:
        posting = posting.reloaded()
        if not Audience(posting, change.unit, change.now).members_among([person.pk]):
            raise Refusal(Code.NOT_OFFERED, f"This shift is not offered to {person.name}.")
        _log(change, posting, person, outcome, BY_PHONE)


def _log(change: Change, posting: Posting, person: Person, outcome: What, how: str) -> Bid | None:
    group, bid = posting.group(), None
    if not group.claimable(change.now).exists():
        raise Refusal(Code.TAKEN, "This shift is no longer open, so there is nothing to answer.")
    if outcome == What.DECLINED:
        if posting.answers().get(person.pk) == What.DECLINED:
            raise AlreadyDone("This shift has already been declined.")
        bid = withdraw_bid(change, posting, person.pk)
        if bid and bid.status != Bid.Status.LOST and not change.is_by(person.pk):
            # The bidder is waiting for a decision, and the charge nurse may have mistapped.
            tell(
                change,
                bid_texts.withdrawn_by_charge(change, bid),
                occasion=f"{bid.topic}/lowered",
                cause=f"{change.by.name} logged that {person.name} declined.",
            )
    note(change, posting, outcome, person.pk, how=how)
    return bid


class OrderCheck:
    """This finds who is passed over when a charge nurse gives a posted vacancy to someone."""

    def __init__(self, change: Change, shift: Shift, hours: Hours, to: Person) -> None:
        on_offer = shift.postings.claimable(change.now).filter(giver=None).overlapping(hours)
        self.change, self.posting = change, on_offer.with_details().first()
        self.everyone: Sequence[Colleague] = ()
        if self.posting:
            self.everyone = Audience(self.posting, change.unit, change.now).everyone()
        guests = (colleague.member for colleague in self.everyone if colleague.member.is_guest)
        self.guest = next((member for member in guests if member.person_id == to.pk), None)
        ahead = in_order(self.everyone)
        ids = [colleague.person.pk for colleague in ahead]
        self.ahead = ahead[: ids.index(to.pk)] if to.pk in ids else ahead

    @property
    def findings(self) -> list[Finding]:
        """Passing over someone who is willing, or who has not been asked, needs a reason."""
        names = [colleague.person.name for colleague in self.ahead if _is_owed_a_turn(colleague)]
        if not names or not Filling.of(self.change.unit.filling).has_call_order:
            return []
        more = f" and {len(names) - MOST_NAMED} more" if names[MOST_NAMED:] else ""
        says = f"Out of order: this skips {', '.join(names[:MOST_NAMED])}{more}."
        return [Finding("order", Level.REVIEW, says)]

    def record_passed_over(self, reason: str) -> None:
        if self.posting:
            note_order(self.change, self.posting, self.everyone)
            owed = (
                f"Out of order. Reason: {reason}"
                if reason
                else "The shift was given to someone else."
            )
            reasons = (
                (colleague, owed if _is_owed_a_turn(colleague) else colleague.why_not)
                for colleague in self.ahead
                if _is_owed_a_turn(colleague) or not colleague.was_asked
            )
            note_passed_over(self.change, self.posting, reasons)


def _is_owed_a_turn(colleague: Colleague) -> bool:
    is_willing = colleague.answer == What.ACCEPTED or bool(colleague.bid_status)
    return is_willing or (colleague.may_be_free and not colleague.was_asked)
