"""The rules as a nurse meets them: on a card, and in a claim."""

from datetime import date, time, timedelta

import pytest

from claims.records.nurse.cards import card_for
from claims.roster.leave import set_leave
from claims.roster.unit_rules import add_need, set_role_rules
from claims.rules.needs import Need
from claims.rules.policy import Level
from claims.staff.qualifications import set_overtime_plan
from claims.staff.refusals import Code
from claims.staff.viewer import Viewer
from claims.swaps.postings import post_vacancy
from claims.swaps.trades.actions import accept_trade, propose_trade
from notifications.database import database_now
from tests.support.floor import DAY, FRI, MON, NIGHT, SAT, SUN, THU, TUE, WED
from tests.support.refusals import refused

WEEK = timedelta(weeks=1)


def verdict(floor, person, posting):
    return card_for(Viewer.of(person), database_now(), posting).verdict


def judged(floor, person, posting):
    found = verdict(floor, person, posting)
    return found.level, found.reasons


def trade(floor, mine, theirs):
    offered = propose_trade(by=mine.holder, mine=mine, theirs=theirs, asked=theirs.holder)
    return accept_trade(by=theirs.holder, trade=offered)


def works(floor, person, days, hours=DAY):
    return [floor.shift(person, day, hours) for day in days]


def test_three_long_days_with_an_unpaid_half_hour_are_36_hours_and_no_warning(floor):
    floor.rules(unpaid_break_minutes=30)
    works(floor, floor.denise, [TUE, WED], "07:00-19:30")

    found = verdict(floor, floor.denise, floor.post(floor.maria, THU, "07:00-19:30"))

    assert (found.findings, found.effect) == ((), "24 h → 36 h")


def test_two_nurses_exchange_day_and_night_on_one_date(floor):
    day = floor.shift(floor.maria, WED, "07:00-19:30")
    night = floor.shift(floor.denise, WED, "19:00-07:30")

    assert trade(floor, day, night).status == "held"
    assert (floor.holder(day), floor.holder(night)) == (floor.denise, floor.maria)


def test_an_even_trade_across_the_workweeks_boundary_makes_16_hours_of_overtime(floor):
    works(floor, floor.maria, [TUE, THU, MON + WEEK, WED + WEEK, FRI + WEEK])
    works(floor, floor.denise, [TUE, WED, THU, WED + WEEK, FRI + WEEK])

    claim = trade(floor, floor.shift(floor.maria, SAT), floor.shift(floor.denise, SUN))

    assert claim.overtime == timedelta(hours=16)


@pytest.mark.parametrize("holds_the_night", [True, False])
def test_a_night_and_the_day_after_it_are_24_hours_straight(floor, holds_the_night):
    night, day = (MON, NIGHT), (TUE, DAY)
    held, wanted = (night, day) if holds_the_night else (day, night)
    floor.shift(floor.denise, *held)
    posting = floor.post(floor.maria, *wanted)

    with refused(Code.RULE, naming=["24 h", "Mon Mar 1 7p – Tue 7p"]):
        floor.claim(floor.denise, posting)


@pytest.mark.parametrize(("day", "hours"), [(date(2027, 3, 13), 11), (date(2027, 11, 6), 13)])
def test_a_night_when_the_clocks_change_counts_its_real_hours_and_needs_no_review(
    floor, day, hours
):
    found = verdict(floor, floor.denise, floor.post(floor.maria, day, NIGHT))

    assert (found.level, found.effect) == (Level.FINE, f"0 h → {hours} h")


def test_a_license_must_last_through_the_shifts_end(floor):
    last_day = date(2027, 3, 31)
    set_role_rules(
        by=floor.pat, role=floor.unit.roles.get(name="RN"), requires=["License"], covered_by=[]
    )
    floor.qualify(floor.denise, "License", last_day)

    evening = floor.post(floor.linh, last_day, "16:00-00:00")
    night = floor.post(floor.maria, last_day, NIGHT)

    assert judged(floor, floor.denise, evening) == (Level.FINE, "")
    assert judged(floor, floor.denise, night) == (
        Level.NOT_ALLOWED,
        "Requires License, which expires after Mar 31.",
    )


