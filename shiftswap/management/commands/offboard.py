from typing import Any

from django.core.management import CommandParser

from claims.hospital.connections import connections_left_by
from claims.staff.changes import OPERATOR
from claims.staff.refusals import AlreadyDone
from claims.swaps.people.leavers import offboard
from shiftswap.management.base import ActionCommand
from shiftswap.management.people import person_with_phone


class Command(ActionCommand):
    help = "End this person's access everywhere, and post their future shifts as open shifts."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("phone")

    def handle(self, *, phone: str, **_: Any) -> None:
        person = person_with_phone(phone)
        try:
            offboard(by=OPERATOR, person=person)
            self.stdout.write(f"{person.name}'s access has ended. Any future shifts are now open.")
        except AlreadyDone as already:
            self.stdout.write(str(already))
        person.refresh_from_db()
        if warning := connections_left_by(person):
            self.stdout.write(warning)
