"""The board's figures follow the schedule as it stands."""

import re
from datetime import timedelta

from claims.roster.leave import set_leave
from claims.roster.unit_rules import add_need
from claims.rules.needs import Need
from claims.swaps.absences.sick_calls import record_sick_call
from claims.swaps.assignments import assign_shift, cancel_shift
from claims.swaps.trades.actions import accept_trade, propose_trade
from tests.support.floor import DAY, FRI, MON, NIGHT, THU, TUE, WED, times


def need(floor, count, hours=DAY, **who):
    add_need(by=floor.pat, unit=floor.unit, need=Need(count, *times(hours), **who))


def read(floor, path="board/"):
    return floor.browser(floor.grace).read(floor.url(path))


def roster(floor, count, day=WED):
    return [floor.shift(floor.hire(f"Nurse {number}"), day) for number in range(count)]


def test_needs_that_overlap_are_met_by_the_same_nurses(floor):
    need(floor, 3, role="RN")
    need(floor, 4, "11:00-15:00", role="RN")
    roster(floor, 4)

    assert "Wed Mar 3 RN 4/4 Thu" in read(floor)
    assert "RN 4 of 4 7a–7p" in read(floor, f"days/{WED}/")


def test_a_day_that_has_been_emptied_is_a_gap_and_one_not_yet_rostered_is_not(floor):
    need(floor, 3, role="RN")

    cancel_shift(by=floor.grace, shift=floor.shift(floor.maria, WED))

    page = read(floor)
    assert "Wed Mar 3 RN 0/3 3 RN short Thu Mar 4 –" in page
    assert "3 RN short (0 of 3) Wed Mar 3 7a – 7p" in page


def test_so_is_a_day_that_a_published_roster_leaves_empty(floor):
    need(floor, 1, role="RN")

    floor.publish("Name,2027-03-03,2027-03-04,2027-03-05\nMaria Lopez,7a-7p,,7a-7p")

    assert "Mar 3 RN 1/1 Thu Mar 4 RN 0/1 1 RN short Fri Mar 5 RN 1/1 Sat Mar 6 –" in read(floor)


def test_with_the_only_nurse_on_now_gone_it_needs_you_and_the_tab_counts_it(floor):
    need(floor, 3, role="RN")
    [shift] = roster(floor, 1, MON)
    floor.set_clock(floor.at(MON, "06:00"))
    cancel_shift(by=floor.grace, shift=shift)
    floor.wait_until(floor.at(MON, "09:00"))

    page = read(floor)

    assert "Needs you Message staff 3 RN short (0 of 3) Now until 7p" in page
    assert "On now RN 0 of 3 3 short Mon 7a – 7p" in page
    assert "Board1" in page
    assert "Board1" in floor.browser(floor.grace).read("/mine/")


def test_a_shortage_that_is_over_is_no_gap_and_a_vacancy_is_not_shown_twice(floor):
    need(floor, 1, role="RN")
    floor.shift(floor.maria, MON, "08:00-19:00")
    floor.vacancy(TUE)

    needs_you = read(floor).partition("On now")[0]

    assert "Needs you Message staff Open RN shift Tue Mar 2" in needs_you
    assert "short" not in needs_you


def test_when_the_only_charge_calls_in_sick_those_who_hold_it_come_first(floor):
    need(floor, 1, qualification="Charge")
    ruth = floor.hire("Ruth Abebe")
    for person in (floor.grace, ruth):
        floor.qualify(person, "Charge")
    floor.shift(ruth, FRI)  # so that on hours alone Ruth would come last
    posting = record_sick_call(by=floor.pat, shift=floor.shift(floor.grace, WED))

    calls = floor.browser(floor.pat).read(f"/p/{posting.number}/").partition("Who to call")[2]
    assert calls.index("Ruth Abebe Has Charge.") < calls.index("Maria Lopez")

    floor.claim(floor.maria, posting)
    assert "Needs you Message staff Needs 1 more with Charge Wed Mar 3 7a – 7p" in read(floor)


