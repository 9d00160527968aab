from typing import Any

from django.core.management import CommandParser

from shiftswap.roster.export import write_roster
from shiftswap.staff.commands import ActionCommand
from shiftswap.staff.units import unit_named


class Command(ActionCommand):
    help = "Print every shift of a unit as CSV: id, name, role, start, end."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--unit", required=True)

    def handle(self, *, unit: str, **_: Any) -> None:
        write_roster(unit_named(unit), self.stdout)
