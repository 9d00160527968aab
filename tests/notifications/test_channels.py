"""With a second channel beside SMS, trouble on one does not affect the other."""

from datetime import timedelta

import pytest

from notifications.carrier.flow import blockage
from notifications.channels.base import Report, Sender, Trouble
from notifications.database import database_now
from notifications.models import Hold
from notifications.outbox import Text, queue_texts
from notifications.queue.presence import check_in
from notifications.terms import Importance, Progress


class Pager(Sender):
    def send(self, *, recipient, body, useful_for, callback):
        if Pager.is_unpaid:
            return Report(Progress.FAILED, None, "The pager bill is unpaid", Trouble.ACCOUNT)
        Pager.pages.append((recipient, body))
        return Report(Progress.DELIVERED)


@pytest.fixture
def page(floor, settings):
    settings.SENDERS = settings.SENDERS | {"pager": f"{__name__}.Pager"}
    Pager.is_unpaid, Pager.pages = False, []

    def send_a_page():
        now = database_now()
        terms = {"kind": "page", "importance": Importance.ESSENTIAL, "scope": floor.unit.scope}
        text = Text(
            key="page",
            channel="pager",
            recipient="pager 7",
            body="Call 4 West ☎",
            expires_at=now + timedelta(hours=1),
            **terms,
        )
        queue_texts([text], cause="A test.", now=now)
        floor.work()
        check_in()

    return send_a_page


def test_a_hold_on_sms_does_not_delay_another_channel(floor, twilio, confirmation, page):
    twilio.auth_token = "rotated"
    floor.work()

    page()

    assert Pager.pages == [("pager 7", "Call 4 West ☎")]
    assert Hold.objects.get().channel == "sms"
    assert "on hold" in blockage(database_now())


def test_a_hold_on_another_channel_delays_no_text_and_ends_by_its_own_probe(floor, page):
    Pager.is_unpaid = True
    page()

    floor.claim(floor.denise, floor.post(floor.maria))

    assert "Confirmed" in floor.text(floor.denise)
    assert blockage(database_now()) == ""
    assert "The pager bill is unpaid" in Hold.objects.get(channel="pager", in_force=True).reason

    Pager.is_unpaid = False
    floor.wait(seconds=15)
    floor.work("sweep")
    assert (len(Pager.pages), Hold.objects.count()) == (1, 0)
