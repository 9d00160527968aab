"""A text is checked just before it is sent, by the app that wrote it.

Only that app knows whether the text should still go.
"""

import logging
from dataclasses import dataclass
from datetime import datetime

from django.conf import settings
from django.db import DatabaseError, InterfaceError
from django.utils.module_loading import import_string

from notifications.models import Message
from notifications.outbox import NO_LONGER_TRUE

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Objection:
    reason: str = NO_LONGER_TRUE
    until: datetime | None = None  # None if waiting would not help
    for_everyone: bool = False  # it applies to every reader of the same text


def objection_to(message: Message, now: datetime) -> Objection | None:
    """Return the reason not to send this text now, if there is one.

    This calls the function named by `settings.LAST_LOOK`, which must not lock a unit or a person.
    """
    if has_newer_version(message):
        return Objection()
    try:
        objection: Objection | None = import_string(settings.LAST_LOOK)(message, now)
    except (DatabaseError, InterfaceError):
        raise
    except Exception:
        # Otherwise this text would never leave, and neither would any news behind it.
        log.exception("text could not be checked, and goes as written", extra={"text": message.pk})
        return None
    return objection


def has_newer_version(message: Message) -> bool:
    """Return whether the same warning, code or invitation was queued again for this address."""
    if not message.topic or message.keeps_order:
        return False
    return Message.objects.filter(
        topic=message.topic, recipient=message.recipient, kind=message.kind, pk__gt=message.pk
    ).exists()
