from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser
from django.utils import timezone

from claims.records.export import roster_workbook, write_roster
from claims.staff.units import unit_named
from shiftswap.management.base import ActionCommand


class Command(ActionCommand):
    help = "Print every shift of a unit as CSV: id, name, role, start, end."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--unit", required=True)
        parser.add_argument("--xlsx", type=Path, metavar="FILE", help="write a grid here instead")

    def handle(self, *, unit: str, xlsx: Path | None, **_: Any) -> None:
        if xlsx is None:
            write_roster(unit_named(unit), self.stdout)
            return
        try:
            xlsx.write_bytes(roster_workbook(unit_named(unit), timezone.now()))
        except OSError as error:
            raise CommandError(f"{xlsx} cannot be written: {error.strerror}.") from None
