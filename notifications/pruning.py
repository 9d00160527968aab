from datetime import timedelta

from django.db import connection

from notifications.clock import database_now
from notifications.models import Worker
from notifications.queue.timers import chore

KEEP_JOB_LOG = timedelta(days=1)


@chore(every=timedelta(hours=1))
def prune_queue() -> None:
    cutoff = database_now() - KEEP_JOB_LOG
    Worker.objects.filter(seen_at__lt=cutoff).delete()
    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM pgqueuer_log WHERE created < %s", [cutoff])
