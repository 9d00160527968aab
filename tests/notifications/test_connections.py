from django.db import connection

from notifications.channels import get_sender
from notifications.database import database_now
from tests.support.certificates import private_tls
from tests.support.floor import FRI, SUN


def test_a_connection_is_reused_in_a_burst_but_not_after_standing_idle(floor, twilio):
    floor.claim(floor.denise, floor.post(floor.maria, FRI))
    floor.work()
    assert (twilio.requests, twilio.connections) == (2, 1)

    floor.wait(minutes=1)
    floor.claim(floor.linh, floor.post(floor.maria, SUN))
    floor.work()

    assert (twilio.requests, twilio.connections) == (4, 2)


def test_a_certificate_that_is_not_trusted_means_certainly_not_sent(
    floor, twilio, confirmation, status, settings, tmp_path
):
    twilio.stop()
    twilio.start(private_tls(tmp_path))
    settings.TWILIO_API_BASE_URL = twilio.url

    floor.work()

    assert (status(confirmation), twilio.requests) == ("queued", 0)


def test_no_database_connection_is_held_while_twilio_is_asked_something(committed_floor):
    since = database_now()
    assert connection.connection is not None

    get_sender().replies(since=since)

    assert connection.connection is None
