"""The sweep is the queue's safety net. It picks up whatever a crash or a hold left behind."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import BigIntegerField
from django.db.models.fields.json import KT
from django.db.models.functions import Cast

from notifications.carrier import holds
from notifications.carrier.probing import probe
from notifications.channels.base import Report
from notifications.database import database_now
from notifications.models import Attempt, Hold, Message, QueuedJob
from notifications.outbox import next_release
from notifications.outcomes import expire, record_report, try_again
from notifications.queue.timers import TIMER_LANES, arm, chore
from notifications.terms import Progress

BATCH = 1000
OVERDUE_AFTER = timedelta(seconds=2)


@chore("sweep", every=timedelta(seconds=3))
def sweep() -> None:
    now = database_now()
    _mark_abandoned_attempts(now)
    _expire_waiting_texts(now)
    _blank_old_secrets(now)
    for hold in Hold.objects.all():
        probe(hold, now)
    _rearm_overdue_texts(now)


def _mark_abandoned_attempts(now: datetime) -> None:
    abandoned = Attempt.objects.filter(status=Progress.STARTED, check_at__lte=now)
    for attempt_id in abandoned.values_list("pk", flat=True):
        record_report(attempt_id, Report(Progress.UNKNOWN, detail="Sending was interrupted"))


@transaction.atomic
def _expire_waiting_texts(now: datetime) -> None:
    expired = Message.objects.filter(status=Message.Status.QUEUED, expires_at__lte=now)
    for message in expired.select_for_update(no_key=True, skip_locked=True)[:BATCH]:
        expire(message)


def _blank_old_secrets(now: datetime) -> None:
    readable = Message.objects.filter(secret=True).exclude(body="")
    useless = readable.filter(expires_at__lte=now) | readable.filter(status=Message.Status.DROPPED)
    for message_id in useless.values_list("pk", flat=True):
        Message.objects.filter(pk=message_id).update(body="")


def _rearm_overdue_texts(now: datetime) -> None:
    overdue = Message.objects.filter(status=Message.Status.QUEUED, due_at__lt=now - OVERDUE_AFTER)
    overdue = overdue.exclude(channel__in=holds.in_force().values("channel"))
    armed = QueuedJob.objects.exclude(entrypoint__in=TIMER_LANES).filter(headers__job="send_text")
    message_id = Cast(KT("headers__arguments__message_id"), BigIntegerField())
    orphans = overdue.filter(in_line=False).exclude(pk__in=armed.values(message_id=message_id))
    with transaction.atomic():
        locked = orphans.select_for_update(no_key=True, skip_locked=True)
        for message in locked.order_by("pk")[:BATCH]:
            try_again(message, at=message.due_at, reason=message.reason)
    channels = overdue.filter(in_line=True).values_list("channel", flat=True).distinct()
    arm(*(next_release(channel, now) for channel in channels))
