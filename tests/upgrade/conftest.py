import inspect
import json
import subprocess
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from django.core.cache import caches
from django.core.management import call_command
from django.db import connection
from django.test import override_settings
from icalendar import Calendar

from claims.staff.models import Person, Unit
from notifications.models import Restore
from notifications.queue.registry import all_jobs
from shiftswap.demo import clock
from shiftswap.runtime.postgres import programs
from shiftswap.runtime.schema import close_connections
from tests.support.floor import Floor, open_floor


class Release:
    """A release left a dump, and a JSON file of what it showed of the floor in that dump."""

    def __init__(self, commit):
        self.dump = Path(__file__).with_name(f"{commit}.dump")
        self.facts = json.loads(self.dump.with_suffix(".json").read_text())
        self.dumped_at = datetime.fromisoformat(self.facts["now"])

    def load(self):
        """Load the dump into a blank database, exactly as the release left it."""
        database = connection.settings_dict
        address = f"host={database['HOST']} user={database['USER']} dbname={database['NAME']}"
        # Loading only what is inside the schema suits every release, but skips the extension.
        connection.cursor().execute("CREATE EXTENSION btree_gist")
        options = ["--exit-on-error", "--schema=public", "--dbname", address]
        subprocess.run([programs() / "pg_restore", *options, self.dump], check=True)

    def restore(self, after=timedelta()):
        """Run `restore` this long after the dump was taken, whatever today's date is."""
        call_command("restore", self.dump)
        Restore.objects.update(at=self.dumped_at + after)

    @contextmanager
    def open_floor(self, twilio):
        """Open the floor at the moment of the dump, under the dump's secret key."""
        with (
            override_settings(SECRET_KEY=self.facts["secret_key"]),
            open_floor(twilio, ReleasedFloor) as floor,
        ):
            floor.set_clock(self.dumped_at)
            yield floor


class ReleasedFloor(Floor):
    """Each person in the dump is an attribute, under their first name."""

    def gather_the_cast(self):
        clock.install()
        caches["local"].clear()  # Its keys hold ids, which every dump reuses.
        self.unit, self.other_unit = Unit.objects.all()
        for person in Person.objects.all():
            setattr(self, person.name.split()[0].lower(), person)


@pytest.fixture
def blank_database(django_db_setup, django_db_blocker):
    """Django's connection leads to a database with no tables."""

    def connect_to(name):
        close_connections()
        connection.settings_dict["NAME"] = name

    usual = connection.settings_dict["NAME"]
    with django_db_blocker.unblock():
        connection.cursor().execute("CREATE DATABASE released")
        connect_to("released")
        yield
        connect_to(usual)
        connection.cursor().execute("DROP DATABASE released WITH (FORCE)")


def check_job_signatures(released_jobs):
    """Each job must still accept its released arguments, which are given as one spaced string."""
    for name, arguments in released_jobs.items():
        bound = inspect.signature(all_jobs()[name].run).bind(**dict.fromkeys(arguments.split()))
        assert list(bound.arguments) == arguments.split()


def calendar_entries(floor, address):
    """Return the floor shifts. The upgrade adds the on-call ones."""
    return [
        [event["uid"], event["sequence"], event.start.isoformat(), event.end.isoformat()]
        for event in Calendar.from_ical(floor.browser().get(address).content).events
        if not event.categories
    ]
