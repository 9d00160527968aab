"""Workers check in here, so that others can tell which of them are alive."""

from datetime import datetime, timedelta

from django.db import DatabaseError, connection, transaction
from django.db.models import QuerySet
from psycopg.errors import DiskFull

from notifications.database import database_now
from notifications.queue.models import Worker
from notifications.queue.parking import unpark_known_jobs
from notifications.queue.registry import arm_chores
from notifications.trace import this_process

CHECK_IN_EVERY = timedelta(seconds=3)
CHECK_DISK_EVERY = timedelta(seconds=20)
PRESUMED_DEAD_AFTER = timedelta(seconds=30)


def check_in() -> None:
    now = database_now()
    seen = Worker.objects.filter(name=this_process())
    if not seen.update(seen_at=now):
        Worker.objects.create(name=this_process(), started_at=now, seen_at=now)
    arm_chores(now)
    unpark_known_jobs()


def check_disk_space() -> None:
    """Record whether the database's disk is full.

    Small writes reuse old pages and keep working, so this test writes new pages.
    """
    try:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("CREATE TEMP TABLE room AS SELECT generate_series(1, 10000)")
            cursor.execute("DROP TABLE room")
        is_full = False
    except DatabaseError as error:
        is_full = isinstance(error.__cause__, DiskFull)
    Worker.objects.filter(name=this_process()).update(disk_is_full=is_full)


def check_out() -> None:
    Worker.objects.filter(name=this_process()).delete()


def live_workers(now: datetime) -> QuerySet[Worker]:
    return Worker.objects.filter(seen_at__gt=now - PRESUMED_DEAD_AFTER)
