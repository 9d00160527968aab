from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from claims.publishing.importing import import_roster
from shiftswap.roster.reading.table import read_path
from shiftswap.staff.changes import OPERATOR
from shiftswap.staff.commands import ActionCommand
from shiftswap.staff.units import unit_named


class Command(ActionCommand):
    help = "Add shifts from a file of name, date, start, end and optionally role."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--unit", required=True)
        parser.add_argument("--dry-run", action="store_true", help="report, and change nothing")
        parser.add_argument("--add-people", action="store_true", help="add names that are new")

    def handle(self, *, file: Path, unit: str, dry_run: bool, add_people: bool, **_: Any) -> None:
        result = import_roster(
            by=OPERATOR,
            unit=unit_named(unit),
            text=read_path(file),
            add_people=add_people,
            dry_run=dry_run,
        )
        self.stdout.write(f"{result}{' Dry run: nothing was changed.' if dry_run else ''}")
