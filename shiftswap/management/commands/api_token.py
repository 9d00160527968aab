from typing import Any

from django.core.management import CommandParser

from claims.hospital.tokens import make_token
from claims.staff.changes import OPERATOR
from claims.staff.units import unit_named
from shiftswap.management.base import ActionCommand


class Command(ActionCommand):
    help = "Print a new bearer token for the API, SCIM and metrics. It cannot be shown again."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", help="what it is for")
        parser.add_argument("--unit", action="append", default=[], help="default: every unit")
        parser.add_argument("--write", action="store_true", help="allow changes")

    def handle(self, *, name: str, unit: list[str], write: bool, **_: Any) -> None:
        units = [unit_named(unit_name) for unit_name in unit]
        self.stdout.write(make_token(by=OPERATOR, name=name, units=units, can_write=write))
