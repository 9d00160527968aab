"""This module tells someone who is too late for a posting where its hours have gone."""

from datetime import datetime

from claims.staff.models import Person
from claims.staff.refusals import AlreadyDone, Code, Refusal
from claims.swaps.models import STANDING, Posting
from claims.swaps.texts import describe
from notifications.database import fetch_rows

TAKEN = "Someone else just claimed this shift."
AWARDED = "Bidding has closed. The shift went to someone else."
NO_LONGER_ON_OFFER = "This shift is no longer available."
ALREADY_YOURS = "It's yours."

# Everyone but the winner of a race runs this, so it is a single statement. It matches if someone
# else won all the hours and still has them, and neither they nor a twin are open to this person.
_LOST_OUTRIGHT = """
SELECT number FROM claims_posting posting
JOIN claims_claim claim ON posting_id = number
JOIN roster_shift shift ON shift.id = shift_id
WHERE number = %(number)s AND taker_id <> %(person)s AND NOT by_bid AND cancelled_at IS NULL
  AND (claim.starts_at, claim.ends_at) = (posting.starts_at, posting.ends_at)
  AND shift.starts_at <= posting.starts_at AND posting.ends_at <= shift.ends_at
  AND (
    claim.status = 'held' AND holder_id = taker_id
    OR claim.status = 'pending' AND lapses_at > clock_timestamp()
  )
  AND NOT EXISTS (SELECT FROM claims_posting WHERE shift_id = shift.id AND status = 'open')
  AND NOT EXISTS (
    SELECT FROM claims_posting twin LEFT JOIN claims_claim own ON own.posting_id = twin.number
    WHERE twin.unit_id = posting.unit_id AND twin.ends_at = posting.ends_at
      AND twin.giver_id IS NULL AND posting.giver_id IS NULL
      AND (twin.status = 'open' OR own.taker_id = %(person)s)
  )
"""


class LostRace(Refusal):
    """Someone else won all of a posting, and there is nothing more to tell this person."""

    def __init__(self) -> None:
        super().__init__(Code.TAKEN, TAKEN)


def refuse_if_race_is_lost(person: Person, posting: Posting) -> None:
    is_won = posting.status in {Posting.Status.CLAIMED, Posting.Status.PENDING}
    race = {"number": posting.pk, "person": person.pk}
    if is_won and posting.giver_id != person.pk and fetch_rows(_LOST_OUTRIGHT, race):
        raise LostRace


def too_late_refusal(person: Person, posting: Posting, now: datetime) -> Refusal:
    """Return the refusal for a posting that is gone, worded by where its hours are now."""
    if posting.is_public_vacancy:  # The person may have won a twin without seeing its number.
        won = person.claims.filter(posting__in=posting.group(), status__in=STANDING).last()
        posting = won.posting if won else posting
    family, shift = posting.family(), posting.shift
    own_claims = person.claims.filter(posting__in=family).overlapping(posting)
    if own_claims.pending().exists():
        return AlreadyDone(
            "Your claim is waiting for the charge nurse. The shift is not yours yet."
        )
    if shift.cancelled_at:
        return Refusal(Code.CANCELLED, "This shift was canceled.")
    if posting.status == Posting.Status.WITHDRAWN:
        newer = Posting.objects.claimable(now).filter(shift=shift, pk__gt=posting.pk).first()
        if newer and not newer.is_part and newer.is_offered_to(person.pk):
            hours = describe(posting.unit, newer)
            return Refusal(
                Code.CHANGED, f"This shift has changed. {hours} is open as number {newer.number}."
            )
        return Refusal(Code.WITHDRAWN, NO_LONGER_ON_OFFER)
    if posting.status_at(now) == Posting.Status.EXPIRED:
        return Refusal(Code.TOO_LATE, "Too late: this post has expired.")
    if shift.holder_id == person.pk != posting.giver_id:
        return AlreadyDone(ALREADY_YOURS)
    is_taken = family.overlapping(posting).filter(status__in=["pending", "claimed", "filled"])
    if rest := family.claimable(now).overlapping(posting).order_by("starts_at").first():
        gone = "Someone just took part of this shift." if is_taken else "This shift has changed."
        hours = describe(posting.unit, rest)
        return Refusal(Code.TAKEN, f"{gone} {hours} is open as number {rest.number}.")
    if is_taken and (
        posting.status == Posting.Status.PENDING or shift.holder_id != posting.giver_id
    ):
        was_bid_for = not posting.giver_id and posting.claims.filter(by_bid=True).exists()
        return Refusal(Code.TAKEN, AWARDED if was_bid_for else TAKEN)
    return Refusal(Code.WITHDRAWN, NO_LONGER_ON_OFFER)
