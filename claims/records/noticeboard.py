"""These queries find the board's notices, which need no action from the charge nurse."""

from datetime import datetime
from typing import Any

from django.db.models import QuerySet

from claims.staff.models import Person, Unit
from claims.staff.people import staff_of
from claims.swaps.models import Posting
from notifications.channels.sms.optouts import stopped_phones


def on_offer(unit_id: int, now: datetime) -> "QuerySet[Posting, Any]":
    postings = Posting.objects.claimable(now).filter(unit=unit_id).order_by("starts_at")
    columns = "shift_id", "starts_at", "ends_at", "shift__kind", "shift__role__name", "giver__name"
    return postings.values_list(*columns, named=True)


def texts_off(unit: Unit) -> "QuerySet[Person, Any]":
    """Return the names of the unit's staff who have replied STOP."""
    return staff_of(unit).filter(phone__in=stopped_phones()).values_list("name", named=True)
