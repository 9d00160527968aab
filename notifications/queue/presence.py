"""Which workers are alive."""

from datetime import datetime, timedelta

from django.db.models import QuerySet

from notifications.clock import database_now
from notifications.queue.models import Worker
from notifications.queue.parking import unpark_known_jobs
from notifications.queue.registry import arm_chores
from notifications.trace import this_process

CHECK_IN_EVERY = timedelta(seconds=3)
PRESUMED_DEAD_AFTER = timedelta(seconds=30)


def check_in() -> None:
    now = database_now()
    Worker.objects.bulk_create(
        [Worker(name=this_process(), started_at=now, seen_at=now)],
        update_conflicts=True,
        unique_fields=["name"],
        update_fields=["seen_at"],
    )
    arm_chores(now)
    unpark_known_jobs()


def check_out() -> None:
    Worker.objects.filter(name=this_process()).delete()


def live_workers(now: datetime) -> QuerySet[Worker]:
    return Worker.objects.filter(seen_at__gt=now - PRESUMED_DEAD_AFTER)
