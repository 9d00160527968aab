from textwrap import dedent

import pytest

from claims.planning.staff_import import import_staff
from claims.sheets.files.workbook import read_text
from claims.sheets.interview import Interview
from claims.staff.formats.names import first_name_first
from claims.staff.models import Access, Event, Person
from claims.staff.refusals import Code
from tests.support.refusals import assert_rows_name, refused
from tests.support.workbooks import opened, xlsx

HEADINGS = "name,phone,role,access\n"


def load(floor, content, interview=None):
    sheets = read_text(dedent(content).strip()) if isinstance(content, str) else opened(content)
    return str(import_staff(by=floor.pat, unit=floor.unit, sheets=sheets, interview=interview))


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


def test_n_a_is_no_employee_id_in_a_staff_list_or_a_schedule(floor):
    load(floor, "name,phone,role,employee id\nNora New,,RN,N/A\nFlo Float,,RN,N/A")
    grid = "Name,Employee ID,2027-03-08,2027-03-09\nAl New,n/a,7a-7p,\nBo New,n/a,,7a-7p"
    floor.publish(grid, name="new", role={"new people": "RN"})
    shifts = "name,badge,date,shift,role\nCy New,-,2027-03-10,7a-7p,RN\nDi New,-,2027-03-10,off,RN"
    floor.publish(shifts, name="new")

    assert not floor.unit.memberships.exclude(employee_id="").exists()


def test_a_bad_file_changes_nothing_and_names_every_bad_row(floor):
    with refused(Code.UNSETTLED) as refusal:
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

    assert_rows_name(
        str(refusal.value).splitlines()[1:],
        {
            3: ["555-0191", "area code"],
            4: ["phone", "Nora New"],
            5: ["boss", "nurse", "charge", "scheduler"],
            6: ["2.02556E+09"],
            7: ["role"],
        },
    )
    assert not Person.objects.filter(name="Nora New").exists()


def test_two_people_with_one_name_need_ids(floor):
    rows = ["Ada Bell,202-555-0190,RN", "Ada Bell,202-555-0191,RN"]
    with refused(Code.UNSETTLED, naming="--name 'Ada Bell=same'"):
        load(floor, "\n".join(["name,phone,role", *rows]))
    with refused(Code.UNSETTLED, naming=["row 3", "row 2", "employee_id"]):
        load(floor, "\n".join(["name,phone,role", *rows]), Interview({"name": "same"}))

    load(floor, f"name,phone,role,employee_id\n{rows[0]},1\n{rows[1]},2")

    assert Person.objects.filter(name="Ada Bell").count() == 2


def test_someone_on_another_unit_is_the_same_person(floor):
    load(floor, f"{HEADINGS}Olive Other,{floor.outsider.phone},RN,nurse")

    assert floor.outsider.memberships.count() == 2


@pytest.mark.parametrize("name", ["Cy Wu, RN BSN", "Bo Li, PCT", "Al Ray, R.N./CCRN"])
def test_letters_after_a_name_are_not_a_first_name(name):
    assert first_name_first(name) == name


def terms_of(floor, *cells, headings="hire date"):
    """What loading one row for each cell says, and the people whom it adds."""
    rows = (f"Nora {chr(65 + n)}ew,,RN,{cell}" for n, cell in enumerate(cells))
    said = load(floor, "\n".join([f"name,phone,role,{headings}", *rows]))
    return said, Person.objects.filter(name__startswith="Nora").order_by("pk")


@pytest.mark.parametrize(
    ("cells", "last", "note"),
    [
        (["3/8/74"], "1974-03-08", ""),
        (["8-Mar-74"], "1974-03-08", ""),
        (["20150308"], "2015-03-08", ""),
        (["25/03/2015 00:00", "04/03/2015 00:00"], "2015-03-04", "read day first"),
        (["25 03 2015", "04 03 2015"], "2015-03-04", "read day first"),
        (["13/8/2015", "3/8/2015"], "2015-08-03", "read day first"),
        (["25/03/2015", "2015-03-04"], "2015-03-04", ""),
        (["3/8/2105"], "None", "Row 2: “3/8/2105”"),
        (["030815"], "None", "is not a hire date"),
        (["42071"], "None", "Format those cells as dates"),
    ],
)
def test_hire_dates_as_people_save_them(floor, cells, last, note):
    said, people = terms_of(floor, *cells)

    assert str(people.last().hired_on) == last
    assert note in said


def test_employment_as_people_type_it(floor):
    typed = {
        "Travel RN": "agency",
        "Agency Staff": "agency",
        "Contractor": "agency",
        "PRN/Per-Diem": "per diem",
        "Float Pool (F/T nights)": "pool",
        "Part time (0.6 FTE)": "staff",
        "N/A": "staff",
    }

    said, people = terms_of(floor, *typed, headings="employment")

    assert [person.employment for person in people] == list(typed.values())
    assert "Row" not in said


def test_employment_that_could_be_two_things_is_noted(floor):
    cells = ["Non-agency", "Permanent contract", "Per diem pool"]

    said, people = terms_of(floor, *cells, headings="employment")

    assert {person.employment for person in people} == {"staff"}
    assert all(f"“{cell}” is not one of these" in said for cell in cells)


def test_of_two_columns_for_one_term_the_more_telling_is_read(floor):
    headings = "Hire Date,Seniority Date,Employment Status,Employee Type"

    said, [nora] = terms_of(floor, "2015-03-08,2012-01-09,Active,PRN", headings=headings)

    assert (str(nora.hired_on), nora.employment) == ("2012-01-09", "per diem")
    assert "Columns not read: “Hire Date”, “Employment Status”." in said


def test_notes_that_do_not_fit_are_counted(floor):
    said, _ = terms_of(floor, *(f"Spring {year}" for year in range(2001, 2014)))

    assert said.endswith("And 3 more notes.")


def test_one_unknown_word_down_a_column_is_one_note(floor):
    said, _ = terms_of(floor, "Active", "Active", "Temp", "Active", headings="employment")

    assert [line.partition(" is")[0] for line in said.splitlines()[1:]] == [
        "Row 2 and 2 more: “Active”",
        "Row 4: “Temp”",
    ]
