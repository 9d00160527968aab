"""The sweep is the queue's safety net. It picks up whatever a crash or a hold left behind."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import BigIntegerField, Exists, OuterRef, Q, QuerySet
from django.db.models.fields.json import KT
from django.db.models.functions import Cast

from notifications.carrier import holds
from notifications.carrier.probing import probe
from notifications.channels.base import Report
from notifications.database import database_now
from notifications.delivery import LONGEST_WAIT_BEHIND, WAITING_BEHIND
from notifications.models import KEEPS_ORDER, Attempt, Hold, Message, QueuedJob
from notifications.outbox import next_release
from notifications.outcomes import expire, record_report, try_again
from notifications.queue.timers import TIMER_LANES, arm, chore
from notifications.terms import Importance, Progress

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
    _leave_set_aside(overdue, now)
    armed = QueuedJob.objects.exclude(entrypoint__in=TIMER_LANES).filter(headers__job="send_text")
    message_id = Cast(KT("headers__arguments__message_id"), BigIntegerField())
    orphans = overdue.filter(in_line=False).exclude(pk__in=armed.values(message_id=message_id))
    with transaction.atomic():
        locked = orphans.select_for_update(no_key=True, skip_locked=True)
        for message in locked.order_by("pk")[:BATCH]:
            try_again(message, at=message.due_at, reason=message.reason)
    channels = overdue.filter(in_line=True).values_list("channel", flat=True).distinct()
    arm(*(next_release(channel, now) for channel in channels))


@transaction.atomic
def _leave_set_aside(overdue: QuerySet[Message], now: datetime) -> None:
    """Give no turn to a text that is still behind another, which will wake it."""
    news = Message.objects.filter(
        KEEPS_ORDER, recipient=OuterRef("recipient"), status__in=["queued", "sending"]
    )
    is_behind = Exists(news.filter(pk__lt=OuterRef("pk"))) | Q(
        Exists(news), importance=Importance.ROUTINE
    )
    behind = overdue.filter(is_behind, reason=WAITING_BEHIND, in_line=False)
    ids = list(behind.select_for_update(no_key=True, skip_locked=True).values_list("pk", flat=True))
    Message.objects.filter(pk__in=ids).update(due_at=now + LONGEST_WAIT_BEHIND)
