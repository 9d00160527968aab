from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser, call_command

from shiftswap.runtime.data_folder import DEFAULT_PORT
from shiftswap.runtime.serving import prepare_address, serve

HOST = "127.0.0.1"


class Command(BaseCommand):
    help = "Run a made-up hospital with on-screen phones, in a database of its own."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=DEFAULT_PORT, help="default: %(default)s")

    def handle(self, *, port: int, **_: Any) -> None:
        if not settings.DEMO:
            raise CommandError("Run this as `shiftswap demo`, which gives it its own database.")
        from shiftswap.demo.seed import seed  # the demo's models need the demo's settings

        prepare_address(host=HOST, port=port)
        self.stdout.write("Setting up a made-up hospital. This takes about a minute.")
        self.stdout.flush()
        call_command("migrate", run_syncdb=True, verbosity=0)
        seed()
        self.stdout.write(f"The demo floor is at {settings.PUBLIC_URL}  (Ctrl-C stops it)")
        self.stdout.flush()
        serve(host=HOST, port=port, processes=1, with_worker=True)
