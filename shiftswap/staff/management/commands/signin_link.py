from typing import Any

from django.core.management import CommandParser

from shiftswap.staff.changes import OPERATOR
from shiftswap.staff.commands import ActionCommand
from shiftswap.staff.models import Membership
from shiftswap.staff.refusals import Refusal
from shiftswap.staff.signin.codes import find_phone
from shiftswap.staff.signin.links import issue_link


class Command(ActionCommand):
    help = "Print a one-time sign-in link, good for 7 days, for the person with this phone."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("phone")

    def handle(self, *, phone: str, **_: Any) -> None:
        member = Membership.objects.current().filter(person__phone=find_phone(phone)).first()
        if member is None:
            raise Refusal(f"Nobody on any unit's staff has the number {phone}.")
        self.stdout.write(issue_link(by=OPERATOR, member=member))
