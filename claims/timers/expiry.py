from django.db.models import Q

from claims.actions.closing import close_trades, stand_down
from claims.models import Posting
from claims.texts import announce, describe, postings
from claims.timers.waking import woken_for
from notifications.queue.timers import Job


@Job
def expire_posting(*, number: int, opening: int) -> None:
    with woken_for(number) as (change, posting):
        overdue = Posting.objects.filter(
            pk=number, opening=opening, status=Posting.Status.OPEN, closes_at__lte=change.now
        )
        if not overdue.update(status=Posting.Status.EXPIRED):
            return
        stand_down(posting)
        close_trades(change, Q(posting=posting))
        outcome = f"It stays {posting.giver.name}'s." if posting.giver else "It went unfilled."
        summary = f"Nobody took {describe(change.unit, posting)}. {outcome}"
        event = change.record("expired", summary, person=posting.giver, shift_id=posting.shift_id)
        announce(change, event, postings.expired(change.unit, posting))
