"""Whether texts are getting out. Read from the tables alone, so it holds with every worker dead."""

import logging
from datetime import datetime, timedelta

import requests
from django.conf import settings

from notifications.clock import database_now
from notifications.models import Attempt, Hold, Message, QueuedJob
from notifications.queue.parking import PARKED
from notifications.queue.presence import live_workers
from notifications.queue.timers import Lane, chore
from notifications.terms import SMS, Progress

log = logging.getLogger(__name__)

# An open board asks at least once a minute, so this keeps the alarm within two.
STUCK_AFTER = timedelta(seconds=45)
UNANSWERED_ALARM = timedelta(minutes=15)
FAILURES_BEFORE_ALARM = 5


def blockage(now: datetime, channel: str = SMS) -> str:
    """Why a channel is not flowing, in a sentence; empty if they are."""
    if not live_workers(now).exists():
        return "No worker is running, so no texts or timers are going out."
    if hold := Hold.objects.filter(channel=channel).first():
        return f"Texts are on hold. {hold.reason}."

    long_ago = now - STUCK_AFTER
    unfinished = Message.objects.filter(channel=channel, created_at__lt=long_ago).order_by(
        "created_at"
    )
    if stuck := unfinished.filter(status__in=["queued", "sending"]).first():
        return f"Texts are waiting to go out. {stuck.reason or 'The worker is behind'}."
    unanswered = unfinished.filter(status="unknown", created_at__gt=now - UNANSWERED_ALARM).last()
    if unanswered and not _any_sent_since(unanswered):
        return f"Texts may not be going out. {unanswered.reason}."

    timers = QueuedJob.objects.filter(entrypoint=Lane.TIMERS, status="queued")
    if timers.filter(execute_after__lt=long_ago).exists():
        return "Timers are overdue. The worker is behind."
    if (
        QueuedJob.objects.filter(attempts__gte=FAILURES_BEFORE_ALARM)
        .exclude(status=PARKED)
        .exists()
    ):
        return "A job keeps failing. The worker's log says why."
    return ""


def _any_sent_since(message: Message) -> bool:
    taken = [Progress.ACCEPTED, Progress.SENT, Progress.DELIVERED]
    return Attempt.objects.filter(
        message__gt=message.pk, message__channel=message.channel, status__in=taken
    ).exists()


@chore("ping_heartbeat", every=timedelta(seconds=20))
def ping_heartbeat() -> None:
    """An outside monitor pages someone when these stop."""
    if not settings.HEARTBEAT_URL or blockage(database_now()):
        return
    try:
        requests.get(settings.HEARTBEAT_URL, timeout=10).raise_for_status()
    except requests.RequestException as error:
        log.warning("heartbeat ping failed", extra={"why": type(error).__name__})
