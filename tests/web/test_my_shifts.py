import re
from datetime import date, timedelta

from claims.staff.qualifications import set_overtime_plan
from claims.swaps.absences.sick_calls import record_sick_call
from claims.swaps.trades.actions import propose_trade
from tests.support.floor import FRI, MON, NIGHT, SAT, SUN, THU, TUE, WED

WEEK = timedelta(weeks=1)


def test_the_calendar_has_shifts_on_every_unit_hours_time_off_and_availability(floor):
    denise = floor.denise
    floor.also_works_on(floor.other_unit, denise)
    floor.shift(denise, MON), floor.shift(denise, TUE), floor.post(denise, THU)
    floor.shift(denise, FRI, NIGHT, unit=floor.other_unit)
    floor.other_unit.leave.create(person=denise, day=SUN)
    floor.wish(denise, MON + WEEK, "extra", "nights"), floor.wish(denise, TUE + WEEK, "cannot")
    floor.post(floor.maria, WED + WEEK)
    floor.post(floor.keisha, THU + WEEK, role="CNA")

    page = floor.browser(denise).read("/mine/")

    for said in [
        "Tuesday Mar 2 7a, day shift. Wednesday",
        "Thursday Mar 4 7a, day shift. posted",
        "Friday Mar 5 7p, night shift.",
        "That week: 48 h, including 8 h overtime",
        "Sunday Mar 7 time off",
        "Monday Mar 8 avail. nights Tuesday Mar 9 unavail. Wednesday",
        "Mar 10 1 open shift you can take. Thursday Mar 11 Friday",
    ]:
        assert said in page


def test_its_rows_are_the_units_workweeks_and_overtime_follows_the_nurses_plan(floor):
    floor.rules(workweek_starts="2027-03-01T00:00")
    floor.shift(floor.denise, SAT), floor.shift(floor.denise, SUN)
    floor.shift(floor.denise, MON + WEEK)
    set_overtime_plan(by=floor.pat, member=floor.member(floor.denise), on_8_80=True)

    page = floor.browser(floor.denise).read("/mine/")

    assert "MonTueWedThuFriSatSun" in page
    assert re.findall(r"That week: (.*?) Monday", page) == [
        "24 h, including 8 h overtime",
        "12 h, including 4 h overtime",
    ]


def test_a_claim_that_waits_is_on_the_calendar_but_not_in_the_hours(floor):
    floor.rules(review_all=True)
    floor.claim(floor.denise, floor.post(floor.maria))

    page = floor.browser(floor.denise).read("/mine/")

    assert "Mar 3 7a, day shift. pending" in page
    assert "That week" not in page


def test_a_day_says_who_is_on_who_is_in_charge_and_what_is_open(floor):
    floor.shift(floor.denise, WED, NIGHT), floor.shift(floor.grace, WED, NIGHT)
    record_sick_call(by=floor.grace, shift=floor.shift(floor.maria, WED), reason="Migraine.")
    floor.post(floor.linh, THU)

    denise, linh = (
        floor.browser(nurse).read(f"/days/{WED}/") for nurse in (floor.denise, floor.linh)
    )

    assert "On with you, Wed 7p – Thu 7a" in denise
    assert denise.index("On with you") < denise.index(
        "Open shift", denise.index("Everyone working")
    )
    assert "1 open shift that you can't take" in denise
    assert "Claim Wed Mar 3 7a – 7p" in linh
    for secret in ["Migraine", "Sick", "time off", "Maria", "555-01", "Thu Mar 4"]:
        assert secret not in linh


def test_a_wish_takes_only_its_word_and_brings_the_offer_to_be_woken(floor):
    denise, path = floor.browser(floor.denise), f"/days/{WED}/wish/"
    floor.choose(floor.denise, wants_offers=True)

    assert "Text me overnight" not in denise.tap(path, {"wish": "cannot"})
    assert "Text me overnight" in denise.tap(path, {"wish": "extra"})
    floor.denise.refresh_from_db()
    assert not floor.denise.wake_for_urgent
    assert "Turn them off" in denise.tap("/me/offers/", {"choice": "wake", "day": WED})
    assert "already set that way" in denise.tap(path, {"wish": "extra"})
    assert "Choose available or unavailable" in denise.tap(path, {"wish": "maybe"})
    assert "Sun Feb 28 is in the past" in denise.tap("/days/2027-02-28/wish/", {"wish": "extra"})
    assert "Text me overnight" not in denise.tap(path, {"wish": "none"})


def test_one_who_has_muted_offers_is_told_that_being_available_brings_none(floor):
    page = floor.browser(floor.denise).tap(f"/days/{WED}/wish/", {"wish": "extra"})

    assert "You turned off texts about open shifts" in page


def test_weekly_availability_fills_every_week_from_today(floor):
    chosen = {f"{half}-{day}": "none" for half in ("days", "nights") for day in range(7)}
    denise = floor.browser(floor.denise)

    denise.tap("/mine/pattern/", chosen | {"days-6": "cannot", "nights-6": "extra"})

    sundays = re.findall(r"Sunday \w+ (\d+) avail. nightsunavail. days", denise.read("/mine/"))
    assert sundays == ["7", "14", "21", "28"]
    path = f"/days/{SUN}/wish/"
    assert "This overrides your weekly availability" in denise.tap(path, {"wish": "none"})
    assert "This comes from your weekly availability" in denise.tap(path, {"as_usual": "1"})


def test_the_charge_nurse_sees_wishes_and_no_colleague_does(floor):
    floor.wish(floor.linh, WED, "extra"), floor.wish(floor.denise, WED, "cannot", "days")
    shift_page = f"/shifts/{floor.post(floor.maria).shift_id}/"
    grace, maria = floor.browser(floor.grace), floor.browser(floor.maria)

    calls = grace.read(shift_page)

    names = re.findall(r"(Linh|Grace|Denise) \w+ (Available|Unavailable|Their week)", calls)
    assert names == [("Linh", "Available"), ("Grace", "Their week"), ("Denise", "Unavailable")]
    assert re.search(r"Denise Carter\s*unavail. days.*Nguyễn\s*avail.", grace.read("/schedule/"))
    for path in [shift_page, "/schedule/", "/mine/", "/"]:
        assert not re.search("avail\\.|vailable", maria.read(path))


def test_on_the_last_day_of_a_month_it_shows_what_is_ahead(floor):
    floor.set_clock(floor.at(date(2027, 3, 31), "09:00"))
    floor.shift(floor.denise, date(2027, 4, 2)), floor.shift(floor.denise, date(2027, 4, 20))

    page = floor.browser(floor.denise).read("/mine/")

    assert re.search("Next shift Fri Apr 2 .* Mar – May 2027 .*Apr 20 7a, day shift", page)


def test_a_trade_offer_shows_for_both_nurses_and_can_be_withdrawn_there(floor):
    mine, theirs = floor.shift(floor.maria, WED), floor.shift(floor.denise, SAT)
    trade = propose_trade(by=floor.maria, mine=mine, theirs=theirs, asked=floor.denise)
    maria, denise = floor.browser(floor.maria), floor.browser(floor.denise)

    assert "You getWed Mar 3 7a – 7p You giveSat Mar 6 7a – 7p" in denise.read("/mine/")
    assert "Withdraw trade offer to Denise Carter" in maria.read("/mine/")
    assert maria.read("/mine/").count("Withdraw") == 1
    withdraw = f"/trades/{trade.pk}/decline/"
    page = maria.tap(withdraw, maria.form("/mine/", withdraw))

    assert "Next shift" in page
    assert "Trade offers" not in page + denise.read("/mine/")
