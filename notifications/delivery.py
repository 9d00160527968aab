"""Handing one text to the sender. The attempt is committed first, and no lock spans the call."""

import logging
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db import connection, transaction
from django.urls import reverse

from notifications import holds
from notifications.duplicates import count_duplicate
from notifications.models import Attempt, Message
from notifications.outcomes import OPTED_OUT, expire, finish, record_report, try_again
from notifications.queue.timers import Job
from notifications.senders import get_sender
from notifications.trace import current_trace

log = logging.getLogger(__name__)

# Well above the longest that a call can take, so only a dead worker's attempt gets this old.
ABANDONED_AFTER = timedelta(seconds=60)
TURN_WAIT = timedelta(milliseconds=500)

# In SQL, because building it with the ORM would be a fifth of the cost of a text.
_WITH_WHAT_COULD_STOP_IT = """
SELECT *, statement_timestamp() AS now,
    EXISTS (SELECT FROM notifications_hold) AS held,
    EXISTS (SELECT FROM notifications_optout WHERE phone = this.phone AND stopped) AS stopped,
    topic <> '' AND EXISTS (
        SELECT FROM notifications_message
        WHERE phone = this.phone AND topic = this.topic AND status = 'sending'
    ) OR importance = 'essential' AND EXISTS (
        SELECT FROM notifications_message
        WHERE phone = this.phone AND id < this.id AND wide AND status IN ('queued', 'sending')
    ) AS behind_another
FROM notifications_message this WHERE id = %s FOR NO KEY UPDATE
"""


@Job
def send_text(*, message_id: int) -> None:
    attempt = _begin_attempt(message_id)
    if attempt is None:
        return
    if not connection.in_atomic_block:
        connection.close()  # back to the pool, for as long as Twilio takes
    message = attempt.message
    report = get_sender().send(
        phone=message.phone,
        body=message.body,
        useful_for=message.expires_at - attempt.started_at,
        callback=settings.PUBLIC_URL + reverse("sms-status", args=[attempt.pk]),
    )
    record_report(attempt.pk, report)


@transaction.atomic
def _begin_attempt(message_id: int) -> Attempt | None:
    message: Any = next(iter(Message.objects.raw(_WITH_WHAT_COULD_STOP_IT, [message_id])), None)
    if message is None or message.status == Message.Status.DROPPED:
        return None
    now = message.now
    if message.status != Message.Status.QUEUED or now < message.due_at:
        count_duplicate("a repeated sending job", message_id=message_id)
    elif not message.still_useful(now):
        expire(message)
    elif message.stopped:
        finish(message, Message.Status.FAILED, OPTED_OUT)
    elif message.behind_another:
        # Or this one could overtake it, and leave the outdated text last on the phone.
        try_again(message, at=now + TURN_WAIT, reason="Behind an earlier text to this phone")
    elif not message.held or holds.take_probe(now):
        return _mark_sending(message, now)
    return None


def _mark_sending(message: Message, now: datetime) -> Attempt | None:
    waiting = Message.objects.filter(pk=message.pk, status=Message.Status.QUEUED)
    if not waiting.update(status=Message.Status.SENDING, tries=message.tries + 1):
        return None
    log.info("text sending", extra={"text": message.pk, "attempt": message.tries + 1})
    return Attempt.objects.create(
        message=message,
        number=message.tries + 1,
        started_by=current_trace().started_by,
        started_at=now,
        updated_at=now,
        check_at=now + ABANDONED_AFTER,
    )
