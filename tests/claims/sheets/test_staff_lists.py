from textwrap import dedent

import pytest

from claims.planning.staff_import import import_staff
from claims.sheets.workbook import read_text
from claims.staff.models import Access, Event, Person
from claims.staff.names import first_name_first
from claims.staff.refusals import Refusal
from tests.support.workbooks import opened, xlsx

HEADINGS = "name,phone,role,access\n"


def load(floor, content):
    sheets = read_text(dedent(content).strip()) if isinstance(content, str) else opened(content)
    return str(import_staff(by=floor.pat, unit=floor.unit, sheets=sheets))


@pytest.mark.parametrize(
    "content",
    [
        f"{HEADINGS}Nora New,(202) 555-0190,LPN,charge",
        'Staff\n\nJob;Access;Cell Phone;Name\nNIGHTS\nLPN;Charge nurse;202.555.0190;"New, Nora"',
        "First Name\tLast Name\tMobile\tRole\tAccess\nNora\tNew\t+1 202 555 0190\tLPN\tCHARGE",
        xlsx([["Name", "Phone", "Role", "Access"], ["Nora New", 2025550190, "LPN", "charge"]]),
    ],
    ids=["plain", "titled", "pasted", "xlsx"],
)
def test_lists_as_people_keep_them(floor, content):
    load(floor, content)

    member = floor.unit.memberships.get(person__phone="+12025550190")
    assert (member.person.name, member.role.name, member.access) == (
        "Nora New",
        "LPN",
        Access.CHARGE,
    )
    assert floor.texts(member.person) == []


def test_the_same_file_twice_changes_nothing(floor):
    content = f"{HEADINGS}Nora New,202-555-0190,RN,\nFlo Float,,RN,\nMaria Lopez,,LPN,"
    assert load(floor, content) == "3 people: 2 added, 1 changed, 0 already there."
    history = Event.objects.count()

    assert load(floor, content) == "3 people: 0 added, 0 changed, 3 already there."
    assert Event.objects.count() == history
    assert Person.objects.get(name="Maria Lopez").phone == floor.maria.phone


def test_a_bad_file_changes_nothing_and_names_every_bad_row(floor):
    with pytest.raises(Refusal) as refusal:
        load(
            floor,
            """
            name,phone,role,access
            Nora New,202-555-0190,RN,nurse
            Ada Bell,555-0191,RN,nurse
            Bea Cole,202-555-0190,RN,nurse
            Cy Dunn,202-555-0192,RN,boss
            Di Eng,2.02556E+09,RN,nurse
            Ed Fox,202-555-0193,,nurse
            """,
        )

    assert str(refusal.value).splitlines()[1:] == [
        "Row 3: “555-0191” is not a whole phone number with its area code.",
        "Row 4: That phone number is already Nora New's.",
        "Row 5: “boss” is not an access level: nurse, charge or scheduler.",
        "Row 6: “2.02556E+09” is not a phone number.",
        "Row 7: The role is missing.",
    ]
    assert not Person.objects.filter(name="Nora New").exists()


def test_two_people_with_one_name_need_ids(floor):
    rows = ["Ada Bell,202-555-0190,RN", "Ada Bell,202-555-0191,RN"]
    with pytest.raises(Refusal, match="give each an employee_id"):
        load(floor, "\n".join(["name,phone,role", *rows]))

    load(floor, f"name,phone,role,employee_id\n{rows[0]},1\n{rows[1]},2")

    assert Person.objects.filter(name="Ada Bell").count() == 2


def test_someone_on_another_unit_is_the_same_person(floor):
    load(floor, f"{HEADINGS}Olive Other,{floor.outsider.phone},RN,nurse")

    assert floor.outsider.memberships.count() == 2


@pytest.mark.parametrize("name", ["Cy Wu, RN BSN", "Bo Li, PCT", "Al Ray, R.N./CCRN"])
def test_letters_after_a_name_are_not_a_first_name(name):
    assert first_name_first(name) == name
