from copy import copy
from datetime import timedelta

import pytest

from claims.roster.unit_rules import add_need
from claims.rules.needs import Need
from claims.staff.people import change_phone
from claims.staff.refusals import Code
from claims.swaps.assignments import cancel_shift
from claims.swaps.people.leavers import deactivate
from claims.time_off.actions import (
    approve_days_off,
    ask_for_days_off,
    change_leave,
    decline_days_off,
    set_days_off_requests,
    withdraw_days_off,
)
from notifications.channels.sms.gsm import segments_in
from tests.support.floor import DAY, FRI, MON, NIGHT, SAT, SUN, THU, TUE, WED, times
from tests.support.refusals import refused
from tests.support.twilio import refuse

ONE_DAY = timedelta(days=1)


@pytest.fixture(autouse=True)
def turned_on(floor):
    set_days_off_requests(by=floor.pat, unit=floor.unit, is_on=True, closes=None)


def ask(floor, person, first=WED, last=FRI, note=""):
    return ask_for_days_off(by=person, unit=floor.unit, first=first, last=last, note=note)


def leave_of(person):
    return list(person.leave.order_by("day").values_list("day", flat=True))


def approve_as_shown(floor, asked, **choices):
    pat, path = floor.browser(floor.pat), floor.url(f"days-off/{asked.pk}/approve/")
    form = pat.form(floor.url("days-off/"), path)
    return lambda: pat.tap(path, form | choices)


def test_approving_adds_time_off_and_settles_the_shifts_with_one_text(floor):
    floor.shift(floor.maria, TUE), floor.shift(floor.maria, SAT)
    floor.shift(floor.maria, THU)
    cancelled = floor.shift(floor.maria, FRI, NIGHT)
    floor.choose(floor.denise, wants_offers=True)
    asked = ask(floor, floor.maria)
    assert leave_of(floor.maria) == []

    page = approve_as_shown(floor, asked, **{f"settle-{cancelled.state}": "cancel"})()

    assert (
        "Maria Lopez has Wed Mar 3 to Fri Mar 5 off. Shifts posted as open: 1. Shifts canceled: 1."
        in page
    )
    assert leave_of(floor.maria) == [WED, THU, FRI]
    assert floor.roster() == [
        "Maria Lopez: Tue Mar 2 7a – 7p",
        "Vacant: Thu Mar 4 7a – 7p",
        "Maria Lopez: Sat Mar 6 7a – 7p",
    ]
    assert floor.text(floor.maria) == (
        "4 West: Your time-off request for Wed Mar 3 to Fri Mar 5 was approved. "
        "You are not working "
        "Thu Mar 4 7a-7p; Fri Mar 5 7p-Sat 7a. See http://testserver/days-off/"
    )
    assert "Open RN shift Thu Mar 4" in floor.text(floor.denise)


def test_the_scheduler_sees_them_in_the_order_made_with_what_each_would_leave(floor):
    add_need(by=floor.pat, unit=floor.unit, need=Need(2, *times(DAY), role="RN"))
    add_need(by=floor.pat, unit=floor.unit, need=Need(1, *times(DAY), qualification="ACLS"))
    floor.qualify(floor.maria, "ACLS")
    floor.shift(floor.maria, FRI), floor.shift(floor.denise, FRI)
    floor.unit.leave.create(person=floor.linh, day=SAT)
    ask(floor, floor.maria, FRI, SAT, note="Wedding.")
    ask(floor, floor.grace, SAT, SAT)

    page = floor.browser(floor.pat).read(floor.url("days-off/"))

    marias, graces = page.split("Grace Kim · RN")
    assert "Wedding." in marias
    assert "Fri Mar 5 7a – 7p Would be 1 RN short, and would need ACLS" in marias
    assert "1 other RN is off on Sat Mar 6." in marias
    assert "1 earlier request for Sat Mar 6 is still pending. They are not scheduled" in graces


