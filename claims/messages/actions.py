"""These actions send a message, acknowledge it, remind its readers and withdraw it."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from claims.messages.drafts import Draft, Plan
from claims.messages.models import Reader, StaffMessage
from claims.messages.texts import texts_for
from claims.staff.changes import Actor, Change, changing_units
from claims.staff.events import Kind
from claims.staff.models import Access, Person
from claims.staff.refusals import AlreadyDone, Code, Refusal
from notifications.database import database_now
from notifications.outbox import queue_new_texts


def send_message(*, by: Actor, draft: Draft, seen: str = "") -> Plan:
    """Send a draft, and return its plan. `seen` identifies the plan that the sender was shown."""
    with changing_units([unit.pk for unit in draft.units], by=by, access=Access.CHARGE) as changes:
        first = changes[draft.units[0].pk]
        plan = Plan(draft, first.actor, first.now)
        plan.require_sendable()
        if seen and seen != plan.seen:
            says = "The message or its readers changed, so it was not sent. Check it again."
            raise Refusal(Code.CHANGED, says)
        message = plan.message
        message.save()
        Reader.objects.bulk_create(
            Reader(message=message, person=person, unit=unit)
            for person, unit in plan.readers.items()
        )
        for change in changes.values():
            unit = change.unit
            unit.has_messages_until = max(message.expires_at, unit.has_messages_until or first.now)
            unit.save(update_fields=["has_messages_until"])
            change.record(Kind.MESSAGE_SENT, facts={"readers": len(plan.readers)})
        texts = texts_for(message, plan.readers, first.now)
        queue_new_texts(texts, cause=f"{by.name} sent a message.", now=first.now)
        return plan


def acknowledge(*, by: Person, message_ids: Collection[int]) -> bool:
    """Unpin these messages for their reader. Return whether any of them was pinned."""
    pinned = Reader.objects.pinned(database_now()).filter(person=by, message__in=message_ids)
    if not (unit_ids := list(pinned.values_list("unit", flat=True))):
        return False
    with changing_units(unit_ids, by=by) as changes:
        return bool(pinned.update(acknowledged_at=changes[unit_ids[0]].now))


def remind(*, by: Actor, message: StaffMessage) -> int:
    """Send the message once more to those who have not acknowledged it. Return how many."""
    with _locked(message, by) as (changes, message):
        now = changes[0].now
        if message.reminded_at:
            raise AlreadyDone("A reminder has already been sent, and a message gets only one.")
        if not message.is_live(now):
            raise Refusal(Code.TOO_LATE, "That message has been withdrawn or has expired.")
        waiting = message.readers.pinned(now).select_related("person", "unit")
        if not (readers := {reader.person: reader.unit for reader in waiting.order_by("pk")}):
            raise AlreadyDone("Everyone has acknowledged it, so no reminder was sent.")
        message.reminded_at = now
        message.save(update_fields=["reminded_at"])
        _record(changes, Kind.MESSAGE_REMINDED, message)
        queue_new_texts(
            texts_for(message, readers, now), cause=f"{by.name} sent a reminder.", now=now
        )
        return len(readers)


def withdraw_message(*, by: Actor, message: StaffMessage) -> None:
    """Unpin a message for everyone. Its texts that are still waiting are then dropped."""
    with _locked(message, by) as (changes, message):
        if not message.is_live(changes[0].now):
            raise AlreadyDone("That message has already been withdrawn or has expired.")
        message.withdrawn_at = changes[0].now
        message.save(update_fields=["withdrawn_at"])
        _record(changes, Kind.MESSAGE_WITHDRAWN, message)


@contextmanager
def _locked(message: StaffMessage, by: Actor) -> Iterator[tuple[list[Change], StaffMessage]]:
    with changing_units(message.unit_ids, by=by, access=Access.CHARGE) as changes:
        yield list(changes.values()), StaffMessage.objects.get(pk=message.pk)


def _record(changes: list[Change], kind: Kind, message: StaffMessage) -> None:
    for change in changes:
        change.record(kind, facts={"sent_at": message.sent_at.isoformat()})
