"""Whose turn it is, by rotation."""

from datetime import datetime, timedelta

from django.db.models import Max

from claims.staff.events import Kind
from claims.staff.merged import kept_ids
from claims.staff.models import Unit
from claims.swaps.models import Claim

LOOKS_BACK = timedelta(days=366)


def last_extra_shifts(unit: Unit, now: datetime) -> dict[int, datetime]:
    """By person id: when she last won a shift here, or was given a vacancy. A trade is no extra."""
    won = Claim.objects.filter(
        posting__unit=unit,
        posting__ends_at__gt=now - LOOKS_BACK,
        status=Claim.Status.HELD,
        in_return=None,
    )
    given = unit.events.filter(kind=Kind.ASSIGNED, giver=None, at__gt=now - LOOKS_BACK)
    merged = kept_ids()
    times = [
        *won.values_list("taker").annotate(last=Max("made_at")),
        *given.values_list("taker").annotate(last=Max("at")),
    ]
    return {merged.get(pk) or pk: at for pk, at in sorted(times, key=lambda one: one[1]) if pk}