def test_an_approval_from_an_old_page_takes_no_shift_that_it_did_not_show(floor):
    asked = ask(floor, floor.maria)
    approve = approve_as_shown(floor, asked)
    floor.claim(floor.maria, floor.post(floor.denise, THU))

    assert "shifts on those days just changed, so nothing was saved" in approve()
    assert leave_of(floor.maria) == []
    assert "Approved." in approve_as_shown(floor, asked)()


def test_an_answer_crosses_with_the_request_being_withdrawn(floor):
    asked = ask(floor, floor.maria)
    approve = approve_as_shown(floor, asked)
    withdraw_days_off(by=floor.maria, asked=asked)

    assert "has been withdrawn. Nothing was changed." in approve()
    with refused(Code.ALREADY_DONE):
        withdraw_days_off(by=floor.maria, asked=asked)

    again = ask(floor, floor.maria)
    approve_days_off(by=floor.pat, asked=again)
    with refused(Code.CHANGED, naming="approved"):
        withdraw_days_off(by=floor.maria, asked=again)


def test_a_refusal_waits_until_the_nurse_is_awake_and_its_reason_is_not_texted(floor):
    asked = ask(floor, floor.maria, note="Surgery.")
    floor.wait_until(floor.at(MON, "23:00"))

    decline_days_off(by=floor.pat, asked=asked, reason="Three are off already.")

    assert floor.texts(floor.maria) == []
    floor.wait_until(floor.at(TUE, "07:00"))
    assert "was declined. Your shifts have not changed. See" in floor.text(floor.maria)
    own_page = floor.browser(floor.maria).read("/days-off/")
    assert "Declined Surgery. Your scheduler says: Three are off already." in own_page
    history = floor.browser(floor.grace).read(floor.url("history/"))
    assert "Pat Okafor declined Wed Mar 3 to Fri Mar 5 off for Maria Lopez." in history
    assert "Surgery" not in history


@pytest.mark.parametrize(
    ("first", "last", "says"),
    [
        (SUN, SAT, "The last day must be on or after the first"),
        (SUN, SUN + 366 * ONE_DAY, "within a year"),
        (MON - ONE_DAY, MON, "Sun Feb 28 is in the past"),
        (SUN + 800 * ONE_DAY, SUN + 800 * ONE_DAY, "Check the year"),
        (TUE, WED, "That overlaps your request for Wed Mar 3 to Fri Mar 5"),
        (SAT, SUN, "You already have Sun Mar 7 off"),
        (WED, FRI, "You have already requested Wed Mar 3 to Fri Mar 5"),
    ],
)
def test_bad_dates_get_a_plain_message(floor, first, last, says):
    ask(floor, floor.maria)
    floor.unit.leave.create(person=floor.maria, day=SUN)

    page = floor.browser(floor.maria).tap("/days-off/", {"first": first, "last": last})

    assert says in page
    assert floor.maria.days_off.count() == 1


def test_requests_close_after_the_closing_date_and_those_made_can_still_be_answered(floor):
    set_days_off_requests(by=floor.pat, unit=floor.unit, is_on=True, closes=MON)
    asked = ask(floor, floor.maria)
    floor.wait_until(floor.at(TUE, "00:00"))

    with refused(Code.TOO_LATE, naming="Mon Mar 1"):
        ask(floor, floor.denise)
    with refused(Code.TIED_UP):
        set_days_off_requests(by=floor.pat, unit=floor.unit, is_on=False, closes=None)
    approve_days_off(by=floor.pat, asked=asked)
    assert leave_of(floor.maria) == [WED, THU, FRI]


def test_where_it_is_not_turned_on_it_shows_nowhere(floor):
    set_days_off_requests(by=floor.pat, unit=floor.unit, is_on=False, closes=None)
    pat = floor.browser(floor.pat)

    for path in ["/mine/", f"/days/{WED}/", "/schedule/", "/board/", "/me/"]:
        assert "days-off" not in pat.get(path).text
    assert pat.get("/days-off/").status_code == 404
    with refused(Code.TOO_LATE, saying="does not take time-off requests"):
        ask(floor, floor.maria)


