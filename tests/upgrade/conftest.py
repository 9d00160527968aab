import json
import subprocess
from datetime import datetime
from pathlib import Path

import pytest
from django.db import connection

from claims.staff.models import Person, Unit
from shiftswap.demo import clock
from shiftswap.runtime.postgres import programs
from shiftswap.runtime.schema import close_connections
from tests.support.floor import Floor

DUMP = Path(__file__).with_name("9969eb2.dump")
# What that release itself showed of the dump's floor.
THEN = json.loads(DUMP.with_suffix(".json").read_text())


class ReleasedFloor(Floor):
    def gather_the_cast(self):
        clock.install()
        self.set_clock(datetime.fromisoformat(THEN["now"]))
        self.unit, self.other_unit = Unit.objects.all()
        for person in Person.objects.all():
            setattr(self, person.name.split()[0].lower(), person)


@pytest.fixture
def blank_database(django_db_setup, django_db_blocker, settings):
    """Django's connection leads to a database with no tables, under the dump's secret key."""

    def connect_to(name):
        close_connections()
        connection.settings_dict["NAME"] = name

    settings.SECRET_KEY, usual = THEN["secret_key"], connection.settings_dict["NAME"]
    with django_db_blocker.unblock():
        connection.cursor().execute("CREATE DATABASE released")
        connect_to("released")
        yield
        connect_to(usual)
        connection.cursor().execute("DROP DATABASE released WITH (FORCE)")


@pytest.fixture
def released_database(blank_database):
    """The dump, as that release left it."""
    where = connection.settings_dict
    address = f"host={where['HOST']} user={where['USER']} dbname={where['NAME']}"
    command = [programs() / "pg_restore", "--exit-on-error", "--dbname", address, DUMP]
    subprocess.run(command, check=True)
