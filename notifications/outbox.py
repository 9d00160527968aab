"""Putting texts in the outbox, inside the transaction of the change that they report."""

import logging
import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from functools import reduce

from django.db import transaction
from django.db.models import Case, F, Q, QuerySet, TextField, Value, When

from notifications.duplicates import count_duplicate
from notifications.gsm import to_gsm
from notifications.models import Importance, Message
from notifications.queue.timers import Lane, Timer, arm
from notifications.trace import current_trace

log = logging.getLogger(__name__)

NO_LONGER_TRUE = "No longer true"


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
    if not by_key:
        return []
    for key, message_id in Message.objects.filter(key__in=by_key).values_list("key", "pk"):
        count_duplicate(f"a repeated {by_key.pop(key).kind} text", message_id=message_id)

    _supersede_older(list(by_key.values()))
    messages = Message.objects.bulk_create(_message(text, cause, now) for text in by_key.values())
    arm(*map(next_try, messages))
    for message in messages:
        log.info("text queued", extra={"text": message.pk, "kind": message.kind})
    return messages


def withdraw_routine_texts(*topics: str) -> None:
    """The offers, warnings and reminders on these topics have stopped being true."""
    supersede(Message.objects.filter(topic__in=topics, importance=Importance.ROUTINE))


def supersede(messages: QuerySet[Message]) -> None:
    """Those still waiting are dropped. The rest are never retried or resent."""

    def if_waiting(value: str, column: str) -> Case:
        waiting = When(status=Message.Status.QUEUED, then=Value(value))
        return Case(waiting, default=F(column), output_field=TextField())

    messages.filter(superseded=False).update(
        superseded=True,
        status=if_waiting(Message.Status.DROPPED, "status"),
        reason=if_waiting(NO_LONGER_TRUE, "reason"),
    )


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


def _supersede_older(texts: Sequence[Text]) -> None:
    if older := [_older_than(text) for text in texts if text.topic]:
        supersede(Message.objects.filter(reduce(operator.or_, older)))


def _older_than(text: Text) -> Q:
    same_thread = Q(topic=text.topic, phone=text.phone)
    if text.importance == Importance.ESSENTIAL:
        return same_thread
    # An offer or a reminder must not push out news that has yet to get through.
    return same_thread & ~Q(importance=Importance.ESSENTIAL)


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
