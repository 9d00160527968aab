from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser
from django.utils import timezone

from claims.records.export import roster_workbook, write_roster
from claims.staff.audit import Topic, audit
from claims.staff.changes import OPERATOR
from claims.staff.units import unit_named
from shiftswap.management.base import ActionCommand


class Command(ActionCommand):
    help = "Print every shift of a unit as CSV: id, name, role, start, end, kind."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--unit", required=True)
        parser.add_argument("--xlsx", type=Path, metavar="FILE", help="write a grid here instead")

    def handle(self, *, unit: str, xlsx: Path | None, **_: Any) -> None:
        chosen_unit = unit_named(unit)
        audit(Topic.EXPORT, f"{OPERATOR.name} exported the schedule.", unit=chosen_unit.name)
        if xlsx is None:
            write_roster(chosen_unit, self.stdout)
            return
        try:
            xlsx.write_bytes(roster_workbook(chosen_unit, timezone.now()))
        except OSError as error:
            raise CommandError(f"{xlsx} cannot be written: {error.strerror}.") from None
