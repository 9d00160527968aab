"""This module finds the orientees who depend on a shift's holder as their preceptor."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

from claims.roster.models import LONGEST_SHIFT, Shift
from claims.roster.parts import remaining_hours
from claims.rules.kinds import FLOOR
from claims.rules.policy import Finding, Level
from claims.staff.formats.local_time import Hours, Span
from claims.staff.models import Unit
from notifications.database import fetch_rows

DAY = timedelta(days=1)

# While a unit has an orientee, every claim and every list of postings runs this.
_PAIRINGS = """
SELECT shift.id, unit_id, preceptor_id, name, starts_at, ends_at
FROM staff_membership member
JOIN staff_person person ON person.id = person_id
JOIN roster_shift shift USING (unit_id)
WHERE unit_id = ANY(%(units)s) AND preceptor_id IS NOT NULL AND workday <= orienting_until
  AND holder_id = person_id AND kind = 'orientation' AND cancelled_at IS NULL
  AND starts_at >= %(earliest)s AND starts_at < %(end)s AND ends_at > %(start)s
ORDER BY name
"""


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
    start, end = hours
    limits = {"earliest": start - LONGEST_SHIFT, "start": start, "end": end}
    return [Pairing(*row) for row in fetch_rows(_PAIRINGS, {"units": ids, **limits})]


def paired_with(pairings: Iterable[Pairing], shift: Shift, hours: Hours, unit: Unit) -> list[str]:
    """Return the names of the orientees whose preceptor has these hours of the shift."""
    names = (
        pairing.orientee
        for pairing in pairings
        if (pairing.unit_id, pairing.preceptor_id) == (shift.unit_id, shift.holder_id)
        and shift.kind == FLOOR
        and Span.of(pairing).overlaps_beyond(unit.handover, hours)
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
