"""What becomes of a message when news of an attempt arrives, in whatever order it arrives."""

import logging
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db import transaction

from notifications import holds
from notifications.backoff import backoff
from notifications.channels.base import Report, Trouble
from notifications.channels.sms.optouts import set_stopped
from notifications.models import Attempt, Message
from notifications.outbox import NO_LONGER_TRUE, next_try
from notifications.prepared import fetch_prepared
from notifications.queue.timers import arm

log = logging.getLogger(__name__)

OPTED_OUT = "This phone replied STOP"
# How long to wait for a callback before asking Twilio.
FIRST_CHECK_AFTER = {
    Attempt.Status.UNKNOWN: timedelta(seconds=5),
    Attempt.Status.ACCEPTED: timedelta(minutes=1),
    Attempt.Status.SENT: timedelta(minutes=5),
}
_FINAL = {Attempt.Status.DELIVERED, Attempt.Status.FAILED}
_HANDED_OVER = {Attempt.Status.ACCEPTED, Attempt.Status.SENT, Attempt.Status.DELIVERED}
_ATTEMPTS = "SELECT * FROM notifications_attempt WHERE message_id = %s"
_MESSAGE_OF_ATTEMPT = """
SELECT *, statement_timestamp() AS now, EXISTS (SELECT FROM notifications_hold) AS held
FROM notifications_message WHERE id = (SELECT message_id FROM notifications_attempt WHERE id = %s)
FOR NO KEY UPDATE
"""
_ACCEPT_AT_FIRST_TRY = f"""
WITH sent AS (
    UPDATE notifications_message
    SET status = 'sent', reason = '', body = CASE WHEN secret THEN '' ELSE body END
    WHERE id = (SELECT message_id FROM notifications_attempt WHERE id = %(attempt_id)s)
        AND status = 'sending' AND tries = 1 AND NOT EXISTS (SELECT FROM notifications_hold)
    RETURNING id
)
UPDATE notifications_attempt
SET status = {Attempt.Status.ACCEPTED}, sid = %(sid)s, updated_at = statement_timestamp(),
    check_at = statement_timestamp() + interval '{FIRST_CHECK_AFTER[Attempt.Status.ACCEPTED]}'
WHERE id = %(attempt_id)s AND EXISTS (SELECT FROM sent)
RETURNING message_id
"""


def record_answer(attempt_id: UUID, report: Report) -> None:
    """Does what `record_report` does, but in one statement for the answer that most texts get."""
    is_plain_acceptance = report.sid and report == Report(Attempt.Status.ACCEPTED, report.sid)
    parameters = {"attempt_id": attempt_id, "sid": report.sid}
    if is_plain_acceptance and (row := fetch_prepared(_ACCEPT_AT_FIRST_TRY, parameters)):
        _log(report, message_id=row[0], number=1)
    else:
        record_report(attempt_id, report)


@transaction.atomic
def record_report(attempt_id: UUID, report: Report) -> None:
    message: Any = next(iter(Message.objects.raw(_MESSAGE_OF_ATTEMPT, [attempt_id])), None)
    if message is None:
        return
    attempts = list(Attempt.objects.raw(_ATTEMPTS, [message.pk]))
    attempt = next(one for one in attempts if one.pk == attempt_id)
    if attempt.status in _FINAL or report.status <= attempt.status:
        return

    _advance(attempt, report, message.now)
    _learn_from(report, attempt, message.phone, message.now)
    if message.held and report.status in _HANDED_OVER:
        holds.end_if_proven_by(attempt)
    if any(one.status == Attempt.Status.DELIVERED for one in attempts):
        finish(message, Message.Status.DELIVERED)
    elif any(one.status in _HANDED_OVER for one in attempts):
        finish(message, Message.Status.SENT)
    elif any(one.status == Attempt.Status.STARTED for one in attempts):
        _await_call_in_flight(message)
    elif attempt.number == message.tries or message.status == Message.Status.SENT:
        _deal_with_trouble(message, report, message.now)


def finish(message: Message, status: Message.Status, reason: str = "") -> None:
    message.status, message.reason = status, reason
    if message.secret and status != Message.Status.UNKNOWN:
        message.body = ""
    message.save(update_fields=["status", "reason", "body"])


def try_again(message: Message, *, at: datetime, reason: str) -> None:
    message.status, message.reason, message.due_at = Message.Status.QUEUED, reason, at
    message.save(update_fields=["status", "reason", "due_at"])
    arm(next_try(message))


def expire(message: Message) -> None:
    """Someone must hear of an essential text that never went; others have just gone stale."""
    status = Message.Status.FAILED if message.essential else Message.Status.DROPPED
    finish(message, status, f"Not sent in time. {message.reason}".strip())
    log.info("text expired", extra={"text": message.pk, "status": status})


def _advance(attempt: Attempt, report: Report, now: datetime) -> None:
    attempt.status, attempt.detail, attempt.updated_at = report.status, report.detail, now
    attempt.sid = attempt.sid or report.sid
    can_ask = attempt.sid or report.status == Attempt.Status.UNKNOWN
    wait = FIRST_CHECK_AFTER.get(report.status)
    attempt.check_at = now + wait if wait and can_ask else None
    attempt.save(update_fields=["status", "detail", "updated_at", "sid", "check_at"])
    _log(report, message_id=attempt.message_id, number=attempt.number)


def _log(report: Report, *, message_id: int, number: int) -> None:
    news = {"status": report.status.name.lower(), "detail": report.detail}
    log.info("attempt moved on", extra={"text": message_id, "attempt": number, **news})


def _learn_from(report: Report, attempt: Attempt, phone: str, now: datetime) -> None:
    """Some news is about the phone or the account, beyond this one text."""
    if report.trouble == Trouble.OPTED_OUT:
        set_stopped(phone, True, as_of=attempt.started_at)
    elif report.trouble == Trouble.ACCOUNT:
        holds.begin(reason=report.detail, refused_late=bool(report.sid), now=now)


def _await_call_in_flight(message: Message) -> None:
    """A retry now could double it."""
    message.status = Message.Status.SENDING
    message.save(update_fields=["status"])


def _deal_with_trouble(message: Message, report: Report, now: datetime) -> None:
    if report.status == Attempt.Status.UNKNOWN:
        finish(message, Message.Status.UNKNOWN, report.detail)
    elif report.trouble not in {Trouble.PASSING, Trouble.ACCOUNT} or not message.body:
        finish(message, Message.Status.FAILED, report.detail)
    elif message.superseded:
        finish(message, Message.Status.DROPPED, NO_LONGER_TRUE)
    else:
        try_again(message, at=now + backoff(message.tries), reason=report.detail)
