from claims import texts
from claims.models import Posting
from claims.timers.waking import woken_for
from notifications.outbox import withdraw_routine_texts
from notifications.queue.timers import Job, disarm


@Job
def expire_posting(*, number: int, opening: int) -> None:
    with woken_for(number) as (change, posting):
        overdue = Posting.objects.filter(
            pk=number, opening=opening, status=Posting.Status.OPEN, closes_at__lte=change.now
        )
        if not overdue.update(status=Posting.Status.EXPIRED):
            return
        stand_down(posting)
        what = texts.describe(change.unit, posting)
        outcome = f"It stays {posting.giver.name}'s." if posting.giver else "It went unfilled."
        event = change.record(
            "expired",
            f"Nobody took {what}. {outcome}",
            person=posting.giver,
            shift_id=posting.shift_id,
        )
        texts.announce(change, event, texts.expired(change.unit, posting))


def stand_down(posting: Posting) -> None:
    """Cancel the timers and waiting texts that belong to the state which the posting has left."""
    disarm(posting.topic)
    withdraw_routine_texts(posting.shift.topic)
