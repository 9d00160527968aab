"""The safety net under the queue: whatever a crash or a hold left behind is picked up here."""

from contextlib import suppress
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import BigIntegerField, Case, When
from django.db.models.fields.json import KT
from django.db.models.functions import Cast

from notifications import holds
from notifications.channels import get_sender
from notifications.channels.base import Report, SenderUnavailable
from notifications.clock import database_now
from notifications.models import Attempt, Hold, Message, QueuedJob
from notifications.outbox import next_try
from notifications.outcomes import expire, record_report
from notifications.queue.timers import Lane, arm, chore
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
        _probe(hold, now)
    _rearm_overdue_texts(now)


def _mark_abandoned_attempts(now: datetime) -> None:
    abandoned = Attempt.objects.filter(status=Progress.STARTED, check_at__lte=now)
    for attempt_id in abandoned.values_list("pk", flat=True):
        record_report(attempt_id, Report(Progress.UNKNOWN, detail="The worker was cut off"))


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


def _probe(hold: Hold, now: datetime) -> None:
    """Held texts have no timers. Wake the one that matters most, to see if Twilio takes it."""
    if now < hold.probe_at:
        return
    waiting = Message.objects.filter(status=Message.Status.QUEUED, channel=hold.channel)
    routine_last = Case(When(importance=Importance.ROUTINE, then=1), default=0)
    if first := waiting.order_by(routine_last, "due_at").first():
        arm(next_try(first))
    elif not hold.refused_late and holds.take_probe(hold.channel, now):
        # With nothing to send, working credentials are all the proof there can be.
        with suppress(SenderUnavailable):
            get_sender(hold.channel).check_account()
            Hold.objects.filter(pk=hold.pk, since=hold.since, refused_late=False).delete()


def _rearm_overdue_texts(now: datetime) -> None:
    overdue = Message.objects.filter(status=Message.Status.QUEUED, due_at__lt=now - OVERDUE_AFTER)
    overdue = overdue.exclude(channel__in=Hold.objects.values("channel"))
    armed = QueuedJob.objects.filter(
        entrypoint__in=[Lane.EXPRESS, Lane.BULK], headers__job="send_text"
    )
    message_id = Cast(KT("headers__arguments__message_id"), BigIntegerField())
    orphans = overdue.exclude(pk__in=armed.values(message_id=message_id))
    arm(*map(next_try, orphans.order_by("due_at")[: 5 * BATCH]))
