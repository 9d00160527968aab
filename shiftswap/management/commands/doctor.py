from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import DatabaseError

from shiftswap.runtime.doctor import CHECKS, CheckFailed, CheckWarning


class Command(BaseCommand):
    help = "Check that this installation is ready to go live, without changing or sending anything."

    def handle(self, **options: Any) -> None:
        failures = 0
        for name, check in CHECKS.items():
            try:
                self.stdout.write(f"ok    {name}: {check()}")
            except CheckWarning as risk:
                self.stdout.write(f"warn  {name}: {risk}")
            except (CheckFailed, DatabaseError) as error:
                failures += 1
                self.stdout.write(f"FAIL  {name}: {str(error).splitlines()[0]}")
        if failures:
            raise CommandError(f"{failures} of {len(CHECKS)} checks failed. Not ready to go live.")
        self.stdout.write("Ready to go live.")
