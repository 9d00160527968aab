"""Reports about an attempt, which can arrive in any order, decide what happens to its message."""

import logging
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db import connection, transaction
from django.db.models.functions import Now

from notifications.backoff import backoff
from notifications.carrier import holds
from notifications.channels.base import Report, Trouble
from notifications.channels.push.fallback import TRIES_BEFORE_TEXTING, fall_back
from notifications.channels.sms.optouts import set_stopped
from notifications.models import Attempt, Message
from notifications.outbox import NO_LONGER_TRUE, next_step
from notifications.queue.timers import arm
from notifications.terms import Progress
from notifications.trace import tracing

log = logging.getLogger(__name__)

OPTED_OUT = "This phone replied STOP"
# These are the times to wait for a callback before asking Twilio.
FIRST_CHECK_AFTER = {
    Progress.UNKNOWN: timedelta(seconds=5),
    Progress.ACCEPTED: timedelta(minutes=1),
    Progress.SENT: timedelta(minutes=5),
}
_FINAL = {Progress.DELIVERED, Progress.FAILED}
_HANDED_OVER = {Progress.ACCEPTED, Progress.SENT, Progress.DELIVERED}

# This is one statement because every text reports success up to three times. It locks the message
# before the attempt, as `_record_failure` does.
_RECORD_SUCCESS = f"""
WITH this AS (
    SELECT id FROM notifications_message
    WHERE id = (SELECT message_id FROM notifications_attempt WHERE id = %(attempt_id)s)
    FOR NO KEY UPDATE
), attempt AS (
    UPDATE notifications_attempt
    SET status = %(progress)s, sid = coalesce(sid, %(sid)s), detail = %(detail)s,
        updated_at = statement_timestamp(),
        check_at = CASE WHEN coalesce(sid, %(sid)s) IS NOT NULL
            THEN statement_timestamp() + %(wait)s::interval END
    WHERE id = %(attempt_id)s AND message_id = (SELECT id FROM this) AND status < %(progress)s
    RETURNING message_id, number, status
)
UPDATE notifications_message message
SET reason = '', body = CASE WHEN secret THEN '' ELSE body END,
    status = CASE WHEN message.status = 'delivered' OR attempt.status = {Progress.DELIVERED}
        THEN 'delivered' ELSE 'sent' END
FROM attempt WHERE message.id = attempt.message_id
RETURNING id, number, channel,
    EXISTS (SELECT FROM notifications_hold WHERE channel = message.channel)
"""


def record_callback(attempt_id: UUID, report: Report) -> None:
    """Record a report from the carrier's callback, and log it under the message's trace."""
    trace = Attempt.objects.filter(pk=attempt_id).values_list("message__trace", flat=True).first()
    with tracing("Twilio's callback", continuing=trace or ""):
        record_report(attempt_id, report)


def record_report(attempt_id: UUID, report: Report) -> None:
    if report.status in _HANDED_OVER:
        _record_success(attempt_id, report)
    else:
        _record_failure(attempt_id, report)


def _record_success(attempt_id: UUID, report: Report) -> None:
    news: dict[str, Any] = {
        "attempt_id": attempt_id,
        "progress": int(report.status),
        "sid": report.sid,
        "detail": report.detail,
        "wait": FIRST_CHECK_AFTER.get(report.status),
    }
    with connection.cursor() as cursor:
        cursor.execute(_RECORD_SUCCESS, news)
        row = cursor.fetchone()
    if row:
        message_id, number, channel, has_a_run_of_failures = row
        _log(report, message_id, number)
        if has_a_run_of_failures:
            holds.end_if_attempt_shows_recovery(Attempt.objects.get(pk=attempt_id), channel)


