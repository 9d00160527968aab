from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from claims.planning.staff_import import import_staff
from claims.sheets.workbook import read_path
from claims.staff.changes import OPERATOR
from claims.staff.units import unit_named
from shiftswap.management.base import ActionCommand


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
