"""These queries find a reader's pinned messages, and who has acknowledged a message."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, NamedTuple

from django.db.models import Count, Q, QuerySet

from claims.messages.models import Reader, StaffMessage
from claims.staff.models import Unit
from claims.staff.unreachable import HAS_LEFT, why_unreachable
from claims.staff.viewer import Viewer
from notifications.questions import texts_about

if TYPE_CHECKING:
    from notifications.models import Message

LISTED_FOR = timedelta(days=7)  # after a message expires
_PINNED_COLUMNS = "sender__name", "body", "is_urgent", "sent_at"


class Receipt(NamedTuple):
    reader: Reader
    says: str  # how far the message got
    is_in_trouble: bool


class Pinned(NamedTuple):
    unit: Unit
    message_id: int
    sender: str | None  # None for the operator
    body: str
    is_urgent: bool
    sent_at: datetime


def pinned_for(viewer: Viewer, now: datetime) -> list[Pinned]:
    """Return the viewer's pinned messages, urgent ones first and then the newest."""
    units = {unit.pk: unit for unit in [*viewer.own_units, *viewer.person.other_units_worked]}
    if not any(now < (unit.has_messages_until or now) for unit in units.values()):
        return []
    rows = (
        Reader.objects.pinned(now)
        .filter(person=viewer.person.pk, unit__in=list(units))
        .order_by("-message__is_urgent", "-message")
        .values_list("unit", "message", *(f"message__{name}" for name in _PINNED_COLUMNS))
    )
    return list({row[1]: Pinned(units[row[0]], *row[1:]) for row in rows}.values())


def recent_messages(unit: Unit, seen: Collection[Unit], now: datetime) -> QuerySet[StaffMessage]:
    """Return a unit's messages, counting only the readers on the units that are `seen`."""
    messages = StaffMessage.objects.filter(
        unit_ids__contains=[unit.pk], expires_at__gt=now - LISTED_FOR
    )
    is_seen = Q(readers__unit__in=seen)
    has_acknowledged = is_seen & Q(readers__acknowledged_at__isnull=False)
    counted = messages.annotate(
        sent_to=Count("readers__person", distinct=True, filter=is_seen),
        acknowledged=Count("readers__person", distinct=True, filter=has_acknowledged),
    )
    return counted.select_related("sender").order_by("-pk")


def receipts(message: StaffMessage, unit_ids: Collection[int], now: datetime) -> list[Receipt]:
    """Return where the message stands with each of its readers on these units, by name."""
    rows = message.readers.filter(unit__in=unit_ids).select_related("person", "unit")
    ordered = rows.order_by("person__name", "-acknowledged_at")
    readers = {reader.person: reader for reader in ordered}
    unreachable = why_unreachable(readers)
    current = rows.on_the_unit().filter(person__is_active=True)
    still_here = set(current.values_list("person", flat=True))
    texts = {text.recipient: text for text in texts_about(message.topic)}

    def receipt(reader: Reader) -> Receipt:
        if reader.acknowledged_at:
            return Receipt(reader, "", is_in_trouble=False)
        if reader.person_id not in still_here and not reader.person.locked_out_at:
            return Receipt(reader, HAS_LEFT, is_in_trouble=False)
        if why := unreachable.get(reader.person):
            return Receipt(reader, why, is_in_trouble=True)
        text = texts.get(reader.person.phone or "")
        says = _progress_of(text, reader.unit, now) if text else "Not texted"
        return Receipt(reader, says, is_in_trouble=bool(text and text.has_failed))

    return list(map(receipt, readers.values()))


def _progress_of(text: "Message", unit: Unit, now: datetime) -> str:
    if text.status == text.Status.QUEUED and text.due_at > now:
        return f"Text waits until {unit.clock.soon(text.due_at, now)}"
    if text.status == text.Status.DROPPED:
        return "Not texted"
    return f"Text {text.get_status_display().lower()}"
