"""What people answer when they are asked to work, and keeping to the order of asking."""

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
from claims.swaps.filling.bids import lower_hand
from claims.swaps.filling.colleague import Colleague, in_order
from claims.swaps.filling.record import What, note, note_passed_over, note_the_order
from claims.swaps.models import STANDING, Hand, Posting
from claims.swaps.texts import tell

BY_PHONE = "by phone"
MOST_NAMED = 3


def decline_posting(*, by: Person, posting: Posting, how: str) -> None:
    """She is not asked again, for it or its twins. She can still claim it."""
    with changing(posting.unit_id, by=by) as change:
        posting = posting.reloaded()
        if change.is_by(posting.giver_id):
            raise Refusal(Code.NOT_OFFERED, "This is your own shift, so nothing was done.")
        if by.claims.filter(posting__in=posting.group(), status__in=STANDING).exists():
            raise Refusal(
                Code.CHANGED,
                "You have claimed this shift, and that stands. To give it back, use UNDO.",
            )
        _log(change, posting, by, What.DECLINED, how)


def log_call(*, by: Actor, posting: Posting, person: Person, outcome: What) -> None:
    """A later outcome stands over an earlier one, so a wrong tap is put right by the right one."""
    with changing(posting.unit_id, by=by, access=Access.CHARGE) as change:
        posting = posting.reloaded()
        if not Audience(posting, change.unit, change.now).among([person.pk]):
            raise Refusal(Code.NOT_OFFERED, f"It is not offered to {person.name}.")
        _log(change, posting, person, outcome, BY_PHONE)


def _log(change: Change, posting: Posting, person: Person, outcome: What, how: str) -> None:
    group = posting.group()
    if not group.claimable(change.now).exists():
        raise Refusal(Code.TAKEN, "This shift is no longer open, so there is nothing to answer.")
    if outcome == What.DECLINED:
        if posting.answers().get(person.pk) == What.DECLINED:
            raise AlreadyDone("That no has been noted already.")
        hand = lower_hand(change, posting, person.pk)
        if hand and hand.status != Hand.Status.LOST and not change.is_by(person.pk):
            # She is waiting to hear, and it may have been a wrong tap.
            tell(
                change,
                bid_texts.lowered_for_her(change, hand),
                occasion=f"{hand.topic}/lowered",
                cause=f"{change.by.name} logged that {person.name} declined.",
            )
    note(change, posting, outcome, person.pk, how=how)


class OrderCheck:
    """A charge nurse is giving a posted vacancy to someone. Whom does that pass over?"""

    def __init__(self, change: Change, shift: Shift, hours: Hours, to: Person) -> None:
        on_offer = shift.postings.claimable(change.now).filter(giver=None).overlapping(hours)
        self.change, self.posting = change, on_offer.with_details().first()
        self.everyone: Sequence[Colleague] = ()
        if self.posting:
            self.everyone = Audience(self.posting, change.unit, change.now).everyone()
        guests = (one.member for one in self.everyone if one.member.is_guest)
        self.guest = next((one for one in guests if one.person_id == to.pk), None)
        ahead = in_order(self.everyone)
        ids = [one.person.pk for one in ahead]
        self.ahead = ahead[: ids.index(to.pk)] if to.pk in ids else ahead

    @property
    def findings(self) -> list[Finding]:
        """Passing over someone who is willing, or who has not been asked, needs a reason."""
        names = [one.person.name for one in self.ahead if _is_owed_it(one)]
        if not names or not Filling.of(self.change.unit.filling).keeps_order:
            return []
        more = f" and {len(names) - MOST_NAMED} more" if names[MOST_NAMED:] else ""
        says = f"Out of order: that passes over {', '.join(names[:MOST_NAMED])}{more}."
        return [Finding("order", Level.REVIEW, says)]

    def write_down(self, reason: str) -> None:
        if self.posting:
            note_the_order(self.change, self.posting, self.everyone)
            owed = f"Out of order. Reason: {reason}" if reason else "It was given to someone else."
            reasons = (
                (one, owed if _is_owed_it(one) else one.why_not)
                for one in self.ahead
                if _is_owed_it(one) or not one.was_asked
            )
            note_passed_over(self.change, self.posting, reasons)


def _is_owed_it(one: Colleague) -> bool:
    is_willing = one.answer == What.ACCEPTED or bool(one.hand)
    return is_willing or (one.may_be_free and not one.was_asked)
