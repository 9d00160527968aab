"""Licenses and the overtime plan belong to the person, whichever unit recorded them."""

from datetime import date

import pytest

from claims.staff.changes import OPERATOR
from claims.staff.models import Event
from claims.staff.qualifications import remove_qualification, set_overtime_plan, set_qualification
from claims.staff.refusals import Code
from claims.swaps.people.leavers import deactivate, reinstate
from claims.swaps.people.merging import merge_people
from claims.swaps.postings import post_shift
from tests.support.floor import FRI, THU, WED
from tests.support.refusals import refused

LATER = date(2028, 4, 1)


def mark(member, name="RN license", last_day=THU, by=OPERATOR):
    set_qualification(by=by, member=member, name=name, last_day=last_day, is_licence=True)


def on_each_unit(person, field="qualifications"):
    return list(person.memberships.order_by("unit").values_list(field, flat=True))


def page_of(floor, person):
    return floor.url(f"staff/{floor.member(person).pk}/")


@pytest.fixture
def east(floor):
    """Denise's membership of 5 East."""
    return floor.also_works_on(floor.other_unit, floor.denise)


def test_a_qualification_stays_on_its_unit_until_it_is_marked(floor, east):
    floor.qualify(floor.denise, "ACLS", THU)
    assert on_each_unit(floor.denise) == [{"ACLS": "2027-03-04"}, {}]
    pat, path = floor.browser(floor.pat), page_of(floor, floor.denise)

    page = pat.tap(f"{path}qualify/", pat.form(path, f"{path}qualify/"))

    assert on_each_unit(floor.denise) == [{"ACLS": "2027-03-04"}] * 2
    assert "This license applies on all their units" in page
    assert floor.other_unit.events.latest("pk").sentence == (
        "Pat Okafor recorded that Denise Carter has ACLS as a license, valid through 2027-03-04."
    )


def test_another_units_rules_honor_it_in_their_own_spelling_until_it_lapses(floor, east):
    floor.other_unit.roles.update(requires=["RN License"])
    wed, fri = (
        post_shift(by=floor.outsider, shift=floor.shift(floor.outsider, day, unit=east.unit))
        for day in (WED, FRI)
    )

    mark(floor.member(floor.denise))

    assert floor.claim(floor.denise, wed).status == "held"
    with refused(Code.RULE, naming="RN License"):
        floor.claim(floor.denise, fri)


def test_a_unit_joined_later_has_the_nurses_licenses_and_plan(floor):
    member = floor.member(floor.denise)
    mark(member)
    floor.qualify(floor.denise, "Charge")
    set_overtime_plan(by=floor.pat, member=member, on_8_80=True)

    east = floor.also_works_on(floor.other_unit, floor.denise)

    east.refresh_from_db()
    assert (east.qualifications, east.on_8_80) == ({"RN license": "2027-03-04"}, True)


def test_renewing_or_removing_it_on_one_unit_does_so_on_all(floor, east):
    mark(floor.member(floor.denise))

    set_qualification(by=floor.outsider, member=east, name="rn LICENSE", last_day=LATER)
    assert on_each_unit(floor.denise) == [{"RN license": "2028-04-01"}] * 2

    remove_qualification(by=floor.outsider, member=east, name="RN license")
    assert on_each_unit(floor.denise) == [{}, {}]
    floor.qualify(floor.denise, "RN license")
    assert on_each_unit(floor.denise) == [{"RN license": None}, {}]


def test_a_unit_that_a_nurse_returns_to_has_what_was_set_meanwhile(floor, east):
    deactivate(by=floor.outsider, member=east)
    mark(floor.member(floor.denise))
    set_overtime_plan(by=floor.pat, member=floor.member(floor.denise), on_8_80=True)
    assert not floor.other_unit.events.filter(actor=floor.pat).exists()

    reinstate(by=floor.outsider, member=east)

    east.refresh_from_db()
    assert (east.qualifications, east.on_8_80) == ({"RN license": "2027-03-04"}, True)


def test_only_a_scheduler_of_one_of_the_nurses_units_has_a_say(floor, east):
    with refused(Code.NOT_YOURS):
        mark(east, by=floor.pat)
    deactivate(by=floor.outsider, member=east)
    with refused(Code.NOT_ON_STAFF, naming="5 East"):
        mark(east, by=floor.outsider)
    with refused(Code.NOT_ON_STAFF, naming="5 East"):
        set_overtime_plan(by=floor.outsider, member=east, on_8_80=True)


def test_charge_is_never_a_license(floor, east):
    with refused(Code.BAD_INPUT, naming="Charge"):
        mark(east, "charge")


@pytest.mark.parametrize("second_is_on", ["unit", "other_unit"])
def test_a_merge_keeps_both_records_licenses_with_the_later_date(floor, second_is_on):
    second = floor.hire("Denise Carter", unit=getattr(floor, second_is_on))
    mark(floor.member(floor.denise))
    mark(floor.member(floor.denise), "BLS", LATER)
    mark(second.memberships.get(), last_day=LATER)
    mark(second.memberships.get(), "bls")
    mark(second.memberships.get(), "ACLS")

    merge_people(by=OPERATOR, kept=floor.denise, absorbed=second)
    if second_is_on == "unit":
        floor.also_works_on(floor.other_unit, floor.denise)

    expected = {"rn license": "2028-04-01", "bls": "2028-04-01", "acls": "2027-03-04"}
    held = [
        {name.lower(): day for name, day in on_file.items()}
        for on_file in on_each_unit(floor.denise)
    ]
    assert held == [expected, expected]


def test_a_merge_takes_the_plan_of_the_current_membership(floor):
    second = floor.hire("Denise Carter")
    set_overtime_plan(by=floor.pat, member=floor.member(second), on_8_80=True)
    deactivate(by=floor.pat, member=floor.member(floor.denise))

    merge_people(by=floor.pat, kept=floor.denise, absorbed=second)

    assert on_each_unit(floor.denise, "on_8_80") == [True]


@pytest.mark.parametrize(("choice", "on_8_80"), [({}, False), ({"on_8_80": "1"}, True)])
def test_plans_that_differ_are_flagged_until_one_is_chosen_for_all(floor, east, choice, on_8_80):
    floor.other_unit.memberships.update(on_8_80=True)  # as the first release allowed
    pat, path = floor.browser(floor.pat), page_of(floor, floor.denise)
    page = pat.read(path)
    assert "Another unit counts Denise Carter's overtime the other way" in page
    assert ("Count by the workweek" in page, "Count by 8/80" in page) == (True, True)

    page = pat.tap(f"{path}overtime/", choice)

    assert on_each_unit(floor.denise, "on_8_80") == [on_8_80] * 2
    assert "the other way" not in page
    assert Event.objects.filter(kind="overtime_plan").count() == 1  # where it changed
