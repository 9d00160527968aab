from typing import Any

from django.core.management import BaseCommand, CommandError

from claims.staff.refusals import Refusal


class ActionCommand(BaseCommand):
    """This command prints a refusal's message and exits with a nonzero status."""

    requires_system_checks = []  # checks would load the whole site, which doubles the wait

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except Refusal as refusal:
            raise CommandError(str(refusal)) from None