def test_one_approved_late_leaves_worked_hours_alone(floor):
    floor.shift(floor.maria, TUE), floor.shift(floor.maria, WED), floor.shift(floor.maria, THU)
    asked = ask(floor, floor.maria, TUE, THU)
    floor.wait_until(floor.at(WED, "09:00"))

    approve_as_shown(floor, asked)()

    assert leave_of(floor.maria) == [WED, THU]
    assert [line.partition(":")[0] for line in floor.roster()] == ["Maria Lopez"] * 2 + ["Vacant"]
    assert "You still work Wed Mar 3 7a-7p." in floor.text(floor.maria)


def test_the_nurses_page_goes_by_the_time_off_that_stands(floor):
    approve_days_off(by=floor.pat, asked=ask(floor, floor.maria))
    maria, member = floor.browser(floor.maria), floor.member(floor.maria)
    assert "Wed Mar 3 to Fri Mar 5 Approved" in maria.read("/days-off/")

    floor.clear_texts()

    floor.browser(floor.grace).tap(
        floor.url(f"staff/{member.pk}/leave/"), {"first": FRI, "last": SUN}
    )

    assert "Wed Mar 3 to Fri Mar 5 Partly canceled" in maria.read("/days-off/")
    assert "Grace Kim canceled your time off for Fri Mar 5." in floor.text(floor.maria)


def test_the_night_before_and_a_waiting_claim_are_pointed_out(floor):
    floor.rules(review_all=True)
    floor.shift(floor.maria, TUE, NIGHT)
    floor.claim(floor.maria, floor.post(floor.denise, FRI))
    ask(floor, floor.maria)

    page = floor.browser(floor.pat).read(floor.url("days-off/"))

    assert "Tue Mar 2 7p – Wed 7a runs into this time off. They will still work it." in page
    assert "Their claim on Fri Mar 5 7a – 7p is waiting for approval." in page


def test_a_nurse_is_not_offered_a_day_requested_off_nor_shown_a_dot_on_time_off(floor):
    floor.choose(floor.maria, wants_offers=True)
    asked = ask(floor, floor.maria)
    floor.post(floor.denise, THU)
    assert floor.texts(floor.maria) == []

    approve_days_off(by=floor.pat, asked=asked)

    assert "you can take. Friday" not in floor.browser(floor.maria).read("/mine/")


def test_a_scheduler_decides_their_own_request_only_if_nobody_else_can(floor):
    approve_days_off(by=floor.pat, asked=ask(floor, floor.pat, WED, WED))
    floor.hire("Sam Second", access=3)
    asked = ask(floor, floor.pat, FRI, FRI)

    with refused(Code.OWN_CHANGE):
        approve_days_off(by=floor.pat, asked=asked)


def test_another_units_shift_stands_and_both_are_told_so(floor):
    floor.also_works_on(floor.other_unit, floor.maria)
    elsewhere = floor.shift(floor.maria, THU, unit=floor.other_unit)
    asked = ask(floor, floor.maria)
    assert "also work on another unit" in floor.browser(floor.pat).read(floor.url("days-off/"))

    approve_as_shown(floor, asked)()

    assert floor.holder(elsewhere) == floor.maria
    assert "You still work Thu Mar 4 7a-7p on 5 East." in floor.text(floor.maria)


def test_a_request_for_the_leavers_shift_falls_through_and_its_taker_is_told(floor):
    floor.rules(review_all=True)
    floor.claim(floor.denise, floor.post(floor.maria, THU))
    floor.clear_texts()

    approve_as_shown(floor, ask(floor, floor.maria))()

    assert "was canceled" in floor.text(floor.denise)
    assert "You are not working Thu Mar 4" in floor.text(floor.maria)


