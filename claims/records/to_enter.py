"""What the hospital's official schedule has yet to be told."""

import csv
from dataclasses import dataclass

from django.db.models import F, Q

from claims.records.export import Writable, as_text
from claims.roster.models import Shift
from claims.staff.clockface import Span
from claims.staff.models import Unit


@dataclass(frozen=True)
class Difference:
    shift: Shift

    @property
    def was(self) -> Span | None:
        start, end = self.shift.official_starts_at, self.shift.official_ends_at
        return Span(start, end) if self.shift.official_holder_id and start and end else None

    @property
    def is_worked(self) -> bool:
        return bool(self.shift.holder_id and not self.shift.cancelled_at)

    @property
    def seen(self) -> str:
        return self.shift.state


def still_to_enter(unit: Unit) -> list[Difference]:
    """Worked out from the shifts, so a swap that is undone leaves the list, or returns to it."""
    worked = Q(holder__isnull=False, cancelled_at=None)
    agrees = Q(
        official_holder=F("holder"),
        official_starts_at=F("starts_at"),
        official_ends_at=F("ends_at"),
    )
    differs = worked & (Q(official_holder=None) | ~agrees) | ~worked & ~Q(official_holder=None)
    shifts = unit.shifts.filter(differs).select_related("holder", "official_holder", "role")
    return [Difference(shift) for shift in shifts.order_by("starts_at", "pk")]


def write_differences(unit: Unit, out: Writable) -> None:
    def cells(name: object, hours: Span | None) -> list[str]:
        if hours is None:
            return ["", "", ""]
        return [as_text(str(name)), *(unit.clock.local(one).isoformat() for one in hours)]

    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(["id", "role", "was_name", "was_start", "was_end", "name", "start", "end"])
    for difference in still_to_enter(unit):
        shift = difference.shift
        now = cells(shift.holder, Span.of(shift) if difference.is_worked else None)
        writer.writerow(
            [
                shift.pk,
                as_text(shift.role.name),
                *cells(shift.official_holder, difference.was),
                *now,
            ]
        )
