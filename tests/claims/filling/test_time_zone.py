from decimal import Decimal

import pytest

from claims.staff.changes import OPERATOR
from claims.staff.clockface import Span
from claims.staff.refusals import Refusal
from claims.swaps.floats import float_nurse
from claims.swaps.low_census import call_back, send_home
from claims.swaps.time_zones import correct_time_zone
from claims.swaps.vacancies import set_incentive
from tests.support.floor import FRI, TUE


def test_she_is_called_back_for_the_same_clock_times_once_the_time_zone_is_corrected(floor):
    floor.fill(low_census=True)
    away = send_home(by=floor.grace, shift=floor.shift(floor.maria, TUE), standby=True)
    correct_time_zone(by=floor.pat, unit=floor.unit, zone="America/Los_Angeles")

    call_back(by=floor.grace, away=away)

    assert "You work Tue Mar 2 7a-7p." in floor.texts(floor.maria)[-1]


def test_the_time_zone_of_neither_unit_is_corrected_under_a_float(floor):
    sam = floor.supervisor()
    float_nurse(by=sam, shift=floor.shift(floor.maria), to=floor.other_unit)

    for unit in [floor.unit, floor.other_unit]:
        with pytest.raises(Refusal, match=f"Reverse the floats to and from {unit.name} first"):
            correct_time_zone(by=OPERATOR, unit=unit, zone="America/Los_Angeles")


def test_an_incentive_stays_with_its_shift_once_the_time_zone_is_corrected(floor):
    floor.fill(incentives=True)
    vacancy = floor.vacancy(FRI)
    set_incentive(by=floor.grace, posting=vacancy, label="Bonus", amount=Decimal(50))
    floor.claim(floor.denise, vacancy)

    correct_time_zone(by=floor.pat, unit=floor.unit, zone="Asia/Tokyo")

    assert Span.of(floor.unit.incentives.get()) == Span.of(floor.denise.shifts.get())
