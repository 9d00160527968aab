from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser

from claims.staff.access.setup import needs_setup, setup_link
from notifications.channels import get_sender
from shiftswap.runtime.data_folder import DEFAULT_PORT
from shiftswap.runtime.poolers import require_room_in_any_pooler
from shiftswap.runtime.serving import DEFAULT_PROCESSES, connections_needed, prepare_address, serve


class Command(BaseCommand):
    help = "Migrate the database, then run the site and a worker."
    requires_system_checks = []  # checks would load the whole site into a process that only waits

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
        parser.add_argument("--port", type=int, default=DEFAULT_PORT, help="default: %(default)s")
        parser.add_argument(
            "--processes", type=int, default=DEFAULT_PROCESSES, help="default: %(default)s"
        )
        parser.add_argument("--no-worker", action="store_true", help="run the site alone")

    def handle(self, *, host: str, port: int, processes: int, no_worker: bool, **_: Any) -> None:
        if settings.DEMO:
            raise CommandError("The demo's settings let anyone sign in. They cannot be served.")
        require_room_in_any_pooler(connections_needed(processes=processes, workers=not no_worker))
        prepare_address(host=host, port=port)
        self.stdout.write(f"ShiftSwap is at {settings.PUBLIC_URL}")
        if not get_sender().reaches_phones:
            self.stdout.write("Twilio is not set up, so the worker prints texts instead.")
        if needs_setup():
            self.stdout.write(f"Set up your first unit with this one-time link:\n{setup_link()}")
        self.stdout.flush()
        serve(host=host, port=port, processes=processes, with_worker=not no_worker)
