import re

import pytest

from claims.floating.low_census import call_back, send_home
from claims.roster.unit_rules import add_need
from claims.rules.needs import Need
from claims.staff.refusals import Code
from claims.swaps.absences.sick_calls import record_sick_call
from claims.swaps.assignments import assign_shift
from tests.support.floor import DAY, FRI, MON, SAT, THU, TUE, times
from tests.support.refusals import refused

CREW = ["Agnes", "Otto", "Vera", "Xena", "Pia", "Nell", "Olga", "Lost", "Charlie"]


@pytest.fixture(autouse=True)
def turned_on(floor):
    floor.fill(low_census=True)


@pytest.fixture
def crew(floor):
    """In the order in which they go home."""
    people = {name: floor.hire(f"{name} N") for name in reversed(CREW)}
    shifts = {name: floor.shift(person, MON) for name, person in people.items() if name != "Xena"}
    floor.claim(people["Xena"], floor.vacancy(MON))
    floor.employ(people["Agnes"], employment="agency")
    floor.employ(people["Pia"], employment="per diem")
    floor.employ(people["Nell"], "2024-01-01"), floor.employ(people["Olga"], "2004-01-01")
    for day in (TUE, THU, FRI):
        floor.shift(people["Otto"], day)
    floor.browser(people["Vera"]).tap(f"/shifts/{shifts['Vera'].pk}/volunteer/", {"would_go": "1"})
    send_home(by=floor.grace, shift=floor.shift(people["Lost"], SAT))
    floor.employ(people["Charlie"], employment="agency")
    floor.qualify(people["Charlie"], "Charge")
    add_need(by=floor.pat, unit=floor.unit, need=Need(1, *times(DAY), qualification="Charge"))
    return shifts


def listed(floor):
    page = floor.browser(floor.grace).read(floor.url("one-over/"))
    return re.findall(r"(\w+) N Mon 7a – 7p|(\w+) N Mon 9a", page), page


def test_it_lists_whom_to_send_home_in_order_and_with_reasons(floor, crew):
    names, page = listed(floor)

    assert ["".join(match) for match in names] == CREW
    for reason in ["Agency.", "On overtime.", "Volunteered.", "On an extra shift.", "Per diem."]:
        assert reason in page
    assert "12 h of low census in the last 6 months. No hire date, so counted as newest." in page
    assert "Needed for Charge" in page
    with refused(Code.RULE, naming=["Charlie N", "Charge"]):
        send_home(by=floor.grace, shift=crew["Charlie"])


def test_a_unit_can_put_volunteers_first(floor, crew):
    floor.fill(send_home_order=["volunteers", "agency", "overtime", "extra", "per_diem"])

    assert [name for name, _ in listed(floor)[0][:3]] == ["Vera", "Agnes", "Otto"]


def test_a_nurse_put_on_call_is_called_back_and_loses_only_the_hours_between(floor):
    shift, grace = floor.shift(floor.maria, MON), floor.browser(floor.grace)

    page = grace.tap(f"/shifts/{shift.pk}/home/", {"standby": "1", "seen": shift.state})

    assert "Not counted Maria Lopez RN on call, 9a–7p" in page
    assert "off Mon Mar 1 9a-7p. You are on call" in floor.text(floor.maria)
    assert "On call now" in floor.browser(floor.maria).read("/mine/")
    assert not floor.unit.postings.exists()
    floor.wait(hours=4)
    grace.tap(floor.url(f"away/{floor.unit.away.get().pk}/call-back/"))
    assert "called you back in. You work Mon Mar 1 1p-7p." in floor.text(floor.maria)
    hours = [line.removeprefix("Maria Lopez: Mon Mar 1 ") for line in floor.roster()]
    assert hours == ["7a – 9a", "9a – 1p (on call)", "1p – 7p"]
    assert "Low census 4 h" in grace.read(floor.url("report/"))


def test_a_mistake_corrected_at_once_costs_the_nurse_nothing(floor):
    away = send_home(by=floor.grace, shift=floor.shift(floor.maria, MON))

    call_back(by=floor.grace, away=away)

    assert floor.roster() == ["Maria Lopez: Mon Mar 1 7a – 7p"]
    assert "0 h of low census" in floor.browser(floor.grace).read(floor.url("one-over/"))


def test_a_nurse_is_not_called_back_into_work_taken_since(floor):
    away = send_home(by=floor.grace, shift=floor.shift(floor.maria, TUE), on_call=True)
    floor.claim(floor.maria, floor.post(floor.denise, TUE))

    with refused(Code.OVERLAP, naming=["Maria Lopez", "Tue Mar 2 7a – 7p"]):
        call_back(by=floor.grace, away=away)


def test_an_open_shift_names_who_is_on_call_and_filling_it_ends_that(floor):
    grace, maria = floor.browser(floor.grace), floor.browser(floor.maria)
    denises = floor.shift(floor.denise, MON)
    send_home(by=floor.grace, shift=floor.shift(floor.maria, MON), on_call=True)
    floor.wait(hours=2)
    hole = record_sick_call(by=floor.grace, shift=denises).shift
    assert "Maria Lopez On call Mon 9a – 7p" in grace.read(f"/shifts/{hole.pk}/")

    assign_shift(by=floor.grace, shift=hole, to=floor.maria)

    assert "On call now" not in maria.read("/mine/")
    board = grace.read(floor.url("board/"))
    assert (
        "Maria Lopez Sent home, Mon Mar 1 9a – 7p. Now has another shift in these hours." in board
    )
    assert "Bring back in" not in board
    assert "Low census 2 h" in grace.read(floor.url("report/"))
    assert "2 h of low census in the last 6 months" in grace.read(floor.url("one-over/"))


def test_the_shifts_page_says_why_the_nurse_is_off(floor):
    away = send_home(by=floor.grace, shift=floor.shift(floor.maria, MON))

    assert "You were sent home" in floor.browser(floor.maria).read(f"/shifts/{away.shift_id}/")


@pytest.mark.parametrize("on_call", [True, False])
def test_the_list_opens_with_whoever_has_been_sent_home_already(floor, on_call):
    floor.shift(floor.denise, MON)
    away = send_home(by=floor.pat, shift=floor.shift(floor.maria, MON), on_call=on_call)

    assert "Maria Lopez (RN) is already off Mon 9a – 7p. Who to send home" in listed(floor)[1]
    call_back(by=floor.pat, away=away)
    assert "already" not in listed(floor)[1]


def test_the_answer_to_shifts_lists_on_call_hours_apart(floor):
    floor.shift(floor.maria, THU)
    send_home(by=floor.grace, shift=floor.shift(floor.maria, TUE), on_call=True)

    floor.reply(floor.maria, "SHIFTS")

    assert "You work Thu Mar 4 7a-7p. On call: Tue Mar 2 7a-7p." in floor.texts(floor.maria)[-1]
