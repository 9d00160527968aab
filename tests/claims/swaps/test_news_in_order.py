"""The last text on her phone is the true one, and it is on the phone that she has now."""

import pytest

from claims.staff.failed_texts import resend_text
from claims.staff.people import change_phone
from claims.swaps.assignments import cancel_shift
from notifications.models import Message
from tests.support.floor import SUN, WED
from tests.support.twilio import CRASH, refuse

NEW_PHONE = "+12125550199"


def publish_a_shift_for_maria(floor):
    floor.browser(floor.maria)  # she has joined
    floor.shift(floor.linh, SUN)
    floor.publish("name,date,start,end\nMaria Lopez,2027-03-03,07:00,19:00")


def have_part_of_her_shift_taken(floor):
    floor.claim(floor.denise, floor.post(floor.maria), part=floor.span(WED, "15:00-19:00"))


def wait_out_the_doubt(floor):
    for _ in range(8):
        floor.wait(minutes=1)
        floor.work("settle_unknown_texts")


@pytest.mark.parametrize("news", [publish_a_shift_for_maria, have_part_of_her_shift_taken])
def test_a_cancellation_does_not_overtake_a_text_that_says_she_works_it(floor, twilio, news):
    twilio.stop()
    news(floor)
    floor.wait(minutes=3)
    twilio.start()

    cancel_shift(by=floor.grace, shift=floor.maria.shifts.get())
    floor.wait(minutes=2)

    assert ["Do not come in" in text for text in floor.texts(floor.maria)] == [False, True]


def test_nor_is_such_a_text_sent_again_after_it(floor, twilio):
    twilio.will(CRASH)
    publish_a_shift_for_maria(floor)
    floor.work()

    cancel_shift(by=floor.grace, shift=floor.maria.shifts.get())
    wait_out_the_doubt(floor)

    assert "Do not come in" in floor.text(floor.maria)


def test_a_text_in_doubt_goes_again_to_her_new_phone_not_her_old(floor, twilio):
    twilio.will(CRASH)
    cancel_shift(by=floor.grace, shift=floor.shift(floor.maria))
    floor.work()

    change_phone(by=floor.grace, member=floor.member(floor.maria), phone=NEW_PHONE)
    wait_out_the_doubt(floor)

    assert [sms.to for sms in twilio.sent] == [NEW_PHONE]


def test_a_failed_text_can_be_resent_once_her_number_is_corrected(floor, twilio):
    twilio.will(refuse(21211))
    cancel_shift(by=floor.grace, shift=floor.shift(floor.maria))
    floor.work()

    change_phone(by=floor.grace, member=floor.member(floor.maria), phone=NEW_PHONE)
    resend_text(by=floor.grace, unit=floor.unit, message_id=Message.objects.get().pk)

    assert "Do not come in" in floor.text(NEW_PHONE)
