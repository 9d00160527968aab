"""A charge nurse who was warned of a hole may be phoning round, so she hears when it is filled."""

from claims.models import Claim
from claims.schedules import at_work, charges
from claims.texts import postings, swaps, tell
from claims.timers.waking import woken_for
from claims.timers.warnings import FIRST_WARNING
from notifications.models import Message
from notifications.queue.timers import Job, Timer
from shiftswap.staff.changes import Change


def all_clear_for(claim: Claim, change: Change) -> list[Timer]:
    """Not before the undo window shuts, or it might have to be taken back."""
    posting = claim.posting
    if posting.starts_at - change.now > FIRST_WARNING:
        return []
    at = max(claim.undo_until or change.now, change.now)
    return [sound_all_clear.timer(at, posting.topic, number=posting.number, claim_id=claim.pk)]


@Job
def sound_all_clear(*, number: int, claim_id: int) -> None:
    with woken_for(number) as (change, posting):
        claim, shift = posting.claims.get(pk=claim_id), posting.shift
        if claim.status != Claim.Status.HELD or claim.taker != shift.holder or shift.cancelled_at:
            return
        warnings = Message.objects.filter(topic=shift.topic, kind=postings.WARNING)
        warned = set(warnings.filter(tries__gt=0).values_list("phone", flat=True))
        told = {claim.taker, swaps.poster(posting)}
        tell(
            change,
            *(
                postings.all_clear(change.unit, claim, person)
                for person in at_work(charges(change.unit), change.unit, change.now)
                if person.phone in warned and person not in told
            ),
            occasion=f"{posting.topic}/claim:{claim_id}",
            cause=f"Posting {number} was taken after this person had been warned of it.",
        )
