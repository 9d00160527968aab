"""What a person can do about a text that did not get through."""

from dataclasses import replace
from datetime import datetime

from django.db.models import Q

from notifications.last_look import Objection, objections_to
from notifications.models import TROUBLED, Message
from notifications.outbox import Text, queue_texts, supersede
from notifications.terms import Importance


def lock_text(message_id: int, *, scope: str) -> Message:
    return Message.objects.select_for_update(no_key=True).get(pk=message_id, scope=scope)


def is_worth_resending(message: Message, now: datetime) -> bool:
    """An answer to a reply was true when it was written, and she can ask again."""
    is_an_answer = message.importance == Importance.PROMPT
    return not is_an_answer and message.is_missed(now) and not message.has_later_news()


def was_resent(message: Message) -> bool:
    return Message.objects.filter(key=_key_of_resending(message)).exists()


def objection_to(message: Message, now: datetime) -> Objection | None:
    return objections_to([message], now).get(message.pk) if message.routine else None


def resend(message: Message, *, cause: str, now: datetime) -> None:
    supersede(Message.objects.filter(pk=message.pk))
    again = replace(Text.of(message), key=_key_of_resending(message), set_off_by="", bulk=False)
    queue_texts([again], cause=cause, now=now)


def stand_in(text: Text, *, of: Message, cause: str, now: datetime) -> None:
    """Sends it in place of that one, and of all else that was lost about the hours it settles."""
    lost = Message.objects.filter(recipient=text.recipient, scope=text.scope, status__in=TROUBLED)
    settled = Q(hours__contained_by=text.settles) if text.settles else Q()
    supersede(lost.filter(Q(pk=of.pk) | settled))
    queue_texts([text], cause=cause, now=now)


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
