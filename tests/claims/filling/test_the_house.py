import re

import pytest
from django.core.management import call_command

from claims.roster.unit_rules import add_need
from claims.rules.needs import Need
from claims.staff.access.hospital_wide import grant
from claims.staff.access.links import issue_link, link_owner
from claims.staff.changes import OPERATOR
from claims.staff.refusals import Code
from claims.staff.units import add_unit
from claims.swaps.people.leavers import deactivate
from shiftswap.web.shift_fields import span_value
from tests.support.floor import DAY, MON, times
from tests.support.refusals import refused


class TestHospitalWideAccess:
    def test_only_an_administrator_or_the_command_grants_it(self, floor, sam, capsys):
        for by in (floor.pat, sam):
            with refused(Code.NOT_YOURS):
                grant(by=by, person=floor.maria, level="house")
        call_command("grant", sam.phone, "admin")

        fields = {"person": floor.maria.pk, "level": "house"}
        page = floor.browser(sam).tap("/house/access/", fields)

        assert "is now admin" in capsys.readouterr().out
        assert re.search("Maria Lopez Nurse access on 4 West.*?House", page)
        with refused(Code.OWN_CHANGE):
            grant(by=sam, person=sam, level="none")

    def test_a_scheduler_cannot_become_a_supervisor_by_taking_their_link_or_phone(self, floor):
        member = floor.member(floor.maria)
        token = issue_link(by=floor.pat, member=member).split("/")[-2]

        grant(by=OPERATOR, person=floor.maria, level="house")

        assert link_owner(token) is None
        with refused(Code.NOT_YOURS):
            issue_link(by=floor.pat, member=member)
        path = floor.url(f"staff/{member.pk}/phone/")
        phone = member.person.phone
        floor.browser(floor.pat).tap(path, {"phone": "202-555-0199"})
        member.person.refresh_from_db()
        assert member.person.phone == phone
        with refused(Code.NOT_YOURS):
            deactivate(by=floor.pat, member=member)


def test_a_twelfth_unit_is_set_up_like_another_by_command_or_on_the_page(floor, capsys):
    floor.rules(rest_hours=11), floor.fill(incentives=True)
    add_need(by=OPERATOR, unit=floor.unit, need=Need(4, *times(DAY), role="CNA"))
    floor.publish("Name,2027-03-03,2027-03-04\nMaria Lopez,LD,", code={"LD": "7a-7:30p"})
    by_command = add_unit(by=OPERATOR, name="6 North", timezone="UTC")

    call_command("configure_unit", "6 north", like="4 West", order="rotation", bid_minutes=45)
    fields = {"name": "7 South", "timezone": "UTC", "phone_region": "US", "like": floor.unit.pk}
    floor.browser(floor.pat).tap(floor.url("another/"), fields)

    assert "by rotation. Open shifts take bids for 45 minutes" in capsys.readouterr().out
    floor.unit.refresh_from_db(), by_command.refresh_from_db()
    for unit in (by_command, floor.pat.memberships.latest("pk").unit):
        assert (unit.rules, unit.needs) == (floor.unit.rules, floor.unit.needs)
        assert unit.filling["incentives"]
        assert list(unit.answers.values_list("text", flat=True)) == ["7a-7:30p"]
    with refused(Code.BAD_INPUT, naming="10,080", by_command=True):
        call_command("configure_unit", "6 North", bid_minutes=-1)


def test_a_scheduler_is_told_who_can_give_access_to_the_house(floor):
    response = floor.browser(floor.pat).get("/house/")

    assert response.status_code == 403
    assert "ask an administrator for access" in response.text


@pytest.mark.parametrize(
    ("covered", "says"),
    [
        ("07:00-15:00", "1 RN short (1 of 2) Mon Mar 1 3p – 7p"),
        ("15:00-19:00", "1 RN short (1 of 2) Now until 3p"),
        ("18:30-23:00", "1 RN short (1 of 2) Now until 7p"),
    ],
)
def test_a_shortage_for_some_hours_names_only_those(floor, covered, says):
    add_need(by=OPERATOR, unit=floor.unit, need=Need(2, *times(DAY), role="RN"))
    floor.shift(floor.maria, MON), floor.shift(floor.denise, MON, covered)

    assert says in floor.browser(floor.grace).read("/board/")


def test_a_float_is_suggested_only_until_the_shortage_ends(floor, sam):
    add_need(by=OPERATOR, unit=floor.unit, need=Need(2, *times(DAY), role="RN"))
    floor.shift(floor.maria, MON), floor.shift(floor.denise, MON, "15:00-19:00")

    assert span_value(floor.span(MON, "07:00-15:00")) in floor.browser(sam).get("/house/").text
