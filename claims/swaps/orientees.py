"""This module finds the orientees who depend on a shift's holder as their preceptor."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import F

from claims.roster.models import Shift
from claims.roster.parts import remaining_hours
from claims.rules.kinds import FLOOR, ORIENTATION
from claims.rules.policy import Finding, Level
from claims.staff.formats.local_time import Hours, Span
from claims.staff.models import Unit

DAY = timedelta(days=1)


class Pairing(NamedTuple):
    """An orientee has an orientation shift in these hours, and this preceptor."""

    shift_id: int
    unit_id: int
    preceptor_id: int
    orientee: str
    starts_at: datetime
    ends_at: datetime


def pairings_on(units: Iterable[Unit], hours: Span) -> list[Pairing]:
    since = hours.starts_at.date() - 2 * DAY  # This is early enough in any time zone.
    ids = [unit.pk for unit in units if (last := unit.has_orientees_until) and last >= since]
    if not ids:
        return []
    shifts = Shift.objects.during(*hours).filter(
        unit__in=ids,
        kind=ORIENTATION,
        holder__memberships__unit=F("unit"),
        holder__memberships__orienting_until__gte=F("workday"),
        holder__memberships__preceptor__isnull=False,
    )
    columns = "pk", "unit", "holder__memberships__preceptor", "holder__name", "starts_at", "ends_at"
    return [Pairing(*row) for row in shifts.order_by("holder__name").values_list(*columns)]


def paired_with(pairings: Iterable[Pairing], shift: Shift, hours: Hours, unit: Unit) -> list[str]:
    """Return the names of the orientees whose preceptor has these hours of the shift."""
    names = (
        pairing.orientee
        for pairing in pairings
        if (pairing.unit_id, pairing.preceptor_id) == (shift.unit_id, shift.holder_id)
        and shift.kind == FLOOR
        and Span.of(pairing).overlaps_beyond(timedelta(minutes=unit.handover_minutes), hours)
    )
    return list(dict.fromkeys(names))


def orientees_with(shift: Shift, hours: Hours) -> list[str]:
    return paired_with(pairings_on([shift.unit], Span.of(hours)), shift, hours, shift.unit)


def orientees_left_by(shifts: Iterable[Shift], now: datetime) -> list[str]:
    """Return who would lose their preceptor if the holder came off the rest of these shifts."""
    ahead = [shift for shift in shifts if shift.holder_id and now < shift.ends_at]
    names = (name for shift in ahead for name in orientees_with(shift, remaining_hours(shift, now)))
    return list(dict.fromkeys(names))


def separation_findings(orientees: Iterable[str]) -> list[Finding]:
    return [
        Finding("preceptor", Level.REVIEW, f"Leaves {name} without their preceptor.")
        for name in orientees
    ]
