"""Asking Twilio for whatever its webhooks never told us."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import cache

from django.db import transaction
from django.db.models import QuerySet

from notifications.channels import get_sender
from notifications.channels.base import SenderUnavailable
from notifications.channels.sms.inbox import receive
from notifications.database import database_now
from notifications.follow_up import was_resent
from notifications.models import Attempt, Hold, Message, Reply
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
    is_down = cache(_is_down)
    silent: set[str] = set()
    for attempt in _due_for_a_check(now, Progress.UNKNOWN):
        channel = attempt.message.channel
        with _continuing(attempt):
            # One timeout is enough to know. The other texts must not each wait for their own.
            if channel not in silent and not _look_for(attempt):
                silent.add(channel)
            has_waited = now - attempt.updated_at >= _patience_with(attempt)
            wants_second_try = has_waited and _wants_second_try(attempt.message, now)
            if channel in silent or (wants_second_try and is_down(channel)):
                Attempt.objects.filter(pk=attempt.pk, status=attempt.status).update(
                    check_at=now + LOOK_AGAIN_IF_SILENT
                )
                continue
            if wants_second_try:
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


def _is_down(channel: str) -> bool:
    """Say whether the carrier is in an outage, which must not use up a text's one second try."""
    if not Hold.objects.filter(channel=channel).exists():
        return False  # A text has got through since the last failure.
    with _unless_unavailable():
        get_sender(channel).check_sending()
        return False
    return True


def _wants_second_try(message: Message, now: datetime) -> bool:
    return (
        message.status == Message.Status.UNKNOWN
        and message.deserves_second_try
        and message.still_useful(now)
        and (message.is_push or not message.handled)
        and not message.is_overtaken()
        and message.attempts.filter(status=Progress.UNKNOWN).count() == 1
    )


@transaction.atomic
def _send_once_more(attempt: Attempt, now: datetime) -> None:
    """This is the one place where a text can go twice, because a silent loss would be worse."""
    message = Message.objects.select_for_update(no_key=True).get(pk=attempt.message_id)
    if _wants_second_try(message, now):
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
