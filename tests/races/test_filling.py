from functools import partial

import pytest

from claims.floating.floats import float_nurse
from claims.records.gaps import post_gap
from claims.roster.unit_rules import add_need
from claims.rules.needs import Need
from claims.staff.changes import OPERATOR
from claims.staff.refusals import Code
from claims.staff.units import add_unit, role_named
from claims.swaps.filling.awards import decide_bids
from tests.support.floor import DAY, FRI, MON, times
from tests.support.refusals import assert_names
from tests.support.together import refusal_codes, refusals, together

pytestmark = pytest.mark.usefixtures("committed_floor")


def test_twenty_race_for_three_twins_and_three_are_confirmed(floor):
    nurses = [floor.hire(f"Nurse {number}") for number in range(20)]
    twins = [floor.vacancy() for _ in range(3)]

    results = together(*(partial(floor.claim, nurse, twins[0]) for nurse in nurses))

    assert refusal_codes(results) == [Code.TAKEN] * 17
    confirmed = {nurse for nurse in nurses for text in floor.texts(nurse) if "Confirmed" in text}
    assert confirmed == set(map(floor.holder, twins))
    assert sum("Confirmed" in sms.body for sms in floor.twilio.sent) == 3


def test_five_taps_at_once_take_one_twin(floor):
    twins = [floor.vacancy() for _ in range(3)]

    together(*(partial(floor.claim, floor.denise, twins[turn % 3]) for turn in range(5)))

    assert [floor.holder(twin) for twin in twins].count(floor.denise) == 1


def test_two_supervisors_float_one_nurse_to_two_units_and_one_is_told_why_not(floor):
    icu = add_unit(by=OPERATOR, name="ICU", timezone="America/New_York")
    role_named(icu, "RN")
    supervisors, shift = map(floor.supervisor, ["Sam S", "Sue S"]), floor.shift(floor.maria)

    results = together(
        *(
            partial(float_nurse, by=by, shift=shift, to=to, seen=shift.state)
            for by, to in zip(supervisors, [icu, floor.other_unit], strict=True)
        )
    )

    floated = floor.maria.shifts.standing().get()
    [refusal] = refusals(results)
    assert refusal.code == Code.CHANGED
    assert_names(str(refusal), ["Maria Lopez", floated.unit.name, "Wed Mar 3 7a – 7p"])
    assert f"floated you to {floated.unit}" in floor.text(floor.maria)


def test_three_workers_at_the_close_award_it_once(floor):
    floor.fill(bid_minutes=60)
    posting = floor.vacancy(FRI)
    floor.claim(floor.maria, posting), floor.claim(floor.denise, posting)
    floor.set_clock(floor.at(MON, "10:00"))

    together(*[partial(decide_bids.run, number=posting.number)] * 3)

    assert "Confirmed" in floor.text(floor.maria)
    assert "You did not get" in floor.text(floor.denise)


def test_two_charge_nurses_post_one_gap_once(floor):
    add_need(by=floor.pat, unit=floor.unit, need=Need(3, *times(DAY), role="RN"))
    floor.shift(floor.maria, FRI)
    post = partial(post_gap, unit=floor.unit, who="RN", hours=floor.span(FRI), seen="2")

    together(partial(post, by=floor.grace), partial(post, by=floor.pat))

    assert floor.unit.shifts.filter(holder=None).count() == 2
