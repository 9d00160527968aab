"""Some undos depend on another unit's changes, or on another change that was undone."""

import pytest

from claims.floating.floats import float_nurse
from claims.floating.low_census import send_home
from claims.roster.models import Leave
from claims.roster.unit_rules import set_filling
from claims.staff.units import role_named
from claims.swaps.absences.sick_calls import record_sick_call
from claims.swaps.people.leavers import deactivate
from tests.claims.undoing.test_undoing_changes import tap_undo, undo_what_is_possible
from tests.support.floor import WED, words


def test_what_another_unit_did_since_is_shown_only_to_those_who_can_read_its_history(floor):
    east, sam = floor.other_unit, floor.supervisor()
    role_named(east, "RN")
    set_filling(by=floor.outsider, unit=east, settings={"low_census": True})
    away = float_nurse(by=sam, shift=floor.shift(floor.maria), to=east)
    send_home(by=floor.outsider, shift=east.shifts.get(), on_call=True)

    page = floor.browser(floor.grace).read(floor.undo_path(away.event))

    assert "Someone has changed those hours on 5 East." in page
    assert "low census" not in page
    assert "low census" in floor.browser(sam).read(floor.undo_path(away.event))


@pytest.mark.parametrize("first", [0, 1])
def test_a_sick_day_goes_when_both_of_its_sick_calls_are_undone(floor, first):
    calls = []
    for hours in ["07:00-11:00", "15:00-19:00"]:
        record_sick_call(by=floor.grace, shift=floor.shift(floor.maria, WED, hours))
        calls.append(floor.last_change())

    floor.undo_change(calls[first], reason="Feels better.")
    assert Leave.objects.exists()
    floor.undo_change(calls[1 - first], reason="Feels better.")
    assert not Leave.objects.exists()


def test_a_sick_call_on_one_end_of_a_float_names_the_other_end_and_offers_its_undo(floor):
    role_named(floor.other_unit, "RN")
    shift, last_hours = floor.shift(floor.maria), floor.span(WED, "15:00-19:00")
    away = float_nurse(by=floor.supervisor(), shift=shift, to=floor.other_unit, part=last_hours)
    olive, path = floor.browser(floor.outsider), f"/shifts/{away.to_shift_id}/"
    assert "This also takes Maria Lopez off Wed Mar 3 7a – 3p on 4 West." in olive.read(path)

    page = olive.post(f"{path}sick/", follow=True)

    assert "Wed Mar 3 7a – 3p on 4 West is open too." in words(page)
    assert "Undone." in words(tap_undo(olive, page))
    assert floor.roster() == ["Maria Lopez: Wed Mar 3 7a – 3p"]


def test_the_rest_of_a_partly_undone_change_goes_back_in_one_tap_once_it_is_free(floor):
    posting = record_sick_call(by=floor.grace, shift=floor.shift(floor.maria))
    sick_call = floor.last_change()
    floor.claim(floor.denise, posting, part=floor.span(WED, "07:00-11:00"))
    undo_what_is_possible(floor, sick_call)
    floor.undo(floor.denise, posting)

    floor.undo_change(sick_call)

    assert floor.roster() == ["Maria Lopez: Wed Mar 3 7a – 7p"]


def test_the_undo_of_a_leavers_shift_says_how_to_get_it_back(floor):
    floor.shift(floor.maria)
    deactivate(by=floor.grace, member=floor.member(floor.maria))

    page = floor.browser(floor.grace).read(floor.undo_path())

    assert "Maria Lopez has left 4 West" in page
    assert "If that was a mistake, put them back" in page
