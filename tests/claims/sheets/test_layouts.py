"""Sheets that are not a plain grid or list, as they are guessed and as they are corrected."""

import pytest

from claims.planning.importing import interview_for, plan_file
from claims.planning.roster_file import RosterFile
from claims.sheets.files.workbook import read_text
from claims.sheets.readers.grid import NO_DATES
from claims.staff.formats.names import name_key
from claims.staff.refusals import Code
from notifications.database import database_now
from tests.support.refusals import refused
from tests.support.workbooks import opened, xlsx

DAYS = "2027-03-03,2027-03-04"
MARIA, DENISE = "Maria Lopez: Wed Mar 3 7a – 7p", "Denise Carter: Thu Mar 4 7p – Fri 7a"
CODES = {"Day RN": "7a-7p", "Night RN": "7p-7a", "D": "7a-7p", "N": "7p-7a", "Ward": "note"}


def questions(floor, content, **answers):
    """What the preview page would ask, by subject."""
    sheets = read_text(content) if isinstance(content, str) else content
    interview = interview_for(floor.unit, answers, on_a_page=True)
    with refused(Code.UNSETTLED):
        plan_file(floor.unit, sheets, interview, database_now())
    return {question.subject: question for question in interview.open_questions}


@pytest.mark.parametrize(
    "content",
    [
        "Date,Maria Lopez,Denise Carter\n2027-03-03,D,off\n2027-03-04,,N",
        "Maria Lopez,Date,Denise Carter\nD,2027-03-03,off\n,2027-03-04,N",
        "Date,Day RN,Night RN\n2027-03-03,Maria Lopez,\n2027-03-04,-,Denise Carter",
        f'Post,{DAYS}\nDay RN,"Lopez, Maria",\nAny,,Denise Carter (7p-7a)',
        "Wed,,Thu,,Fri,\n3 Mar 2027,,4 Mar 2027,,5 Mar 2027,\n"
        '"LOPEZ, MARIA",Ward 7a-7p,Denise Carter,N',
        "Name,2027-03-03,,2027-03-04,\n,In,Out,In,Out\n"
        "Maria Lopez,7a,7p\nDenise Carter,,,19:00,07:00",
        "März 2027\nWer,Mi 03,Do 04,Fr 05\nMaria Lopez,D\nDenise Carter,,N",
        "Name,Wed,Thu,Fri\nMaria Lopez,D\n,1,0,0\n\nName,Wed,Thu,Fri\nDenise Carter,,N\n,0,1,0",
        f"Name,{DAYS}\nMaria Lopez,D\nDenise Carter,,N\n\n,Day (D),0700-1900\nN,19:00-07:00",
        "Name,2027-03-03,,Name,2027-03-04,2027-03-05\nMaria Lopez,D,,Denise Carter,N",
        "Date,Day RN,Night RN\n2027-03-03,,\n,Maria Lopez,\n2027-03-04,,\n,,Denise Carter",
        f"Shift,{DAYS}\n7a-7p,Maria Lopez,\n7p-7a,,-\n,,Denise Carter",
        "Name,3,4,5,Status,6,7\nMaria Lopez,D,,,full,12,1\nDenise Carter,,N,,part,12,1",
    ],
    ids=[
        *[
            "dates down",
            "dates between",
            "posts across",
            "posts down",
            "calendar",
            "two columns a day",
        ],
        *["another language", "unnamed totals", "a key"],
        *["side by side", "two rows a date", "hours as posts", "numbered totals"],
    ],
)
def test_layouts_that_need_no_pointing(read, content):
    assert read(content, code=CODES, start="2027-03-03") == [MARIA, DENISE]


def test_a_second_line_is_asked_about_and_can_continue_the_first(read):
    content = f"Name,{DAYS},2027-03-05\nMaria Lopez,19:00-24:00,0:00-7:00,0:00-7:00\n,,19:00-24:00"
    with refused(Code.UNSETTLED, naming=["row 3", "--answer row:3=continues"]):
        read(content)

    assert read(content, row={"3": "continues"}) == [
        "Maria Lopez: Wed Mar 3 7p – Thu 7a",
        "Maria Lopez: Thu Mar 4 7p – Fri 7a",
    ]


