"""A shift that was picked up is not on the printed roster, and is the one that gets forgotten."""

from datetime import datetime, timedelta

from claims import texts
from claims.models import Claim
from claims.schedules import next_awake
from claims.timers.waking import woken_for
from notifications.queue.timers import Job, Timer, arm

AHEAD = timedelta(hours=12)
# Any sooner after the confirmation, a reminder would only be noise.
FRESH_IN_MIND = timedelta(hours=1)


def reminders_for(claim: Claim) -> list[Timer]:
    at = claim.posting.starts_at - AHEAD
    return [_timer(claim, at)] if at > claim.made_at + FRESH_IN_MIND else []


@Job
def remind_taker(*, number: int, claim_id: int) -> None:
    with woken_for(number) as (change, posting):
        claim = posting.claims.filter(pk=claim_id, status=Claim.Status.HELD).first()
        shift = posting.shift
        if claim is None or shift.holder_id != claim.taker_id or shift.cancelled_at:
            return
        awake_at = next_awake(claim.taker, change.unit, change.now)
        if awake_at >= shift.starts_at:
            return
        if awake_at > change.now:
            arm(_timer(claim, awake_at))
            return
        texts.tell(
            change,
            texts.reminder(change.unit, claim),
            occasion=f"claim:{claim_id}",
            cause=f"{claim.taker.name} picked up a shift that starts soon.",
        )


def _timer(claim: Claim, at: datetime) -> Timer:
    topic = f"{claim.posting.topic}/{at}"  # the time sets it apart from the run that arms it
    return remind_taker.timer(at, topic, number=claim.posting_id, claim_id=claim.pk)
