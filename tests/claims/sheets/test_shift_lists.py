import pytest

from claims.roster.models import Shift
from claims.staff.changes import OPERATOR
from claims.staff.people import Details, add_member
from claims.staff.refusals import Code
from tests.support.floor import FRI, THU, WED
from tests.support.refusals import assert_rows_name, refused

HEADINGS = "name,date,start,end\n"
ONE_DAY = ["Maria Lopez: Wed Mar 3 7a – 7p"]


@pytest.mark.parametrize(
    "content",
    [
        "Time Out,SHIFT_DATE,Notes,Employee Name,start time\n7p,2027-03-03,Hi,maria  lopez,7a",
        '4 West,,,\n\nname,date,start,end\nDAYS\n"Lopez, Maria","Mar 3, 2027",7,19\nTotal,1,,',
        "Last Name,First Name,Date,Start,End\nLopez,Maria,Wed 3-Mar-27,0700,1900",
        "name,start,end\nMaria Lopez,3/3/2027 7:00 AM,3/3/2027 7:00 PM",
        "name,start,end\nMaria Lopez,3/3/27 7:00,3/3/27 19:00",
        "name,start,end\nMaria Lopez,2027-03-03T12:00:00Z,2027-03-04T00:00:00+00:00",
        "name,date,shift\nMaria Lopez,2027-03-03,7a-7p\nMaria Lopez,2027-03-04,OFF",
        "name,date,shift,start,end\nMaria Lopez,2027-03-03,Day,7.00,19.00",
        f"{HEADINGS}Maria Lopez,2027-03-03,7a,7p\n{HEADINGS}Maria Lopez,2027-03-03,7a,7p",
    ],
)
def test_lists_as_people_keep_them(read, content):
    assert read(content) == ONE_DAY


def test_an_end_that_is_not_after_the_start_is_the_next_day(read):
    content = "Maria Lopez,2027-03-03,07:00,07:00\nDenise Carter,2027-03-13,19:00,07:00"

    assert read(HEADINGS + content) == [
        "Maria Lopez: Wed Mar 3 7a – Thu 7a",
        "Denise Carter: Sat Mar 13 7p – Sun 7a",
    ]


def test_the_role_is_the_rows_or_else_the_persons(floor):
    floor.publish("""
        name,date,start,end,role
        Maria Lopez,2027-03-03,7a,7p,c.n.a.
        Maria Lopez,2027-03-04,7a,7p,
        OPEN,2027-03-05,7a,7p,RN
    """)

    shifts = Shift.objects.order_by("starts_at").values_list("holder", "role__name")
    assert list(shifts) == [(floor.maria.pk, "CNA"), (floor.maria.pk, "RN"), (None, "RN")]


def test_a_leave_row_is_leave_though_it_carries_times(floor, read):
    content = """
        name,date,end date,start,end,pay code
        Maria Lopez,2027-03-03,,07:00,19:00,Regular
        Denise Carter,2027-03-03,2027-03-04,07:00,19:00,PTO
        Linh Nguyễn,2027-03-05,,07:00,19:00,AL
    """
    with refused(Code.UNSETTLED, naming="--code AL="):
        read(content)

    assert read(content, code={"AL": "leave"}) == ONE_DAY
    assert sorted(floor.unit.leave.values_list("day", flat=True)) == [WED, THU, FRI]


def test_a_bad_file_changes_nothing_and_names_every_bad_row(floor):
    with refused(Code.UNSETTLED) as refusal:
        floor.publish("""
            name,date,start,end
            Maria Lopez,2027-03-03,07:00,19:00
            Maria Lopez,2027-02-30,07:00,19:00
            Denise Carter,2027-03-03,25:00,19:00
            Maria Lopez,2027-03-03,11:00,23:00
            ,2027-03-03,07:00,19:00
            Lopez, Maria,2027-03-05,07:00,19:00
            Denise Carter,2027-03-05,07:00,
            Nora New,2027-03-03,07:00,19:00
        """)

    heading, *rows = str(refusal.value).splitlines()
    assert heading == "Nothing was changed."
    assert_rows_name(
        rows,
        {
            3: ["2027-02-30", "2027-03-08"],
            4: ["25:00", "07:00"],
            5: ["Maria Lopez", "Wed Mar 3 11a – 11p", "Wed Mar 3 7a – 7p", "row 2"],
            6: ["name"],
            7: ["cells", "comma"],
            8: ["end time"],
            9: ["Nora New", "--add-people"],
        },
    )
    assert floor.roster() == []


