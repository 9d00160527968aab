"""Needs against who is coming, and the records kept for the hospital."""

import csv
from datetime import time

from claims.records.report import Report, last_eight_weeks
from claims.records.to_enter import mark_entered, still_to_enter
from claims.roster.unit_rules import add_need
from claims.rules.needs import Need
from claims.swaps.absences.sick_calls import record_sick_call
from claims.swaps.assignments import cancel_shift
from claims.swaps.checks import CHANGED_MEANWHILE
from notifications.database import database_now
from notifications.queue.presence import check_in
from tests.support.floor import FRI, MON, NIGHT, SAT, THU, TUE, WED


def needs(floor, count, **who):
    add_need(by=floor.pat, unit=floor.unit, need=Need(count, time(7), time(19), **who))


def board(floor, path="board/"):
    return floor.browser(floor.grace).read(floor.url(path))


def to_enter(floor):
    text = floor.browser(floor.grace).get(floor.url("to-enter.csv")).text
    return [(row["was_name"], row["name"]) for row in csv.DictReader(text.splitlines())]


def check_off(floor):
    for difference in still_to_enter(floor.unit):
        mark_entered(by=floor.grace, shift=difference.shift, seen=difference.seen)


def test_a_need_is_met_only_if_it_is_met_at_its_thinnest_moment(floor):
    needs(floor, 2, role="RN")
    floor.shift(floor.maria, WED)
    floor.shift(floor.denise, WED, "07:00-15:00")
    assert "1 gap 1 RN short (1 of 2) Wed Mar 3 3p – 7p" in board(floor)

    floor.shift(floor.linh, WED, "15:00-19:00")

    assert "Gaps" not in board(floor)
    assert "Wed Mar 3 RN 2/2" in board(floor)


def test_the_nights_handover_does_not_shorten_the_days_gap(floor):
    needs(floor, 2, role="RN")
    floor.shift(floor.maria, WED), floor.shift(floor.denise, TUE, "19:00-07:30")

    assert "1 RN short (1 of 2) Wed Mar 3 7a – 7p" in board(floor)


def test_a_full_shift_with_nobody_in_charge_is_a_gap(floor):
    needs(floor, 1, qualification="Charge")
    floor.qualify(floor.grace, "Charge", last_day=WED)
    floor.shift(floor.grace, WED)
    floor.shift(floor.grace, THU)

    assert "Wed Mar 3 RN 1/1 Thu Mar 4 RN 1/1 needs Charge" in board(floor)


def test_changes_stay_on_the_board_for_a_day(floor):
    floor.claim(floor.denise, floor.post(floor.maria, SAT))
    assert "Changes since yesterday 1 Denise Carter took Sat Mar 6" in board(floor)

    floor.wait(hours=25)

    assert "Changes since yesterday 0 Nothing has changed." in board(floor)


def test_the_wall_sheet_marks_what_is_posted_and_vacant_in_words(floor):
    floor.post(floor.maria, WED)
    floor.vacancy(THU, NIGHT)

    page = board(floor, "wall/")

    assert "Maria Lopez D 7a–7p* OPEN SHIFTS N 7p–7a" in page
    assert "RN nights: scheduled/needed 0/1 1 short" in page


def test_a_swap_is_listed_until_it_is_entered_and_a_reversal_returns(floor):
    posting = floor.post(floor.maria)
    assert to_enter(floor) == []
    floor.claim(floor.denise, posting)
    assert to_enter(floor) == [("Maria Lopez", "Denise Carter")]
    check_off(floor)
    assert to_enter(floor) == []

    floor.undo(floor.denise, posting)

    assert to_enter(floor) == [("Denise Carter", "Maria Lopez")]


def test_a_swap_that_is_undone_before_it_is_entered_leaves_the_list(floor):
    posting = floor.post(floor.maria)
    floor.claim(floor.denise, posting)

    floor.undo(floor.denise, posting)

    assert to_enter(floor) == []


def test_sick_calls_cancellations_and_filled_vacancies_are_listed(floor):
    record_sick_call(by=floor.grace, shift=floor.shift(floor.maria, TUE))
    cancel_shift(by=floor.grace, shift=floor.shift(floor.denise, WED))
    floor.claim(floor.hire("=Nora()"), floor.vacancy(THU))
    floor.vacancy(FRI)

    assert to_enter(floor) == [("Maria Lopez", ""), ("Denise Carter", ""), ("", "'=Nora()")]


