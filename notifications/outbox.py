"""Texts are put in the outbox inside the transaction of the change that they report."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from datetime import datetime

from django.db import transaction
from django.db.models import Case, QuerySet, TextField, Value, When
from django.db.models.functions import Now
from psycopg.types.range import Range

from notifications.duplicates import count_duplicate
from notifications.models import KEEPS_ORDER, TROUBLED, Failover, Message, Restore
from notifications.queue.timers import Lane, Timer, arm
from notifications.terms import SMS, WITHOUT_A_CARRIER, Importance
from notifications.trace import current_trace

log = logging.getLogger(__name__)

NO_LONGER_TRUE = "Out of date before it was sent"
BEFORE_RESTORE = "From before a restore, so it may be out of date or already sent"


@dataclass(frozen=True, kw_only=True)
class Text:
    key: str  # however often a text with this key is queued, it is sent once
    recipient: str
    body: str
    kind: str
    importance: Importance
    scope: str
    expires_at: datetime
    channel: str = SMS
    set_off_by: str = ""
    topic: str = ""
    secret: bool = False
    urgent: bool = False
    bulk: bool = False  # essential, but paced, since a whole unit may be texted at once
    handled: bool = False  # nobody needs to follow up if the text fails
    fallback_phone: str = ""
    fallback_body: str = ""
    hours: Range[datetime] | None = None
    aside_length: int = 0
    aside_until: datetime | None = None

    @classmethod
    def of(cls, message: Message) -> "Text":
        return cls(**{name: getattr(message, name) for name in _TEXT_FIELDS})


_TEXT_FIELDS = [field.name for field in fields(Text)]


@transaction.atomic(savepoint=False)
def queue_texts(texts: Iterable[Text], *, cause: str, now: datetime) -> list[Message]:
    """Queue the texts whose keys have not been used, and return the new messages.

    The caller must have a lock that covers these keys. The unique index is only a safeguard.
    """
    by_key = {text.key: text for text in texts}
    for key, message_id in Message.objects.filter(key__in=by_key).values_list("key", "pk"):
        count_duplicate(f"a repeated {by_key.pop(key).kind} text", message_id=message_id)
    return queue_new_texts(list(by_key.values()), cause=cause, now=now)


@transaction.atomic(savepoint=False)
def queue_new_texts(texts: Sequence[Text], *, cause: str, now: datetime) -> list[Message]:
    """Queue texts whose keys must be unused, as they name something made in this transaction."""
    messages = [_build_message(text, cause, now) for text in texts]
    if texts and (due := current_trace().due) and Restore.came_after(due):
        return Message.objects.bulk_create(map(_suppress_after_restore, messages))
    Message.objects.bulk_create(messages)
    arm(*map(next_step, messages))
    for message in messages:
        log.info("text queued", extra={"text": message.pk, "kind": message.kind})
    return messages


def reword(message: Message, body: str) -> None:
    """Change the body of a text that has not been sent. The caller must have locked the row."""
    message.set_body(body)
    message.save(update_fields=["body", "segments"])


def cut_aside(message: Message) -> None:
    """Remove a text's last words, such as how to undo a claim, once they are no longer true."""
    if message.aside_length:
        message.body, message.aside_length = message.body[: -message.aside_length], 0
        message.save(update_fields=["body", "aside_length"])


def drop_texts_to(recipient: str, *, scope: str, now: datetime) -> None:
    supersede(Message.objects.filter(recipient=recipient, scope=scope, expires_at__gt=now))


def redirect(old: str, new: str | None) -> None:
    """Move texts that have not gotten through to a person's new address.

    The old address may belong to a stranger by now. Any later news moves with them, even if it has
    been sent, since it is what keeps an older text from being sent again.
    """
    unconfirmed = Message.objects.filter(
        recipient=old, status__in=["queued", "sending", *TROUBLED], expires_at__gt=Now()
    )
    if new:
        moving = unconfirmed.filter(secret=False)
        oldest_news = moving.filter(KEEPS_ORDER).order_by("pk").values("pk")[:1]
        later_news = Message.objects.filter(KEEPS_ORDER, recipient=old, pk__gt=oldest_news)
        (moving | later_news).update(recipient=new)
    supersede(unconfirmed)
    # A failover may yet turn out to have forgotten texts to the old address.
    for failover in Failover.objects.exclude(compare_at=None).select_for_update().order_by("at"):
        failover.redirects.append([old, new])
        failover.save(update_fields=["redirects"])


def convert_hours(scope: str, convert: Callable[[datetime], datetime]) -> None:
    """Convert the hours of a scope's texts that may still be sent, whose words stay as they are."""
    texts = Message.objects.filter(scope=scope, expires_at__gt=Now(), hours__isnull=False)
    for message in texts.exclude(status__in=["delivered", "dropped"]).order_by("pk"):
        hours = Range(convert(message.hours.lower), convert(message.hours.upper))
        if hours.lower and hours.upper and hours.lower < hours.upper:
            texts.filter(pk=message.pk).update(hours=hours)


def supersede(messages: QuerySet[Message]) -> None:
    """Mark messages as out of date. Waiting messages are dropped; the rest never go again."""
    messages.filter(superseded=False).update(**_SUPERSEDED)


def _if_waiting(then: str, field: str) -> Case:
    return Case(When(status="queued", then=Value(then)), default=field, output_field=TextField())


_SUPERSEDED = {
    "superseded": True,
    "reason": _if_waiting(NO_LONGER_TRUE, "reason"),
    "status": _if_waiting(Message.Status.DROPPED, "status"),
}


def next_step(message: Message) -> Timer:
    """Return the timer that will release or send a waiting message."""
    if message.in_line:
        return next_release(message.channel, message.due_at)
    return Timer(
        job="send_text",
        arguments={"message_id": message.pk},
        at=message.due_at,
        # The due time distinguishes this timer from any that is running for the message now.
        topic=f"text:{message.due_at.timestamp()}",
        lane=_lane_for(message),
        trace=message.trace,
        jumps_queue=message.urgent,
    )


def _lane_for(message: Message) -> Lane:
    if message.channel in WITHOUT_A_CARRIER:
        return Lane(message.channel)
    return Lane.BULK if message.is_paced else Lane.EXPRESS


def next_release(channel: str, at: datetime) -> Timer:
    return Timer("release_texts", {"channel": channel}, at, f"pace:{at.timestamp()}", Lane.EXPRESS)


def _suppress_after_restore(message: Message) -> Message:
    """End a message unsent, because the timer that wrote it was due before a restore."""
    message.status = Message.Status.FAILED if message.essential else Message.Status.DROPPED
    message.reason = BEFORE_RESTORE
    return message


def _build_message(text: Text, cause: str, now: datetime) -> Message:
    trace = current_trace()
    message = Message(
        **{name: getattr(text, name) for name in _TEXT_FIELDS},
        created_at=now,
        due_at=now,
        cause=cause,
        started_by=trace.started_by,
        trace=trace.id,
    )
    message.set_body(text.body)
    message.in_line = message.is_paced
    return message
