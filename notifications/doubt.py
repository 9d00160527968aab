"""Essential texts that the carrier may have taken. To send them again sooner could double them."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Count, Max, QuerySet

from notifications.built_once import built_once
from notifications.models import Message
from notifications.polling import UNKNOWN_PATIENCE
from notifications.terms import SMS, Importance, Progress

# The chore that gives the second go comes round within this.
LEEWAY = timedelta(seconds=30)


@dataclass(frozen=True)
class Doubt:
    count: int
    lasts: timedelta  # until the last of them has gone once more


def doubt_at(now: datetime, *, scope: str) -> Doubt | None:
    """Those that still wait for their second go. After it, only the board's list has them."""
    if not (times := _in_doubt_since(scope, now)):
        return None
    return Doubt(len(times), max(max(times) + UNKNOWN_PATIENCE - now, LEEWAY))


@built_once
def _in_doubt_since(scope: str, now: datetime) -> "QuerySet[Message, datetime]":
    in_doubt = Message.objects.filter(
        scope=scope,
        channel=SMS,
        importance=Importance.ESSENTIAL,
        status=Message.Status.UNKNOWN,
        superseded=False,
        handled=False,
        expires_at__gt=now,
        attempts__status=Progress.UNKNOWN,
    ).annotate(goes=Count("attempts"), since=Max("attempts__updated_at"))
    waiting = in_doubt.filter(goes=1, since__gt=now - UNKNOWN_PATIENCE - LEEWAY)
    return waiting.values_list("since", flat=True)
