from datetime import date

import pytest

from claims.roster.models import Shift
from claims.staff.refusals import Code
from tests.support.floor import THU, TUE, WED
from tests.support.refusals import refused
from tests.support.workbooks import opened, xlsx

ISO_DAYS = "Name,2027-03-02,2027-03-03,2027-03-04\n"
WEDNESDAY = ["Maria Lopez: Wed Mar 3 7a – 7p"]
CODES = {"M": "07:00-11:00", "E": "3p-7p", "N": "19-7", "A": "11:00-15:00", "CHG": "note"}


def hours(roster):
    return [line.partition("Mar ")[2] for line in roster]


def test_a_wards_own_sheet_with_its_titles_sections_and_totals(floor):
    plan = floor.publish(
        """
        Medical ward: March 2027,,,,,,
        ,,,,,,
        #,Staff,Tue 3/2,Wed 3/3,Thu 3/4,Hours,Notes
        ,On duty,1,2,3,,
        RN DAYS,,,,,,
        1,"Lopez, Maria",OFF,7A-7P,PTO,12,Prefers days
        CNA NIGHTS,,,,,,
        2,"New, Nora",7p-7a,r/o,,12,
        ,Total,1,1,0,24,
        """,
        code={"R/O": "off"},
        name="new",
    )

    assert floor.roster() == ["Nora New: Tue Mar 2 7p – Wed 7a", *WEDNESDAY]
    assert floor.unit.memberships.get(person__name="Nora New").role.name == "CNA"
    assert floor.unit.leave.get().day == THU
    assert plan.interview.notes == [
        "Skipped the column “Notes”: it is not a day.",
        "Skipped row 4, “On duty”: headcounts, totals or notes.",
        "Skipped row 9, “Total”: headcounts, totals or notes.",
    ]


@pytest.mark.parametrize(
    ("cell", "shifts"),
    [
        ("0700-1930", ["3 7a – 7:30p"]),
        ("12p - 8p", ["3 12p – 8p"]),
        ("7:00 AM to 3:30 PM", ["3 7a – 3:30p"]),
        ("7–19", ["3 7a – 7p"]),
        ("23-7", ["3 11p – Thu 7a"]),
        ("noon-midnight", ["3 12p – Thu 12a"]),
        ("7a-11a, 3p-7p", ["3 7a – 11a", "3 3p – 7p"]),
        ("7a-11a\n3p-7p", ["3 7a – 11a", "3 3p – 7p"]),
        ("m/E", ["3 7a – 11a", "3 3p – 7p"]),
        ("N 2000-0800", ["3 8p – Thu 8a"]),
        ("7a-7p (CHG)", ["3 7a – 7p"]),
        ("PTO 7a-7p", []),
        ("-", []),
    ],
)
def test_what_a_cell_may_hold(read, cell, shifts):
    assert hours(read(f'{ISO_DAYS}Maria Lopez,,"{cell}",', code=CODES)) == shifts


@pytest.mark.parametrize("cell", ["D", "x", "12", "7-3", "3-11p", "7:00-7:00", "N/A", "7a-7p?"])
def test_whatever_is_unclear_is_asked_about(read, cell):
    with refused(Code.UNSETTLED, naming="--code"):
        read(f"{ISO_DAYS}Maria Lopez,,{cell},", code=CODES)


def test_codes_are_remembered_by_the_unit_that_gave_them(floor, read):
    read(f"{ISO_DAYS}Maria Lopez,,E,", code={"E": "7a-7p", "U": "leave"})

    assert read(f"{ISO_DAYS}Maria Lopez,u,e ,") == WEDNESDAY
    assert not floor.other_unit.answers.exists()


def test_a_job_under_the_times_is_the_shifts_role(floor):
    floor.publish(f'{ISO_DAYS}Maria Lopez,,"12p - 8p\nCNA",')

    assert Shift.objects.get().role.name == "CNA"


@pytest.mark.parametrize("cells", ["19:00-24:00,00:00-07:00", "7p-,-7a"])
def test_a_night_spread_over_two_cells_is_one_shift(read, cells):
    assert hours(read(f"{ISO_DAYS}Maria Lopez,,{cells}")) == ["3 7p – Thu 7a"]


def test_merged_cells_are_one_night_or_a_run_of_leave(floor, read):
    rows = [["Name", TUE, WED, THU], ["Maria Lopez", "7p-7a"], ["Denise Carter", "PTO"], ["DAYS"]]

    roster = read(opened(xlsx(rows, merged=["B2:C2", "B3:D3", "A4:D4"])))

    assert hours(roster) == ["2 7p – Wed 7a"]
    assert floor.unit.leave.count() == 3


