import pytest

from claims.swaps.assignments import cancel_shift
from notifications.models import Hold, Message
from tests.support.floor import FRI, THU, WED


def keep_watch(floor, minutes):
    for _ in range(minutes * 12):
        floor.wait(seconds=5)
        floor.work("sweep", "ask_silent_carriers")


def test_bad_credentials_hold_every_text_until_they_are_fixed(floor, twilio):
    twilio.auth_token = "rotated"
    for day in (WED, THU, FRI):
        floor.claim(floor.denise, floor.post(floor.maria, day))

    keep_watch(floor, minutes=3)

    assert set(Message.objects.values_list("status", flat=True)) == {"queued"}
    assert twilio.requests <= 12  # probes, not six texts retrying
    assert "rejects the account SID or auth token" in Hold.objects.get().reason

    twilio.auth_token = "test-token"
    keep_watch(floor, minutes=2)

    assert not Hold.objects.exists()
    assert (len(floor.texts(floor.denise)), len(floor.texts(floor.maria))) == (3, 3)


def test_an_unregistered_sender_is_not_trusted_again_until_a_text_gets_through(
    floor, twilio, confirmation, status
):
    floor.work()
    twilio.call_back(twilio.sent[0], "undelivered", 30034)
    assert status(confirmation) == "queued"

    keep_watch(floor, minutes=1)
    assert Hold.objects.exists()

    twilio.call_back(twilio.sent[1], "delivered")
    assert not Hold.objects.exists()


def test_a_hold_with_nothing_left_to_send_ends_when_the_credentials_work(
    floor, twilio, confirmation
):
    twilio.auth_token = "rotated"
    floor.work()
    floor.set_clock(confirmation.expires_at)
    floor.work("sweep", "sweep")
    assert Hold.objects.exists()

    twilio.auth_token = "test-token"
    keep_watch(floor, minutes=3)

    assert not Hold.objects.exists()


def test_a_hold_with_nothing_left_to_send_asks_twilio_only_now_and_then(
    floor, twilio, confirmation
):
    twilio.auth_token = "rotated"
    floor.work()
    floor.set_clock(confirmation.expires_at)

    keep_watch(floor, minutes=3)

    assert twilio.lookups == 3


def test_from_its_first_moment_a_hold_shows_whom_to_phone_and_that_no_code_will_come(floor, twilio):
    twilio.auth_token = "rotated"
    floor.claim(floor.denise, floor.post(floor.maria))
    floor.work()

    assert floor.browser(floor.grace).read("/board/").count("Text not sent yet") == 2
    assert "Texts are delayed" in floor.browser().tap("/signin/", {"phone": floor.linh.phone})


@pytest.mark.parametrize("code", [30023, 30027])
def test_t_mobiles_daily_cap_fails_its_own_texts_and_holds_no_others(floor, twilio, code):
    capped = [floor.maria, floor.denise, floor.keisha]
    twilio.over_t_mobiles_cap = {person.phone: code for person in capped}
    for person in [*capped, floor.linh]:
        cancel_shift(by=floor.grace, shift=floor.shift(person))
        floor.work()
        twilio.hear_from_the_carriers()

    assert not Hold.objects.exists()
    assert Message.objects.get(recipient=floor.linh.phone).status == "delivered"
    assert floor.browser(floor.grace).read("/board/").count("T-Mobile's daily limit") == 3
