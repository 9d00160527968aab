import re
from decimal import Decimal
from html import unescape

import pytest

from claims.floating.floats import float_nurse
from claims.floating.low_census import send_home
from claims.roster.models import Shift
from claims.roster.unit_rules import add_need, set_pool, set_role_rules
from claims.rules.needs import Need
from claims.staff.changes import OPERATOR
from claims.staff.qualifications import set_qualification
from claims.staff.refusals import Code
from claims.swaps.absences.sick_calls import record_sick_call
from claims.swaps.filling.vacancies import set_incentive, widen
from claims.undoing.actions import undo_change
from tests.support.floor import DAY, MON, NIGHT, THU, TUE, WED, times, words
from tests.support.refusals import refused

ROSTER = "name,date,start,end\nMaria Lopez,2027-03-03,07:00,19:00\nLinh Nguyễn,2027-03-04,{}"


def works(person):
    own_shifts = person.shifts.standing().order_by("starts_at")
    return [
        f"{shift.unit}: {shift.unit.clock.span(shift.starts_at, shift.ends_at)}"
        for shift in own_shifts
    ]


def follow(browser, page, link):
    href = re.search(rf'href="([^"]*)">(?:(?!href).)*?{link}', page.text, re.S)[1]
    return browser.get(unescape(href))


def test_the_house_is_worst_first_and_a_float_takes_three_taps(floor, sam, east):
    add_need(by=OPERATOR, unit=floor.unit, need=Need(1, *times(DAY), role="RN"))
    floor.also_works_on(east, floor.denise)
    for nurse in (floor.maria, floor.denise):
        floor.shift(nurse, MON)
    hole = record_sick_call(by=sam, shift=floor.shift(floor.outsider, MON, unit=east))
    browser = floor.browser(sam)
    house = browser.get("/house/")
    assert re.search(
        r"5 East Now RN 0/1.*1 open shift this week.*4 West Now RN 2/1, 1 extra", words(house)
    )

    choices = follow(browser, house, "1 RN short")
    assert re.search(
        "Denise Carter Also works on 5 East 4 West has 1 extra.*Maria Lopez", words(choices)
    )
    confirm = follow(browser, choices, "Denise Carter")
    page = browser.tap(confirm.wsgi_request.path, confirm.wsgi_request.GET.dict() | {"part": ""})

    assert "Denise Carter is floated to 5 East for Mon Mar 1 9a – 7p." in page
    assert works(floor.denise) == ["4 West: Mon 7a – 9a", "5 East: Mon 9a – 7p"]
    assert floor.status(hole) == "filled"
    assert not Shift.objects.standing().filter(holder=None).exists()
    assert "floated you to 5 East for Mon Mar 1 9a-7p (RN). Report there." in floor.text(
        floor.denise
    )
    assert "Denise Carter Floated to 5 East" in browser.read(floor.url("board/"))
    assert "Denise Carter Floated in from 4 West" in browser.read(f"/units/{east.pk}/board/")


def test_those_who_floated_longest_ago_and_then_the_newest_are_next(floor, sam, east):
    for nurse, hired in [(floor.maria, "2001"), (floor.denise, "2010"), (floor.linh, "2020")]:
        floor.shift(floor.employ(nurse, f"{hired}-01-01"), THU)
    float_nurse(by=sam, shift=floor.shift(floor.linh, TUE), to=east)
    part = "-".join(f"{moment.timestamp():.0f}" for moment in floor.span(THU))

    page = floor.browser(sam).read(f"/units/{east.pk}/floats/?role=RN&part={part}")

    assert re.findall("Maria|Denise|Linh", page) == ["Denise", "Maria", "Linh"]


def test_a_float_with_no_membership_sees_that_shift_with_their_others(floor, sam, east):
    floor.shift(floor.outsider, unit=east)
    away = float_nurse(
        by=sam, shift=floor.shift(floor.maria), to=east, part=floor.span(WED, "15:00-19:00")
    )
    maria = floor.browser(floor.maria)
    floor.clear_texts()
    floor.reply(floor.maria, "SHIFTS")

    assert "Wed 3p – 7p · 4 h · 5 East" in maria.read("/mine/")
    assert "Your shift on 5 East" in maria.read(f"/shifts/{away.to_shift_id}/")
    assert "5 East: RN" in maria.get(f"/feed/{floor.maria.feed_token}/shifts.ics").text
    assert "7a-3p; Wed Mar 3 3p-7p on 5 East" in floor.text(floor.maria)
    assert "Olive" not in maria.read(f"/days/{WED}/")
    assert maria.get(f"/units/{east.pk}/schedule/").status_code == 404
    olive = floor.browser(floor.outsider)
    assert "Maria Lopez" in olive.read("/schedule/")
    assert "Maria Lopez" not in olive.read(f"/units/{east.pk}/staff/")