def test_a_slot_may_need_a_qualification_of_its_own(floor):
    floor.qualify(floor.linh, "ACLS")
    role, hours = floor.unit.roles.get(name="RN"), {"start": time(7), "end": time(19)}
    posting = post_vacancy(
        by=floor.grace, unit=floor.unit, role=role, day=WED, requires=["ACLS"], **hours
    )

    assert judged(floor, floor.denise, posting) == (Level.NOT_ALLOWED, "Requires ACLS.")
    assert verdict(floor, floor.linh, posting).allowed


def test_the_only_nurse_who_can_take_charge_cannot_trade_with_a_new_graduate(floor):
    need = Need(1, time(7), time(19), qualification="Charge")
    add_need(by=floor.pat, unit=floor.unit, need=need)
    for person in (floor.grace, floor.linh):
        floor.qualify(person, "Charge")
    graces, graduates = floor.shift(floor.grace, WED), floor.shift(floor.denise, FRI)

    with refused(Code.RULE, naming=["Denise Carter", "qualifications"]):
        trade(floor, graces, graduates)

    floor.shift(floor.linh, WED)
    assert trade(floor, graces, graduates).status == "held"


def test_four_hours_before_a_night_shift_make_sixteen_and_need_review(floor):
    floor.shift(floor.denise, WED, NIGHT)

    assert judged(floor, floor.denise, floor.post(floor.maria, WED, "15:00-19:00")) == (
        Level.REVIEW,
        "16 h straight, Wed Mar 3 3p – Thu 7a.",
    )


@pytest.mark.parametrize(
    ("ends", "level"),
    [("21:00", Level.FINE), ("21:30", Level.REVIEW), ("23:00", Level.REVIEW), ("23:30", 3)],
)
@pytest.mark.parametrize("looking_back", [True, False])
def test_rest_needs_review_under_ten_hours_and_is_refused_under_eight(
    floor, ends, level, looking_back
):
    evening, morning = (TUE, f"15:00-{ends}"), (WED, DAY)
    held, wanted = (evening, morning) if looking_back else (morning, evening)
    floor.shift(floor.denise, *held)

    assert verdict(floor, floor.denise, floor.post(floor.maria, *wanted)).level == level


def test_more_than_sixty_hours_in_any_seven_days_need_review_though_they_span_two_weeks(floor):
    works(floor, floor.denise, [THU, FRI, SAT, MON + WEEK, TUE + WEEK])

    assert judged(floor, floor.denise, floor.post(floor.maria, WED + WEEK)) == (
        Level.REVIEW,
        "72 h in the 7 days from Thu Mar 4.",
    )


@pytest.mark.parametrize(
    ("days", "hours", "notice"),
    [
        ([THU, FRI, SAT], DAY, "4 days of 12 h or more in a row from Thu Mar 4."),
        ([TUE, WED, THU, FRI, SAT], "07:00-15:00", "6 days in a row from Tue Mar 2."),
    ],
)
def test_a_long_run_of_days_is_a_notice_that_holds_nothing_up(floor, days, hours, notice):
    works(floor, floor.denise, days, hours)
    posting = floor.post(floor.maria, SUN, hours)

    assert judged(floor, floor.denise, posting) == (Level.NOTICE, notice)
    assert floor.claim(floor.denise, posting).status == "held"


def test_only_what_a_claim_adds_or_worsens_is_flagged(floor):
    floor.shift(floor.denise, TUE, "07:00-07:00")
    works(floor, floor.denise, [WED, THU, FRI, SAT], NIGHT)

    assert verdict(floor, floor.denise, floor.post(floor.maria, FRI + WEEK)).findings == ()


def test_only_added_overtime_is_shown(floor):
    works(floor, floor.denise, [MON, TUE, THU, FRI])

    found = verdict(floor, floor.denise, floor.post(floor.maria, SAT, "07:00-11:00"))

    assert found.effect == "48 h → 52 h, adds 4 h overtime"