def test_a_checkoff_does_not_cover_a_change_that_was_not_seen(floor):
    posting = floor.post(floor.maria)
    floor.claim(floor.denise, posting)
    [seen] = [card.shift.state for card in still_to_enter(floor.unit)]
    floor.undo(floor.denise, posting)
    floor.claim(floor.linh, posting)

    path = floor.url(f"to-enter/{posting.shift_id}/")

    assert CHANGED_MEANWHILE in floor.browser(floor.grace).tap(path, {"seen": seen})
    assert to_enter(floor) == [("Maria Lopez", "Linh Nguyễn")]


def test_the_history_is_searched_by_every_word(floor):
    floor.claim(floor.denise, floor.post(floor.maria, WED))
    floor.claim(floor.linh, floor.post(floor.maria, FRI))

    page = board(floor, "history/?q=took+DENISE")

    assert "Denise Carter took Wed Mar 3" in page
    assert "Linh" not in page


def test_the_report_counts_fill_rate_time_to_cover_and_overtime(floor):
    for day in (MON, TUE, THU):
        floor.shift(floor.denise, day)
    quick, slow, undone = (floor.post(floor.maria, day) for day in (SAT, FRI, WED))
    floor.wait(minutes=10)
    floor.claim(floor.denise, quick)
    floor.wait(minutes=40)
    floor.claim(floor.linh, slow)
    floor.claim(floor.denise, undone)
    floor.undo(floor.denise, undone)
    floor.wait_until(floor.at(WED, "08:00"))

    charts = Report(floor.unit, last_eight_weeks(MON), database_now()).charts

    assert [chart.headline for chart in charts] == ["67%", "30 min", "0", "8 h"]
    assert "Open shifts filled 67%" in board(floor, "report/")


def test_a_shift_on_offer_says_whose_it_still_is(floor):
    floor.vacancy(FRI)
    floor.post(floor.maria, SAT)

    on_offer = board(floor).split("Posted")[1]

    assert "Fri Mar 5 7a – 7p RN · open shift Sat Mar 6 7a – 7p RN · Maria Lopez" in on_offer


def test_a_hole_that_is_about_to_open_comes_before_everything_else(floor):
    floor.shift(floor.denise, WED, NIGHT)
    floor.claim(floor.denise, floor.post(floor.maria, WED, "15:00-19:00"))
    floor.vacancy(TUE)
    floor.vacancy(MON, "11:00-19:00")

    page = board(floor)
    assert (
        page.index("Open RN shift, starts soon Mon")
        < page.index("Needs approval")
        < page.index("Open RN shift Tue")
    )

    floor.wait(hours=2)
    assert "Needs you Message staff Open RN shift, already started Mon Mar 1 11a" in board(floor)


def test_a_crews_hours_are_given_once_except_for_those_who_differ(floor):
    floor.shift(floor.maria, MON)
    floor.shift(floor.denise, MON)
    floor.shift(floor.linh, MON, "08:00-15:00")

    crew = "RN 3 of 3 7a–7p Denise Carter Maria Lopez Linh Nguyễn Mon 8a – 3p"
    assert f"On now {crew}" in board(floor)


def test_after_a_sick_call_the_page_shows_whom_texts_reach_and_what_else_is_at_risk(floor):
    floor.choose(floor.denise, wants_offers=True)
    today, _ = floor.shift(floor.maria, MON, NIGHT), floor.shift(floor.maria, TUE, NIGHT)

    grace = floor.browser(floor.grace)

    page = grace.tap(f"/shifts/{today.pk}/sick/")
    assert "Maria Lopez called in sick, and is still scheduled for Tue Mar 2 7p – Wed 7a" in page
    assert "Texts are not going out, so call people." in page  # no worker has checked in

    check_in()
    assert "The first texts are about to go out." in grace.read(f"/shifts/{today.pk}/")
    floor.work()
    assert "We have texted 1 of the 3 who can take it." in grace.read(f"/shifts/{today.pk}/")


def test_the_charge_nurse_is_told_to_phone_when_everyone_is_asleep(floor):
    floor.choose(floor.denise, wants_offers=True)
    floor.set_clock(floor.at(WED, "05:30"))
    check_in()

    page = floor.browser(floor.grace).tap(f"/shifts/{floor.shift(floor.maria).pk}/sick/")

    assert "We can't text anyone right now. Call Denise Carter first." in page


def test_a_persons_page_leads_to_their_next_shifts(floor):
    floor.shift(floor.maria, THU)
    cancel_shift(by=floor.grace, shift=floor.shift(floor.maria, WED))

    page = board(floor, f"staff/{floor.member(floor.maria).pk}/")

    assert "Next shifts Thu Mar 4 7a – 7p Signing in" in page