@pytest.mark.parametrize("there", ["", DAY, "07:00-19:30", "11:00-19:00"])
def test_reversing_a_float_puts_both_units_back_as_they_were(floor, sam, east, there):
    shift = floor.shift(floor.maria)
    if there:
        floor.shift(None, WED, there, unit=east)
    before = sorted(Shift.objects.standing().values_list("unit", "starts_at", "ends_at"))
    away = float_nurse(by=sam, shift=shift, to=east)
    assert works(floor.maria) == ["5 East: Wed 7a – 7p"]

    undo_change(by=sam, event=away.event)

    assert sorted(Shift.objects.standing().values_list("unit", "starts_at", "ends_at")) == before
    assert floor.maria.shifts.standing().get() == shift
    assert floor.texts(floor.maria)[-1].endswith("You work Wed Mar 3 7a-7p here on 4 West.")
    with refused(Code.ALREADY_DONE):
        undo_change(by=sam, event=away.event)


def test_hours_worked_on_the_other_unit_stay_there(floor, sam, east):
    away = float_nurse(by=sam, shift=floor.shift(floor.maria), to=east)
    floor.wait_until(floor.at(WED, "12:00"))

    undo_change(by=sam, event=away.event)

    assert works(floor.maria) == ["5 East: Wed 7a – 12p", "4 West: Wed 12p – 7p"]


def test_a_float_survives_both_units_files(floor, sam, east):
    floor.publish(ROSTER.format("07:00,19:00"))
    float_nurse(by=sam, shift=floor.maria.shifts.get(), to=east)

    floor.publish(ROSTER.format("19:00,07:00"))
    floor.unit, floor.pat = east, floor.outsider
    floor.publish("name,date,start,end\nOlive Other,2027-03-03,07:00,19:00")
    floor.publish(floor.browser(sam).get(floor.url("roster.csv")).text)

    assert works(floor.maria) == ["5 East: Wed 7a – 7p"]
    assert works(floor.linh) == ["4 West: Thu 7p – Fri 7a"]


def test_the_receiving_units_qualifications_apply_and_only_a_license_travels(floor, sam, east):
    set_role_rules(by=OPERATOR, role=east.roles.get(name="RN"), requires=["ACLS"], covered_by=[])
    floor.qualify(floor.maria, "ACLS")
    shift = floor.shift(floor.maria)
    with refused(Code.NEEDS_REASON, naming="ACLS"):
        float_nurse(by=sam, shift=shift, to=east)

    member = floor.member(floor.maria)
    set_qualification(by=OPERATOR, member=member, name="ACLS", last_day=None, is_licence=True)

    assert float_nurse(by=sam, shift=shift, to=east).to_unit == east


def test_a_float_into_an_overlap_or_beyond_the_shift_is_refused(floor, sam, east):
    east.handover_minutes = 0
    east.save()
    shift = floor.shift(floor.maria, WED, "07:00-19:30")
    floor.shift(floor.maria, WED, "19:00-23:00")

    with refused(Code.OVERLAP, naming="Wed Mar 3 7p – 11p"):
        float_nurse(by=sam, shift=shift, to=east)
    with refused(Code.BAD_INPUT, saying="only for hours of their own shift"):
        float_nurse(by=sam, shift=shift, to=east, part=floor.span(WED, NIGHT))
    with refused(Code.NOT_YOURS):
        float_nurse(by=floor.grace, shift=shift, to=east)
    assert len(works(floor.maria)) == 2


def test_a_reversed_float_leaves_a_sick_call_on_the_terms_that_it_had(floor, sam, east, record):
    floor.fill(bid_minutes=120, incentives=True, widen_minutes=600)
    set_pool(by=floor.pat, unit=floor.unit, invites_pool=True, sisters=[])
    hole = record_sick_call(by=floor.grace, shift=floor.shift(floor.maria))
    set_incentive(by=floor.grace, posting=hole, label="Bonus", amount=Decimal(50))
    widen(by=floor.grace, posting=hole)
    floor.wait(minutes=1)
    away = float_nurse(by=sam, shift=floor.shift(floor.outsider, unit=east), to=floor.unit)
    floor.wait(minutes=1)

    undo_change(by=sam, event=away.event)

    again = floor.unit.postings.get(status="open")
    assert again.is_widened(floor.at(MON, "09:02"))
    floor.wait(minutes=1)
    floor.claim(floor.denise, again)
    assert "Confirmed. You work Wed Mar 3 7a-7p (RN). Bonus $50." in floor.text(floor.denise)
    rows = record(again, "posted", "floated in", "float reversed", "won")
    assert [(row["what"], int(row["number"])) for row in rows] == [
        ("posted", hole.number),
        ("floated in", hole.number),
        ("float reversed", hole.number),
        ("won", hole.number),
    ]


