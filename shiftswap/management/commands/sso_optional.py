from typing import Any

from claims.hospital.required_sign_on import stop_requiring_sign_on
from claims.staff.changes import OPERATOR
from claims.staff.refusals import AlreadyDone
from shiftswap.management.base import ActionCommand


class Command(ActionCommand):
    help = "Stop requiring single sign-on, so that codes and links work for everyone again."

    def handle(self, **_: Any) -> None:
        try:
            stop_requiring_sign_on(by=OPERATOR)
            self.stdout.write("Single sign-on is now optional.")
        except AlreadyDone as already:
            self.stdout.write(str(already))
