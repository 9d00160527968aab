"""These chores delete old records and erase the bodies of old texts.

A text's key is kept forever, because the key is what prevents a second send.
"""

from datetime import timedelta

from django.db import connection

from notifications.database import database_now
from notifications.models import Duplicate, Message, Worker
from notifications.queue.timers import chore

KEEP_JOB_LOG = timedelta(days=1)
KEEP_BODIES = timedelta(days=90)


@chore("prune_queue", every=timedelta(hours=1))
def prune_queue() -> None:
    cutoff = database_now() - KEEP_JOB_LOG
    Worker.objects.filter(seen_at__lt=cutoff).delete()
    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM pgqueuer_log WHERE created < %s", [cutoff])


@chore("prune_texts", every=timedelta(hours=1))
def prune_texts() -> None:
    cutoff = database_now() - KEEP_BODIES
    Message.objects.filter(expires_at__lt=cutoff).exclude(body="").update(body="", fallback_body="")
    Duplicate.objects.filter(at__lt=cutoff).delete()