def test_next_still_shows_the_night_crew_when_an_afternoon_is_given_away(floor):
    floor.shift(floor.linh, MON, NIGHT)
    afternoon = floor.span(MON, "15:00-19:00")

    assign_shift(
        by=floor.grace, shift=floor.shift(floor.maria, MON), to=floor.denise, part=afternoon
    )

    assert (
        "Next, from Mon Mar 1 3p RN 1 of 1 3p–7p Denise Carter "
        "Then, from Mon Mar 1 7p RN 1 of 1 7p–7a Linh Nguyễn"
    ) in read(floor)


def test_the_board_leads_to_the_changes_that_it_has_no_room_for(floor):
    for days in range(21):
        cancel_shift(by=floor.grace, shift=floor.shift(floor.maria, WED + timedelta(days=days)))

    assert "See all changes since yesterday" in read(floor)
    assert read(floor, "history/?recent=1").count("canceled") == 21


def test_a_search_for_a_day_finds_that_day_alone(floor):
    for day in (3, 13, 23, 30, 31):
        cancel_shift(by=floor.grace, shift=floor.shift(floor.maria, WED.replace(day=day)))
    floor.set_clock(floor.at(WED, "22:00"))
    cancel_shift(by=floor.grace, shift=floor.shift(floor.denise, FRI))

    for typed in ["Mar+3", "march+03", "canceled+MAR+3", "3/3", "03/03/27", "2027-03-03"]:
        page = read(floor, f"history/?q={typed}")
        assert re.findall(r"'s (\w+ Mar \d+)", page) == ["Fri Mar 5", "Wed Mar 3"]


def test_the_wall_says_what_is_lacking_who_is_in_charge_and_who_is_on_leave(floor):
    need(floor, 1, NIGHT, qualification="Charge")
    floor.qualify(floor.grace, "Charge")
    floor.shift(floor.grace, WED, NIGHT), floor.shift(floor.maria, THU, NIGHT)
    set_leave(by=floor.grace, member=floor.member(floor.keisha), first=FRI, last=FRI, on_leave=True)

    page = read(floor, "wall/")

    assert "Grace Kim N 7p–7a C" in page
    assert "CNA Keisha Grant Time off" in page
    assert "Charge nights: scheduled/needed 1/1 0/1 1 short" in page


def test_the_wall_is_for_the_two_weeks_being_viewed(floor):
    page = floor.browser(floor.grace).get(floor.url("board/?from=2027-03-15")).text

    assert floor.url("wall/?from=2027-03-15") in page


def test_a_night_in_three_pieces_is_one_slot_and_the_wall_dates_its_last_hours(floor):
    shift, grace = floor.shift(floor.maria, WED, NIGHT), floor.browser(floor.grace)
    assign_shift(by=floor.grace, shift=shift, to=floor.denise, part=floor.span(THU, "03:00-07:00"))
    assign_shift(by=floor.grace, shift=shift, to=floor.linh, part=floor.span(THU, "05:00-07:00"))

    assert "Wed Mar 3 RN 1/1 Thu Mar 4 –" in grace.read("/board/")
    assert "Linh Nguyễn N Thu 5a–7a" in grace.read(floor.url("wall/"))
    day = grace.read(floor.url("days/2027-03-03/"))
    assert "RN 1 of 1 7p–7a Maria Lopez Wed 7p – Thu 3a" in day


def test_a_trade_that_is_only_proposed_is_not_on_offer_to_the_floor(floor):
    mine, theirs = floor.shift(floor.maria, WED), floor.shift(floor.denise, THU)
    trade = propose_trade(by=floor.maria, mine=mine, theirs=theirs, asked=floor.denise)
    grace = floor.browser(floor.grace)

    assert not re.search("posted", grace.read("/board/").replace("No shifts are posted", ""))
    accept_trade(by=floor.denise, trade=trade)
    assert "Open shifts filled None yet" in grace.read(floor.url("report/"))
