"""A call-off is answered, or its nurse is told to phone, whatever else fails (P17)."""

from datetime import timedelta

import pytest

from claims.staff.models import SignOnRequired
from claims.swaps.absences.call_offs import call_off
from notifications.models import Worker
from tests.claims.absences.steps import DESK, PHONE_NOW, accept, board
from tests.support.twilio import ACCEPT, UNAVAILABLE, refuse


def test_after_ten_minutes_everyone_is_alerted_and_the_nurse_is_told_to_phone(floor, waiting):
    supervisor, administrator = floor.supervisor(), floor.supervisor("Ada Admin", "admin")
    floor.wait(minutes=9, seconds=59)
    assert floor.texts(floor.maria) == floor.texts(floor.pat) == floor.texts(supervisor) == []

    floor.wait(hours=1)

    assert floor.text(floor.maria) == (
        f"4 West: Nobody has answered your call-off for Tue Mar 2 7a-7p. {PHONE_NOW} You are not "
        "off until a charge nurse accepts."
    )
    for person in floor.grace, floor.pat, supervisor, administrator:
        assert "Needs an answer: Maria Lopez can't work" in floor.text(person)
    assert floor.texts(floor.outsider) == []
    assert "1 call-off waiting" in floor.browser(supervisor).read("/house/")

    floor.reply(supervisor, f"APPROVE {waiting.number}")

    assert "accepted your call-off" in floor.text(floor.maria)
    assert "Sam Super accepted Maria Lopez's call-off" in floor.text(floor.pat)


def test_the_pages_say_to_phone_after_ten_minutes_though_no_timer_ran(floor, waiting):
    floor.set_clock(waiting.made_at + timedelta(minutes=10))

    assert PHONE_NOW in floor.browser(floor.maria).read("/mine/")
    assert "Nobody has answered" in floor.browser(floor.maria).read(f"/call-offs/{waiting.pk}/")


def test_with_no_worker_the_nurse_is_told_to_phone_at_once_and_the_call_off_is_kept(floor, marias):
    Worker.objects.all().delete()

    page = floor.browser(floor.maria).tap(f"/shifts/{marias.pk}/call-off/")

    assert f"Call {DESK} now The charge nurse may not get our text." in page
    assert "can't come in" in board(floor)
    assert PHONE_NOW in floor.text(floor.maria)
    assert "APPROVE" in floor.text(floor.grace)


@pytest.mark.parametrize("trouble", ["no phone", "STOP"])
def test_if_the_charge_nurse_cannot_be_reached_the_others_are_asked_at_once(floor, marias, trouble):
    if trouble == "STOP":
        floor.reply(floor.grace, "STOP")
    else:
        floor.choose(floor.grace, phone=None)

    floor.reply(floor.maria, "SICK")

    assert PHONE_NOW in floor.text(floor.maria)
    assert "APPROVE" in floor.text(floor.pat)


def test_if_the_alert_is_refused_the_nurse_is_told_within_half_a_minute(floor, marias):
    floor.twilio.will(refuse(21614))
    floor.reply(floor.maria, "SICK")
    floor.clear_texts()

    floor.wait(seconds=30)

    assert PHONE_NOW in floor.text(floor.maria)
    assert "APPROVE" in floor.text(floor.pat)


@pytest.mark.logs_errors
def test_with_twilio_down_the_page_says_to_phone_and_no_stale_text_follows(floor, marias):
    floor.twilio.otherwise = lambda: UNAVAILABLE
    request = call_off(by=floor.maria, shift=marias)
    floor.wait(seconds=30)
    assert PHONE_NOW in floor.browser(floor.maria).read("/mine/")

    accept(floor, request)
    floor.twilio.otherwise = lambda: ACCEPT
    for _ in range(3):
        floor.wait(minutes=1), floor.work("sweep")

    assert "accepted your call-off" in floor.text(floor.maria)
    assert not [text for text in floor.texts(floor.grace) if "APPROVE" in text]


def test_a_call_off_whose_webhook_was_lost_is_still_used(floor, marias):
    floor.twilio.receive(floor.maria.phone, "SICK")
    floor.wait(minutes=45)

    floor.work("poll_replies")

    assert "APPROVE" in floor.text(floor.grace)
    assert PHONE_NOW in floor.text(floor.maria)


def test_with_single_sign_on_required_the_alert_links_to_the_board(floor, marias):
    SignOnRequired.objects.create()
    request = call_off(by=floor.maria, shift=marias)
    assert floor.text(floor.grace).endswith(floor.url("board/"))

    floor.reply(floor.grace, f"APPROVE {request.number}")

    assert floor.holder(marias) == floor.maria
