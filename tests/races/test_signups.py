"""Picks and edits of the draft, on real connections."""

from datetime import time
from functools import partial

from claims.planning.grid.cells import Cell, set_cell
from claims.records.placement import Part
from claims.roster.models import Pick
from claims.roster.unit_rules import add_need
from claims.rules.needs import Need
from claims.signup.periods import open_signup
from claims.signup.picking import pick
from claims.staff.changes import OPERATOR
from claims.staff.models import Access
from claims.staff.refusals import Code
from tests.support.signups import FIRST, LAST, MON, TUE, WED, Period
from tests.support.together import interleaved, refusal_codes, together


def test_fifty_nurses_race_for_the_last_two_spots(committed_floor):
    floor = committed_floor
    period = Period(floor, days=3)
    period.pick(floor.maria, MON)
    nurses = [floor.hire(f"Nurse {number}") for number in range(50)]

    results = together(*(partial(period.pick, nurse, MON) for nurse in nurses), connected=False)

    assert refusal_codes(results) == [Code.TAKEN] * 48
    assert Pick.objects.count() == floor.unit.draft_shifts.count() == 3


def test_the_update_refuses_a_nurse_who_saw_a_spot_left(committed_floor):
    floor = committed_floor
    period = Period(floor, days=1)

    late, winner = interleaved(
        partial(period.pick, floor.maria, MON),
        partial(period.pick, floor.denise, MON),
        after='FROM "roster_spots"',
    )

    assert (late.code, winner.spot.day, period.days_of(floor.maria)) == (Code.TAKEN, MON, [])


def test_a_nurse_cannot_pick_the_same_hours_on_two_units_at_once(committed_floor):
    floor = committed_floor
    period = Period(floor)
    floor.also_works_on(floor.other_unit, floor.maria)
    add_need(by=OPERATOR, unit=floor.other_unit, need=Need(1, time(7), time(19), role="RN"))
    elsewhere = open_signup(by=OPERATOR, unit=floor.other_unit, first=FIRST, last=LAST)

    results = interleaved(
        partial(period.pick, floor.maria, MON),
        partial(pick, by=floor.maria, signup=elsewhere, day=MON, part=Part.DAY),
        after='UPDATE "roster_spots"',
    )

    assert refusal_codes(results) == [Code.OVERLAP]


def test_two_schedulers_editing_at_once_lose_nothing(committed_floor):
    floor = committed_floor
    sam = floor.hire("Sam Reyes", role="Manager", access=Access.SCHEDULER)

    def edit(by, day, letter):
        return partial(
            set_cell, by=by, unit=floor.unit, cell=Cell(floor.maria.pk, day, ""), letter=letter
        )

    results = together(
        edit(floor.pat, MON, "D"),
        edit(sam, TUE, "D"),
        edit(floor.pat, WED, "D"),
        edit(sam, WED, "N"),
    )

    assert refusal_codes(results) == [Code.CHANGED]
    assert floor.unit.draft_shifts.count() == 3
