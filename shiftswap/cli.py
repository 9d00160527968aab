"""`shiftswap X` and `python manage.py X` prepare the database, then run a Django command."""

import gc
import getpass
import io
import os
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import django
import truststore
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands
from django.db import NotSupportedError, OperationalError, ProgrammingError
from psycopg.errors import InsufficientPrivilege

from notifications.trace import this_process, tracing
from shiftswap.runtime.postgres import PrivateDatabase
from shiftswap.runtime.schema import bring_up_to_date, close_connections, require_database
from shiftswap.runtime.tuning import collect_garbage_rarely, on_a_roomy_stack

COMMANDS_WITHOUT_DATABASE = {"check", "collectstatic", "diffsettings", "help", "version"}
# These commands use the database as they find it, or wait for it and migrate it themselves.
COMMANDS_WITHOUT_AUTO_MIGRATION = {"doctor", "migrate", "restore", "backup", "worker"}
VERBOSE_COMMANDS = {"serve", "worker", "send_summary"}


def main() -> None:
    collect_garbage_rarely()
    on_a_roomy_stack(_run_command)


def _run_command() -> None:
    truststore.inject_into_ssl()  # a hospital's own servers often have a private certificate
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # any name must print in any locale
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    command = sys.argv[1] if len(sys.argv) > 1 else "help"
    asks_for_help = command.startswith("-") or bool({"-h", "--help"} & set(sys.argv))
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "shiftswap.settings")
    if command not in VERBOSE_COMMANDS:  # other commands report to the person who ran them
        os.environ.setdefault("SHIFTSWAP_LOG_LEVEL", "WARNING")
    # Exit cleanly on `kill`, as on Ctrl-C, so that the private database is released.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with ExitStack() as stack:
            if command == "demo":
                stack.enter_context(_demo_environment())
            _read_settings()
            if command in get_commands().keys() - COMMANDS_WITHOUT_DATABASE and not asks_for_help:
                stack.enter_context(_database_for(command))
            stack.enter_context(
                tracing(f"command {command} by {_os_user_name()} on {this_process()}")
            )
            execute_from_command_line(["shiftswap", *sys.argv[1:]])
    except ImproperlyConfigured as error:
        sys.exit(f"ShiftSwap cannot start. {error}")
    except OperationalError as error:
        sys.exit(f"ShiftSwap cannot reach its database. {error}")
    except ProgrammingError as error:
        if not isinstance(error.__cause__, InsufficientPrivilege):
            raise
        sys.exit(f"ShiftSwap's database user lacks a privilege that it needs: {error}")
    except NotSupportedError as error:
        if "btree_gist" not in str(error):
            raise
        sys.exit(
            "ShiftSwap needs PostgreSQL's btree_gist extension, and this server refuses it. "
            f"On Azure, add it to the server parameter azure.extensions.\n{error}"
        )
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    finally:
        gc.freeze()  # otherwise Python scans every object once more as it exits


def _read_settings() -> None:
    try:
        django.setup()
    except ValueError as error:
        raise ImproperlyConfigured(
            f"A setting cannot be read: {error.__cause__ or error}"
        ) from None


@contextmanager
def _database_for(command: str) -> Iterator[None]:
    with ExitStack() as stack:
        if settings.PRIVATE_DATABASE:
            stack.enter_context(PrivateDatabase(settings.DATA_DIR).in_use())
        stack.callback(close_connections)
        is_own_command = get_commands()[command] == "shiftswap"
        if is_own_command and command != "worker":
            require_database()
        if is_own_command and command not in COMMANDS_WITHOUT_AUTO_MIGRATION:
            bring_up_to_date()
        yield


@contextmanager
def _demo_environment() -> Iterator[None]:
    """Set up a temporary installation that ignores all of the real settings."""
    for name in list(os.environ):
        if name.startswith(("SHIFTSWAP_", "TWILIO_", "DATABASE_URL")):
            del os.environ[name]
    with tempfile.TemporaryDirectory(prefix="shiftswap-demo-") as folder:
        os.environ["SHIFTSWAP_DATA_DIR"] = folder
        os.environ["SHIFTSWAP_LOG_LEVEL"] = "WARNING"
        os.environ["DJANGO_SETTINGS_MODULE"] = "shiftswap.demo.settings"
        yield


def _os_user_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container may run under a user ID that has no name
        return f"user {os.getuid()}"
