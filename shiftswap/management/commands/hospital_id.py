from contextlib import suppress
from typing import Any

from django.core.management import CommandParser

from claims.hospital.identity import set_hospital_id
from claims.staff.changes import OPERATOR
from claims.staff.refusals import AlreadyDone
from shiftswap.management.base import ActionCommand
from shiftswap.management.people import person_with_phone


class Command(ActionCommand):
    help = "Set the ID by which single sign-on and the directory know this person."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("phone")
        parser.add_argument("hospital_id", metavar="ID", help='"" clears it')

    def handle(self, *, phone: str, hospital_id: str, **_: Any) -> None:
        person = person_with_phone(phone)
        with suppress(AlreadyDone):
            set_hospital_id(by=OPERATOR, person=person, hospital_id=hospital_id)
        self.stdout.write(f"{person.name}'s hospital ID is now {hospital_id.strip() or 'empty'}.")
