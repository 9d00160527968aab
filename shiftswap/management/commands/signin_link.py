from typing import Any

from django.core.management import CommandParser

from claims.staff.access.links import issue_link
from claims.staff.changes import OPERATOR
from shiftswap.management.base import ActionCommand
from shiftswap.management.people import member_with_phone


class Command(ActionCommand):
    help = "Print a one-time sign-in link, good for 7 days, for the person with this phone."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("phone")

    def handle(self, *, phone: str, **_: Any) -> None:
        self.stdout.write(issue_link(by=OPERATOR, member=member_with_phone(phone)))
