"""This module tracks which phones have opted out of texts."""

from collections.abc import Iterable
from datetime import datetime

from django.db.models import QuerySet

from notifications.database import fetch_rows
from notifications.models import OptOut


def set_stopped(phone: str, stopped: bool, *, as_of: datetime) -> None:
    news = {"stopped": stopped, "as_of": as_of}
    OptOut.objects.get_or_create(phone=phone, defaults=news)
    OptOut.objects.filter(phone=phone, as_of__lte=as_of).update(**news)


def stopped_phones() -> QuerySet[OptOut, str]:
    return OptOut.objects.filter(stopped=True).values_list("phone", flat=True)


def stopped_among(phones: Iterable[str | None]) -> set[str]:
    """Every Open page and every text asks this, so it is plain SQL."""
    known = list(filter(None, phones))
    sql = "SELECT phone FROM notifications_optout WHERE stopped AND phone = ANY(%(phones)s)"
    return {phone for (phone,) in fetch_rows(sql, {"phones": known})} if known else set()