@pytest.mark.parametrize(
    "top",
    [
        "Name,3/2/27,3/3/27,3/4/27",
        "Name,2/3/2027,3/3/2027,4/3/2027",
        "Rota 2027\nName,2-Mar,3-Mar,4-Mar",
        "MARCH 2027\n,2,3,4\n,T,W,T",
        "Mar 2027 (printed Feb 9 2027)\n,Tuesday,Wednesday,Thursday\nName,2nd,3rd,4th",
    ],
)
def test_headings_that_leave_no_doubt_about_the_dates(read, top):
    assert read(f"{top}\nMaria Lopez,,7a-7p,") == WEDNESDAY


@pytest.mark.parametrize(
    "top",
    [
        "Name,2,3,4",
        "Name,Tue,Wed,Thu",
        "Name,Tue 3/2,Wed 3/3,Thu 3/4",
        "Marzec 2027\nDni,2,3,4",
        "April 2027\nName,Tue 2,Wed 3,Thu 4",
        "Updated December 2026\nName,3/2,3/3,3/4",
    ],
)
def test_otherwise_the_first_date_is_asked_for(read, top):
    content = f"{top}\nMaria Lopez,,7a-7p,"
    with refused(Code.UNSETTLED, naming="--start YYYY-MM-DD"):
        read(content)

    assert read(content, start="2027-03-02") == read(content) == WEDNESDAY


@pytest.mark.parametrize(
    ("top", "start", "facts"),
    [
        (",Tu,We,Th\nName,2,3,4", "2027-04-02", ["Tu 2", "Friday, April 2, 2027"]),
        ("Name,2,3,4", "2027-03-01", ["2", "Monday, March 1"]),
        (ISO_DAYS.strip(), "2027-04-02", ["2027-03-02", "Friday"]),
    ],
)
def test_a_first_date_is_checked_against_the_headings(read, top, start, facts):
    with refused(Code.UNSETTLED, naming=facts):
        read(f"{top}\nMaria Lopez,,7a-7p,", start=start)


def test_next_months_file_is_not_given_last_months_date(read):
    read("Name,2,3,4\nMaria Lopez,,7a-7p,", start="2027-03-02")

    with refused(Code.UNSETTLED, naming="--start"):
        read("Name,2,3,4\nMaria Lopez,7a-7p,,")


def test_day_numbers_may_run_on_into_the_next_month(read):
    roster = read("Name,27,28,1,2\nMaria Lopez,,7a-7p,,7a-7p", start="2027-02-27")

    assert roster == ["Maria Lopez: Sun Feb 28 7a – 7p", "Maria Lopez: Tue Mar 2 7a – 7p"]


def test_a_short_month_may_leave_its_last_columns_empty(floor):
    plan = floor.publish("April 2027\nName,28,29,30,31\nMaria Lopez,,,7a-7p,")

    assert plan.last_day == date(2027, 4, 30)


def test_weeks_may_stand_one_below_another(read):
    roster = read("""
        March 2027
        Name,Mon 3/1,Tue 3/2,Wed 3/3
        Maria Lopez,,,7a-7p
        Name,Mon 3/1,Tue 3/2,Wed 3/3
        Linh Nguyễn,,,7p-7a
        Name,Mon 3/8,Tue 3/9,Wed 3/10
        Maria Lopez,7a-7p,,
    """)

    assert hours(roster) == ["3 7a – 7p", "3 7p – Thu 7a", "8 7a – 7p"]


@pytest.mark.parametrize(
    ("content", "code", "facts"),
    [
        (f"{ISO_DAYS}Maria Lopez,,,\n,7a-7p,,", Code.UNSETTLED, ["row 3", "row:3=continues"]),
        (f"{ISO_DAYS}Lopez, Maria,,,7a-7p", Code.UNSETTLED, ["row 2", "E", "column:5=day"]),
        (f"{ISO_DAYS}Maria Lopez,,7p-,", Code.UNSETTLED, ["row 2", "2027-03-03", "start", "end"]),
        (
            "Name,3/1/27,3/2/27,3/33/27,3/4/27\nMaria Lopez,,,7a-7p,",
            Code.UNSETTLED,
            ["3/33/27", "column:4=day"],
        ),
        (
            "Name,Mon 3/1/27,Tue 3/2/27,Tue 3/3/27\nMaria Lopez,,,7a-7p",
            Code.BAD_FILE,
            ["Tue 3/3/27", "Wednesday"],
        ),
        (
            "Name,01.03.2027,02.03.2027,03.03.2027,04.03.2027,15.03.2027\nMaria Lopez,,,7a-7p,,",
            Code.BAD_FILE,
            ["15.03.2027", "Friday, March 5"],
        ),
        (
            "Name,Mon,Tue,Wed\nMaria Lopez,7a-7p\nName,Mon,Tue,Wed\nMaria Lopez,,7a-7p",
            Code.UNSETTLED,
            ["row 3", "week", "--answer start:"],
        ),
    ],
)
def test_nothing_in_a_grid_is_silently_lost(read, content, code, facts):
    with refused(code, naming=facts):
        read(content, start="2027-03-01" if "Name,Mon," in content else "")


