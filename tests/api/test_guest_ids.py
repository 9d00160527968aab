"""The unit where a nurse from elsewhere works is given their employee id, and nothing more."""

from io import BytesIO

import pytest
from django.utils import timezone
from python_calamine import CalamineWorkbook

from claims.floating.floats import float_nurse
from claims.hospital.change_feed import listed_changes
from claims.records.export import roster_workbook
from claims.roster.directory import Directory
from claims.roster.unit_rules import set_pool
from claims.sheets.files.workbook import read_file
from claims.staff.changes import OPERATOR
from claims.swaps.people.leavers import deactivate, offboard
from tests.support.floor import MON, SUN, THU, WED


def give_id(person, employee_id, unit):
    person.memberships.filter(unit=unit).update(employee_id=employee_id)


def float_in(floor, person, day=WED):
    shift = floor.shift(person, day, unit=floor.other_unit)
    float_nurse(by=OPERATOR, shift=shift, to=floor.unit)


def listed_ids(floor):
    shifts = floor.program(units=[floor.unit]).read(f"/api/v1/units/{floor.unit.pk}/shifts")
    return [(shift["name"], shift["employee_id"]) for shift in shifts["items"]]


@pytest.fixture
def erin(floor):
    erin = floor.hire("Erin East", unit=floor.other_unit)
    give_id(erin, "0042", floor.other_unit)
    return erin


def test_shifts_and_changes_have_a_floated_nurses_id_and_the_staff_list_omits_them(floor, erin):
    float_in(floor, erin)
    program, api = floor.program(units=[floor.unit]), f"/api/v1/units/{floor.unit.pk}"

    [shift] = program.read(f"{api}/shifts")["items"]

    assert (shift["name"], shift["employee_id"]) == ("Erin East", "0042")
    assert program.read(f"{api}/changes")["items"][-1]["now"] == [shift]
    webhook_items = listed_changes(list(floor.unit.revisions.order_by("pk")))
    assert webhook_items[-1]["now"] == [shift]
    assert "Erin" not in program.get(f"{api}/staff").text


def test_a_pool_nurse_who_picks_up_a_shift_has_their_id(floor, erin):
    floor.employ(erin, employment="pool")
    set_pool(by=OPERATOR, unit=floor.unit, invites_pool=True, sisters=[])
    posting = floor.vacancy(MON, "15:00-19:00")
    floor.wait(hours=1)

    floor.claim(erin, posting)

    assert listed_ids(floor) == [("Erin East", "0042")]


def test_the_id_follows_a_correction_and_outlasts_offboarding(floor, erin):
    float_in(floor, erin)
    give_id(erin, "E43", floor.other_unit)
    floor.set_clock(floor.at(THU, "09:00"))

    offboard(by=OPERATOR, person=erin)

    assert listed_ids(floor) == [("Erin East", "E43")]


def test_a_former_member_has_their_new_units_id_only_after_floating_back(floor, erin):
    member = floor.also_works_on(floor.unit, erin)
    floor.shift(erin, MON)
    assert listed_ids(floor) == [("Erin East", "")]
    deactivate(by=OPERATOR, member=member)
    assert listed_ids(floor) == [("Erin East", "")]

    float_in(floor, erin)

    assert listed_ids(floor) == [("Erin East", "0042")] * 2


def test_an_id_that_means_someone_else_on_this_unit_is_withheld(floor, erin):
    give_id(floor.maria, "42", floor.unit)
    floor.shift(floor.maria)

    float_in(floor, erin)

    assert listed_ids(floor) == [("Maria Lopez", "42"), ("Erin East", "")]


def test_a_guests_id_does_not_stop_the_unit_from_giving_it_to_its_own_staff(floor, erin):
    float_in(floor, erin)

    found = Directory(floor.unit).find(name="Maria Lopez", employee_id="42")

    assert found.person == floor.maria


@pytest.mark.parametrize(("marias_id", "exported"), [("7", "0042"), ("42", "")])
def test_the_workbook_has_the_id_and_imports_back_with_no_change(floor, erin, marias_id, exported):
    give_id(floor.maria, marias_id, floor.unit)
    floor.shift(floor.maria)
    float_in(floor, erin)

    workbook = roster_workbook(floor.unit, timezone.now())

    rows = CalamineWorkbook.from_filelike(BytesIO(workbook)).get_sheet_by_index(0).to_python()
    assert ["Erin East", "RN", exported] in [row[:3] for row in rows]
    assert floor.publish(read_file(BytesIO(workbook))).changes_nothing


@pytest.mark.parametrize("holder", [["employee_id"], ["name", "employee_id"], ["person_id"]])
def test_a_listed_shift_can_be_sent_back(floor, erin, holder):
    float_in(floor, erin)
    program, api = floor.program(can_write=True), f"/api/v1/units/{floor.unit.pk}"
    [shift] = program.read(f"{api}/shifts")["items"]
    sent = {field: shift[field] for field in [*holder, "role", "start", "end"]}

    answer = program.send(f"{api}/roster", {"from": str(MON), "to": str(SUN), "shifts": [sent]})

    assert (answer.status_code, answer.json()["changes"]) == (200, [])
