from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from shiftswap.management.base import ActionCommand
from shiftswap.runtime.backups import back_up


class Command(ActionCommand):
    help = "Write the whole database to a file. The site can keep running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")

    def handle(self, *, file: Path, **_: Any) -> None:
        try:
            back_up(file.absolute())
        except OSError as error:
            raise CommandError(f"{file} cannot be written: {error.strerror}.") from None
        self.stdout.write(f"Backed up to {file}.")
