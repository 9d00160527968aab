"""What a person can do about a text that did not get through."""

from dataclasses import replace
from datetime import datetime

from psycopg.types.range import Range

from notifications.models import TROUBLED, Message
from notifications.outbox import Text, queue_texts, supersede
from notifications.terms import Importance


def lock_text(message_id: int, *, scope: str) -> Message:
    return Message.objects.select_for_update(no_key=True).get(pk=message_id, scope=scope)


def is_worth_resending(message: Message, now: datetime) -> bool:
    """An answer to a reply is never resent. It may be stale, and its reader can ask again."""
    is_an_answer = message.importance == Importance.PROMPT
    return not is_an_answer and message.is_missed(now) and not message.has_later_news


def was_resent(message: Message) -> bool:
    return Message.objects.filter(key=_key_of_resending(message)).exists()


def resend(message: Message, *, cause: str, now: datetime) -> None:
    retire(message)
    again = replace(Text.of(message), key=_key_of_resending(message), set_off_by="", bulk=False)
    queue_texts([again], cause=cause, now=now)


def replace_lost_texts(
    text: Text, *, lost: Message, answers_for: Range[datetime] | None, cause: str, now: datetime
) -> None:
    """Send a text in place of a lost one, and of others lost about hours that it answers for."""
    retire(lost)
    if answers_for:
        supersede(
            Message.objects.filter(
                recipient=lost.recipient,
                scope=lost.scope,
                status__in=TROUBLED,
                hours__contained_by=answers_for,
            )
        )
    queue_texts([text], cause=cause, now=now)


def retire(message: Message) -> None:
    """Take a lost text off the board for good, because it is out of date."""
    supersede(Message.objects.filter(pk=message.pk))


def mark_handled(message: Message) -> None:
    """With it go the lesser failures to the same address, which are the same problem."""
    Message.objects.filter(pk=message.pk).update(handled=True)
    lesser = Message.objects.filter(
        recipient=message.recipient, scope=message.scope, status__in=TROUBLED
    )
    lesser.exclude(importance=Importance.ESSENTIAL).update(handled=True)


def _key_of_resending(message: Message) -> str:
    """One key for each original, so that no number of taps resends it twice."""
    return f"resend:{message.pk}"