@transaction.atomic
def _record_failure(attempt_id: UUID, report: Report) -> None:
    messages = Message.objects.filter(attempts=attempt_id).annotate(now=Now())
    message = messages.select_for_update(no_key=True, of=["self"]).first()
    if message is None:
        return
    attempts = list(message.attempts.all())
    attempt = next(candidate for candidate in attempts if candidate.pk == attempt_id)
    if attempt.status in _FINAL or report.status <= attempt.status:
        return

    _advance_attempt(attempt, report, message.now)
    if report.trouble == Trouble.OPTED_OUT:
        set_stopped(message.recipient, True, as_of=attempt.started_at)
    is_on_hold = holds.note_failure(report, attempt, attempts, message, message.now)
    if any(other.status in _HANDED_OVER for other in attempts):
        return  # Another attempt has gotten through.
    if any(other.status == Progress.STARTED for other in attempts):
        _await_call_in_flight(message)
    elif attempt.number == message.tries or message.status == Message.Status.SENT:
        _retry_or_give_up(message, report, message.now, is_on_hold=is_on_hold)
        if message.is_push:
            fall_back(message, message.now)


def finish(message: Message, status: Message.Status, reason: str) -> None:
    message.status, message.reason = status, reason
    if message.secret and status != Message.Status.UNKNOWN:
        message.body = ""
    message.save(update_fields=["status", "reason", "body"])


def drop(message: Message, reason: str) -> None:
    """Drop a text that is no longer true or wanted, so that nobody needs to follow it up."""
    Message.objects.filter(pk=message.pk).update(superseded=True)
    finish(message, Message.Status.DROPPED, reason)


def try_again(message: Message, *, at: datetime, reason: str) -> None:
    message.status, message.reason, message.due_at = Message.Status.QUEUED, reason, at
    message.in_line = message.is_paced
    message.save(update_fields=["status", "reason", "due_at", "in_line"])
    arm(next_step(message))


def expire(message: Message) -> None:
    """End an expired text. An essential text fails, so someone is told; others are dropped."""
    status = Message.Status.FAILED if message.essential else Message.Status.DROPPED
    finish(message, status, f"Not sent in time. {message.reason}".strip())
    log.info("text expired", extra={"text": message.pk, "status": status})


def _advance_attempt(attempt: Attempt, report: Report, now: datetime) -> None:
    attempt.status, attempt.detail, attempt.updated_at = report.status, report.detail, now
    attempt.sid = attempt.sid or report.sid
    wait = FIRST_CHECK_AFTER.get(report.status)
    attempt.check_at = now + wait if wait else None
    attempt.save(update_fields=["status", "detail", "updated_at", "sid", "check_at"])
    _log(report, attempt.message_id, attempt.number)


def _log(report: Report, message_id: int, number: int) -> None:
    news = {"attempt": number, "status": report.status.name.lower(), "detail": report.detail}
    log.info("attempt moved on", extra={"text": message_id, **news})


def _await_call_in_flight(message: Message) -> None:
    """Wait for the call that is still in progress, since a retry could send the text twice."""
    message.status = Message.Status.SENDING
    message.save(update_fields=["status"])


def _retry_or_give_up(message: Message, report: Report, now: datetime, *, is_on_hold: bool) -> None:
    can_retry = is_on_hold or report.trouble in {Trouble.PASSING, Trouble.ACCOUNT}
    if message.fallback_phone and message.tries >= TRIES_BEFORE_TEXTING:
        can_retry = False
    if report.status == Progress.UNKNOWN:
        finish(message, Message.Status.UNKNOWN, report.detail)
    elif report.trouble == Trouble.GONE and not message.essential:
        finish(message, Message.Status.DROPPED, report.detail)
    elif not can_retry or not message.body:
        finish(message, Message.Status.FAILED, report.detail)
    elif message.superseded:
        finish(message, Message.Status.DROPPED, NO_LONGER_TRUE)
    elif message.is_overtaken():
        finish(message, Message.Status.FAILED, report.detail)
    else:
        try_again(message, at=now + backoff(message.tries), reason=report.detail)
