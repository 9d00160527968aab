"""A text that has waited may no longer be welcome. Only whoever queued it can say."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.conf import settings
from django.utils.module_loading import import_string

from notifications.models import Message


@dataclass(frozen=True)
class Objection:
    reason: str
    until: datetime | None = None  # None if no wait would help


def objections_to(messages: Sequence[Message], now: datetime) -> dict[int, Objection]:
    """By message id. The function that LAST_LOOK names must lock no unit and no person."""
    return import_string(settings.LAST_LOOK)(messages, now) if messages else {}
