"""These are the ways to follow up on a text that did not get through."""

from dataclasses import replace
from datetime import datetime

from psycopg.types.range import Range

from notifications.models import TROUBLED, Message
from notifications.outbox import Text, queue_texts, supersede
from notifications.terms import Importance


def lock_text(message_id: int, *, scope: str) -> Message:
    return Message.objects.select_for_update(no_key=True).get(pk=message_id, scope=scope)


def is_worth_resending(message: Message, now: datetime) -> bool:
    """Return whether a lost text may be resent.

    An answer to a reply is never resent, because it may be stale and its reader can ask again.
    """
    is_an_answer = message.importance == Importance.PROMPT
    return not is_an_answer and message.is_missed(now) and not message.has_later_news


def was_resent(message: Message) -> bool:
    return Message.objects.filter(key=_resend_key(message)).exists()


def resend(message: Message, *, cause: str, now: datetime) -> None:
    retire(message)
    again = replace(Text.of(message), key=_resend_key(message), set_off_by="", bulk=False)
    queue_texts([again], cause=cause, now=now)


def replace_lost_texts(
    text: Text, *, lost: Message, covers_hours: Range[datetime] | None, cause: str, now: datetime
) -> None:
    """Send a text in place of `lost`, and of any other lost texts about hours in `covers_hours`."""
    retire(lost)
    if covers_hours:
        supersede(
            Message.objects.filter(
                recipient=lost.recipient,
                scope=lost.scope,
                status__in=TROUBLED,
                hours__contained_by=covers_hours,
            )
        )
    queue_texts([text], cause=cause, now=now)


def retire(message: Message) -> None:
    """Remove a lost text from the board permanently, because it is out of date."""
    supersede(Message.objects.filter(pk=message.pk))


def mark_handled(message: Message) -> None:
    """Mark a failed text as followed up.

    Nonessential failures to the same address are the same problem, so they are marked too.
    """
    Message.objects.filter(pk=message.pk).update(handled=True)
    same_address = Message.objects.filter(
        recipient=message.recipient, scope=message.scope, status__in=TROUBLED
    )
    same_address.exclude(importance=Importance.ESSENTIAL).update(handled=True)


def _resend_key(message: Message) -> str:
    """Return a key that depends only on the original, so that repeated taps resend it once."""
    return f"resend:{message.pk}"
