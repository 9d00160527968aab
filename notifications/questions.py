"""Other packages call these queries instead of reading the outbox and queue tables."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from operator import attrgetter

from django.db.models import Count, Exists, Max, Min, OuterRef, QuerySet

from notifications.carrier.flow import OVERDUE, STUCK_AFTER
from notifications.models import (
    TROUBLED,
    Attempt,
    Duplicate,
    Failover,
    Message,
    QueuedJob,
    Restore,
    Worker,
    order_keeping_texts,
)
from notifications.queue.parking import parked_jobs
from notifications.queue.presence import live_workers
from notifications.queue.timers import TIMER_LANES
from notifications.terms import SMS, WEBHOOK, Importance, Progress

# A failed text stays flagged for this long after it expires, unless someone follows it up.
KEEP_FLAGGED_FOR = timedelta(hours=24)
COUNT_DUPLICATES_FOR = timedelta(days=7)

# Every board runs this on each refresh. Each part has a small index of its own.
_UNDELIVERED = f"""
SELECT * FROM (
    SELECT * FROM notifications_message WHERE status IN ('failed', 'unknown')
    UNION ALL
    SELECT * FROM notifications_message WHERE status = 'queued' AND importance = 'essential' AND (
        created_at < %(long_ago)s AND (NOT bulk OR tries > 0)
        OR {OVERDUE}
        OR channel IN (SELECT channel FROM notifications_hold WHERE in_force)
    )
) AS troubled
WHERE scope = ANY(%(scopes)s) AND NOT superseded AND NOT handled AND expires_at > %(kept_since)s
ORDER BY id
"""


def texts_of(scope: str) -> QuerySet[Message]:
    """Return the texts in this scope, newest first."""
    return Message.objects.filter(scope=scope).order_by("-pk")


def undelivered(scopes: Iterable[str], now: datetime) -> list[Message]:
    """Return the texts that a person should follow up, oldest first."""
    limits = {"long_ago": now - STUCK_AFTER, "kept_since": now - KEEP_FLAGGED_FOR}
    if not (texts := list(Message.objects.raw(_UNDELIVERED, {"scopes": list(scopes), **limits}))):
        return []
    # Every essential text is listed, but ten failed offers to a dead number are only one problem.
    worst_by_recipient = {
        text.recipient: text for text in sorted(texts, key=attrgetter("essential"))
    }
    news = order_keeping_texts().filter(recipient__in=worst_by_recipient, pk__gt=texts[0].pk)
    latest = dict(news.values_list("recipient").annotate(Max("pk")))
    for text in texts:
        text.has_later_news = text.keeps_order and text.pk < latest.get(text.recipient, 0)
    return [text for text in texts if text.essential or text == worst_by_recipient[text.recipient]]


def lost_texts(now: datetime) -> QuerySet[Message]:
    """Return the unexpired texts that may not have arrived, and that nobody has followed up."""
    return Message.objects.filter(
        status__in=TROUBLED, superseded=False, handled=False, expires_at__gt=now
    ).order_by("pk")


def lost_before_later_news(now: datetime) -> QuerySet[Message]:
    """Return the lost essential texts to phones that have since received later news."""
    arrived = order_keeping_texts().filter(
        recipient=OuterRef("recipient"),
        pk__gt=OuterRef("pk"),
        status__in=[Message.Status.SENT, Message.Status.DELIVERED],
    )
    return lost_texts(now).filter(Exists(arrived), channel=SMS, importance=Importance.ESSENTIAL)


def has_gotten_through(message_id: int) -> bool | None:
    """Return whether the message was sent, or None while it is still being tried."""
    return _any_was_sent({Message.objects.values_list("status", flat=True).get(pk=message_id)})


def has_any_gotten_through(topic: str, *, kind: str) -> bool | None:
    """Return whether any text of this kind was sent, or None while one is still being tried."""
    texts = texts_about(topic).filter(kind=kind)
    return _any_was_sent(set(texts.values_list("status", flat=True)))


def _any_was_sent(statuses: set[str]) -> bool | None:
    if statuses & {"sent", "delivered"}:
        return True
    return None if statuses & {"queued", "sending"} else False


def texts_about(topic: str) -> QuerySet[Message]:
    return Message.objects.filter(topic=topic).order_by("pk")


def last_restore() -> datetime | None:
    return Restore.objects.order_by("at").values_list("at", flat=True).last()


def last_restore_or_failover() -> datetime | None:
    """Return the time of the last restore or failover, either of which can lose changes."""
    failover = Failover.objects.order_by("at").values_list("at", flat=True).last()
    return max(filter(None, [failover, last_restore()]), default=None)


def longest_waits(now: datetime) -> dict[str, timedelta]:
    """Return how long the oldest waiting message on each channel has waited.

    A message that is postponed until its reader wakes does not count yet.
    """
    waiting = Message.objects.filter(status__in=["queued", "sending"])
    tried = waiting.filter(tries__gt=0).values_list("channel").annotate(since=Min("created_at"))
    due = waiting.filter(due_at__lte=now).values_list("channel").annotate(since=Min("due_at"))
    return {channel: now - since for channel, since in sorted([*tried, *due], reverse=True)}


def failures_since(moment: datetime) -> dict[str, int]:
    """Count, by channel, the attempts that failed or had no clear answer."""
    failed = Attempt.objects.filter(
        status__in=[Progress.FAILED, Progress.UNKNOWN], updated_at__gt=moment
    )
    return dict(failed.values_list("message__channel").annotate(Count("pk")))


def timer_lateness(now: datetime) -> timedelta:
    due = QueuedJob.objects.filter(entrypoint__in=TIMER_LANES, status__in=["queued", "picked"])
    return now - min(due.aggregate(at=Min("execute_after", default=now))["at"], now)


def used_keys(keys: Iterable[str]) -> set[str]:
    return set(Message.objects.filter(key__in=keys).values_list("key", flat=True))


def recipients_possibly_reached(topics: Iterable[str], *, kind: str) -> set[str]:
    """Return the recipients whom a text of this kind about these topics may have reached."""
    tried = Message.objects.filter(topic__in=topics, kind=kind, tries__gt=0)
    return set(tried.values_list("recipient", flat=True))


def has_been_queued(topic: str, occasion: str, *, kind: str) -> bool:
    """Return whether a text of this kind was queued for anyone on this occasion."""
    return Message.objects.filter(topic=topic, kind=kind, key__startswith=f"{occasion}/").exists()


def count_texts_to(recipient: str, *, kind: str, since: datetime) -> int:
    return Message.objects.filter(recipient=recipient, kind=kind, created_at__gt=since).count()


def texts_tried(recipient: str, *, starting: str = "") -> QuerySet[Message]:
    """Return the texts that went to a phone and start with these words, newest first."""
    texts = Message.objects.filter(recipient=recipient, tries__gt=0, body__startswith=starting)
    return texts.order_by("-pk")


def last_text_failed_among(recipients: Iterable[str]) -> set[str]:
    tried = Message.objects.filter(recipient__in=recipients, tries__gt=0)
    last = tried.order_by("recipient", "-pk").distinct("recipient").only("recipient", "status")
    return {text.recipient for text in last if text.has_failed}


def count_set_off_by(account: str, *, since: datetime) -> int:
    """Count the texts charged to this account's daily limit, except those that were dropped."""
    charged = Message.objects.filter(set_off_by=account, created_at__gt=since)
    return charged.exclude(status=Message.Status.DROPPED).count()


@dataclass(frozen=True)
class QueueStatus:
    """This describes the workers and queues of the whole installation."""

    workers: list[Worker]
    timers_waiting: int
    texts_waiting: int
    oldest_due: QueuedJob | None
    parked: list[tuple[str, int]]
    duplicates: list[tuple[str, int]]  # each kind of avoided duplicate, with its count


def queue_status(now: datetime) -> QueueStatus:
    waiting = QueuedJob.objects.filter(status="queued")
    duplicates = Duplicate.objects.filter(at__gt=now - COUNT_DUPLICATES_FOR).values_list("what")
    return QueueStatus(
        workers=list(live_workers(now)),
        timers_waiting=waiting.filter(entrypoint__in=TIMER_LANES).count(),
        texts_waiting=Message.objects.filter(status="queued").exclude(channel=WEBHOOK).count(),
        oldest_due=waiting.filter(execute_after__lte=now).order_by("execute_after").first(),
        parked=sorted(parked_jobs().items()),
        duplicates=list(duplicates.annotate(times=Count("pk")).order_by("-times")),
    )
