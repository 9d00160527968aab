from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from claims.hospital.required_sign_on import why_shut_out
from claims.planning.staff_import import BACK, CHANGE, KEEP, SAME, STAYS_OUT, import_staff
from claims.sheets.files.workbook import read_path
from claims.sheets.interview import About, Interview
from claims.staff.changes import OPERATOR
from claims.staff.formats.names import name_key
from claims.staff.people import staff_of
from claims.staff.units import unit_named
from shiftswap.management.base import ActionCommand
from shiftswap.management.flags import pair


class Command(ActionCommand):
    help = "Add or update staff from a file of name, phone, role, access. Sends no text."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--unit", required=True)
        parser.add_argument("--sheet", default="", help="which sheet, if several have a staff list")
        parser.add_argument(
            "--name",
            type=pair,
            action="append",
            default=[],
            help="'Maria Lopez=same' or =new, for a known name with another phone",
        )
        parser.add_argument("--same-people", action="store_true", help="=same for every such name")
        leavers = parser.add_mutually_exclusive_group()
        leavers.add_argument(
            "--bring-back",
            action="store_true",
            help="add back anyone in the file who has left the unit",
        )
        leavers.add_argument(
            "--keep-out",
            action="store_true",
            help="skip anyone in the file who has left the unit",
        )
        parser.add_argument(
            "--shift-roles",
            choices=[CHANGE, KEEP],
            help="for the shifts of anyone whose role changes",
        )

    def handle(self, *, file: Path, unit: str, **flags: Any) -> None:
        answers = {
            About.SHEET: flags["sheet"],
            About.LEAVER: BACK * flags["bring_back"] or STAYS_OUT * flags["keep_out"],
            About.NAME: SAME * flags["same_people"],
            About.ROLE: flags["shift_roles"],
            **{f"{About.NAME}:{name_key(name)}": who for name, who in flags["name"]},
        }
        chosen_unit = unit_named(unit)
        result = import_staff(
            by=OPERATOR, unit=chosen_unit, sheets=read_path(file), interview=Interview(answers)
        )
        self.stdout.write(str(result))
        if why := why_shut_out(*staff_of(chosen_unit)):
            self.stdout.write(why)
