from dataclasses import replace
from itertools import permutations
from uuid import UUID, uuid4

import pytest
from django.db import connection
from django.test import Client
from twilio.request_validator import RequestValidator

from notifications.models import Reply
from tests.support.twilio import ACCEPT, ACCEPT_THEN_DROP


@pytest.fixture
def sms(floor, twilio, confirmation):
    floor.work()
    return twilio.sent[0]


@pytest.mark.parametrize("order", list(permutations(["queued", "sent", "delivered"])))
def test_status_never_moves_backward(twilio, sms, confirmation, status, order):
    for news in order * 2:
        assert twilio.call_back(sms, news).status_code == 204

    assert status(confirmation) == "delivered"


def test_a_late_sent_does_not_hide_a_failure(twilio, sms, confirmation, status):
    twilio.call_back(sms, "undelivered", 30006)
    twilio.call_back(sms, "sent")

    assert status(confirmation) == "failed"


@pytest.mark.parametrize("answer", [ACCEPT, ACCEPT_THEN_DROP])
def test_a_callback_may_come_before_the_call_returns(committed_floor, twilio, request, answer):
    confirmation = request.getfixturevalue("confirmation")

    def call_back_early(sms):
        twilio.call_back(sms, "delivered")
        connection.close()

    twilio.will(replace(answer, meanwhile=call_back_early))
    committed_floor.work()

    confirmation.refresh_from_db()
    assert confirmation.status == "delivered"


def test_a_passing_failure_reported_later_is_retried_once_per_failure(floor, twilio, sms):
    twilio.call_back(sms, "failed", 30001)
    twilio.call_back(sms, "failed", 30001)

    floor.wait(minutes=5)

    assert len(twilio.sent) == 2


def test_a_status_whose_callback_never_came_is_fetched(floor, sms, confirmation, status):
    sms.status, sms.error_code = "undelivered", 30003
    floor.wait(minutes=1)

    floor.work("poll_statuses")

    assert status(confirmation) == "failed"


def test_polling_survives_twilio_being_down(floor, twilio, sms, confirmation, status):
    sms.status = "delivered"
    twilio.stop()
    floor.wait(minutes=1)
    floor.work("poll_statuses", "poll_replies", "settle_unknown_texts")
    twilio.start()

    floor.wait(minutes=1)
    floor.work("poll_statuses")

    assert status(confirmation) == "delivered"


def test_news_of_an_attempt_that_we_never_made_is_ignored(floor, twilio):
    fields = {"MessageSid": "SM1", "MessageStatus": "sent"}

    assert twilio.webhook(f"http://testserver/sms/status/{uuid4()}/", fields).status_code == 204


@pytest.mark.parametrize("path", ["/sms/inbound/", f"/sms/status/{UUID(int=1)}/"])
@pytest.mark.parametrize("key", [None, "wrong-token", ""])
def test_an_unsigned_webhook_gets_403(floor, settings, path, key):
    if key == "":
        settings.TWILIO_AUTH_TOKEN = ""
    fields = {"MessageSid": "SM1", "From": floor.denise.phone, "Body": "STOP"}
    headers = {}
    if key is not None:
        signature = RequestValidator(key).compute_signature(f"http://testserver{path}", fields)
        headers["X-Twilio-Signature"] = signature

    assert Client().post(path, fields, headers=headers).status_code == 403
    assert not Reply.objects.exists()


def test_the_signature_is_checked_against_the_public_address(floor, twilio, settings):
    settings.PUBLIC_URL = "https://shifts.example.org"
    twilio.post = lambda url, fields, headers: Client().post(
        "/sms/inbound/", fields, headers=headers
    )
    sms = twilio.receive(floor.denise.phone, "SHIFTS")

    assert twilio.forward(sms, "http://testserver").status_code == 403
    assert twilio.forward(sms, settings.PUBLIC_URL).status_code == 200
