"""This job sends the answer to a time-off request as a routine text, when no shift changed."""

from claims.roster.models import DaysOff
from claims.staff.changes import TIMER, changing
from claims.time_off.texts import send_time_off_answer
from notifications.queue.timers import job


@job("tell_of_days_off")
def tell_of_days_off(*, days_off_id: int) -> None:
    with changing(DaysOff.objects.get(pk=days_off_id).unit_id, by=TIMER) as change:
        asked = change.unit.days_off.select_related("person").get(pk=days_off_id)
        if asked.person.is_active and asked.status != DaysOff.Status.WAITING:
            send_time_off_answer(change, asked)


JOBS = [tell_of_days_off]
