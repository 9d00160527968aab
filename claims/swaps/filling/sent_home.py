"""A nurse who is off for low census is among the first people to phone about an open shift."""

from datetime import datetime

from django.db.models import Exists, OuterRef, Q

from claims.roster.models import Leave
from claims.rules.filling import Filling
from claims.rules.kinds import FLOOR
from claims.staff.models import Unit
from claims.swaps.filling.recent import off_sick
from claims.swaps.models import Away, Posting


def sends_people_home(unit: Unit, now: datetime) -> bool:
    """Return whether the unit uses low census, or has a crew whose need was adjusted."""
    is_adjusted = bool(unit.has_adjustments_until and now < unit.has_adjustments_until)
    return is_adjusted or Filling.of(unit.filling).low_census


def sent_home_during(posting: Posting, unit: Unit, now: datetime) -> list[Away]:
    """Return those who could be called back for a posting's hours.

    The rest rule usually keeps them out of the call order. Anyone who has called in sick, or has
    that workday off, is left out.
    """
    if posting.kind != FLOOR or not sends_people_home(unit, now):
        return []
    time_off = Leave.objects.filter(
        Q(day=posting.shift.workday) | Q(day=OuterRef("shift__workday")), person=OuterRef("person")
    )
    at_home = (
        unit.away.in_force(now)
        .idle(now)
        .overlapping(posting)
        .filter(~Exists(time_off), shift__role=posting.shift.role_id)
    )
    in_order = at_home.select_related("person").order_by("pk")
    found = [away for away in in_order if away.could_fill(posting, unit)]
    sick = off_sick(unit, now) if found else {}
    return [away for away in found if away.person_id not in sick]
