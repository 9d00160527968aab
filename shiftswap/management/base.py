from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from claims.staff.refusals import Refusal
from shiftswap.management.flags import decoded


class ActionCommand(BaseCommand):
    """This command prints a refusal's message and exits with a nonzero status."""

    requires_system_checks = []  # checks would load the whole site, which doubles the wait

    def create_parser(self, prog_name: str, subcommand: str, **options: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **options)
        parser.register("type", None, decoded)  # This applies to every argument with no type.
        return parser

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except Refusal as refusal:
            raise CommandError(str(refusal)) from None
