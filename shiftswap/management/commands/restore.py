import shutil
import sys
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from django.core.management import CommandError, CommandParser

from claims.roster.models import Shift
from claims.staff.models import Event, Person
from shiftswap.management.base import ActionCommand
from shiftswap.runtime.backups import restore


class Command(ActionCommand):
    help = "Load a backup into an empty installation. No text from before it is sent."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="- reads standard input")
        parser.add_argument("--replace", action="store_true", help="erase whatever is there")

    def handle(self, *, file: Path, replace: bool, **_: Any) -> None:
        name = "Standard input" if str(file) == "-" else str(file)
        try:
            with NamedTemporaryFile() as piped:
                if str(file) == "-":
                    shutil.copyfileobj(sys.stdin.buffer, piped)
                    piped.flush()
                    file = Path(piped.name)
                restore(file.absolute(), replace=replace, name=name)
        except OSError as error:
            raise CommandError(f"{name} cannot be read: {error.strerror}.") from None
        people = Person.objects.filter(merged_into=None).count()
        self.stdout.write(f"Restored {people:,} people and {Shift.objects.count():,} shifts.")
        if last := Event.objects.order_by("pk").last():
            self.stdout.write(
                f"The last change in the backup was at {last.at:%Y-%m-%d %H:%M} UTC.\n"
                "Swaps, departures and phone changes since then must be entered again.\n"
                "Everyone is signed out, and every calendar link has ended.\n"
                "`shiftswap signin_link PHONE` lets the first person back in."
            )
