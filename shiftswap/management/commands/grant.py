from typing import Any

from django.core.management import CommandParser

from claims.hospital.connections import connections_left_by
from claims.hospital.required_sign_on import why_shut_out
from claims.staff.access.hospital_wide import LEVELS, grant
from claims.staff.changes import OPERATOR
from claims.staff.refusals import AlreadyDone
from shiftswap.management.base import ActionCommand
from shiftswap.management.people import member_with_phone


class Command(ActionCommand):
    help = "Give the person with this phone access to every unit, or take it away."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("phone")
        parser.add_argument("level", choices=LEVELS)

    def handle(self, *, phone: str, level: str, **_: Any) -> None:
        person = member_with_phone(phone).person
        try:
            grant(by=OPERATOR, person=person, level=level)
            self.stdout.write(f"{person.name}'s hospital-wide access is now {level}.")
            person.refresh_from_db()
            for warning in filter(None, [why_shut_out(person), connections_left_by(person)]):
                self.stdout.write(warning)
        except AlreadyDone as already:
            self.stdout.write(str(already))