def test_the_boards_own_up_to_a_float_who_no_longer_works_it(floor, sam, east):
    away, browser = float_nurse(by=sam, shift=floor.shift(floor.maria), to=east), floor.browser(sam)
    pages = ["/house/", floor.url("board/"), f"/units/{east.pk}/board/"]
    assert "Maria Lopez was floated to 5 East" in browser.read(f"/shifts/{away.shift_id}/")
    assert not any("Now off those hours" in browser.read(path) for path in pages)

    record_sick_call(by=sam, shift=away.to_shift)

    assert all("Now off those hours" in browser.read(path) for path in pages)


def test_reversing_does_not_put_a_sick_or_moved_on_float_back_to_work(floor, sam, east):
    away = float_nurse(by=sam, shift=floor.shift(floor.maria), to=east)
    record_sick_call(by=sam, shift=away.to_shift)
    with refused(Code.CHANGED, naming=["Sam Super", "Maria Lopez"]):
        undo_change(by=sam, event=away.event)
    assert works(floor.maria) == []

    floor.undo_change(by=sam)
    onward = float_nurse(by=sam, shift=away.to_shift, to=floor.unit)
    with refused(Code.CHANGED, naming=["Sam Super", "Maria Lopez", "4 West"]):
        undo_change(by=sam, event=away.event)

    undo_change(by=sam, event=onward.event)
    undo_change(by=sam, event=away.event)
    assert works(floor.maria) == ["4 West: Wed 7a – 7p"]


def test_the_float_form_lists_the_whole_shift_once(floor, sam, east):
    part = "-".join(f"{moment.timestamp():.0f}" for moment in floor.span(WED))
    path = f"/shifts/{floor.shift(floor.maria).pk}/float/?to={east.pk}&part={part}"

    assert f'value="{part}"' not in floor.browser(sam).get(path).text


@pytest.mark.parametrize(
    ("hours", "shares"), [(DAY, [[], ["50.00"]]), ("16:00-19:00", [["37.50"], ["12.50"]])]
)
def test_a_winner_who_is_floated_keeps_each_units_share(floor, sam, east, hours, shares):
    floor.fill(incentives=True)
    set_incentive(by=sam, posting=(posting := floor.vacancy()), label="Bonus", amount=Decimal(50))
    floor.claim(floor.maria, posting)
    browser, shift = floor.browser(sam), Shift.objects.get()

    away = float_nurse(by=sam, shift=shift, to=east, part=floor.span(WED, hours))

    assert "Incentives $50" in browser.read(floor.url("report/"))
    assert f"Bonus ${shares[1][0].removesuffix('.00')}" in floor.browser(floor.maria).read("/mine/")
    here, there = (
        browser.get(f"/units/{unit.pk}/to-enter.csv").text for unit in (floor.unit, east)
    )
    assert [re.findall("Bonus,(.*)", export) for export in (here, there)] == shares
    record_sick_call(by=sam, shift=away.to_shift)
    assert "Incentives $0" in browser.read(floor.url("report/"))


def test_a_float_who_is_put_on_call_sees_it(floor, sam, east):
    floor.fill(low_census=True)
    away = float_nurse(by=sam, shift=floor.shift(floor.outsider, unit=east), to=floor.unit)

    send_home(by=floor.grace, shift=away.to_shift, on_call=True)

    assert "RN on-call Wed 7a – 7p · 12 h · 4 West" in floor.browser(floor.outsider).read("/mine/")


@pytest.mark.parametrize("part", ["07:00-11:00", "15:00-19:00"])
def test_reversing_a_float_of_some_hours_tells_the_nurse_the_whole_shift(floor, sam, east, part):
    away = float_nurse(by=sam, shift=floor.shift(floor.maria), to=east, part=floor.span(WED, part))

    undo_change(by=sam, event=away.event)

    assert floor.texts(floor.maria)[-1].endswith("You work Wed Mar 3 7a-7p here on 4 West.")
