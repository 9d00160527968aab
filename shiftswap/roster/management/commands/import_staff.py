from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from shiftswap.roster.reading.workbook import read_path
from shiftswap.roster.staff_import import import_staff
from shiftswap.staff.changes import OPERATOR
from shiftswap.staff.commands import ActionCommand
from shiftswap.staff.units import unit_named


class Command(ActionCommand):
    help = "Add or update staff from a file of name, phone, role, access. Sends no text."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--unit", required=True)
        parser.add_argument("--sheet", default="", help="which, if several hold a staff list")

    def handle(self, *, file: Path, unit: str, sheet: str, **_: Any) -> None:
        result = import_staff(
            by=OPERATOR, unit=unit_named(unit), sheets=read_path(file), sheet=sheet
        )
        self.stdout.write(str(result))
