from typing import Any

from django.core.management import CommandParser

from claims.staff.changes import OPERATOR
from claims.staff.units import add_unit
from shiftswap.management.base import ActionCommand


class Command(ActionCommand):
    help = "Add a unit."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--timezone", required=True, help="such as America/New_York")
        parser.add_argument("--region", default="US", help="the country of its phone numbers")

    def handle(self, *, name: str, timezone: str, region: str, **_: Any) -> None:
        unit = add_unit(by=OPERATOR, name=name, timezone=timezone, phone_region=region)
        self.stdout.write(f"Added {unit.name} ({unit.timezone}).")
