"""Putting texts in the outbox, inside the transaction of the change that they report."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from itertools import chain
from typing import Any

from django.db import connection, transaction
from django.db.models import QuerySet

from notifications.channels.sms.gsm import to_gsm
from notifications.duplicates import count_duplicate
from notifications.models import Importance, Message, Restore
from notifications.queue.timers import DISARM, Lane, Timer, arm
from notifications.trace import current_trace

log = logging.getLogger(__name__)

NO_LONGER_TRUE = "No longer true"
BEFORE_RESTORE = "From before a restore, so it may be out of date or already sent"

# Those still waiting are dropped. The rest are never retried or resent.
_SUPERSEDE = f"""
UPDATE notifications_message SET superseded = true,
    reason = CASE status WHEN 'queued' THEN '{NO_LONGER_TRUE}' ELSE reason END,
    status = CASE status WHEN 'queued' THEN 'dropped' ELSE status END
WHERE NOT superseded AND"""


@dataclass(frozen=True, kw_only=True)
class Text:
    key: str  # however often a text with this key is queued, it is sent once
    phone: str
    body: str
    kind: str
    importance: Importance
    scope: str
    expires_at: datetime
    topic: str = ""
    wide: bool = False
    secret: bool = False

    @classmethod
    def of(cls, message: Message) -> "Text":
        return cls(**{field.name: getattr(message, field.name) for field in fields(cls)})


@transaction.atomic(savepoint=False)
def queue_texts(texts: Iterable[Text], *, cause: str, now: datetime) -> list[Message]:
    """Returns the messages that are new.

    The caller holds a lock that covers these keys. The unique index stands behind it.
    """
    by_key = {text.key: text for text in texts}
    for key, message_id in Message.objects.filter(key__in=by_key).values_list("key", "pk"):
        count_duplicate(f"a repeated {by_key.pop(key).kind} text", message_id=message_id)
    return queue_new_texts(list(by_key.values()), cause=cause, now=now)


@transaction.atomic(savepoint=False)
def queue_new_texts(texts: Sequence[Text], *, cause: str, now: datetime) -> list[Message]:
    """For keys that name something made in this transaction, and so cannot have been used."""
    _supersede_older(texts)
    messages = [_message(text, cause, now) for text in texts]
    if texts and (due := current_trace().due) and Restore.came_after(due):
        return Message.objects.bulk_create(map(_held_back, messages))
    Message.objects.bulk_create(messages)
    arm(*map(next_try, messages))
    for message in messages:
        log.info("text queued", extra={"text": message.pk, "kind": message.kind})
    return messages


def call_off(*, timers: str, routine_texts: str) -> None:
    """Disarms the timers under one topic, and drops the offers and reminders on another."""
    with connection.cursor() as cursor:
        cursor.execute(
            f"WITH disarmed AS ({DISARM}) {_SUPERSEDE} importance = 'routine' AND topic = %s",
            [f"{connection.ops.prep_for_like_query(timers)}/%", routine_texts],
        )


def supersede(messages: QuerySet[Message]) -> None:
    ids, parameters = messages.values("pk").query.sql_with_params()
    _supersede(f"id IN ({ids})", parameters)


def next_try(message: Message) -> Timer:
    return Timer(
        job="send_text",
        arguments={"message_id": message.pk},
        at=message.due_at,
        # The due time makes this a different timer from the one that may be running now.
        topic=f"text:{message.due_at.timestamp()}",
        lane=Lane.BULK if message.importance == Importance.ROUTINE else Lane.EXPRESS,
        trace=message.trace,
    )


def _supersede_older(texts: Iterable[Text]) -> None:
    # An offer or a reminder must not push out news that has yet to get through.
    older = "topic = %s AND phone = %s AND (%s OR importance <> 'essential')"
    threads = [
        (text.topic, text.phone, text.importance == Importance.ESSENTIAL)
        for text in texts
        if text.topic
    ]
    if threads:
        _supersede(" OR ".join([older] * len(threads)), list(chain(*threads)))


def _supersede(where: str, parameters: Sequence[Any]) -> None:
    with connection.cursor() as cursor:
        cursor.execute(f"{_SUPERSEDE} ({where})", parameters)


def _held_back(message: Message) -> Message:
    message.status = Message.Status.FAILED if message.essential else Message.Status.DROPPED
    message.reason = BEFORE_RESTORE
    return message


def _message(text: Text, cause: str, now: datetime) -> Message:
    trace = current_trace()
    return Message(
        **vars(text) | {"body": to_gsm(text.body)},
        created_at=now,
        due_at=now,
        cause=cause,
        started_by=trace.started_by,
        trace=trace.id,
    )