@pytest.mark.parametrize(
    ("content", "code", "facts"),
    [
        ("name,date,start\nMaria Lopez,2027-03-03,7a", Code.BAD_FILE, "Not found: end"),
        (HEADINGS, Code.BAD_FILE, "no shifts"),
        (
            "name,date,start,end,Start Time\nMaria Lopez,2027-03-03,7a,7p,8a",
            Code.BAD_FILE,
            ["row 1", "two columns", "start"],
        ),
        (f"{HEADINGS}Maria Lopez,2027-03-03,7:00,3:30", Code.UNSETTLED, ["row 2", "7:00", "7a"]),
        (f"{HEADINGS}Maria Lopez,3/3,7a,7p", Code.UNSETTLED, ["row 2", "3/3", "2027-03-08"]),
        (
            "name,start,end\nMaria Lopez,2027-03-03 07:00,2027-03-05 07:00",
            Code.UNSETTLED,
            ["row 2", "24 hours"],
        ),
        (f"{HEADINGS}Maria Lopez,2027-03-14,02:00,03:00", Code.UNSETTLED, ["row 2", "clocks"]),
    ],
)
def test_what_could_be_misread_is_refused(read, content, code, facts):
    with refused(code, naming=facts):
        read(content)


class TestDayOrMonthFirst:
    DOUBTFUL = f"{HEADINGS}Maria Lopez,4/3/2027,7a,7p"

    def test_the_scheduler_is_asked_once(self, read):
        with refused(Code.UNSETTLED, naming="--dates day-first"):
            read(self.DOUBTFUL)

        assert read(self.DOUBTFUL, dates="day-first") == ["Maria Lopez: Thu Mar 4 7a – 7p"]
        assert read(f"{HEADINGS}Denise Carter,5/3/2027,7a,7p")[1].endswith("Fri Mar 5 7a – 7p")

    def test_the_files_own_dates_outweigh_an_earlier_answer(self, read):
        read(self.DOUBTFUL, dates="day-first")

        roster = read(f"{HEADINGS}Linh Nguyễn,3/5/2027,7a,7p\nLinh Nguyễn,3/15/2027,7a,7p")

        assert roster[1:] == ["Linh Nguyễn: Fri Mar 5 7a – 7p", "Linh Nguyễn: Mon Mar 15 7a – 7p"]

    def test_a_first_date_settles_it(self, read):
        assert read(self.DOUBTFUL, start="2027-04-03") == ["Maria Lopez: Sat Apr 3 7a – 7p"]


class TestNames:
    MISSPELLED = f"{HEADINGS}Linh Nguyen,2027-03-03,7a,7p"

    def test_a_near_match_is_suggested_never_assumed_and_then_remembered(self, read):
        with refused(Code.UNSETTLED, naming="--name 'Linh Nguyen=Linh Nguyễn'"):
            read(self.MISSPELLED)

        matched = read(self.MISSPELLED, name={"Linh Nguyen": "Linh Nguyễn"})

        assert matched == read(self.MISSPELLED, name="new") == ["Linh Nguyễn: Wed Mar 3 7a – 7p"]

    def test_a_typo_in_one_of_a_nurses_rows_can_be_matched_to_that_nurse(self, read):
        rows = f"{HEADINGS}Denise Carter,2027-03-03,7a,7p\nDenise Cartre,2027-03-04,7a,7p"
        with refused(Code.UNSETTLED, naming="--name 'Denise Cartre=Denise Carter'"):
            read(rows)

        assert read(rows, name={"Denise Cartre": "Denise Carter"}) == [
            "Denise Carter: Wed Mar 3 7a – 7p",
            "Denise Carter: Thu Mar 4 7a – 7p",
        ]

    def test_adding_people_merges_nobody_but_points_out_the_likeness(self, floor):
        plan = floor.publish(self.MISSPELLED, name="new", role={"new people": "RN"})

        assert floor.roster() == ["Linh Nguyen: Wed Mar 3 7a – 7p"]
        assert "Linh Nguyen is added as someone new. Is it Linh Nguyễn?" in plan.report()

    def test_of_two_namesakes_the_one_whom_the_file_lacks_is_suggested_first(self, floor, read):
        namesake = Details(name="Maria Lopez", phone=None, role="RN", employee_id="0042")
        add_member(by=OPERATOR, unit=floor.unit, details=namesake)
        rows = "Maria Lopez,2027-03-03,7a,7p,0042\nMaria Lopes,2027-03-04,7a,7p,"

        with refused(
            Code.UNSETTLED, naming=["Maria Lopez (0042)", f"Maria Lopez (#{floor.maria.pk})"]
        ):
            read(f"name,date,start,end,employee id\n{rows}")

    def test_two_people_with_one_name_need_an_id(self, floor, read):
        namesake = Details(name="Maria Lopez", phone=None, role="RN", employee_id="0042")
        add_member(by=OPERATOR, unit=floor.unit, details=namesake)
        with refused(Code.UNSETTLED, naming=["Maria Lopez", "employee_id"]):
            read(f"{HEADINGS}Maria Lopez,2027-03-03,7a,7p")

        read("name,employee_id,date,start,end\nMaria Lopez,42,2027-03-03,7a,7p")

        assert Shift.objects.get().holder != floor.maria


