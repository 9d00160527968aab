"""A text that has not arrived follows its reader to a new number, and reaches nobody else."""

from claims.staff.people import change_phone
from claims.staff.refusals import Code
from claims.swaps.assignments import assign_shift, cancel_shift
from claims.texting.failed_texts import resend_text
from notifications.channels.sms.twilio_codes import read_refusal
from notifications.delivery import start_attempt
from notifications.models import Message
from notifications.outcomes import record_report
from tests.claims.swaps.test_news_in_order import wait_out_the_doubt
from tests.support.refusals import refused
from tests.support.twilio import CRASH, refuse

NEW_PHONE = "+12125550199"


def test_a_text_in_doubt_goes_again_to_the_new_phone_not_the_old(floor, twilio):
    twilio.will(CRASH)
    cancel_shift(by=floor.grace, shift=floor.shift(floor.maria))
    floor.work()

    change_phone(by=floor.grace, member=floor.member(floor.maria), phone=NEW_PHONE)
    wait_out_the_doubt(floor)

    assert [sms.to for sms in twilio.sent] == [NEW_PHONE]


def test_a_failed_text_can_be_resent_once_the_number_is_corrected(floor, twilio):
    twilio.will(refuse(21211))
    cancel_shift(by=floor.grace, shift=floor.shift(floor.maria))
    floor.work()

    change_phone(by=floor.grace, member=floor.member(floor.maria), phone=NEW_PHONE)
    resend_text(by=floor.grace, unit=floor.unit, message_id=Message.objects.get().pk)

    assert "Do not come in" in floor.text(NEW_PHONE)


def test_a_text_in_flight_as_the_number_changes_is_retried_to_the_new_one(floor, twilio):
    cancel_shift(by=floor.grace, shift=floor.shift(floor.maria))
    in_flight = start_attempt(Message.objects.get().pk)

    change_phone(by=floor.grace, member=floor.member(floor.maria), phone=NEW_PHONE)
    record_report(in_flight.pk, read_refusal(http_status=503, code=None))
    floor.wait(minutes=1)

    assert [sms.to for sms in twilio.sent] == [NEW_PHONE]


def test_a_failed_text_is_not_resent_to_the_next_owner_of_a_cleared_number(floor, twilio):
    twilio.will(refuse(30003))
    cancel_shift(by=floor.grace, shift=floor.shift(floor.maria))
    floor.work()
    number = floor.maria.phone

    change_phone(by=floor.grace, member=floor.member(floor.maria), phone=None)
    change_phone(by=floor.grace, member=floor.member(floor.denise), phone=number)

    with refused(Code.CHANGED):
        resend_text(by=floor.grace, unit=floor.unit, message_id=Message.objects.get().pk)


def test_a_lost_text_does_not_follow_newer_news_that_went_to_the_old_phone(floor, twilio):
    shift = floor.shift(floor.linh)
    floor.choose(floor.linh, phone=None)
    twilio.will(CRASH)
    assign_shift(by=floor.grace, shift=shift, to=floor.maria)
    floor.work()
    cancel_shift(by=floor.grace, shift=floor.maria.shifts.get())
    assert "Do not come in" in floor.text(floor.maria)

    change_phone(by=floor.grace, member=floor.member(floor.maria), phone=NEW_PHONE)
    wait_out_the_doubt(floor)

    assert "You are not working" in floor.text(NEW_PHONE)
