"""Asking Twilio for whatever its webhooks never told us."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet

from notifications.channels import get_sender
from notifications.channels.base import SenderUnavailable
from notifications.channels.sms.inbox import receive
from notifications.clock import database_now
from notifications.follow_up import was_resent
from notifications.models import Attempt, Message, Reply
from notifications.outcomes import record_report, try_again
from notifications.queue.timers import chore
from notifications.terms import Progress
from notifications.trace import current_trace, tracing

log = logging.getLogger(__name__)

BATCH = 100
UNKNOWN_PATIENCE = timedelta(minutes=5)
# A second offer or answer does less harm than a second "your shift changed", and spoils sooner.
LESSER_PATIENCE = timedelta(minutes=1)
LOOK_AGAIN_IF_SILENT = timedelta(seconds=20)
STOP_ASKING_AFTER = timedelta(hours=12)
REPLY_LOOKBACK = timedelta(hours=24)
CLOCK_SKEW = timedelta(seconds=30)


@chore("settle_unknown_texts", every=timedelta(seconds=5))
def settle_unknown_texts() -> None:
    now = database_now()
    silent: set[str] = set()
    for attempt in _due_for_a_check(now, Progress.UNKNOWN):
        with _continuing(attempt):
            # One timeout is enough to know; the rest must not each wait for their own.
            if attempt.message.channel not in silent and not _look_for(attempt):
                silent.add(attempt.message.channel)
            # Its one second go is not to be spent on a carrier that is still down.
            if attempt.message.channel in silent:
                Attempt.objects.filter(pk=attempt.pk, status=attempt.status).update(
                    check_at=now + LOOK_AGAIN_IF_SILENT
                )
                continue
            if now - attempt.updated_at >= _patience_with(attempt):
                _send_once_more(attempt, now)
            _check_later(attempt, now)


@chore("poll_statuses", every=timedelta(seconds=15))
def poll_statuses() -> None:
    now = database_now()
    with _unless_unavailable():
        for attempt in _due_for_a_check(now, Progress.ACCEPTED, Progress.SENT):
            with _continuing(attempt):
                _check_later(attempt, now)
                if attempt.sid and (
                    report := get_sender(attempt.message.channel).fetch(attempt.sid)
                ):
                    record_report(attempt.pk, report)


@chore("poll_replies", every=timedelta(seconds=20))
def poll_replies() -> None:
    with _unless_unavailable():
        found = get_sender().replies(since=database_now() - REPLY_LOOKBACK)
        known = Reply.objects.in_bulk([incoming.sid for incoming in found])
        for incoming in sorted(found, key=lambda incoming: incoming.sent_at):
            if incoming.sid in known:
                continue
            with tracing("a reply by text, found by polling"):
                try:
                    receive(incoming)
                except Exception:
                    # It is found again next time, and must not hold up the replies behind it.
                    log.exception("reply failed", extra={"sid": incoming.sid})


def _due_for_a_check(now: datetime, *statuses: Progress) -> QuerySet[Attempt]:
    due = Attempt.objects.filter(status__in=statuses, check_at__lte=now)
    return due.select_related("message").order_by("check_at")[:BATCH]


def _check_later(attempt: Attempt, now: datetime) -> None:
    """Each wait is as long as all before it, and one check falls as patience runs out."""
    age = now - attempt.updated_at
    check_at = now + age if age < STOP_ASKING_AFTER else None
    if age < (patience := _patience_with(attempt)):
        check_at = min(now + age, attempt.updated_at + patience)
    Attempt.objects.filter(pk=attempt.pk, status=attempt.status).update(check_at=check_at)


def _patience_with(attempt: Attempt) -> timedelta:
    return UNKNOWN_PATIENCE if attempt.message.essential else LESSER_PATIENCE


def _look_for(attempt: Attempt) -> bool:
    """A match proves that it was sent. No match proves nothing: Twilio's list lags."""
    message = attempt.message
    if message.superseded and was_resent(message):
        # Its copy has the same words and no news lies between them, so a match counts for the copy.
        # Other twins keep the older one's claim, since a second go is safer than a silent loss.
        return True
    with _unless_unavailable():
        matches = get_sender(message.channel).find(
            recipient=message.recipient, body=message.body, since=attempt.started_at - CLOCK_SKEW
        )
        for match in matches:
            if not Attempt.objects.filter(sid=match.sid).exists():
                record_report(attempt.pk, match)
                break
        return True
    return False


@transaction.atomic
def _send_once_more(attempt: Attempt, now: datetime) -> None:
    """The one place where a text can go twice: a silent loss would be worse."""
    message = Message.objects.select_for_update(no_key=True).get(pk=attempt.message_id)
    if (
        message.status == Message.Status.UNKNOWN
        and message.deserves_a_second_go
        and message.still_useful(now)
        and (message.is_push or not message.handled)
        and not message.is_overtaken()
        and message.attempts.filter(status=Progress.UNKNOWN).count() == 1
    ):
        try_again(message, at=now, reason="No sign that it was sent, so it goes once more")


@contextmanager
def _continuing(attempt: Attempt) -> Iterator[None]:
    with tracing(current_trace().started_by, continuing=attempt.message.trace):
        yield


@contextmanager
def _unless_unavailable() -> Iterator[None]:
    try:
        yield
    except SenderUnavailable as error:
        log.warning("could not ask Twilio", extra={"why": str(error)})
