from typing import Any

from django.core.management import CommandParser

from claims.staff.changes import OPERATOR
from claims.staff.links import issue_link
from claims.staff.models import Membership
from claims.staff.refusals import Code, Refusal
from shiftswap.management.base import ActionCommand
from shiftswap.web.signin.codes import find_phone


class Command(ActionCommand):
    help = "Print a one-time sign-in link, good for 7 days, for the person with this phone."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("phone")

    def handle(self, *, phone: str, **_: Any) -> None:
        member = Membership.objects.current().filter(person__phone=find_phone(phone)).first()
        if member is None:
            raise Refusal(Code.NOT_ON_STAFF, f"Nobody on any unit's staff has the number {phone}.")
        self.stdout.write(issue_link(by=OPERATOR, member=member))
