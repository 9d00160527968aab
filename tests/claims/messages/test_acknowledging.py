"""A message stays pinned until it is acknowledged, withdrawn or expired."""

import pytest

from claims.messages.actions import remind
from claims.messages.models import StaffMessage
from claims.staff.access.lockouts import lock_out_for_now
from claims.staff.changes import OPERATOR
from claims.staff.refusals import Code
from claims.swaps.people.leavers import deactivate
from claims.swaps.people.merging import merge_people
from tests.claims.messages.steps import SNOW, is_pinned, send, status
from tests.support.floor import FRI, MON, NIGHT, TUE
from tests.support.refusals import refused

pytestmark = pytest.mark.usefixtures("staffed_floor")


@pytest.mark.parametrize("how", ["tap", "OK", "ok thanks!", "Got it", "👍", "tapback"])
def test_it_stays_pinned_until_its_reader_acknowledges_it(floor, how):
    message = send(floor)
    floor.wait(minutes=1)
    text = floor.text(floor.maria)
    assert is_pinned(floor, floor.maria)

    for _ in range(2):
        if how == "tap":
            floor.browser(floor.maria).tap(f"/messages/{message.pk}/got-it/")
        else:
            floor.reply(floor.maria, f"Liked “{text}”" if how == "tapback" else how)

    assert not is_pinned(floor, floor.maria)
    assert is_pinned(floor, floor.denise)
    assert floor.texts(floor.maria) == []
    waiting, _, acknowledged = status(floor, message).partition("Who got it")
    assert "1 of 5 got it" in waiting
    assert "Maria" not in waiting
    assert "Maria" in acknowledged


def test_ok_acknowledges_only_what_has_been_texted_and_never_passes_for_a_claim(floor):
    send(floor)
    floor.wait(minutes=1)
    floor.choose(floor.maria, wants_offers=True)
    floor.vacancy(FRI)
    floor.wait_until(floor.at(MON, "23:00"))
    send(floor, "Sent overnight")
    floor.clear_texts()

    floor.reply(floor.maria, "OK")

    assert "To claim a shift" in floor.text(floor.maria)
    assert not is_pinned(floor, floor.maria)
    assert is_pinned(floor, floor.maria, "Sent overnight")


@pytest.mark.parametrize("body", ["Yes", "Sorry, can't make it tomorrow"])
def test_an_answer_to_a_message_goes_to_the_board_and_is_no_call_off(floor, body):
    shift = floor.shift(floor.maria, MON, NIGHT)
    send(floor, "Can anyone come to tomorrow's meeting?")
    floor.wait(minutes=1), floor.clear_texts()

    floor.reply(floor.maria, body)

    assert "We passed your text" in floor.text(floor.maria)
    assert f"Mon Mar 1 7p – Tue 7a {body}" in floor.browser(floor.grace).read("/board/")
    assert not shift.holder.call_offs.exists()


def test_one_reminder_goes_to_those_who_have_not_acknowledged(floor):
    message = send(floor)
    floor.wait(minutes=1), floor.clear_texts()
    floor.reply(floor.maria, "OK")

    assert remind(by=floor.grace, message=message) == 4

    with refused(Code.ALREADY_DONE):
        remind(by=floor.pat, message=message)
    floor.wait(minutes=1)
    assert floor.text(floor.denise).startswith("4 West: Reminder from Grace Kim")
    assert floor.texts(floor.maria) == []


def test_the_sender_sees_who_has_left_and_who_is_locked_out_since_it_was_sent(floor):
    floor.also_works_on(floor.other_unit, floor.linh)
    message = send(floor)

    for leaver in (floor.maria, floor.linh):
        deactivate(by=floor.pat, member=floor.member(leaver))
    lock_out_for_now(by=OPERATOR, person=floor.denise)

    page = status(floor, message)
    assert "Maria Lopez No longer on the staff" in page
    assert "Linh Nguyễn No longer on the staff" in page
    assert "Denise Carter Locked out" in page


@pytest.mark.parametrize("ending", ["withdrawn", "acknowledged", "left"])
def test_a_text_that_waits_overnight_is_dropped_once_it_is_no_longer_pinned(floor, ending):
    floor.also_works_on(floor.other_unit, floor.maria)
    floor.set_clock(floor.at(TUE, "02:00"))
    message = send(floor)
    floor.wait(minutes=1)

    if ending == "withdrawn":
        floor.browser(floor.grace).tap(floor.url(f"messages/{message.pk}/withdraw/"))
    elif ending == "left":
        deactivate(by=floor.pat, member=floor.member(floor.maria))
    else:
        floor.browser(floor.maria).tap(f"/messages/{message.pk}/got-it/")

    floor.wait(hours=6)
    assert floor.texts(floor.maria) == []
    assert not is_pinned(floor, floor.maria)
    assert len(floor.texts(floor.denise)) == (ending != "withdrawn")


def test_it_expires_and_is_later_deleted(floor):
    message = send(floor, days=3)
    floor.wait(days=2, hours=23)
    assert is_pinned(floor, floor.maria)

    floor.wait(hours=1)

    assert not is_pinned(floor, floor.maria)
    with refused(Code.TOO_LATE):
        remind(by=floor.grace, message=message)
    floor.wait(days=91), floor.work("prune_messages")
    assert not StaffMessage.objects.exists()


def test_a_merged_person_acknowledges_once(floor):
    second = floor.hire("Maria L")
    message = send(floor)
    merge_people(by=floor.pat, kept=floor.maria, absorbed=second)
    assert floor.browser(floor.maria).read("/").count(SNOW) == 1

    floor.browser(floor.maria).tap(f"/messages/{message.pk}/got-it/")

    assert "1 of 5 got it" in status(floor, message)
