"""Handing one text to the sender. The attempt is committed first, and no lock spans the call."""

import logging
from datetime import datetime, timedelta
from enum import StrEnum, auto
from typing import NamedTuple
from uuid import UUID

from django.conf import settings
from django.db import connection, transaction
from django.urls import reverse

from notifications import holds
from notifications.channels import get_sender
from notifications.duplicates import count_duplicate
from notifications.models import Message
from notifications.outcomes import OPTED_OUT, expire, finish, record_report, try_again
from notifications.pacing import take_along
from notifications.prepared import fetch_prepared
from notifications.queue.timers import job
from notifications.terms import OPT_OUT_RECEIPT, Progress
from notifications.trace import current_trace

log = logging.getLogger(__name__)

# Well above the longest that a call can take, so only a dead worker's attempt gets this old.
ABANDONED_AFTER = timedelta(seconds=60)
TURN_WAIT = timedelta(milliseconds=500)
WITHHELD = "(This text signs someone in, so it is not shown.)"


class Obstacle(StrEnum):
    DROPPED = auto()
    REPEAT = auto()
    STALE = auto()
    STOPPED = auto()
    BEHIND = auto()
    HELD = auto()


class Start(NamedTuple):
    """Either an obstacle, or the attempt that has begun."""

    obstacle: str | None
    attempt_id: UUID
    number: int
    channel: str
    recipient: str
    body: str
    secret: bool
    useful_for: timedelta
    now: datetime


# One statement, because a backlog drains only as fast as a text makes its trips to the database.
_START = f"""
WITH this AS (
    SELECT *, statement_timestamp() AS now, CASE
        WHEN status = 'dropped' THEN '{Obstacle.DROPPED}'
        WHEN status <> 'queued' OR in_line OR statement_timestamp() < due_at
            THEN '{Obstacle.REPEAT}'
        WHEN body = '' OR superseded OR expires_at <= statement_timestamp() THEN '{Obstacle.STALE}'
        WHEN kind <> '{OPT_OUT_RECEIPT}' AND EXISTS (
            SELECT FROM notifications_optout WHERE phone = this.recipient AND stopped
        ) THEN '{Obstacle.STOPPED}'
        WHEN topic <> '' AND EXISTS (
            SELECT FROM notifications_message
            WHERE recipient = this.recipient AND topic = this.topic AND status = 'sending'
        ) OR (importance = 'essential' OR importance = 'prompt' AND wide) AND EXISTS (
            SELECT FROM notifications_message
            WHERE recipient = this.recipient AND id < this.id AND status IN ('queued', 'sending')
                AND CASE WHEN this.importance = 'prompt' THEN importance = 'essential'
                    ELSE wide AND importance <> 'routine' OR importance = 'essential'
                        AND (topic = this.topic OR this.overrules AND hours && this.hours)
                END
        ) THEN '{Obstacle.BEHIND}'
        WHEN NOT %(as_probe)s AND EXISTS (
            SELECT FROM notifications_hold WHERE channel = this.channel AND in_force
        ) THEN '{Obstacle.HELD}'
    END AS obstacle
    FROM notifications_message this WHERE id = %(message_id)s FOR NO KEY UPDATE
), sending AS (
    UPDATE notifications_message SET status = 'sending', tries = tries + 1,
        body = CASE WHEN aside_until <= statement_timestamp()
            THEN left(body, length(body) - aside_length) ELSE body END,
        aside_length = CASE WHEN aside_until <= statement_timestamp() THEN 0 ELSE aside_length END
    WHERE id = (SELECT id FROM this WHERE obstacle IS NULL)
    RETURNING id, tries, body
), attempt AS (
    INSERT INTO notifications_attempt
        (id, message_id, number, status, detail, started_by, started_at, updated_at, check_at)
    SELECT gen_random_uuid(), id, sending.tries, {Progress.STARTED}, '', %(started_by)s,
        now, now, now + interval '{ABANDONED_AFTER}'
    FROM sending JOIN this USING (id)
    RETURNING id, number
)
SELECT obstacle, attempt.id, number, channel, recipient, sending.body, secret, expires_at - now, now
FROM this LEFT JOIN sending ON true LEFT JOIN attempt ON true
"""


@job("send_text")
def send_text(*, message_id: int) -> None:
    start = _start(message_id)
    if start and start.obstacle:
        start = _deal_with_obstacle(message_id)
    if start is None or start.obstacle:
        return
    log.info("text sending", extra={"text": message_id, "attempt": start.number})
    if not connection.in_atomic_block:
        connection.close()  # back to the pool, for as long as Twilio takes
    sender = get_sender(start.channel)
    report = sender.send(
        recipient=start.recipient,
        body=WITHHELD if start.secret and not sender.reaches_phones else start.body,
        useful_for=start.useful_for,
        callback=settings.PUBLIC_URL + reverse("sms-status", args=[start.attempt_id]),
    )
    record_report(start.attempt_id, report)


def _start(message_id: int, *, as_probe: bool = False) -> Start | None:
    started_by = current_trace().started_by
    row = fetch_prepared(
        _START, {"message_id": message_id, "as_probe": as_probe, "started_by": started_by}
    )
    return Start(*row) if row else None


@transaction.atomic
def _deal_with_obstacle(message_id: int) -> Start | None:
    """Looks again, and this time keeps the lock while it acts on what it sees."""
    start = _start(message_id)
    if start is None:
        return None
    message = Message.objects.get(pk=message_id)
    match start.obstacle:
        case Obstacle.REPEAT:
            count_duplicate("a repeated sending job", message_id=message_id)
        case Obstacle.STALE:
            expire(message)
        case Obstacle.STOPPED:
            finish(message, Message.Status.FAILED, OPTED_OUT)
        case Obstacle.BEHIND:
            _wait_its_turn(message, start.now)
        case Obstacle.HELD if holds.take_probe(start.channel, start.now):
            return _start(message_id, as_probe=True)
    return start


def _wait_its_turn(message: Message, now: datetime) -> None:
    """Or it could overtake an earlier text, and leave the outdated one last on the phone."""
    if message.is_news and not message.bulk:
        take_along(message, now)
    at = now + TURN_WAIT
    if message.is_push:  # a dead service is tried for a day, which is too long to keep looking
        at = max([at, *message.earlier_news().values_list("due_at", flat=True)])
    reason = "Behind an earlier text to this phone"
    try_again(message, at=at, reason=reason, keeps_turn=message.essential)
