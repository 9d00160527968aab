from collections.abc import Iterable
from datetime import datetime

from django.db.models import QuerySet

from notifications.models import OptOut

# Twilio acts on these itself, as whole messages in any case, and sends its own answer.
STOP_WORDS = frozenset(
    {"STOP", "STOPALL", "UNSUBSCRIBE", "CANCEL", "END", "QUIT", "REVOKE", "OPTOUT"}
)
START_WORDS = frozenset({"START", "YES", "UNSTOP"})
HELP_WORDS = frozenset({"HELP", "INFO"})


def set_stopped(phone: str, stopped: bool, *, as_of: datetime) -> None:
    news = {"stopped": stopped, "as_of": as_of}
    OptOut.objects.get_or_create(phone=phone, defaults=news)
    OptOut.objects.filter(phone=phone, as_of__lte=as_of).update(**news)


def stopped_phones() -> QuerySet[OptOut, str]:
    return OptOut.objects.filter(stopped=True).values_list("phone", flat=True)


def stopped_among(phones: Iterable[str | None]) -> set[str]:
    return set(stopped_phones().filter(phone__in=[phone for phone in phones if phone]))
