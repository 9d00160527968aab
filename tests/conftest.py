import logging
import subprocess
from functools import partial
from types import SimpleNamespace

import pytest
from django.conf import settings as django_settings
from django.core.management.commands import flush
from django.db import connection, transaction
from django.template import Template
from django.test.utils import _TestState
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from claims.staff.changes import OPERATOR
from claims.staff.units import change_unit
from notifications.channels.sms import twilio as twilio_sender
from notifications.models import Worker
from shiftswap.demo import clock
from shiftswap.runtime.data_folder import locked
from shiftswap.runtime.postgres import PrivateDatabase
from shiftswap.runtime.schema import close_connections
from shiftswap.runtime.tuning import (
    collect_garbage_rarely,
    freeze_loaded_objects,
    lower_gil_switch_interval,
    on_a_roomy_stack,
)
from tests.support.floor import MON, open_floor
from tests.support.installation import Installation, WarmInstallation
from tests.support.provider import Provider
from tests.support.push import PushService
from tests.support.recording import Recording, arranged
from tests.support.sitemap import addresses
from tests.support.twilio import StandIn

hypothesis_settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck
)
hypothesis_settings.load_profile("seeded")
collect_garbage_rarely()


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """The slow kinds of test go first, so that a run does not end on one busy core."""
    slowest_first = ["installation", "runtime", "chromium", "site", "transactional_db"]

    def turn(item):
        fixtures_and_folder = {*item.fixturenames, item.path.parent.name}
        return [name not in fixtures_and_folder for name in slowest_first]

    items.sort(key=turn)


def pytest_itemcollected(item):
    item.setup = partial(on_a_roomy_stack, item.setup)
    item.runtest = partial(on_a_roomy_stack, item.runtest)


def pytest_collection_finish():
    freeze_loaded_objects()
    lower_gil_switch_interval()


def copy_folder(source, target):
    """With its owners, since as root the cluster belongs to the postgres account."""
    subprocess.run(["cp", "-a", f"{source}/.", target], check=True)


@pytest.fixture(scope="session")
def migrated_folder(tmp_path_factory, worker_id):
    """A data folder with its tables and no data. The first test process to need it makes it."""
    own = tmp_path_factory.getbasetemp()
    shared = own if worker_id == "master" else own.parent
    folder = shared / "migrated"
    with locked(shared / "migrated.lock"):
        if not folder.exists():
            with Installation() as installation:
                installation.run("migrate")
                copy_folder(installation.folder, folder)
    return folder


@pytest.fixture(scope="session")
def django_db_setup(migrated_folder, django_db_blocker):
    """Each test process has a private cluster, started as the product starts its own."""
    copy_folder(migrated_folder, django_settings.DATA_DIR)
    with PrivateDatabase(django_settings.DATA_DIR).in_use():
        with django_db_blocker.unblock():
            clock.install()
        yield
        with django_db_blocker.unblock():
            close_connections()


@pytest.fixture(scope="session", autouse=True)
def plain_templates(django_test_environment):
    """Django's test client would copy the context for every include, and no test reads those."""
    Template._render = _TestState.saved_data.template_render


@pytest.fixture(scope="session", autouse=True)
def plain_flushes():
    """After emptying the tables, Django would make its permissions again, which nothing uses."""
    flush.emit_post_migrate_signal = lambda *_: None


@pytest.fixture(scope="session")
def cast(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock(), transaction.atomic(), open_floor(SimpleNamespace()) as floor:
        recording = Recording(floor)
        transaction.set_rollback(True)
    return recording


@pytest.fixture(autouse=True)
def no_logged_errors(request, caplog):
    yield
    if not request.node.get_closest_marker("logs_errors"):
        errors = [line for line in caplog.get_records("call") if line.levelno >= logging.ERROR]
        assert not errors


@pytest.fixture
def twilio(settings):
    stand_in = StandIn()
    settings.TWILIO_API_BASE_URL = stand_in.url
    yield stand_in
    stand_in.stop()
    if http := vars(twilio_sender._per_thread).pop("http", None):
        http.session.close()


@pytest.fixture
def push_service():
    with PushService() as service:
        yield service


@pytest.fixture
def turn_on(floor, push_service):
    """Turns on notifications for a new device of a person's, and returns the device."""

    def for_person(person, **choices):
        device = push_service.new_device()
        device.browser = floor.browser(floor.choose(person, **choices))
        assert "Notifications are on" in device.browser.tap("/me/push/", device.subscription)
        person.refresh_from_db()
        return device

    return for_person


@pytest.fixture
def provider(settings):
    with Provider() as stand_in:
        settings.OIDC_ISSUER = stand_in.url
        settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET = "shiftswap", "test-secret"
        yield stand_in


@pytest.fixture
def floor(cast, db, twilio):
    with open_floor(twilio, cast.floor) as floor:
        yield floor


@pytest.fixture
def site(floor):
    return arranged(floor, addresses)


@pytest.fixture
def staffed_floor(floor):
    """Grace is on shift, the desk has a phone, and a worker is running however the clock moves."""
    change_unit(by=OPERATOR, unit=floor.unit, settings={"desk_phone": "+12025550100"})
    floor.unit.refresh_from_db()
    floor.shift(floor.grace, MON, "07:00-19:00")
    floor.shift(floor.grace, MON, "19:00-07:00")
    forever = floor.at(MON.replace(year=2030), "00:00")
    Worker.objects.create(name="test", started_at=forever, seen_at=forever)
    return floor


@pytest.fixture
def transactional_db(transactional_db):
    yield
    with connection.cursor() as cursor:  # Django flushes only its own models' tables
        cursor.execute("TRUNCATE pgqueuer, cache, clock.moment")


@pytest.fixture
def committed_floor(transactional_db, floor):
    """For tests in which other connections must see the floor."""
    return floor


@pytest.fixture
def empty(twilio):
    """An installation in which no command has run yet."""
    with WarmInstallation(**twilio.environment) as installation:
        yield installation


@pytest.fixture
def installation(twilio, migrated_folder):
    """One with its tables and no data. Copying a database is far quicker than making one."""
    with WarmInstallation(**twilio.environment) as installation:
        copy_folder(migrated_folder, installation.folder)
        yield installation