def test_a_roster_that_breaks_a_rule_loads_and_is_flagged(floor):
    plan = floor.publish(f"{ISO_DAYS}Maria Lopez,,0700-0700,")

    assert hours(floor.roster()) == ["3 7a – Thu 7a"]
    assert plan.fatigue_warnings == ["Maria Lopez: 24 h straight, Wed Mar 3 7a – Thu 7a."]


def test_next_weeks_file_is_not_given_last_weeks_date_whatever_its_title(read):
    top = "4 West schedule 2027\nName,Mon,Tue,Wed\n"
    read(f"{top}Maria Lopez,7a-7p,,", start="2027-03-08")

    with refused(Code.UNSETTLED, naming="--start"):
        read(f"{top}Maria Lopez,,7a-7p,")


def test_months_may_stand_one_below_another(read):
    def month(heading, cells):
        return f"{heading}\nName,1,2,3,4,5\nMaria Lopez,{cells}\n"

    roster = read(month("July 2027", "7a-7p,,,,") + month("August", ",7a-7p,,,"))

    assert roster == ["Maria Lopez: Thu Jul 1 7a – 7p", "Maria Lopez: Mon Aug 2 7a – 7p"]


@pytest.mark.parametrize(
    "content",
    [
        "Week 1\nName,Mon,Tue,Wed\nMaria Lopez,7a-7p,,\nWeek 2\nName,Mon,Tue,Wed\nGrace Kim,off,,",
        "Name,1,2,3\nMaria Lopez,7a-7p,,\nNext\nName,1,2,3\nMaria Lopez,7a-7p,7a-7p,",
    ],
)
def test_a_later_period_with_no_dates_of_its_own_is_refused(read, content):
    with refused(Code.UNSETTLED, naming="--answer start:"):
        read(content, start="2027-03-01")


@pytest.mark.parametrize(
    ("content", "band"),
    [
        ("Name,2027-03-03,2027-03-04\nDAYS\nMaria Lopez,X,\nNIGHTS\nDenise Carter,X,", "NIGHTS"),
        ("Name,Shift,2027-03-03,2027-03-04\nMaria Lopez,7a-7p,X,\nDenise Carter,7p-7a,X,", "7p-7a"),
    ],
)
def test_one_mark_for_both_days_and_nights_is_asked_about_for_each(read, content, band):
    with refused(Code.UNSETTLED, naming=f"--code 'X under {band}="):
        read(content, code={"X": "7a-7p"})

    assert read(content, code={"X": "7a-7p", f"X under {band}": "7p-7a"}) == [
        "Maria Lopez: Wed Mar 3 7a – 7p",
        "Denise Carter: Wed Mar 3 7p – Thu 7a",
    ]


def test_with_only_first_names_no_other_column_is_taken_for_the_names(floor):
    rows = "First,Team,2027-03-03,2027-03-04\nNora,Blue,7a-7p,\nOmar,Blue,,7a-7p"

    plan = floor.publish(rows, name="new", role={"new people": "RN"})

    assert [person.name for person in plan.newcomers.values()] == ["Nora", "Omar"]


def test_codes_may_be_numbers(read):
    top, codes = "March 2027\nName,1,2,3,4,5,6\n", {"1": "7a-3p", "2": "3p-11p", "3": "off"}

    assert len(read(f"{top}Maria Lopez,1,2,3,1,2,3", code=codes)) == 4
    with refused(Code.UNSETTLED, naming="--name 'Denise Cartr=Denise Carter'"):
        read(f"{top}Maria Lopez,1,,,,,\nDenise Cartr,8,8,,,,")


def test_each_row_of_open_shifts_has_the_role_that_it_names(floor):
    floor.publish(f"{ISO_DAYS}Open RN,7a-7p,,\nOpen CNA,,7a-7p,\nOpen,,,7a-7p", role="RN")

    vacancies = floor.unit.shifts.filter(holder=None).order_by("starts_at")
    assert [shift.role.name for shift in vacancies] == ["RN", "CNA", "RN"]


def test_the_role_in_an_open_rows_name_beats_that_of_the_section_above(floor):
    floor.publish(f"{ISO_DAYS}CNA,,,\nOpen,7a-7p,,\nOpen RN,,7a-7p,")

    vacancies = floor.unit.shifts.filter(holder=None).order_by("starts_at")
    assert [shift.role.name for shift in vacancies] == ["CNA", "RN"]
