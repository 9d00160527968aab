from typing import Any

from django.core.management import CommandParser

from claims.signup.periods import open_signup
from claims.staff.changes import OPERATOR
from claims.staff.units import unit_named
from shiftswap.management.base import ActionCommand
from shiftswap.management.flags import read_date


class Command(ActionCommand):
    help = "Open self-scheduling to all of a unit's staff at once."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--unit", required=True)
        parser.add_argument("--from", dest="first", metavar="DATE", required=True)
        parser.add_argument("--to", dest="last", metavar="DATE", required=True)

    def handle(self, *, unit: str, first: str, last: str, **_: Any) -> None:
        chosen = unit_named(unit)
        signup = open_signup(by=OPERATOR, unit=chosen, first=read_date(first), last=read_date(last))
        closes = chosen.clock.moment(signup.closes_at)
        self.stdout.write(f"Sign-up for {signup} is open on {chosen.name} until {closes}.")
