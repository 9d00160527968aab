"""Whether texts are getting out. Read from the tables alone, so it holds with every worker dead."""

import logging
from datetime import datetime, timedelta

import requests
from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet

from notifications.built_once import built_once
from notifications.clock import database_now
from notifications.models import Hold, Message, Pace, QueuedJob, Worker
from notifications.queue.parking import PARKED
from notifications.queue.presence import live_workers
from notifications.queue.timers import TIMER_LANES, chore
from notifications.terms import SMS, Importance

log = logging.getLogger(__name__)

# An open board asks at least once a minute, so this keeps the alarm within two.
STUCK_AFTER = timedelta(seconds=45)
FAILURES_BEFORE_ALARM = 5


def blockage(now: datetime, channel: str = SMS) -> str:
    """Why a channel is not flowing, in a sentence; empty if it is."""
    disks_are_full = _whether_disks_are_full(now)
    if not disks_are_full:
        return "No worker is running, so no texts or timers are going out."
    if any(disks_are_full):
        return "The database's disk is full, so changes may not be saved."
    hold, long_ago = next(iter(_hold_on(channel)), None), now - STUCK_AFTER
    if hold and hold.in_force:
        return f"Texts are on hold. {hold.reason}."

    for stuck in _longest_stuck(channel, now):
        reason = stuck.reason if stuck.tries else hold and hold.reason
        return f"Texts are waiting to go out. {reason or 'The worker is behind'}."
    if hold and hold.is_outage and hold.since < long_ago:
        return f"Texts may not be going out. {hold.reason}."

    if _an_overdue_timer(now):
        return "Timers are overdue. The worker is behind."
    if _a_failing_job():
        return "A job keeps failing. The worker's log says why."
    return ""


@built_once
def _whether_disks_are_full(now: datetime) -> "QuerySet[Worker, bool]":
    return live_workers(now).values_list("disk_is_full", flat=True)


@built_once
def _hold_on(channel: str) -> QuerySet[Hold]:
    return Hold.objects.filter(channel=channel)


@built_once
def _longest_stuck(channel: str, now: datetime) -> QuerySet[Message]:
    unfinished = Message.objects.filter(channel=channel, status__in=["queued", "sending"])
    is_late = ~Q(importance=Importance.ROUTINE) & Q(bulk=False, created_at__lt=now - STUCK_AFTER)
    return unfinished.filter(is_late | is_overdue(now)).order_by("created_at")[:1]


@built_once
def _an_overdue_timer(now: datetime) -> QuerySet[QueuedJob]:
    timers = QueuedJob.objects.filter(entrypoint__in=TIMER_LANES, status="queued")
    return timers.filter(execute_after__lt=now - STUCK_AFTER)[:1]


@built_once
def _a_failing_job() -> QuerySet[QueuedJob]:
    return QueuedJob.objects.filter(attempts__gte=FAILURES_BEFORE_ALARM).exclude(status=PARKED)[:1]


def is_overdue(now: datetime) -> Q:
    """Of a waiting text. To wait in line is no trouble, so long as the line moves."""
    long_ago = now - STUCK_AFTER
    line_moves = Exists(Pace.objects.filter(channel=OuterRef("channel"), free_at__gt=long_ago))
    return Q(due_at__lt=long_ago) & (Q(in_line=False) | ~Q(line_moves))


@chore("ping_heartbeat", every=timedelta(seconds=20))
def ping_heartbeat() -> None:
    """An outside monitor pages someone when these stop."""
    if not settings.HEARTBEAT_URL or blockage(database_now()):
        return
    try:
        requests.get(settings.HEARTBEAT_URL, timeout=10).raise_for_status()
    except requests.RequestException as error:
        log.warning("heartbeat ping failed", extra={"why": type(error).__name__})
