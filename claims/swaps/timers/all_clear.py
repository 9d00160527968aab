"""The all clear tells a warned charge nurse, who may be making calls, that a shift is filled."""

from datetime import timedelta

from claims.staff.changes import Change
from claims.staff.texting import people_at
from claims.swaps.checks import is_tied_up
from claims.swaps.models import Claim
from claims.swaps.schedules import at_work, charge_nurses
from claims.swaps.texts import postings, swaps, tell
from claims.swaps.timers import locked_posting
from claims.swaps.timers.warnings import FIRST_WARNING
from notifications.questions import recipients_possibly_reached
from notifications.queue.timers import Timer, job


def all_clear_for(claim: Claim, change: Change) -> list[Timer]:
    """Return the timer for any all clear, which waits until the claim can no longer be undone."""
    posting = claim.posting
    if posting.starts_at - change.now > FIRST_WARNING and not posting.rest_of_id:
        return []
    at = max(claim.undo_until or change.now, change.now)
    return [sound_all_clear.timer(at, posting.topic, number=posting.number)]


@job("sound_all_clear")
def sound_all_clear(*, number: int) -> None:
    with locked_posting(number) as (change, posting):
        whole, *_ = parts = list(posting.family().order_by("pk"))
        claims = list(Claim.objects.filter(posting__in=parts, status=Claim.Status.COMPLETED))
        taken = sum((claim.ends_at - claim.starts_at for claim in claims), timedelta())
        if taken < whole.ends_at - whole.starts_at or not all(
            _is_settled(change, claim) for claim in claims
        ):
            return
        warned = recipients_possibly_reached([part.topic for part in parts], kind=postings.WARNING)
        were_warned = people_at(warned).values()
        told_already = {swaps.poster(whole), *(claim.taker for claim in claims)}
        tell(
            change,
            *(
                postings.all_clear(change.unit, whole, claims, person)
                for person in at_work(charge_nurses(change.unit), change.unit, change.now)
                if person in were_warned and person not in told_already
            ),
            occasion=whole.topic,
            cause=f"Shift {whole.number} was filled after this person had been warned about it.",
        )


def _is_settled(change: Change, claim: Claim) -> bool:
    """Return whether the claim is final, and the taker has the shift and has not posted it."""
    shift = claim.posting.shift
    is_final = not claim.undo_until or claim.undo_until <= change.now
    taker_has_shift = shift.holder_id == claim.taker_id and not shift.cancelled_at
    return is_final and taker_has_shift and not is_tied_up(shift, claim)
