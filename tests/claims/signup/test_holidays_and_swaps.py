"""Holidays, and the weekend and holiday minimums that swaps keep."""

from datetime import date

import pytest

from claims.planning.grid.sketch import WEEK
from claims.roster.holidays import set_holidays
from claims.rules.commitments import Minimum
from claims.rules.holidays import OFFERED, holidays_between
from claims.signup.publishing import publish_signup
from claims.staff.refusals import Code
from claims.swaps.assignments import assign_shift
from claims.swaps.models import Claim
from claims.swaps.postings import post_shift, withdraw_posting
from claims.swaps.trades.actions import accept_trade, propose_trade
from claims.swaps.trades.matchmaking import Trades
from notifications.database import database_now
from tests.support.refusals import refused
from tests.support.signups import FRI, MON, SAT, SUN, TUE, WED, Period


def test_holidays_fall_on_the_day_itself():
    dates = holidays_between(dict.fromkeys(OFFERED, ""), date(2027, 1, 1), date(2027, 12, 31))

    assert " ".join(f"{day.month}/{day.day}" for day in dates) == (
        "1/1 1/18 2/15 3/28 5/31 6/19 7/4 9/6 10/11 11/11 11/25 11/26 12/24 12/25 12/31"
    )
    assert list(holidays_between({"Leap": "02-29"}, date(2027, 1, 1), date(2028, 3, 1))) == [
        date(2027, 2, 28),
        date(2028, 2, 29),
    ]


def test_two_holidays_on_one_day_are_both_named():
    day = date(2027, 3, 28)

    assert holidays_between({"Easter": "", "Ours": "03-28"}, day, day) == {day: "Easter and Ours"}


def test_calendars_mark_a_holiday_and_only_a_scheduler_sees_who_worked_it_last_time(floor):
    pat, maria = floor.browser(floor.pat), floor.browser(floor.maria)
    (
        floor.shift(floor.denise, date(2026, 4, 5), "19:00-07:00"),
        floor.shift(floor.linh, date(2026, 3, 28)),
    )
    assert "Easter" not in maria.read("/mine/")

    pat.tap(floor.url("holidays/"), {"others": "Easter", "new_name": "<b>Ours", "new_day": TUE})

    for path in "/mine/", "/schedule/", "/days/2027-03-28/":
        assert "Easter" in maria.read(path)
    assert "Mar 16: <b>Ours" in maria.read("/mine/")
    rows = pat.get("/schedule/").text.split("<tr")
    [marked] = [row for row in rows if 'title="worked it last time"' in row]
    assert "Denise Carter" in marked
    assert "last time" not in maria.read("/schedule/")
    with refused(Code.BAD_INPUT, naming="date"):
        set_holidays(by=floor.pat, unit=floor.unit, names=[], new_name="Undated")
    with refused(Code.IN_USE, naming="christmas day"):
        set_holidays(by=floor.pat, unit=floor.unit, names=[], new_name="christmas day", new_day=TUE)


@pytest.fixture
def published(floor):
    """Maria has just her minimums, and Denise has a weekend shift to spare."""
    set_holidays(by=floor.pat, unit=floor.unit, names=[], new_name="Founders Day", new_day=WED)
    period = Period(floor, minimums=dict.fromkeys(Minimum, 1))
    period.pick(floor.maria, MON, WED, SAT), period.pick(floor.denise, SUN, FRI, SAT + WEEK)
    period.close(), publish_signup(by=floor.pat, signup=period.signup, answers={})
    return lambda nurse, day: nurse.shifts.get(workday=day)


def test_a_claim_that_takes_someone_under_a_minimum_waits_for_approval(floor, published):
    def claim(giver, day, **options):
        posting = post_shift(by=giver, shift=published(giver, day))
        return floor.claim(floor.hire(f"Taker {day.day}"), posting, **options).status

    assert claim(floor.maria, MON) == claim(floor.denise, SUN) == Claim.Status.COMPLETED
    assert claim(floor.maria, WED) == claim(floor.denise, SAT + WEEK) == Claim.Status.PENDING
    assert claim(floor.maria, SAT, part=floor.span(SAT, "15:00-19:00")) == Claim.Status.COMPLETED

    board = floor.browser(floor.grace).read("/board/")
    assert "Leaves Maria Lopez under the holiday minimum." in board
    assert "Leaves Denise Carter under the weekend minimum." in board


def test_a_nurse_who_posts_such_a_shift_is_told_that_it_needs_approval(floor, published):
    maria = floor.browser(floor.maria)

    pages = [maria.tap(f"/shifts/{published(floor.maria, day).pk}/post/") for day in (SAT, MON)]

    assert ["a claim will need approval" in page for page in pages] == [True, False]


def test_every_way_of_posting_warns_and_names_whose_minimum_it_is(floor, published):
    maria, grace = floor.browser(floor.maria), floor.browser(floor.grace)
    saturday = published(floor.maria, SAT)
    typed = {"day": SAT, "start": "07:00", "end": "19:00", "holder": floor.maria.pk}

    for browser, path, says in [
        (maria, f"/shifts/{saturday.pk}/options/", "You need this shift for your"),
        (maria, "/shifts/new/", "You need this shift for your"),
        (grace, f"/shifts/{saturday.pk}/post/", "Maria Lopez needs this shift for their"),
        (grace, floor.url("postings/new/"), "Maria Lopez needs this shift for their"),
    ]:
        assert f"{says} weekend minimum" in browser.tap(path, typed)
        withdraw_posting(by=floor.maria, posting=saturday.postings.latest("pk"))


def test_a_trade_explains_the_minimum_of_someone_with_braces_in_their_name(floor, published):
    floor.choose(floor.maria, name="Maria Lopez {PRN}")

    page = floor.browser(floor.maria).read(f"/shifts/{published(floor.maria, SAT).pk}/trades/")

    assert "Leaves Maria Lopez {PRN} under the weekend minimum." in page


def test_a_unit_can_allow_that_and_a_charge_nurse_needs_no_reason(floor, published):
    assign_shift(by=floor.grace, shift=published(floor.maria, WED), to=floor.linh)
    floor.rules(commitment="notice")

    floor.claim(floor.linh, post_shift(by=floor.maria, shift=published(floor.maria, SAT)))

    assert floor.linh.shifts.count() == 2


def test_a_weekend_for_a_weekend_comes_first_and_needs_no_approval(floor, published):
    saturday = published(floor.maria, SAT)
    member = floor.member(floor.maria)
    member.unit.refresh_from_db()

    *weekends, weekday = Trades.for_own_shift(member, saturday, database_now()).best(3)

    assert {match.theirs.workday for match in weekends} == {SUN, SAT + WEEK}
    assert weekday.why_approval == ["Leaves Maria Lopez under the weekend minimum."]
    trade = propose_trade(
        by=floor.maria, mine=saturday, theirs=weekends[0].theirs, asked=floor.denise
    )
    accept_trade(by=floor.denise, trade=trade)
    assert floor.holder(saturday) == floor.denise
