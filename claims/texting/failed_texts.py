"""A charge nurse can resend a text that did not get through, or mark it as followed up."""

from claims.staff.changes import Actor, changing
from claims.staff.events import Kind
from claims.staff.models import Access, Unit
from claims.staff.refusals import AlreadyDone, Code, Refusal
from claims.staff.texting import names_at, people_at
from notifications import follow_up
from notifications.channels.sms.optouts import stopped_among
from notifications.last_look import objection_to


def resend_text(*, by: Actor, unit: Unit, message_id: int) -> None:
    with changing(unit.pk, by=by, access=Access.CHARGE) as change:
        message = follow_up.lock_text(message_id, scope=unit.scope)
        phone = message.recipient
        if follow_up.was_resent(message):
            raise AlreadyDone("That text has been resent.")
        if not follow_up.is_worth_resending(message, change.now):
            raise Refusal(
                Code.CHANGED,
                "That text has been delivered or is out of date, so it was not resent.",
            )
        if stopped_among([phone]):
            raise Refusal(
                Code.UNREACHABLE,
                "That phone replied STOP, so call instead. They can text START to turn texts "
                "back on.",
            )
        if phone != unit.desk_phone and not people_at([phone]):
            raise Refusal(
                Code.UNREACHABLE,
                "That number no longer belongs to anyone here, so the text was not resent.",
            )
        name = names_at([phone], unit)[phone]
        if objection := objection_to(message, change.now):
            raise Refusal(
                Code.UNREACHABLE, f"The text was not resent to {name}. {objection.reason}"
            )
        event = change.record(Kind.TEXT_RESENT, facts={"to": name, "text": message.kind})
        follow_up.resend(message, cause=event.summary, now=change.now)


def mark_followed_up(*, by: Actor, unit: Unit, message_id: int) -> None:
    with changing(unit.pk, by=by, access=Access.CHARGE) as change:
        message = follow_up.lock_text(message_id, scope=unit.scope)
        if message.handled:
            raise AlreadyDone("Someone has already followed up.")
        follow_up.mark_handled(message)
        name = names_at([message.recipient], unit)[message.recipient]
        change.record(Kind.TEXT_FOLLOWED_UP, facts={"to": name, "text": message.kind})
