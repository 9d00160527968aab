"""A push that took the place of a text is texted after all if it cannot arrive."""

import pytest

from claims.swaps.models import Offer
from notifications.models import Subscription
from tests.support.floor import FRI, TUE
from tests.support.push import WRONG_KEY_ANSWERS


@pytest.fixture
def denises_phone(floor, turn_on):
    return turn_on(floor.denise, wants_offers=True, push_in_place=True)


@pytest.mark.parametrize("status", [410, 404, 413, 503])
def test_an_offer_is_texted_once_within_a_minute(floor, denises_phone, status):
    denises_phone.status = status

    posting = floor.post(floor.maria)
    floor.wait(minutes=1)

    assert f"Reply TAKE {posting.number}" in floor.text(floor.denise)
    assert Offer.objects.get().was_sent
    assert "failed" not in floor.browser(floor.grace).read("/board/")
    assert Subscription.objects.exists() == (status not in {404, 410})
    denises_phone.status = 201
    floor.wait(hours=7)
    assert floor.texts(floor.denise) == denises_phone.shown == []


def test_a_reminder_is_texted_too(floor, denises_phone):
    floor.claim(floor.denise, floor.post(floor.maria, TUE))
    floor.clear_texts()
    denises_phone.status = 410

    floor.wait(hours=11)

    assert "Reminder" in floor.text(floor.denise)


@pytest.mark.parametrize(("phone", "tablet"), [(201, 410), (410, 201), (410, 503), (503, 410)])
def test_it_is_texted_only_if_no_device_took_it(floor, turn_on, denises_phone, phone, tablet):
    denises_phone.status, turn_on(floor.denise).status = phone, tablet

    floor.post(floor.maria)
    floor.wait(minutes=1)

    assert len(floor.texts(floor.denise)) == (201 not in {phone, tablet})


def test_an_offer_that_was_taken_meanwhile_is_not_texted(floor, denises_phone):
    denises_phone.status = 503
    posting = floor.post(floor.maria)
    floor.work()

    floor.claim(floor.linh, posting)
    floor.wait(minutes=1)

    assert floor.texts(floor.denise) == []


def test_with_no_text_to_send_the_board_shows_it(floor, turn_on):
    turn_on(floor.denise, wants_offers=True, phone=None).status = 410

    floor.post(floor.maria)
    floor.work()

    assert "Notification failed" in floor.browser(floor.grace).read("/board/")


@pytest.mark.parametrize("service", WRONG_KEY_ANSWERS)
def test_a_subscription_that_its_service_knows_by_another_key_ends(floor, denises_phone, service):
    denises_phone.server_key, denises_phone.wrong_key_answer = "old", WRONG_KEY_ANSWERS[service]

    floor.post(floor.maria, FRI)

    assert "Reply TAKE" in floor.text(floor.denise)
    assert not Subscription.objects.exists()


def test_after_our_key_changes_nothing_is_pushed_under_it(
    floor, denises_phone, push_service, settings
):
    settings.SECRET_KEY = "another key"

    floor.post(floor.maria, FRI)

    assert "Reply TAKE" in floor.text(floor.denise)
    assert (push_service.paths, Subscription.objects.count()) == ([], 0)
