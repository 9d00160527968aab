"""Coverage is worked out from what this module loads, for one unit or for several at once."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from functools import cached_property

from django.db.models import OuterRef, Q, Subquery

from claims.records.crews import Duty
from claims.roster.models import LONGEST_SHIFT, Adjustment, Listing, Shift
from claims.rules.kinds import FLOOR
from claims.staff.formats.local_time import Span
from claims.staff.models import Access, Membership, Unit
from notifications.database import fetch_rows

DAY = timedelta(days=1)

# After the unit, these are the fields of a `Duty`.
_DUTIES = """
SELECT shift.unit_id, shift.id, coalesce(piece_of, shift.id), starts_at, ends_at,
       role_id, role.name, holder_id, holder.name,
       shift.id IN (
           SELECT shift_id FROM claims_posting
           WHERE unit_id = ANY(%(units)s) AND status IN ('open', 'pending')
             AND offered_to IS DISTINCT FROM '{}' AND closes_at > %(now)s AND ends_at > %(now)s
       ),
       workday, kind, made_charge_id
FROM roster_shift shift
JOIN staff_role role ON role.id = role_id
LEFT JOIN staff_person holder ON holder.id = holder_id
WHERE shift.unit_id = ANY(%(units)s) AND cancelled_at IS NULL
  AND starts_at >= %(earliest)s AND starts_at < %(end)s AND ends_at > %(start)s
"""


class Rosters:
    """This class loads what some units have scheduled in a period.

    Each query covers all the units, and runs only when its result is first needed.
    """

    def __init__(self, units: Iterable[Unit], now: datetime, period: Span) -> None:
        self.units, self.now, self.period = list(units), now, period
        self.unit_ids = [unit.pk for unit in self.units]

    @cached_property
    def duties(self) -> dict[int, list[Duty]]:
        """Return each unit's shifts, sorted by start time and then by the holder's name."""
        start, end = self.period
        limits = {"earliest": start - LONGEST_SHIFT, "start": start, "end": end, "now": self.now}
        found: dict[int, list[Duty]] = defaultdict(list)
        for row in fetch_rows(_DUTIES, {"units": self.unit_ids, **limits}):
            found[row[0]].append(Duty(*row[1:]))
        for duties in found.values():
            duties.sort(key=_by_start_and_name)
        return found

    @cached_property
    def notable_members(self) -> dict[int, list[tuple[int, dict[str, str | None], int]]]:
        """Return person id, qualifications and access for members of each unit.

        Only members with a qualification, or with at least charge access, are included.
        """
        notable = ~Q(qualifications={}) | Q(access__gte=Access.CHARGE)
        members = Membership.objects.filter(notable, unit__in=self.unit_ids)
        found = defaultdict(list)
        columns = "unit", "person", "qualifications", "access"
        for unit_id, person_id, qualifications, access in members.values_list(*columns):
            found[unit_id].append((person_id, qualifications, access))
        return found

    @cached_property
    def adjustments(self) -> dict[int, list[Adjustment]]:
        """Return each unit's adjusted needs, oldest first."""
        start, end = self.period
        ids = [unit.pk for unit in self.units if (unit.has_adjustments_until or start) > start]
        found: dict[int, list[Adjustment]] = defaultdict(list)
        if ids:
            rows = Adjustment.objects.filter(unit__in=ids, ends_at__gt=start, starts_at__lt=end)
            for adjustment in rows.select_related("role").order_by("pk"):
                found[adjustment.unit_id].append(adjustment)
        return found

    @cached_property
    def canceled_starts(self) -> dict[int, list[tuple[datetime, date]]]:
        """Return the start and the workday of each unit's canceled shifts."""
        canceled = Shift.objects.on_the_floor().filter(
            unit__in=self.unit_ids,
            cancelled_at__isnull=False,
            starts_at__range=self.period,
        )
        found = defaultdict(list)
        for unit_id, start, workday in canceled.values_list("unit", "starts_at", "workday"):
            found[unit_id].append((start, workday))
        return found

    @cached_property
    def listed(self) -> dict[int, Span]:
        """Return the first and last start times that each unit's roster files have ever listed."""
        starts = Listing.objects.filter(unit=OuterRef("pk"), kind=FLOOR).values("starts_at")
        first, last = starts.order_by("starts_at")[:1], starts.order_by("-starts_at")[:1]
        units = Unit.objects.filter(pk__in=self.unit_ids)
        rows = units.values_list("pk", Subquery(first), Subquery(last))
        return {pk: Span(earliest, latest) for pk, earliest, latest in rows if earliest}


def duties_of(unit: Unit, now: datetime, start: datetime, end: datetime) -> list[Duty]:
    return Rosters([unit], now, Span(start, end)).duties[unit.pk]


def _by_start_and_name(duty: Duty) -> tuple[datetime, bool, str, int]:
    return duty.starts_at, duty.holder is None, (duty.holder or "").casefold(), duty.pk
