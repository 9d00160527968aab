from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from claims.hospital.required_sign_on import why_shut_out
from claims.planning.staff_import import BACK, import_staff
from claims.sheets.interview import About, Interview
from claims.sheets.workbook import read_path
from claims.staff.changes import OPERATOR
from claims.staff.names import name_key
from claims.staff.people import staff_of
from claims.staff.units import unit_named
from shiftswap.management.base import ActionCommand
from shiftswap.management.flags import pair, words


class Command(ActionCommand):
    help = "Add or update staff from a file of name, phone, role, access. Sends no text."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--unit", type=words, required=True)
        parser.add_argument(
            "--sheet", type=words, default="", help="which, if several hold a staff list"
        )
        parser.add_argument(
            "--name",
            type=pair,
            action="append",
            default=[],
            help="'Maria Lopez=same' or =new, for a name with another phone and role",
        )
        parser.add_argument("--bring-back", action="store_true", help="any leavers that it names")

    def handle(self, *, file: Path, unit: str, **flags: Any) -> None:
        answers = {
            About.SHEET: flags["sheet"],
            About.LEAVER: BACK if flags["bring_back"] else "",
            **{f"{About.NAME}:{name_key(name)}": who for name, who in flags["name"]},
        }
        its_unit = unit_named(unit)
        result = import_staff(
            by=OPERATOR, unit=its_unit, sheets=read_path(file), interview=Interview(answers)
        )
        self.stdout.write(str(result))
        if why := why_shut_out(*staff_of(its_unit)):
            self.stdout.write(why)
