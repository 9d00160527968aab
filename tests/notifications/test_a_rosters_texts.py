"""A roster tells a whole floor at once. Its texts wait in line, and are put right when lost."""

import re

import pytest

from claims.swaps.assignments import cancel_shift
from notifications.channels.sms.gsm import segments_in
from notifications.models import Message
from tests.claims.swaps.test_news_in_order import wait_out_the_doubt
from tests.notifications.test_seeing_it import alive, board, readiness
from tests.notifications.test_the_alarm_is_honest import keep_watch
from tests.support.floor import FRI, MON, SUN
from tests.support.twilio import CRASH, refuse

LOST = "4 West: You may have missed a text."


def publish(floor, nurses, days):
    floor.shift(floor.linh, SUN)  # a unit's first roster is news to nobody
    for nurse in nurses:
        floor.choose(nurse, last_login=floor.at(MON, "00:00"))
    rows = [f"{nurse.name},2027-03-{day:02},07:00,19:00" for nurse in nurses for day in days]
    floor.publish("\n".join(["name,date,start,end", *rows]))


@pytest.fixture
def nurses(floor, settings):
    """Twelve have a text coming, and each takes Twilio ten seconds."""
    settings.SMS_PER_SECOND = 0.1
    nurses = [floor.hire(f"Nurse {letter * 5}") for letter in "abcdefghijkl"]
    publish(floor, nurses, [3])
    return nurses


def test_they_wait_their_turn_with_no_alarm_and_a_confirmation_leads(floor, twilio, nurses):
    floor.wait(seconds=55)
    alive()
    assert (len(twilio.sent), readiness()) == (6, (200, "ok"))
    assert "6 texts are waiting" in board(floor)
    assert "Text not sent yet" not in board(floor)

    floor.claim(floor.denise, floor.vacancy(FRI))
    assert "Confirmed" in floor.text(floor.denise)

    floor.wait(seconds=80)
    assert [len(floor.texts(nurse)) for nurse in nurses] == [1] * 12


def test_a_nurses_confirmation_releases_their_schedule_text_ahead_of_it(floor, twilio, nurses):
    floor.claim(nurses[-1], floor.vacancy(FRI))

    floor.wait(seconds=1)

    roster, confirmation = floor.texts(nurses[-1])
    assert ("Your schedule changed" in roster, "Confirmed" in confirmation) == (True, True)
    floor.wait(seconds=54)
    assert len(twilio.sent) == 6  # both used up their share


@pytest.mark.logs_errors
def test_they_are_still_paced_after_an_outage(floor, twilio, nurses):
    twilio.auth_token = "rotated"
    assert not keep_watch(floor, 30)
    assert board(floor).count("Text not sent yet") == 12

    twilio.auth_token = "test-token"
    keep_watch(floor, 45)

    assert 1 < len(twilio.sent) < 7


def test_with_no_worker_the_board_says_whom_to_phone(floor, nurses):
    floor.set_clock(floor.at(MON, "09:01"))

    assert board(floor).count("Text not sent yet") == 12


@pytest.mark.parametrize("trouble", [CRASH, refuse(30003)])
def test_a_lost_text_that_newer_news_has_passed_is_restated(floor, twilio, trouble):
    twilio.will(trouble)
    publish(floor, [floor.maria], [3, 5, 6])
    floor.work()
    cancel_shift(by=floor.grace, shift=floor.maria.shifts.get(starts_at=floor.at(FRI, "07:00")))

    wait_out_the_doubt(floor)

    assert floor.texts(floor.maria)[1:] == [
        f"{LOST} From Wed Mar 3 7a to Sat Mar 6 7p you work here only "
        "Wed Mar 3 7a-7p; Sat Mar 6 7a-7p. See http://testserver/mine/"
    ]
    assert not re.search("may not have arrived|Text failed", board(floor))


@pytest.mark.parametrize("from_the_first_release", [False, True])
def test_a_long_restatement_lists_as_much_as_fits(floor, twilio, from_the_first_release):
    twilio.will(CRASH)
    publish(floor, [floor.maria], range(10, 26, 2))
    floor.work()
    if from_the_first_release:
        Message.objects.update(hours=None)
    cancel_shift(by=floor.grace, shift=floor.maria.shifts.earliest("starts_at"))

    wait_out_the_doubt(floor)

    _, afresh = floor.texts(floor.maria)
    assert "here only Fri Mar 12 7a-7p; " in afresh
    assert "Tue Mar 16 7a-7p; and 4 more. See" in afresh
    assert segments_in(afresh) <= 2


def test_a_lost_text_is_restated_after_news_of_other_days_too(floor, twilio):
    twilio.will(CRASH)
    publish(floor, [floor.maria], [3])
    floor.work()
    floor.claim(floor.maria, floor.vacancy(FRI))

    wait_out_the_doubt(floor)

    assert floor.texts(floor.maria)[1:] == [
        f"{LOST} Here is your current schedule. You work Wed Mar 3 7a-7p."
    ]