def test_a_last_column_that_looks_like_a_day_is_asked_about(read):
    with refused(Code.UNSETTLED, naming=["3/5 (Hol)", "--answer column:4=day"]):
        read(f"Name,{DAYS},3/5 (Hol)\nMaria Lopez,7a-7p,,7a-7p")


def test_a_months_empty_last_days_are_covered_and_a_date_in_the_title_is_suggested(floor):
    plan = floor.publish("June 2027\nName,27,28,29,30,31\nMaria Lopez,7a-7p")
    [first] = questions(floor, "Week of March 8 2027\nName,Mon,Tue,Wed\nMaria Lopez,7a-7p").values()

    assert (str(plan.last_day), first.suggestion) == ("2027-06-30", "2027-03-08")


def test_a_second_line_may_hold_the_ends(read):
    assert read(f"Name,,{DAYS}\nMaria Lopez,In,07:00,\n,Out,19:00,", row={"3": "continues"}) == [
        MARIA
    ]


def test_a_second_line_may_be_the_same_nurses_nights(read):
    content = f"Name,,{DAYS}\nMaria Lopez,Day,X,\n,Night,,X"

    roster = read(content, row={"3": "continues"}, code={"X": "7a-7p", "X under Night": "7p-7a"})

    assert roster == [MARIA, "Maria Lopez: Thu Mar 4 7p – Fri 7a"]


@pytest.mark.parametrize("first_week", [",,,,1,2,3", ",,,,1,2,"])
def test_a_calendar_may_begin_in_mid_week(read, first_week):
    top = "April 2027\nSun,Mon,Tue,Wed,Thu,Fri,Sat"
    weeks = f"{first_week}\n,,,,Maria Lopez 7a-7p\n4,5,6,7,8,9,10\nDenise Carter 7a-7p"

    assert read(f"{top}\n{weeks}") == [
        "Maria Lopez: Thu Apr 1 7a – 7p",
        "Denise Carter: Sun Apr 4 7a – 7p",
    ]


@pytest.mark.parametrize("pointed", [{}, {"5": "headings"}])
def test_a_second_month_in_another_language_is_not_taken_for_the_first(read, pointed):
    months = "Juni 2027\nName,1,2,3\nMaria Lopez,7a-7p\nJuli 2027\nName,1,2,3\nDenise Carter,7a-7p"

    with refused(Code.UNSETTLED, naming=["row 5", "month", "--answer start:"]):
        read(months, start="2027-06-01", row=pointed)


@pytest.mark.parametrize(
    ("content", "subject", "answer", "roster"),
    [
        (
            "Date,Shift,Name\n2027-03-03,7a-7p,Maria Lopez\n,,Denise Carter",
            "ditto",
            "yes",
            ["Denise Carter: Wed Mar 3 7a – 7p", MARIA],
        ),
        (
            f"Name,{DAYS}\nMaria Lopez,7a-7p\nON CALL\nDenise Carter,7a-7p",
            "under on call",
            "no",
            [MARIA],
        ),
    ],
)
def test_what_only_the_scheduler_can_know_is_asked_on_the_page_and_kept(
    floor, read, content, subject, answer, roster
):
    assert list(questions(floor, content)) == [subject]

    assert read(content, layout={subject: answer}) == read(content) == roster


def test_pointing_that_leaves_no_date_is_refused_in_words(read):
    with refused(Code.BAD_FILE, saying=NO_DATES):
        read(
            f"Name,{DAYS}\nRN\nMaria Lopez,,",
            column={"3": "day"},
            row={"2": "headings", "1": "ignored"},
        )


def test_a_bad_cell_in_a_sheet_whose_dates_run_down_is_named_by_its_column(read):
    with refused(Code.UNSETTLED, naming=["column C", "2027-03-04", "start", "end"]):
        read("Date,Maria Lopez,Denise Carter\n2027-03-03,7a-7p,\n2027-03-04,,7p-")


