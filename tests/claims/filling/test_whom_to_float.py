"""The float list and the float form say what the nurse's own unit would lose."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from claims.floating.float_list import floaters
from claims.roster.unit_rules import add_need
from claims.rules.needs import Need
from claims.staff.access.lockouts import lock_out_for_now
from claims.staff.changes import OPERATOR
from claims.staff.models import Access
from claims.staff.units import role_named
from shiftswap.web.shift_fields import span_value
from tests.support.floor import DAY, MON, WED, times, words


def need(floor, count, **who):
    add_need(by=OPERATOR, unit=floor.unit, need=Need(count, *times(DAY), **who))


@pytest.fixture
def listed(floor, sam, east):
    def read(hours=DAY):
        query = f"role=RN&part={span_value(floor.span(WED, hours))}"
        page = floor.browser(sam).read(f"/units/{east.pk}/floats/?{query}")
        return page.partition("best choice first")[2]

    return read


@pytest.mark.parametrize("by_qualification", [False, True])
def test_the_only_charge_nurse_comes_last_even_if_cleared(floor, east, listed, by_qualification):
    charge = floor.denise if by_qualification else floor.grace
    if by_qualification:
        floor.qualify(charge, "Charge")
    floor.also_works_on(east, charge)
    floor.shift(charge), floor.shift(floor.maria)

    assert re.search(f"Maria Lopez.*{charge.name}.*The only charge nurse on 4 West", listed())

    second = floor.hire("Cora Second", access=Access.CHARGE)
    if by_qualification:
        floor.qualify(second, "Charge")
    floor.shift(second, WED, "07:00-15:00")
    assert "only charge" in listed()
    assert listed("07:00-15:00").startswith(f" {charge.name}")


def test_charge_access_counts_while_nobody_with_the_qualification_is_on(floor, listed):
    floor.qualify(floor.denise, "Charge")
    floor.shift(floor.grace), floor.shift(floor.denise, WED, "07:00-15:00")

    assert "only charge" in listed("15:00-19:00")
    assert listed("07:00-15:00").count("only charge") == 1


def test_the_last_holder_of_a_needed_qualification_comes_last(floor, east, listed):
    need(floor, 1, qualification="ACLS")
    floor.qualify(floor.denise, "ACLS"), floor.also_works_on(east, floor.denise)
    floor.shift(floor.denise), floor.shift(floor.maria)

    assert re.search(
        "Maria Lopez.*Denise Carter.*4 West would have too few staff with ACLS", listed()
    )


def test_a_locked_out_nurse_is_not_offered(floor, listed):
    floor.shift(floor.denise), floor.shift(floor.maria)

    lock_out_for_now(by=OPERATOR, person=floor.denise)

    assert re.findall("Maria|Denise", listed()) == ["Maria"]


def test_what_a_unit_can_spare_is_for_the_hours_asked(floor, listed):
    need(floor, 2, role="RN")
    floor.shift(floor.maria)
    floor.shift(floor.denise, WED, "07:00-15:00"), floor.shift(floor.linh, WED, "07:00-11:00")

    assert "Maria Lopez 4 West has 1 extra" in listed("07:00-11:00")
    assert "Maria Lopez 4 West has nobody extra" in listed("11:00-15:00")
    assert "Maria Lopez 4 West is 1 short" in listed("15:00-19:00")
    assert listed().startswith(" Linh Nguyễn 4 West has 1 extra")
    assert listed().index("Denise") < listed().index("Maria")


def test_more_candidates_cost_no_more_queries(floor, east):
    def queries():
        role, now = role_named(east, "RN"), floor.at(MON, "09:00")
        with CaptureQueriesContext(connection) as made:
            assert floaters(east, role, floor.span(WED), [floor.unit], now)
        return len(made)

    floor.shift(floor.maria)
    with_one = queries()
    floor.shift(floor.denise), floor.shift(floor.grace)

    assert queries() == with_one


def test_the_form_says_what_the_home_unit_loses_in_the_hours_chosen(floor, sam, east):
    need(floor, 1, role="RN")
    shift, browser = floor.shift(floor.grace), floor.browser(sam)
    floor.shift(floor.hire("Cora Second", access=Access.CHARGE), WED, "07:00-15:00")
    path, morning = f"/shifts/{shift.pk}/float/", span_value(floor.span(WED, "07:00-11:00"))
    notice = (
        "4 West will have no charge nurse Wed 3p – 7p. "
        "4 West will be 1 RN short Wed 3p – 7p (0 of 1)."
    )

    def ask(part):
        fields = {"to": east.pk, "part": part}
        return words(browser.post(path, fields, headers={"HX-Request": "true"}))

    assert notice in browser.read(path)
    assert "4 West will" not in browser.read(f"{path}?part={morning}")
    assert (ask(""), ask(morning)) == (notice, "")
    assert "Grace Kim is floated to 5 East" in browser.tap(path, {"to": east.pk})


def test_a_unit_with_no_needs_is_still_told_that_it_loses_a_nurse(floor, sam):
    page = floor.browser(sam).read(f"/shifts/{floor.shift(floor.maria).pk}/float/")

    assert "4 West will have 1 fewer RN than it scheduled Wed 7a – 7p." in page