def test_a_long_holiday_is_told_in_two_segments_and_survives_the_same_file_again(floor):
    days = [WED + offset * ONE_DAY for offset in (0, 2, 4, 6, 8)]
    roster = "name,date,start,end\n" + "\n".join(f"Maria Lopez,{day},19:00,07:30" for day in days)
    floor.publish(roster)
    floor.clear_texts()
    approve_as_shown(floor, ask(floor, floor.maria, days[0], days[-1]))()
    text = floor.text(floor.maria)

    floor.publish(roster)

    assert "You are off all 5 of your shifts" in text
    assert segments_in(text) <= 2
    assert {line.partition(":")[0] for line in floor.roster()} == {"Vacant"}
    assert len(leave_of(floor.maria)) == 9


def test_a_leavers_request_waits_for_nobody(floor):
    ask(floor, floor.maria)

    deactivate(by=floor.pat, member=floor.member(floor.maria))

    assert "No pending requests" in floor.browser(floor.pat).read(floor.url("days-off/"))


def test_an_approval_that_waits_overnight_lists_the_shifts_kept_by_morning(floor):
    floor.also_works_on(floor.other_unit, floor.maria)
    elsewhere = floor.shift(floor.maria, THU, unit=floor.other_unit)
    asked = ask(floor, floor.maria)
    floor.wait_until(floor.at(MON, "23:00"))
    approve_as_shown(floor, asked)()
    assert floor.texts(floor.maria) == []

    cancel_shift(by=floor.outsider, shift=elsewhere)
    floor.wait_until(floor.at(TUE, "07:01"))

    canceled, answer = floor.texts(floor.maria)
    assert "Do not come in" in canceled
    assert ("was approved" in answer, "You still work" in answer) == (True, False)


def test_an_approval_that_waits_overnight_is_dropped_if_some_days_are_taken_back(floor):
    asked = ask(floor, floor.maria)
    floor.wait_until(floor.at(MON, "23:00"))
    approve_as_shown(floor, asked)()
    floor.work()

    change_leave(
        by=floor.pat, member=floor.member(floor.maria), first=FRI, last=FRI, on_leave=False
    )
    floor.wait_until(floor.at(TUE, "07:01"))

    assert "canceled your time off" in floor.text(floor.maria)


def test_someone_who_has_left_is_not_texted_about_their_time_off(floor):
    approve_as_shown(floor, ask(floor, floor.maria))()
    member = floor.member(floor.maria)
    floor.clear_texts()
    deactivate(by=floor.pat, member=member)

    change_leave(by=floor.pat, member=member, first=FRI, last=FRI, on_leave=False)

    assert [leave.day for leave in floor.maria.leave.order_by("day")] == [WED, THU]
    assert floor.texts(floor.maria) == []


def test_word_that_time_off_was_taken_back_goes_to_a_number_that_has_just_changed(floor, twilio):
    approve_as_shown(floor, ask(floor, floor.maria))()
    member = floor.member(floor.maria)
    member.person = copy(floor.maria)  # as the request loaded her, before it waited for the lock
    change_phone(by=floor.pat, member=floor.member(floor.maria), phone="+12025550190")
    floor.clear_texts()

    change_leave(by=floor.pat, member=member, first=FRI, last=FRI, on_leave=False)
    floor.work()

    assert "canceled your time off" in twilio.texts_to("+12025550190")[-1]
    assert not any("canceled" in text for text in twilio.texts_to(member.person.phone))


def test_lost_word_that_time_off_was_taken_back_stays_on_the_board(floor, twilio):
    approve_as_shown(floor, ask(floor, floor.maria))()
    floor.clear_texts()
    twilio.will(refuse(30003))
    change_leave(
        by=floor.pat, member=floor.member(floor.maria), first=FRI, last=FRI, on_leave=False
    )
    floor.claim(floor.maria, floor.vacancy(SUN))
    floor.clear_texts()

    floor.work("restate_lost_texts")

    assert floor.texts(floor.maria) == []
    assert "canceled your time off" in floor.browser(floor.grace).read("/board/")
