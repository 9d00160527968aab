"""A shift that was picked up is not on the printed roster, and is the one that gets forgotten."""

from datetime import datetime, timedelta

from claims.roster.models import Shift
from claims.staff.changes import TIMER, Change, changing
from claims.staff.models import Person
from claims.swaps.schedules import sleeper_for
from claims.swaps.texts import swaps, tell
from notifications.queue.timers import Timer, arm, job

AHEAD = timedelta(hours=12)
# The timer first runs this early, in case quiet hours mean that the reminder must go sooner.
EARLIEST = timedelta(hours=24)
# Any sooner after the nurse was told of the shift, a reminder would only be noise.
FRESH_IN_MIND = timedelta(hours=1)


def reminder_for(change: Change, shift: Shift) -> list[Timer]:
    soonest = change.now + FRESH_IN_MIND
    if not shift.holder_id or shift.starts_at - AHEAD <= soonest:
        return []
    return [_timer(shift, shift.holder_id, max(shift.starts_at - EARLIEST, soonest))]


@job("remind_taker")
def remind_taker(*, shift_id: int, person_id: int, starts_at: str) -> None:
    with changing(Shift.objects.get(pk=shift_id).unit_id, by=TIMER) as change:
        unchanged = Shift.objects.standing().filter(
            holder=Person.id_now(person_id), starts_at=starts_at
        )
        shift = unchanged.filter(pk=shift_id).first()
        if shift is None or shift.holder is None:
            return
        due_at = shift.starts_at - AHEAD
        sleeper = sleeper_for(shift.holder, change.unit, due_at)
        due_at = sleeper.before_bed(due_at, starts_at=shift.starts_at) or due_at
        if due_at > change.now:
            arm(_timer(shift, person_id, due_at))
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
