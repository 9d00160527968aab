"""The report and the list for the official schedule follow the schedule as it stands."""

from datetime import time

import pytest

from claims.floating.floats import float_nurse
from claims.records.report import Report, last_eight_weeks
from claims.records.to_enter import still_to_enter
from claims.swaps.assignments import assign_shift, cancel_shift, retime_shift
from claims.swaps.new_shifts import add_shift
from claims.swaps.postings import post_vacancy
from notifications.database import database_now
from tests.support.floor import FRI, MON, NIGHT, SAT, SUN, THU, TUE, WED


def headlines(floor, unit=None):
    report = Report(unit or floor.unit, last_eight_weeks(SUN), database_now())
    return {chart.title: chart.headline for chart in report.charts}


def add(floor, person, day):
    hours = {"day": day, "start": time(7), "end": time(19), "reason": "-"}
    return add_shift(by=floor.grace, unit=floor.unit, holder=person, **hours)


def test_an_added_shift_is_to_be_entered_until_it_is_canceled(floor):
    shift = add(floor, floor.maria, FRI)
    [difference] = still_to_enter(floor.unit)
    assert (difference.removals, difference.additions) == (
        [],
        [(floor.span(FRI), floor.maria, "floor")],
    )

    cancel_shift(by=floor.grace, shift=shift)

    assert still_to_enter(floor.unit) == []


def test_overtime_follows_a_shift_from_one_nurse_to_another_and_off_the_roster(floor):
    for day in (TUE, WED, THU):
        floor.shift(floor.maria, day), floor.shift(floor.denise, day)
    shift, figures = floor.vacancy(SAT).shift, []

    for change in [
        lambda: assign_shift(by=floor.grace, shift=shift, to=floor.maria, reason="-"),
        lambda: assign_shift(by=floor.grace, shift=shift, to=floor.denise, reason="-"),
        lambda: cancel_shift(by=floor.grace, shift=shift),
        lambda: add(floor, floor.maria, SAT),
    ]:
        change()
        figures.append(headlines(floor)["Overtime added"])

    assert figures == ["8 h", "8 h", "0 h", "8 h"]


@pytest.mark.parametrize("fills_a_vacancy", [False, True])
@pytest.mark.parametrize(("is_extra", "at_home"), [(False, "0 h"), (True, "8 h")])
def test_a_float_neither_adds_overtime_nor_hides_it(floor, fills_a_vacancy, is_extra, at_home):
    sam, east = floor.supervisor(), floor.other_unit
    for day in (TUE, WED, THU):
        floor.shift(floor.maria, day)
    shift = add(floor, floor.maria, SAT) if is_extra else floor.shift(floor.maria, SAT)
    if fills_a_vacancy:
        role = east.roles.get(name="RN")
        post_vacancy(by=sam, unit=east, role=role, day=SAT, start=time(7), end=time(19))

    float_nurse(by=sam, shift=shift, to=east, reason="-")

    assert headlines(floor)["Overtime added"] == at_home
    assert headlines(floor, east)["Overtime added"] == "0 h"


@pytest.mark.parametrize(
    ("days", "is_extra", "added"),
    [((TUE, WED, THU), True, "8 h"), ((TUE, WED, THU), False, "0 h"), ((), True, "0 h")],
)
def test_a_split_saturday_night_counts_in_saturdays_week(floor, days, is_extra, added):
    sam, east = floor.supervisor(), floor.other_unit
    for day in days:
        floor.shift(floor.maria, day)
    if is_extra:
        hours = {"day": SAT, "start": time(19), "end": time(7), "reason": "-"}
        night = add_shift(by=floor.grace, unit=floor.unit, holder=floor.maria, **hours)
    else:
        night = floor.shift(floor.maria, SAT, NIGHT)
    assert headlines(floor)["Overtime added"] == added

    float_nurse(by=sam, shift=night, to=east, part=floor.span(SUN, "03:00-07:00"), reason="-")

    assert headlines(floor)["Overtime added"] == added
    assert headlines(floor, east)["Overtime added"] == "0 h"


def test_a_posting_taken_in_halves_counts_once(floor):
    floor.post(floor.linh, MON, NIGHT)
    halved = floor.post(floor.maria, FRI)
    floor.claim(floor.denise, halved, part=floor.span(FRI, "07:00-13:00"))
    floor.claim(floor.linh, halved.rest.get())

    floor.wait_until(floor.at(TUE, "09:00"))

    assert headlines(floor)["Open shifts filled"] == "50%"


def test_retiming_does_not_reset_the_time_to_cover(floor):
    posting = floor.post(floor.maria, FRI)
    floor.wait(hours=2)
    retime_shift(by=floor.grace, shift=posting.shift, day=FRI, start=time(8), end=time(20))
    floor.wait(hours=1)

    floor.claim(floor.denise, posting.rest.get())

    assert headlines(floor)["Time to fill"] == "3 h"
