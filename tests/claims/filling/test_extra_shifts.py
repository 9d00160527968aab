"""For low census, a shift is extra if it takes a nurse above the hours first published."""

from datetime import timedelta

import pytest

from claims.floating.floats import float_nurse
from claims.floating.low_census import send_home
from claims.floating.send_home_list import whom_to_send_home
from claims.rules.filling import Group
from claims.swaps.assignments import assign_shift, record_trade, retime_shift
from claims.swaps.postings import post_unlisted_shift
from notifications.database import database_now
from tests.claims.records.test_to_enter import add
from tests.support.floor import DAY, FRI, NIGHT, SAT, SUN, THU, TUE, WED, times


@pytest.fixture(autouse=True)
def turned_on(floor):
    floor.fill(low_census=True)


def extra(floor, unit=None):
    """Return the first name and the day of every shift that the list calls extra."""
    unit, now = unit or floor.unit, database_now()
    duties = list(unit.shifts.standing())
    for duty in duties:
        duty.is_posted = False
    return sorted(
        f"{candidate.shift.holder.name.split()[0]} {candidate.shift.workday:%a}"
        for candidate in whom_to_send_home(unit, duties, now)
        if Group.EXTRA in candidate.groups
    )


@pytest.mark.parametrize(("day", "are_extra"), [(THU, []), (SUN, ["Denise Wed", "Maria Sun"])])
def test_a_recorded_trade_is_extra_only_if_it_crosses_workweeks(floor, day, are_extra):
    own, other = floor.shift(floor.maria, WED), floor.shift(floor.denise, day)

    record_trade(by=floor.grace, shift=own, other=other)

    assert extra(floor) == are_extra


def test_of_two_pickups_only_the_one_that_goes_past_the_published_hours_is_extra(floor):
    floor.shift(floor.maria, SAT)
    floor.claim(floor.denise, floor.post(floor.maria, WED))

    for day in (TUE, THU):
        floor.claim(floor.maria, floor.vacancy(day))

    assert extra(floor) == ["Denise Wed", "Maria Thu"]


def test_a_shift_that_makes_up_for_low_census_is_not_extra(floor):
    send_home(by=floor.grace, shift=floor.shift(floor.maria, TUE))

    floor.claim(floor.maria, floor.vacancy(THU))

    assert extra(floor) == []


def test_a_shift_typed_in_to_be_posted_was_published_and_an_added_shift_was_not(floor):
    start, end = times(DAY)
    for by, holder in [(floor.maria, floor.maria), (floor.grace, floor.linh)]:
        post_unlisted_shift(by=by, unit=floor.unit, holder=holder, day=WED, start=start, end=end)

    add(floor, floor.denise)

    assert extra(floor) == ["Denise Wed"]


def test_a_float_is_extra_only_if_the_shift_at_home_was(floor, sam, east):
    own = floor.shift(floor.maria, WED)
    floor.claim(floor.denise, picked_up := floor.vacancy(WED))

    for shift in (own, picked_up.shift):
        shift.refresh_from_db()
        role = east.roles.get(name="RN")
        float_nurse(by=sam, shift=shift, to=east, role=role, part=floor.span(WED, "15:00-19:00"))

    assert extra(floor) == extra(floor, east) == ["Denise Wed"]


def test_the_last_hours_of_saturday_night_count_in_saturdays_week(floor):
    night, morning = (
        floor.shift(floor.maria, SAT, NIGHT),
        floor.shift(floor.denise, THU, "07:00-11:00"),
    )
    assign_shift(by=floor.grace, shift=morning, to=floor.linh)

    assign_shift(by=floor.grace, shift=night, to=floor.denise, part=floor.span(SUN, "03:00-07:00"))

    assert extra(floor) == ["Linh Thu"]


def test_a_later_file_that_shows_a_pickup_does_not_make_it_published(floor):
    def publish(*shifts):
        lines = [f"{name},{day},07:00,19:00,RN" for name, day in shifts]
        floor.publish("\n".join(["name,date,start,end,role", *lines]))

    others = [("Linh Nguyễn", day) for day in (TUE, FRI, FRI + timedelta(weeks=1))]
    publish(("Maria Lopez", WED), ("Maria Lopez", THU), *others)
    wednesday = floor.maria.shifts.get(workday=WED)
    assign_shift(by=floor.grace, shift=wednesday, to=floor.denise)
    publish(("Denise Carter", WED), ("Maria Lopez", THU), *others)
    assert extra(floor) == ["Denise Wed"]

    start, end = times("07:00-23:00")
    friday = floor.linh.shifts.get(workday=FRI)
    retime_shift(by=floor.grace, shift=friday, day=FRI, start=start, end=end, reason="Short.")
    assert extra(floor) == ["Denise Wed", "Linh Fri"]


def test_a_shift_that_a_later_file_dropped_is_no_longer_published(floor):
    others = [f"Linh Nguyễn,{day},07:00,19:00,RN" for day in (TUE, THU, SAT)]
    for days in [(WED, FRI), (WED,)]:
        lines = [f"Maria Lopez,{day},07:00,19:00,RN" for day in days]
        floor.publish("\n".join(["name,date,start,end,role", *others, *lines]))

    floor.claim(floor.maria, floor.vacancy(THU))

    assert extra(floor) == ["Maria Thu"]
