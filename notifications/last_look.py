"""A text is checked as it leaves. Only whoever wrote it knows whether it should still go."""

from dataclasses import dataclass
from datetime import datetime

from django.conf import settings
from django.utils.module_loading import import_string

from notifications.models import Message
from notifications.outbox import NO_LONGER_TRUE


@dataclass(frozen=True)
class Objection:
    reason: str = NO_LONGER_TRUE
    until: datetime | None = None  # None if no wait would help


def objection_to(message: Message, now: datetime) -> Objection | None:
    """Ask the function that `settings.LAST_LOOK` names. It must lock no unit and no person."""
    if has_newer_version(message):
        return Objection()
    objection: Objection | None = import_string(settings.LAST_LOOK)(message, now)
    return objection


def has_newer_version(message: Message) -> bool:
    """Say whether the same warning, code or invitation has been written to its address again."""
    if not message.topic or message.keeps_order:
        return False
    return Message.objects.filter(
        topic=message.topic, recipient=message.recipient, kind=message.kind, pk__gt=message.pk
    ).exists()
