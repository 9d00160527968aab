from typing import Any

from django.core.management import CommandParser

from claims.hospital.webhooks import add_webhook
from claims.staff.changes import OPERATOR
from claims.staff.units import unit_named
from shiftswap.management.base import ActionCommand


class Command(ActionCommand):
    help = "Send every shift change to this address, and print the secret that signs them."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("url")
        parser.add_argument("--unit", action="append", default=[], help="default: every unit")

    def handle(self, *, url: str, unit: list[str], **_: Any) -> None:
        units = [unit_named(unit_name) for unit_name in unit]
        self.stdout.write(add_webhook(by=OPERATOR, url=url, units=units))