def test_on_8_80_overtime_is_counted_by_the_day_and_the_pay_period(floor):
    set_overtime_plan(by=floor.pat, member=floor.member(floor.denise), on_8_80=True)
    works(floor, floor.denise, [MON, TUE, WED, THU, FRI], "07:00-15:00")
    sixth_day = floor.post(floor.maria, SAT, "07:00-15:00")
    long_day = floor.post(floor.maria, TUE + WEEK)

    assert verdict(floor, floor.denise, sixth_day).added_overtime == timedelta()
    assert verdict(floor, floor.denise, long_day).added_overtime == timedelta(hours=4)


@pytest.mark.parametrize(
    ("threshold", "on_8_80", "days_worked", "overtime"),
    [
        (0, False, [], 0),
        (8, False, [], 4),
        (12, False, [], 0),
        (10, True, [], 4),  # The lower of the two daily limits applies.
        (6, True, [], 6),
        (8, False, [MON, TUE, THU], 4),  # 16 daily hours already include the 8 past 40.
        (12, False, [MON, TUE, THU], 8),
    ],
)
def test_daily_overtime_counts_no_hour_twice(floor, threshold, on_8_80, days_worked, overtime):
    floor.rules(daily_overtime_after_hours=threshold)
    if on_8_80:
        set_overtime_plan(by=floor.pat, member=floor.member(floor.denise), on_8_80=True)
    works(floor, floor.denise, days_worked)

    found = verdict(floor, floor.denise, floor.post(floor.maria, SAT))

    assert found.added_overtime == timedelta(hours=overtime)


@pytest.mark.parametrize(
    ("choices", "hours"),
    [({}, 8), ({"split_nights": True}, 1), ({"workweek_starts": "2027-03-06T07:00"}, 0)],
)
def test_where_the_workweek_turns_is_the_units_choice(floor, choices, hours):
    floor.rules(**choices)
    works(floor, floor.denise, [MON, TUE, WED])

    found = verdict(floor, floor.denise, floor.post(floor.maria, SAT, NIGHT))

    assert found.added_overtime == timedelta(hours=hours)


def test_hours_on_another_unit_and_in_pending_claims_count(floor):
    floor.also_works_on(floor.other_unit, floor.denise)
    floor.shift(floor.denise, TUE, unit=floor.other_unit)
    floor.rules(review_all=True)
    floor.claim(floor.denise, floor.post(floor.maria, THU))

    assert verdict(floor, floor.denise, floor.post(floor.maria, SAT)).effect == "24 h → 36 h"


def test_a_role_that_may_cover_another_needs_review(floor):
    cna = floor.unit.roles.get(name="CNA")
    set_role_rules(by=floor.pat, role=cna, requires=[], covered_by=["RN"])

    posting = floor.post(floor.keisha, role="CNA")

    assert judged(floor, floor.denise, posting) == (Level.REVIEW, "RN covering for CNA.")


@pytest.mark.parametrize(
    ("setting", "status"), [("fine", "held"), ("notice", "held"), ("review", "pending")]
)
def test_the_unit_sets_how_strictly_a_soft_rule_is_taken(floor, setting, status):
    floor.rules(leave=setting)
    set_leave(by=floor.grace, member=floor.member(floor.denise), first=WED, last=WED, on_leave=True)
    posting = floor.post(floor.maria, WED)

    shown = "Wed Mar 3 is marked as time off." in floor.browser(floor.denise).read("/")

    assert (shown, floor.claim(floor.denise, posting).status) == (setting != "fine", status)


def test_short_notice_needs_review_only_where_the_unit_asks(floor):
    posting = floor.post(floor.maria, MON, "11:00-19:00")
    assert verdict(floor, floor.denise, posting).level == Level.FINE

    floor.rules(short_notice="review")

    assert judged(floor, floor.denise, posting) == (Level.REVIEW, "The shift starts within 4 h.")
