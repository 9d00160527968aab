"""A call-off stays true while its shift is split, claimed, floated or canceled."""

from types import SimpleNamespace

import pytest

from claims.floating.float_list import floaters
from claims.floating.floats import float_nurse
from claims.floating.send_home_list import whom_to_send_home
from claims.staff.changes import OPERATOR
from claims.staff.models import Access
from claims.staff.refusals import Code
from claims.staff.units import change_unit
from claims.swaps.absences.call_offs import call_off, withdraw_call_off
from claims.swaps.absences.sick_calls import record_sick_call
from claims.swaps.assignments import cancel_shift
from claims.swaps.models import CallOff, Posting
from claims.swaps.people.merging import merge_people
from claims.swaps.people.orientation import set_orientation
from claims.swaps.postings import post_shift
from claims.swaps.time_zones import correct_time_zone
from tests.claims.absences.steps import PHONE_NOW, accept, board
from tests.support.floor import FRI, NIGHT, TUE, WED
from tests.support.refusals import refused


def test_an_ordinary_sick_call_accepts_it_and_its_undo_does_not_bring_it_back(
    floor, marias, waiting
):
    record_sick_call(by=floor.grace, shift=marias)
    assert "accepted your call-off" in floor.text(floor.maria)

    floor.undo_change()

    assert "Nothing needs you" in board(floor)
    assert "put back on the shift" in floor.browser(floor.maria).read(f"/call-offs/{waiting.pk}/")
    floor.reply(floor.maria, "sick")
    assert CallOff.objects.filter(status="waiting").count() == 1


def test_it_waits_only_while_the_nurse_has_the_shift(floor, marias, waiting):
    posting = post_shift(by=floor.maria, shift=marias)
    floor.wait(minutes=8)
    floor.claim(floor.denise, posting)
    floor.wait(minutes=8)
    assert "Call-off" not in board(floor)
    assert sum("needs no answer" in text for text in floor.texts(floor.grace)) == 1
    with refused(Code.CHANGED, naming="Maria Lopez"):
        accept(floor, waiting)

    floor.undo(floor.denise, posting)

    assert "Maria Lopez can't come in" in board(floor)
    floor.wait(seconds=30)
    assert PHONE_NOW in floor.texts(floor.maria)[-1]


def test_nobody_is_woken_about_a_shift_that_was_canceled(floor, marias, waiting):
    cancel_shift(by=floor.grace, shift=marias)
    floor.clear_texts()

    floor.wait(minutes=11)

    assert floor.texts(floor.maria) == floor.texts(floor.pat) == []


def test_it_covers_what_is_left_of_a_split_shift_but_not_a_separate_one(floor, marias):
    night = floor.shift(floor.maria, TUE, NIGHT)
    posting = post_shift(by=floor.maria, shift=marias)
    request = call_off(by=floor.maria, shift=marias)
    floor.claim(floor.denise, posting, part=floor.span(TUE, "07:00-11:00"))

    accept(floor, request)

    assert floor.roster()[2:] == [
        "Denise Carter: Tue Mar 2 7a – 11a",
        "Vacant: Tue Mar 2 11a – 7p",
        "Maria Lopez: Tue Mar 2 7p – Wed 7a",
    ]
    assert floor.holder(night) == floor.maria


@pytest.mark.parametrize("floated", ["before", "after"])
def test_it_follows_a_float_and_either_unit_can_accept(floor, marias, floated):
    supervisor, part = floor.supervisor(), floor.span(TUE, "13:00-19:00")
    if floated == "after":
        floor.reply(floor.maria, "SICK")
    float_nurse(by=supervisor, shift=marias, to=floor.other_unit, part=part)
    if floated == "before":
        floor.reply(floor.maria, "SICK")
        assert "on 4 West and 5 East" in floor.text(floor.outsider)
    assert "Maria Lopez can't come in" in board(floor)
    assert "7a – 1p · RN on 4 West" in board(floor, floor.outsider, floor.other_unit)
    assert floor.browser(supervisor).read("/house/").count("1 call-off waiting") == 2

    floor.reply(floor.outsider, f"APPROVE {CallOff.objects.get().number}")

    assert not floor.maria.shifts.standing().exists()
    assert sorted(Posting.objects.values_list("unit__name", flat=True)) == ["4 West", "5 East"]
    assert "Call-off" not in board(floor)


def test_after_a_float_the_new_unit_is_texted_and_is_the_one_to_phone(floor, marias, waiting):
    change_unit(by=OPERATOR, unit=floor.other_unit, settings={"desk_phone": "+12025550190"})
    float_nurse(by=floor.supervisor(), shift=marias, to=floor.other_unit)

    floor.wait(minutes=2)

    assert floor.text(floor.outsider).startswith("5 East: Maria Lopez can't work")
    floor.reply(floor.grace, f"APPROVE {waiting.number}")
    assert "now on 5 East, whose charge nurse must accept" in floor.text(floor.grace)
    floor.wait(minutes=8)
    assert "Call (202) 555-0190 now" in floor.texts(floor.maria)[-1]


