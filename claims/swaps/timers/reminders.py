"""Nurses are reminded of shifts that they picked up, which the printed schedule does not show."""

from datetime import datetime, timedelta

from claims.roster.models import Shift
from claims.staff.changes import TIMER, Change, changing
from claims.staff.models import Person
from claims.swaps.schedules import sleeper_for
from claims.swaps.texts import swaps, tell
from notifications.queue.timers import Timer, arm, job

REMIND_AHEAD = timedelta(hours=12)
# The timer first runs this early, in case quiet hours mean that the reminder must go sooner.
EARLIEST = timedelta(hours=24)
# A reminder any sooner than this after the nurse was told about the shift would only be noise.
MINIMUM_DELAY = timedelta(hours=1)


def reminder_for(change: Change, shift: Shift) -> list[Timer]:
    soonest = change.now + MINIMUM_DELAY
    if not shift.holder_id or shift.starts_at - REMIND_AHEAD <= soonest:
        return []
    return [_timer(shift, shift.holder_id, max(shift.starts_at - EARLIEST, soonest))]


@job("remind_taker")
def remind_taker(*, shift_id: int, person_id: int, starts_at: str) -> None:
    with changing(Shift.objects.get(pk=shift_id).unit_id, by=TIMER) as change:
        unchanged = Shift.objects.standing().filter(
            holder=Person.current_id(person_id), starts_at=starts_at
        )
        shift = unchanged.filter(pk=shift_id).first()
        if shift is None or shift.holder is None:
            return
        due_at = shift.starts_at - REMIND_AHEAD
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
    # The time in the topic distinguishes this timer from the run that arms it.
    topic = f"{shift.topic}/{at}"
    return remind_taker.timer(
        at, topic, shift_id=shift.pk, person_id=person_id, starts_at=shift.starts_at.isoformat()
    )
