"""Someone who is removed during a shift still has it, and may have been floated."""

from datetime import time

import pytest

from claims.floating.floats import float_nurse
from claims.floating.low_census import send_home
from claims.floating.send_home_list import whom_to_send_home
from claims.records.coverage import Coverage
from claims.staff.events import Kind
from claims.staff.refusals import Code
from claims.staff.units import role_named
from claims.swaps.absences.sick_calls import record_sick_call
from claims.swaps.assignments import retime_shift
from claims.swaps.people.leavers import deactivate, reinstate
from notifications.database import database_now
from tests.support.floor import MON
from tests.support.refusals import refused


@pytest.fixture
def shift(floor):
    shift = floor.shift(floor.denise, MON)
    deactivate(by=floor.pat, member=floor.member(floor.denise))
    return shift


def test_their_shift_can_end_earlier_but_not_later(floor, shift):
    with refused(Code.NOT_ON_STAFF):
        retime_shift(by=floor.grace, shift=shift, day=MON, start=time(7), end=time(21))

    retime_shift(by=floor.grace, shift=shift, day=MON, start=time(7), end=time(17))

    assert floor.roster() == ["Denise Carter: Mon Mar 1 7a – 5p"]


def test_they_can_be_sent_home_but_not_put_on_call(floor, shift):
    floor.fill(low_census=True)
    now = database_now()
    duties = Coverage(floor.unit, now, MON, days=1).staffing.shifts

    assert [candidate.shift for candidate in whom_to_send_home(floor.unit, duties, now)] == [shift]
    with refused(Code.NOT_ON_STAFF):
        send_home(by=floor.grace, shift=shift, on_call=True)
    send_home(by=floor.grace, shift=shift)

    assert not floor.denise.shifts.standing().filter(ends_at=floor.at(MON, "19:00"))


def test_the_board_marks_them_until_they_are_back_on_the_staff(floor, shift):
    floor.shift(floor.maria, MON)
    guest = floor.hire("Gus Guest", unit=floor.other_unit)
    elsewhere = floor.shift(guest, MON, unit=floor.other_unit)
    float_nurse(by=floor.supervisor(), shift=elsewhere, to=floor.unit)
    grace = floor.browser(floor.grace)

    for path in ["/board/", floor.url(f"days/{MON}/")]:
        page = grace.read(path)
        assert "Gus Guest" in page
        assert page.count("no longer on staff") == 1
        assert "Denise Carter no longer on staff" in page
    reinstate(by=floor.pat, member=floor.member(floor.denise))

    assert "no longer on staff" not in grace.read("/board/")


def test_their_sick_calls_undo_says_why_the_hours_stay_open_and_waits_for_their_return(
    floor, shift
):
    record_sick_call(by=floor.grace, shift=shift)
    call = floor.unit.events.get(kind=Kind.VACATED)
    grace, path = floor.browser(floor.grace), f"/shifts/{call.shift_id}/"
    button, undo = "Undo Denise Carter's sick call", floor.url(f"history/{call.pk}/undo/")
    assert button in grace.read(path)

    said = grace.tap(undo, {"corrects": "1"})

    assert "Denise Carter has left, so the hours are not given back to them." in said
    assert button not in grace.read(path)

    reinstate(by=floor.pat, member=floor.member(floor.denise))
    assert button in grace.read(path)
    grace.tap(undo, {"corrects": "1"})

    assert floor.roster() == ["Denise Carter: Mon Mar 1 7a – 7p"]


def test_they_cannot_be_floated(floor, shift):
    role_named(floor.other_unit, "RN")
    supervisor = floor.supervisor()

    with refused(Code.NOT_ON_STAFF, saying="no longer on the staff"):
        float_nurse(by=supervisor, shift=shift, to=floor.other_unit)


def test_the_cancel_form_promises_them_no_text(floor, shift):
    grace, marias = floor.browser(floor.grace), floor.shift(floor.maria)

    assert "We cannot text Denise Carter, so tell them" in grace.read(f"/shifts/{shift.pk}/")
    assert "We tell Maria Lopez." in grace.read(f"/shifts/{marias.pk}/")


def test_on_their_return_their_page_names_a_float_until_it_is_given_back(floor):
    east, member = floor.other_unit, floor.member(floor.maria)
    role_named(east, "RN")
    float_nurse(by=floor.supervisor(), shift=floor.shift(floor.maria), to=east)
    deactivate(by=floor.pat, member=member)
    reinstate(by=floor.pat, member=member)
    pat, path = floor.browser(floor.pat), floor.url(f"staff/{member.pk}/")

    assert "Maria Lopez also had Wed Mar 3 7a – 7p on 5 East" in pat.read(path)
    floor.undo_change(east.events.get(kind=Kind.VACATED), by=floor.outsider)

    assert east.shifts.standing().get().holder == floor.maria
    assert "also had" not in pat.read(path)