def test_a_nurse_who_is_calling_off_is_not_offered_work_or_suggested_for_it(floor, marias):
    floor.fill(low_census=True)
    on_call, role = floor.shift(floor.denise, TUE, kind="on call"), marias.role
    requests = [call_off(by=shift.holder, shift=shift) for shift in (marias, on_call)]
    floor.clear_texts()

    vacancy = floor.vacancy(TUE)

    grace = floor.browser(floor.grace)
    assert floor.texts(floor.denise) == []
    assert "Call in Denise" not in grace.read(f"/shifts/{vacancy.shift_id}/")
    assert not floaters(floor.other_unit, role, floor.span(TUE), [floor.unit], requests[0].made_at)
    assert not whom_to_send_home(floor.unit, [SimpleNamespace(pk=marias.pk)], requests[0].made_at)
    withdraw_call_off(by=floor.denise, request=requests[1])
    floor.wait(minutes=11), floor.work("wake_idle_offers")
    assert any("TAKE" in text for text in floor.texts(floor.denise))


def test_cancel_turns_texts_off_so_the_board_shows_it_beside_the_call_off(floor, marias):
    call_off(by=floor.denise, shift=floor.shift(floor.denise, FRI))

    floor.reply(floor.denise, "cancel")

    assert "Unread text Denise Carter cancel 4:30a" in board(floor)


def test_the_card_says_who_would_lose_their_preceptor(floor, marias, waiting):
    set_orientation(by=floor.pat, member=floor.member(floor.linh), until=FRI, preceptor=floor.maria)
    floor.shift(floor.linh, TUE, kind="orientation")

    assert "This leaves Linh Nguyễn without a preceptor." in board(floor)
    floor.reply(floor.maria, "No puedo ir")
    assert "They are Linh Nguyễn's preceptor." in board(floor)


def test_a_guest_calls_off_to_the_unit_that_they_were_floated_to(floor, marias):
    float_nurse(by=floor.supervisor(), shift=marias, to=floor.other_unit)
    floor.clear_texts()
    there, maria = floor.maria.shifts.standing().get(), floor.browser(floor.maria)
    assert "Can't come in" in maria.read(f"/shifts/{there.pk}/")

    maria.tap(f"/shifts/{there.pk}/call-off/")

    assert floor.text(floor.outsider).startswith("5 East: Maria Lopez can't work")
    assert floor.texts(floor.grace) == []


def test_it_survives_a_merge_and_a_corrected_time_zone(floor, marias):
    second = floor.hire("Maria L", access=Access.NURSE)
    request = call_off(by=second, shift=floor.shift(second, WED, "07:00-09:00"))
    merge_people(by=floor.pat, kept=floor.maria, absorbed=second)
    correct_time_zone(by=floor.pat, unit=floor.unit, zone="America/Los_Angeles")
    floor.clear_texts()

    floor.reply(floor.grace, f"APPROVE {request.number}")

    assert "Maria Lopez's call-off for Wed Mar 3 7a-9a" in floor.texts(floor.grace)[0]


@pytest.mark.parametrize("how", ["tap", "text"])
def test_everyone_is_told_of_a_separate_shift_that_stays(floor, marias, waiting, how):
    evening = floor.shift(floor.maria, TUE, "19:00-21:00")
    assert "They stay on Tue Mar 2 7p – 9p, which is a separate shift." in board(floor)

    if how == "tap":
        page = floor.browser(floor.grace).tap(floor.url(f"call-offs/{waiting.number}/accept/"))
        assert "Maria Lopez stays on Tue Mar 2 7p – 9p" in page
    else:
        floor.reply(floor.grace, f"APPROVE {waiting.number}")
        assert "Maria Lopez stays on Tue Mar 2 7p-9p." in floor.texts(floor.grace)[0]

    assert floor.text(floor.maria).endswith("You still work Tue Mar 2 7p-9p.")
    floor.reply(floor.maria, "SICK TUE")
    assert "reply SICK TUE 7P for Tue Mar 2 7p-9p" in floor.text(floor.maria)
    floor.reply(floor.maria, "SICK TUE 7P")
    assert CallOff.objects.get(status="waiting").shift == evening


def test_a_call_off_and_a_request_that_affect_each_other_say_so(floor, marias, waiting):
    floor.rules(review_all=True)
    wanted = floor.claim(floor.denise, post_shift(by=floor.maria, shift=marias))
    floor.claim(floor.maria, floor.vacancy(FRI))

    page = board(floor)

    assert (
        f"Denise Carter wants Tue 7a – 7p. Accepting cancels request {wanted.request_number}"
        in page
    )
    assert page.count("Accepting cancels") == 1
    assert page.count("Maria Lopez is calling off for Tue Mar 2 7a – 7p.") == 2
    shift_page = floor.browser(floor.grace).read(f"/shifts/{marias.pk}/")
    assert "Accepting cancels" in shift_page
    assert "Maria Lopez is calling off" in shift_page


def test_it_names_the_hours_that_the_nurse_has_now(floor, marias, waiting):
    posting = post_shift(by=floor.maria, shift=marias)
    floor.claim(floor.denise, posting, part=floor.span(TUE, "07:00-11:00"))
    floor.clear_texts()

    assert "Tue Mar 2 11a – 7p · 4 West" in floor.browser(floor.maria).read(
        f"/call-offs/{waiting.pk}/"
    )
    floor.reply(floor.grace, "approve")
    assert "call-off for Tue Mar 2 11a-7p is still waiting" in floor.text(floor.grace)
    withdraw_call_off(by=floor.maria, request=waiting)
    assert "withdrew their call-off for Tue Mar 2 11a-7p" in floor.text(floor.grace)