class TestCodes:
    def test_an_empty_row_and_a_role_do_not_end_the_nights(self, read):
        content = f"""
            Name,{DAYS}
            DAYS\nRN\nMaria Lopez,X
            NIGHTS\nRN\nLinh Nguyễn,,\nNot Yet Hired,,\nDenise Carter,,X
        """.replace("  ", "")
        with refused(Code.UNSETTLED, naming="--code 'X under NIGHTS / Not Yet Hired="):
            read(content, code={"X": "7a-7p", "X under NIGHTS": "7p-7a"})

        assert read(
            content, row={"8": "ignored"}, code={"X": "7-19", "X under NIGHTS": "19-7"}
        ) == [
            MARIA,
            DENISE,
        ]

    def test_where_sections_share_a_mark_each_shared_code_is_asked_for_each(self, floor):
        rows = f"Name,{DAYS},2027-03-05\nDAY 7a-7p\nMaria Lopez,X,X,C\n"
        rows += "NIGHT 7p-7a\nDenise Carter,X,X,C"

        asked = questions(floor, rows, **{"code:x": "7a-7p", "code:c": "7a-7p"})

        assert set(asked) == {"x under night 7p-7a", "c under night 7p-7a"}

    @pytest.mark.parametrize(
        "content",
        [
            f"Name,Shift,{DAYS}\nMaria Lopez,Tag,X,\nDenise Carter,Nacht,,X",
            f"Name,{DAYS}\nTag\nMaria Lopez,X,\nNacht\nDenise Carter,,X",
        ],
    )
    def test_bands_in_any_language_are_told_apart(self, floor, content):
        assert set(questions(floor, content, **{"code:x": "7a-7p"})) == {
            "x under tag",
            "x under nacht",
        }

    @pytest.mark.parametrize(
        ("content", "subjects"),
        [
            (
                "Name,2027-03-03,,2027-03-04,\n,Day,Night,Day,Night\n"
                "Maria Lopez,X\nDenise Carter,,,,X",
                {"x under night"},
            ),
            (
                f"Name,{DAYS}\nDAYS,1,0\nMaria Lopez,X\nNIGHTS,0,1\nDenise Carter,,X",
                {"x under nights"},
            ),
            (
                f"Name,Shift,{DAYS}\nMaria Lopez,Days,X\nLinh Nguyễn,Nights,X\nDenise Carter,,,X",
                {"x under nights", "x under nights / blank"},
            ),
            (
                f"DAYS,,,,NIGHTS\nName,{DAYS},,Name,{DAYS}\nMaria Lopez,X,,,Denise Carter,,X",
                {"x under nights"},
            ),
            (f"DAYS,{DAYS},NIGHTS,{DAYS}\nMaria Lopez,X,,Denise Carter,,X", {"x under nights"}),
            (
                f"Name,{DAYS},Shift\nMaria Lopez,X,,Days\nDenise Carter,,X,Nights",
                {"x under nights"},
            ),
        ],
    )
    def test_nights_are_not_taken_for_days(self, floor, content, subjects):
        asked = questions(floor, content, **{"code:x": "7a-7p"})

        assert {subject: one.suggestion for subject, one in asked.items()} == dict.fromkeys(
            subjects, ""
        )

    @pytest.mark.parametrize("names", [("Days", "Nights"), ("Tag", "Nacht")])
    def test_a_mark_that_was_answered_for_one_sheet_is_asked_for_the_other(self, read, names):
        top = ["Name", *DAYS.split(",")]
        both = [[top, ["Maria Lopez", 1]], [top, ["Denise Carter", "", 1]]]
        sheets = opened(xlsx(**dict(zip(names, both, strict=True))))
        read(sheets, sheet=names[0], code={"1": "7a-7p"})
        with refused(Code.UNSETTLED, naming=f"--code '1 under {names[1]}="):
            read(sheets, sheet=names[1])

        assert read(sheets, sheet=names[1], code={f"1 under {names[1]}": "7p-7a"}) == [
            MARIA,
            DENISE,
        ]

    @pytest.mark.parametrize(
        ("answer", "hours"),
        [
            ("3-11p", ["3p – 11p", "3p – 11p"]),
            ("11-7a", ["11p – Sat 7a", "11p – Sun 7a"]),
            ("vacation", []),
            ("8a-8p; Sat-Sun 7a-8p", ["8a – 8p", "7a – 8p"]),
            ("0800-2000 on weekdays and 0700-2000 at weekends", ["8a – 8p", "7a – 8p"]),
            ("7a-3p, Saturday and Sunday off", ["7a – 3p"]),
        ],
    )
    def test_an_answer_takes_what_a_cell_may_hold_and_may_differ_by_weekday(
        self, read, answer, hours
    ):
        roster = read("Name,2027-03-05,2027-03-06\nMaria Lopez,L,L", code={"L": answer})

        assert [line[len("Maria Lopez: Fri Mar 5 ") :] for line in roster] == hours

    def test_an_answer_that_leaves_out_a_weekday_says_which(self, read):
        with refused(Code.UNSETTLED, naming=["Saturday", "--code L="]):
            read(f"Name,{DAYS}\nMaria Lopez,L,", code={"L": "weekdays 8a-8p"})

    def test_two_codes_that_meet_at_midnight_stay_two_shifts(self, read):
        assert (
            len(read(f"Name,{DAYS}\nMaria Lopez,E,N", code={"E": "16-24", "N": "0:00-8:00"})) == 2
        )

    def test_a_word_beside_times_is_quoted_whole(self, floor):
        content = f'Name,{DAYS}\nMaria Lopez,"7a-7p\nFloat (ICU)",'
        with refused(Code.UNSETTLED, naming=["--code 'Float (ICU)=", "=note"]):
            floor.publish(content)
        floor.unit.answers.create(question="code:float (icu)", text="note")

        assert len(floor.publish(content).edits) == 1

    def test_a_formulas_error_is_asked_about_every_time(self, read):
        sheets = opened(xlsx([["Name", *DAYS.split(",")], ["Maria Lopez", "7a-7p", "#N/A"]]))
        assert read(sheets, code={"#N/A": "off"}) == [MARIA]

        with refused(Code.UNSETTLED, naming=["#N/A", "1 cell", "formula"]):
            read(sheets)

    @pytest.mark.parametrize(
        ("rows", "answers"),
        [
            ("NIGHTS\nMaria Lopez,,7a-7p,#N/A", {"code": {"#N/A under NIGHTS": "off"}}),
            ("Maria Lopez,,7a-7p,#BEZUG!", {"code": {"#BEZUG!": "off"}}),
            ("Maria Lopez,#REF!,X,", {"code": {"X under #REF!": "7a-7p"}}),
            ("#N/A,,7a-7p,", {"name": {name_key("#N/A"): "Maria Lopez"}}),
        ],
    )
    def test_no_other_answer_about_a_formula_error_is_remembered(self, read, rows, answers):
        content = f"Name,Shift,{DAYS}\n{rows}"
        [kind] = answers
        assert read(content, **answers) == [MARIA]

        with refused(Code.UNSETTLED, naming=f"--{kind}"):
            read(content)


