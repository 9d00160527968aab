"""A sick call or a day off takes all the pieces of a shift that a nurse has, on any unit."""

import pytest

from claims.floating.floats import float_nurse
from claims.floating.low_census import call_back, send_home
from claims.roster.leave import set_leave
from claims.roster.models import Leave, Shift
from claims.staff.refusals import Code
from claims.staff.units import role_named
from claims.swaps.absences.sick_calls import (
    record_sick_call,
    rostered_on_leave,
    vacate_shifts_on_leave,
)
from claims.swaps.assignments import assign_shift, retime_shift
from claims.swaps.postings import post_shift
from claims.time_off.actions import (
    approve_days_off,
    ask_for_days_off,
    set_days_off_requests,
)
from notifications.database import database_now
from tests.support.floor import NIGHT, THU, WED, times
from tests.support.refusals import refused


@pytest.fixture
def sam(floor):
    role_named(floor.other_unit, "RN")
    return floor.supervisor()


def float_part(floor, sam, shift, day, hours):
    return float_nurse(by=sam, shift=shift, to=floor.other_unit, part=floor.span(day, hours))


def own_piece(floor):
    return floor.unit.shifts.standing().filter(holder=floor.maria).earliest("starts_at")


def approve(floor, day):
    set_days_off_requests(by=floor.pat, unit=floor.unit, is_on=True, closes=None)
    asked = ask_for_days_off(by=floor.maria, unit=floor.unit, first=day, last=day)
    seen = floor.shifts_shown_with(asked)
    floor.clear_texts()
    approve_days_off(by=floor.pat, asked=asked, seen=seen)


@pytest.mark.parametrize("recorded_on", ["home", "the other unit"])
def test_a_floated_nurses_sick_call_opens_their_hours_on_both_units(floor, sam, recorded_on):
    away = float_part(floor, sam, floor.shift(floor.maria), WED, "15:00-19:00")
    by, shift = (floor.grace, own_piece(floor))
    if recorded_on != "home":
        by, shift = floor.outsider, away.to_shift

    posting = record_sick_call(by=by, shift=shift, reason="Flu")

    assert (posting.shift, floor.maria.shifts.standing().count()) == (shift, 0)
    for unit in (floor.unit, floor.other_unit):
        assert unit.postings.live().get().absent == floor.maria
        assert ("Flu" in unit.events.get(kind="vacated").private) == (unit == shift.unit)
    assert Leave.objects.get().day == WED
    with refused(Code.CHANGED, naming=by.name):
        floor.undo_change(away.event, by=sam)

    floor.undo_change(by=sam)
    assert (floor.maria.shifts.standing().count(), Leave.objects.count()) == (2, 0)


def test_a_sick_call_leaves_another_shift_on_the_same_day(floor):
    morning = floor.shift(floor.maria, WED, "07:00-11:00")
    floor.shift(floor.maria, WED, "19:00-23:00")

    record_sick_call(by=floor.grace, shift=morning)

    assert floor.roster() == ["Vacant: Wed Mar 3 7a – 11a", "Maria Lopez: Wed Mar 3 7p – 11p"]


def test_a_nurse_who_never_came_loses_the_pieces_that_are_over_too(floor, sam):
    away = float_part(floor, sam, floor.shift(floor.maria), WED, "15:00-19:00")
    floor.wait_until(floor.at(WED, "16:00"))

    record_sick_call(by=sam, shift=away.to_shift, never_came=True)

    assert floor.roster() == ["Vacant: Wed Mar 3 7a – 3p"]


def test_a_sick_call_for_the_end_of_a_night_is_a_day_off_on_the_day_it_began(floor):
    night = floor.shift(floor.denise, WED, NIGHT)
    part = floor.span(THU, "03:00-07:00")
    floor.claim(floor.maria, post_shift(by=floor.denise, shift=night, part=part))

    record_sick_call(by=floor.grace, shift=own_piece(floor))

    assert Leave.objects.get().day == WED


class TestADayOffOverASplitNight:
    @pytest.fixture(params=["given away", "floated"], autouse=True)
    def split(self, request, floor, sam):
        night = floor.shift(floor.maria, WED, NIGHT)
        if request.param == "floated":
            float_part(floor, sam, night, THU, "03:00-07:00")
        else:
            assign_shift(by=sam, shift=night, to=floor.linh, part=floor.span(WED, "19:00-23:00"))
            part = floor.span(WED, "23:00-03:00")
            assign_shift(by=sam, shift=own_piece(floor), to=floor.denise, part=part)

    def test_takes_the_piece_after_midnight_and_says_so(self, floor):
        approve(floor, WED)

        assert not floor.maria.shifts.standing().exists()
        assert Shift.objects.standing().latest("ends_at").postings.live().exists()
        assert "7a. See" in floor.text(floor.maria).partition("You are not working")[2]

    def test_on_the_next_day_leaves_it_and_says_so(self, floor):
        before = set(floor.maria.shifts.standing())

        approve(floor, THU)

        assert set(floor.maria.shifts.standing()) == before
        assert "You still work" in floor.text(floor.maria)


def test_time_off_entered_by_hand_offers_to_vacate_the_whole_workday(floor, sam):
    float_part(floor, sam, floor.shift(floor.maria, WED, NIGHT), THU, "03:00-07:00")
    member = floor.member(floor.maria)
    set_leave(by=floor.grace, member=member, first=WED, last=WED, on_leave=True)
    seen = [shift.state for shift in rostered_on_leave(member, database_now())]

    vacate_shifts_on_leave(by=floor.grace, member=member, seen=seen)

    assert not floor.maria.shifts.standing().exists()


def test_a_sick_call_after_a_call_back_takes_the_open_shift_that_it_filled_too(floor):
    floor.fill(low_census=True)
    away = send_home(by=floor.grace, shift=floor.shift(floor.maria), on_call=True)
    floor.vacancy(WED, "15:00-19:00")
    call_back(by=floor.grace, away=away)

    record_sick_call(by=floor.grace, shift=floor.maria.shifts.standing().earliest("starts_at"))

    assert floor.roster() == ["Vacant: Wed Mar 3 7a – 3p", "Vacant: Wed Mar 3 3p – 7p"]


@pytest.mark.parametrize(("hours", "workday"), [("07:00-19:30", THU), ("03:00-09:00", WED)])
def test_a_night_that_is_moved_keeps_its_workday_only_if_it_is_the_same_work(floor, hours, workday):
    shift, (start, end) = floor.shift(floor.maria, WED, "19:00-07:30"), times(hours)

    retime_shift(by=floor.grace, shift=shift, day=THU, start=start, end=end)

    assert floor.maria.shifts.get().workday == workday
