"""Some undos depend on another unit's changes, or on another change that was undone."""

import pytest

from claims.floating.floats import float_nurse
from claims.floating.low_census import send_home
from claims.roster.models import Leave
from claims.roster.unit_rules import set_filling
from claims.staff.units import role_named
from claims.swaps.absences.sick_calls import record_sick_call
from tests.support.floor import WED


def test_what_another_unit_did_since_is_shown_only_to_those_who_can_read_its_history(floor):
    east, sam = floor.other_unit, floor.supervisor()
    role_named(east, "RN")
    set_filling(by=floor.outsider, unit=east, settings={"low_census": True})
    away = float_nurse(by=sam, shift=floor.shift(floor.maria), to=east)
    send_home(by=floor.outsider, shift=east.shifts.get(), standby=True)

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