def test_a_night_that_was_cut_at_1159_is_one_shift(read):
    rows = "Denise Carter,2027-03-04,7:00 PM,11:59 PM\nDenise Carter,2027-03-05,12:00 AM,7:00 AM"

    assert read(f"name,date,start,end\n{rows}") == [DENISE]


def test_questions_about_columns_with_no_heading_say_which(floor):
    content = "Name,2027-03-03,,2027-03-04,,,2027-03-05\nMaria Lopez,D,N,,N,N,"

    prompts = [one.prompt for key, one in questions(floor, content).items() if key.isdecimal()]

    assert len(set(prompts)) == len(prompts) > 1
    assert "a column with no heading (C)" in prompts[0]


def test_a_second_start_in_another_language_is_not_passed_over(floor):
    top = "Fecha,Enfermera,Entrada,Salida,Entrada 2,Salida 2\n2027-03-03,Maria Lopez"
    pointed = {"layout": {"shape": "list"}, "column": {"3": "start", "4": "end"}}

    with refused(Code.BAD_FILE, naming="Entrada 2"):
        floor.publish(f"{top},07:00,11:00,15:00,19:00", **pointed)

    floor.publish(f"{top},07:00,19:00,,", **pointed)
    assert floor.roster() == [MARIA]


def test_the_answer_about_what_cells_contain_stands_while_no_dates_are_found(floor):
    said = {"layout:shape": "down", "layout:holds": "names"}
    interview = interview_for(floor.unit, said, on_a_page=True)

    roster = RosterFile(read_text("When,Early\nFirst,Maria Lopez"), floor.unit, interview)

    assert roster.reading.layout.holds == "names"
