"""For an open shift, whoever is on call for those hours is named first."""

import re

import pytest

from claims.floating.low_census import send_home
from claims.swaps.absences.sick_calls import record_sick_call
from tests.support.floor import MON, NIGHT, TUE, WED


@pytest.fixture
def on_call(floor):
    """It is 2a on Monday night. Linh went home at 9p, and Maria went on call at 11p.

    Maria has turned texts off, so nobody can be texted.
    """
    floor.reply(floor.maria, "STOP")
    floor.fill(low_census=True)
    shifts = [floor.shift(nurse, MON, NIGHT) for nurse in (floor.linh, floor.maria)]
    floor.set_clock(floor.at(MON, "21:00"))
    send_home(by=floor.grace, shift=shifts[0])
    floor.set_clock(floor.at(MON, "23:00"))
    away = send_home(by=floor.grace, shift=shifts[1], on_call=True)
    floor.set_clock(floor.at(TUE, "02:00"))
    return away


def sick_call(floor):
    """Return Denise's open shift, its page, and the text to the charge nurse."""
    shift = record_sick_call(by=floor.grace, shift=floor.shift(floor.denise, MON, NIGHT)).shift
    text = floor.text(floor.grace)
    return shift, floor.browser(floor.grace).read(f"/shifts/{shift.pk}/"), text


def test_the_page_and_the_text_name_the_nurse_on_call_first(floor, on_call):
    shift, page, text = sick_call(floor)

    assert "(RN). Call Maria Lopez first (on call): (202) 555-0101. See http" in text
    assert re.search("to assign. Maria Lopez On call.*Linh Nguyễn Sent home", page)
    assert "Maria Lopez" not in page.partition("can't take it")[2].partition("History")[0]
    call_in = f"/shifts/{floor.maria.shifts.get(kind='on call').pk}/call-in/"
    form = floor.browser(floor.grace).form(f"/shifts/{shift.pk}/", call_in)
    assert form["fills"] == [str(shift.pk)]


@pytest.mark.parametrize("why", ["time off", "sick call"])
def test_a_nurse_on_call_who_is_out_that_day_is_not_named(floor, on_call, why):
    if why == "time off":
        floor.other_unit.leave.create(person=floor.maria, day=MON)
    else:
        record_sick_call(by=floor.pat, shift=floor.shift(floor.maria, TUE, NIGHT))
        floor.clear_texts()

    _, page, text = sick_call(floor)

    assert "Maria" not in text
    assert "Linh Nguyễn Sent home Low census" in page


def test_time_off_on_a_later_day_does_not_count(floor, on_call):
    for day in (TUE, WED):
        floor.unit.leave.create(person=floor.maria, day=day)

    assert "Call Maria Lopez first" in sick_call(floor)[2]


def test_a_nurse_on_call_with_no_phone_is_still_named(floor, on_call):
    floor.choose(floor.maria, phone=None)

    _, page, text = sick_call(floor)

    assert "Call Maria Lopez first (on call). See http" in text
    assert "to assign. Maria Lopez On call" in page
