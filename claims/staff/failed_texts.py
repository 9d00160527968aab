"""What a charge nurse does about a text that did not get through."""

from dataclasses import replace
from datetime import datetime

from claims.staff.changes import Actor, changing
from claims.staff.models import Access, Person, Unit
from claims.staff.refusals import AlreadyDone, Refusal
from claims.staff.texting import recipients
from notifications.channels.sms.optouts import stopped_among
from notifications.models import Importance, Message
from notifications.outbox import Text, queue_texts, supersede

TROUBLED = [Message.Status.FAILED, Message.Status.UNKNOWN]


def can_resend(message: Message, now: datetime) -> bool:
    is_troubled = message.status in TROUBLED and not message.secret
    return is_troubled and message.still_useful(now) and not message.is_overtaken()


def resend_text(*, by: Actor, unit: Unit, message: Message) -> None:
    with changing(unit.pk, by=by, needs=Access.CHARGE) as change:
        this = Message.objects.filter(pk=message.pk, scope=unit.scope)
        message = this.select_for_update(no_key=True).get()
        # One key for each original, so that no number of taps resends it twice.
        key = f"resend:{message.pk}"
        if Message.objects.filter(key=key).exists():
            raise AlreadyDone("That text has been resent.")
        if not can_resend(message, change.now):
            raise Refusal(
                "That text has since got through or gone out of date, so it was not resent."
            )
        if stopped_among([message.phone]):
            raise Refusal(
                "That phone replied STOP. Call instead; texting START turns texts back on."
            )
        if (
            message.phone != unit.desk_phone
            and not Person.objects.filter(phone=message.phone).exists()
        ):
            raise Refusal("That number is no longer anyone's here, so the text was not resent.")
        supersede(this)
        name = recipients(unit, [message])[message.phone]
        event = change.record("text_resent", f"{by.name} resent a text to {name} ({message.kind}).")
        again = replace(Text.of(message), key=key)
        queue_texts([again], cause=event.summary, now=change.now)


def mark_followed_up(*, by: Actor, unit: Unit, message: Message) -> None:
    with changing(unit.pk, by=by, needs=Access.CHARGE) as change:
        flagged = Message.objects.filter(pk=message.pk, scope=unit.scope, handled=False)
        if not flagged.update(handled=True):
            raise AlreadyDone("That has been dealt with.")
        lesser = Message.objects.filter(phone=message.phone, scope=unit.scope, status__in=TROUBLED)
        lesser.exclude(importance=Importance.ESSENTIAL).update(handled=True)
        name = recipients(unit, [message])[message.phone]
        change.record(
            "text_followed_up", f"{by.name} dealt with a text to {name} ({message.kind})."
        )