@pytest.mark.parametrize("written", ["8. 3. 2027", "8.3.2027.", "08 03 2027", "8 / 3 / 27"])
def test_however_a_date_is_spaced_the_day_comes_first_if_that_is_the_answer(read, written):
    content = f"{HEADINGS}Maria Lopez,{written},7a,7p"
    with refused(Code.UNSETTLED, naming="--dates day-first"):
        read(content)

    assert read(content, dates="day-first") == ["Maria Lopez: Mon Mar 8 7a – 7p"]


@pytest.mark.parametrize(
    ("row", "facts"),
    [
        ("27-03-08,7a,7p", ["27-03-08", "2027-03-08"]),
        ("46454,7a,7p", ["46454", "format"]),
        ("Fri 2027-03-08,7a,7p", ["Monday"]),
        ("2027-03-18,2026-12-25 07:00,19:00", ["2027-03-18", "2026-12-25"]),
        ("2027-03-08,0.25,0.50", ["0.25", "07:00"]),
        ("2027-03-08,7:00,3:30", ["7:00", "morning or evening"]),
        ("2027-03-08,3:00,11:00 PM", ["3:00", "morning or evening"]),
        ("2027-03-08,0:00,0:00", ["0:00", "off"]),
        ("2027-03-08,7a,", ["end time"]),
    ],
)
def test_a_doubtful_row_is_refused_even_among_clear_ones(read, row, facts):
    with refused(Code.UNSETTLED, naming=["row 3", *facts]):
        read(f"{HEADINGS}Grace Kim,2027-03-08,07:00,19:00\nMaria Lopez,{row}")


@pytest.mark.parametrize(
    ("content", "facts"),
    [
        (" , ,", "empty"),
        ("Name,46454,46455\nMaria Lopez,7a-7p,", ["46454", "format"]),
        (
            "name,date,start,end,Start 2,End 2\nGrace Kim,2027-03-08,7a,11a,3p,7p",
            "Start 2",
        ),
        (
            "name,date,shift,unit\nGrace Kim,2027-03-08,off,4W\nPat Okafor,2027-03-08,off,5E",
            ["4W", "5E"],
        ),
    ],
)
def test_a_file_that_cannot_be_read_whole_says_why(read, content, facts):
    with refused(Code.BAD_FILE, naming=facts):
        read(content)


def test_columns_that_are_not_read_are_named_and_a_note_of_leave_counts(floor):
    plan = floor.publish("name,date,start,end,Notes,Cost\nMaria Lopez,2027-03-03,7a,7p,PTO,9")

    assert plan.interview.notes == ["Columns not read: “Cost”."]
    assert (floor.roster(), floor.maria.leave.get().day) == ([], WED)


def test_a_mistyped_year_does_not_clear_the_months_between(read):
    read(f"{HEADINGS}Maria Lopez,2027-03-03,7a,7p")

    roster = read(f"{HEADINGS}Maria Lopez,2026-04-08,7a,7p\nMaria Lopez,2027-04-09,7a,7p")

    assert ONE_DAY[0] in roster
