import csv
from typing import Protocol

from shiftswap.staff.models import Unit


class Writable(Protocol):
    def write(self, text: str, /) -> object: ...


def write_roster(unit: Unit, out: Writable) -> None:
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(["id", "name", "role", "start", "end"])
    shifts = unit.shifts.standing().select_related("holder", "role").order_by("starts_at", "pk")
    clock = unit.clock
    for shift in shifts.iterator():
        writer.writerow(
            [
                shift.pk,
                as_text(shift.holder.name if shift.holder else ""),
                as_text(shift.role.name),
                clock.local(shift.starts_at).isoformat(),
                clock.local(shift.ends_at).isoformat(),
            ]
        )


def as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@")) else cell
