"""These queries find the hours that people lost to sick calls and to low census."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date, datetime
from typing import NamedTuple

from django.db.models import OuterRef, Subquery

from claims.roster.models import Shift
from claims.rules.kinds import ON_CALL
from claims.staff.events import Kind
from claims.staff.formats.local_time import Span, joined
from claims.staff.merged import kept_ids
from claims.staff.models import Unit


class Absence(NamedTuple):
    person_id: int
    workday: date
    starts_at: datetime
    ends_at: datetime
    is_on_call: bool = False  # The nurse called in sick for on-call hours.


def low_census_hours(unit: Unit, since: datetime) -> list[Absence]:
    """Return the hours lost to low census, but not any that were then lost to a sick call."""
    rows = unit.away.filter(to_unit=None, ends_at__gt=since).select_related("shift")
    lost = _not_worked(
        Absence(away.person_id, away.shift.workday, *away.hours_off) for away in rows
    )
    if not lost:
        return []
    sick: dict[int, list[Absence]] = defaultdict(list)
    for absence in sick_hours(unit, Span(since, max(absence.ends_at for absence in lost))):
        sick[absence.person_id] += [] if absence.is_on_call else [absence]
    return [
        Absence(absence.person_id, absence.workday, *span)
        for absence in lost
        for span in Span.of(absence).without(*sick[absence.person_id])
    ]


def sick_hours(unit: Unit, hours: Span) -> list[Absence]:
    """Return the hours of the sick calls that stand.

    A sick call that needed no cover has only an event, and the oldest ones have only a posting.
    """
    during = {"starts_at__lt": hours.ends_at, "ends_at__gt": hours.starts_at}
    shift = Shift.objects.filter(pk=OuterRef("shift_id"))
    events = unit.events.not_undone().filter(kind=Kind.VACATED, facts__is_sick_call=True, **during)
    workday, kind = (Subquery(shift.values(column)) for column in ("workday", "kind"))
    postings = unit.postings.filter(absent__isnull=False, rest_of=None, **during)
    rows = [
        *events.values_list("giver", workday, "starts_at", "ends_at", kind),
        *postings.values_list("absent", "shift__workday", "starts_at", "ends_at", "shift__kind"),
    ]
    merged = kept_ids()
    return _not_worked(
        Absence(merged.get(person_id) or person_id, day, start, end, kind == ON_CALL)
        for person_id, day, start, end, kind in rows
    )


def _not_worked(absences: Iterable[Absence]) -> list[Absence]:
    """Count each hour once, and leave out the hours that the person worked anyway."""
    off: dict[tuple[int, date, bool], list[Absence]] = defaultdict(list)
    for absence in absences:
        off[absence.person_id, absence.workday, absence.is_on_call].append(absence)
    if not off:
        return []
    starts, ends = zip(*(Span.of(absence) for own in off.values() for absence in own), strict=True)
    shifts = Shift.objects.during(min(starts), max(ends)).worked()
    rows = shifts.filter(holder__in={person_id for person_id, *_ in off})
    worked: dict[int | None, list[Span]] = defaultdict(list)
    for holder_id, start, end in rows.values_list("holder", "starts_at", "ends_at"):
        worked[holder_id].append(Span(start, end))
    return [
        Absence(person_id, workday, *span, is_on_call)
        for (person_id, workday, is_on_call), own in off.items()
        for run in joined(own)
        for span in run.without(*worked[person_id])
    ]
