"""An answer about days off that changes none of her shifts can wait until she is awake."""

from datetime import datetime

from claims.roster.models import DaysOff
from claims.staff.changes import TIMER, changing
from claims.swaps.schedules import next_awake
from claims.swaps.texts.days_off import tell_the_answer
from notifications.queue.timers import Timer, arm, job


def answer_when_awake(asked: DaysOff, at: datetime) -> Timer:
    return tell_of_days_off.timer(at, f"{asked.topic}/{at}", days_off_id=asked.pk)


@job("tell_of_days_off")
def tell_of_days_off(*, days_off_id: int) -> None:
    with changing(DaysOff.objects.get(pk=days_off_id).unit_id, by=TIMER) as change:
        asked = change.unit.days_off.select_related("person").get(pk=days_off_id)
        leave = change.unit.leave.filter(person=asked.person, day__range=(asked.first, asked.last))
        if not asked.person.is_active or (asked.leave_from and not leave.exists()):
            return
        if (awake_at := next_awake(asked.person, change.unit, change.now)) > change.now:
            arm(answer_when_awake(asked, awake_at))
        else:
            tell_the_answer(change, asked)
