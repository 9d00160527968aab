"""A shift that was picked up is not on the printed roster, and is the one that gets forgotten."""

from datetime import datetime, timedelta

from claims.roster.models import Shift
from claims.staff.changes import TIMER, Change, changing
from claims.staff.models import Person
from claims.swaps.schedules import next_awake
from claims.swaps.texts import swaps, tell
from notifications.queue.timers import Timer, arm, job

AHEAD = timedelta(hours=12)
# Any sooner after she was told of it, a reminder would only be noise.
FRESH_IN_MIND = timedelta(hours=1)


def reminder_for(change: Change, shift: Shift) -> list[Timer]:
    at = shift.starts_at - AHEAD
    is_worth_it = at > change.now + FRESH_IN_MIND
    return [_timer(shift, shift.holder_id, at)] if shift.holder_id and is_worth_it else []


@job("remind_taker")
def remind_taker(*, shift_id: int, person_id: int, starts_at: str) -> None:
    with changing(Shift.objects.get(pk=shift_id).unit_id, by=TIMER) as change:
        unchanged = Shift.objects.standing().filter(
            holder=Person.id_now(person_id), starts_at=starts_at
        )
        shift = unchanged.filter(pk=shift_id).first()
        if shift is None or shift.holder is None:
            return
        awake_at = next_awake(shift.holder, change.unit, change.now)
        if awake_at >= shift.starts_at:
            return
        if awake_at > change.now:
            arm(_timer(shift, person_id, awake_at))
            return
        tell(
            change,
            swaps.reminder(change.unit, shift.holder, shift),
            occasion=f"starts:{starts_at}",
            cause=f"{shift.holder.name} picked up a shift that starts soon.",
        )


def _timer(shift: Shift, person_id: int, at: datetime) -> Timer:
    topic = f"{shift.topic}/{at}"  # the time sets it apart from the run that arms it
    return remind_taker.timer(
        at, topic, shift_id=shift.pk, person_id=person_id, starts_at=shift.starts_at.isoformat()
    )
