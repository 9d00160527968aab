"""A scheduler sees a sheet as it was read, corrects it, and is not asked again next month."""

import re

import pytest
from django.core.management import call_command

from claims.roster.unit_rules import add_need
from claims.rules.needs import Need
from claims.sheets.layout.saved_layout import NOT_A_LAYOUT
from claims.staff.refusals import Code
from claims.swaps.postings import post_shift
from tests.claims.planning.test_previewing import Scheduler
from tests.support.floor import DAY, WED, times, words
from tests.support.refusals import refused
from tests.support.workbooks import xlsx

NAMELESS_ROW = "The name is missing"
GERMAN = "Kosten,Wer,Tag,Von,Bis\n9,Maria Lopez,2027-03-03,07:00,19:00"
ITS_COLUMNS = {"column:2": "name", "column:3": "date", "column:4": "start", "column:5": "end"}
MARCH = """\
Plan,,,,
Wer,Team,2027-03-03,2027-03-04,Rest
Maria Lopez,T,X,,7a-7p
,,,7p-7a,
Urlaubssperre,,ja,,
Denise Carter,N,,X,
"""
APRIL = """\
Wer,Team,2027-04-01,2027-04-02,2027-04-03,Rest
Linh Nguyễn,N,X,,,
Urlaubssperre,,,ja,,
Maria Lopez,T,,X,,
,,,,7p-7a,
"""
POINTINGS = {"column:2": "band", "row:4": "continues", "row:5": "ignored"}


def say(pat, answers):
    return pat.browser.post(f"{pat.url}answer/", answers, follow=True)


def marks(page):
    cells = re.findall(r'<td class="(\w+)[^>]*><a [^>]*title=[^>]*>([^<]+)</a>', page.text)
    return {text: mark for mark, text in cells}


def test_every_cell_is_read_asked_about_or_shown_as_ignored(floor):
    pat = Scheduler(floor, f"{MARCH}Nora New,,off,,")

    assert marks(pat.browser.get(pat.url)) == {
        **dict.fromkeys(["Plan", "Team", "T", "N", "Rest", "7a-7p"], "ignored"),
        **dict.fromkeys(["2027-03-03", "2027-03-04"], "date"),
        **dict.fromkeys(["Maria Lopez", "Denise Carter"], "name"),
        **dict.fromkeys(["X", "7p-7a", "Urlaubssperre", "ja", "Nora New"], "asked"),
        "Wer": "heading",
        "off": "off",
    }


def test_a_sheet_in_which_nothing_is_found_is_no_dead_end(floor):
    pat = Scheduler(floor, GERMAN.replace(":", ""))
    assert "No dates were found" in pat.browser.read(pat.url)

    assert "No column was found for the name" in words(say(pat, {"layout:shape": "list"}))
    assert "Column B is Names" in pat.browser.read(f"{pat.url}?at=0.2")
    say(pat, ITS_COLUMNS)
    pat.publish_form()()

    assert floor.roster() == ["Maria Lopez: Wed Mar 3 7a – 7p"]


def test_a_list_in_another_language_needs_only_its_times_pointed_at(floor):
    pat = Scheduler(floor, GERMAN)
    assert "No column was found for the hours" in pat.browser.read(pat.url)

    assert "1 person, 1 shift" in words(say(pat, {"column:4": "start", "column:5": "end"}))


def test_a_bad_cell_can_be_retyped_or_emptied(floor):
    rows = "name,date,start,end\nMaria Lopez,soon,7a,7p\nDenise Carter,2027-03-04,7a,7p,spare"
    pat = Scheduler(floor, rows)

    page = say(pat, {"cell:2.2": "2027-03-03", "cell:3.5": ""})

    assert "2 people, 2 shifts" in words(page)
    assert marks(page)["spare"] == "ignored"
    assert "The file has “soon”" in pat.browser.read(f"{pat.url}?at=2.2")


class TestNextMonth:
    @pytest.fixture
    def march(self, floor):
        pat = Scheduler(floor, MARCH)
        say(pat, POINTINGS | {"code:x under t": "7a-7p", "code:x under n": "7p-7a"})
        return pat

    def test_it_needs_no_pointing_though_its_rows_and_days_differ(self, floor, march):
        march.publish_form()()

        april = Scheduler(floor, APRIL)

        assert "as last time" in april.browser.read(april.url)
        april.publish_form()()
        assert floor.roster()[3:] == [
            "Linh Nguyễn: Thu Apr 1 7p – Fri 7a",
            "Maria Lopez: Fri Apr 2 7a – 7p",
            "Maria Lopez: Sat Apr 3 7p – Sun 7a",
        ]

    def test_a_nameless_row_that_stands_apart_is_asked_about_again(self, floor, march):
        march.publish_form()()

        april = Scheduler(floor, APRIL.replace("\n,,,,7p", "\n\n,,,,7p"))

        assert NAMELESS_ROW in april.browser.read(april.url)

    def test_ignoring_one_nameless_row_does_not_ignore_others(self, floor):
        rows = "Name,2027-03-03,2027-03-04\nMaria Lopez,7a-7p,\n,,{}"
        first = Scheduler(floor, rows.format("Huddle 2"))
        say(first, {"row:3": "ignored"}), first.publish_form()()

        same, other = (Scheduler(floor, rows.format(cell)) for cell in ("Huddle 2", "7p-7a"))

        assert "Nothing would change" in same.browser.read(same.url)
        assert NAMELESS_ROW in other.browser.read(other.url)

    def test_an_ignored_day_is_read_when_it_has_shifts(self, floor):
        june = Scheduler(floor, "June 2027\nName,28,29,30,31\nMaria Lopez,7a-7p,,,")
        say(june, {"column:5": "ignored"}), june.publish_form()()

        Scheduler(floor, "July 2027\nName,28,29,30,31\nMaria Lopez,,,,7a-7p").publish_form()()

        assert floor.roster()[-1] == "Maria Lopez: Sat Jul 31 7a – 7p"

    def test_one_that_no_longer_fits_asks_again(self, floor, march):
        march.publish_form()()

        other = Scheduler(floor, "Name,2027-04-01,2027-04-02\nMaria Lopez,7a-7p,")

        assert "not laid out like your last one" in other.browser.read(other.url)
        assert "publish/" not in other.browser.get(other.url).text
        assert "publish/" in say(other, {"layout:checked": "yes"}).text

    def test_a_scheduler_can_have_their_corrections_forgotten(self, floor, march):
        march.publish_form()()
        april = Scheduler(floor, APRIL)

        assert NAMELESS_ROW in words(say(april, {"layout:afresh": "yes"}))

    def test_the_command_reads_by_a_saved_layout_or_says_that_it_does_not_fit(
        self, floor, march, tmp_path
    ):
        layout, roster = tmp_path / "layout.json", tmp_path / "April.csv"
        layout.write_bytes(march.browser.get(f"{march.url}layout.json").content)
        roster.write_text(APRIL)
        command = ["import_roster", roster, "--unit", "4 West", "--layout", layout]

        call_command(*command, "--code", "X under T=7a-7p", "--code", "X under N=7p-7a")
        assert len(floor.roster()) == 3

        roster.write_text(GERMAN)
        with refused(Code.BAD_FILE, saying="does not fit that layout", by_command=True):
            call_command(*command)
        for junk in ["", "[1]", '{"version": 1, "shape": "round"}']:
            layout.write_text(junk)
            with refused(Code.BAD_FILE, saying=NOT_A_LAYOUT, by_command=True):
                call_command(*command)


def test_the_sheet_in_use_is_named_and_a_tab_that_is_filled_in_later_is_not_passed_over(floor):
    march = [["Name", "2027-03-03", "2027-03-04"], ["Maria Lopez", "7a-7p"]]
    april = [["Name", "2027-04-01", "2027-04-02"], ["Maria Lopez"]]
    pat = Scheduler(floor, xlsx(March=march, April=april))
    assert "sheet “March” for 4 West" in words(pat.answer(sheet=["March"]))
    pat.publish_form()()

    april[1].append("7a-7p")
    pat = Scheduler(floor, xlsx(March=march, April=april))

    assert "Which sheet is it: “March” or “April”?" in pat.browser.read(pat.url)


def test_the_preview_counts_days_nights_and_gaps_for_each_date(floor):
    add_need(by=floor.pat, unit=floor.unit, need=Need(2, *times(DAY), role="RN"))
    rows = "Maria Lopez,7a-7p,7a-7p\nDenise Carter,7a-7p,7p-7a"
    pat = Scheduler(floor, f"Name,2027-03-03,2027-03-04\n{rows}")

    page = pat.browser.read(pat.url)

    assert "1 staffing gap" in page
    assert "RN days2/2 1/2short RN nights– 1/1" in page


def test_everything_from_a_row_down_can_be_ignored_and_is_next_month_too(floor):
    def calendar(month, *more):
        days = ",".join(f"2027-{month}-0{day}" for day in (3, 4))
        rows = [f"Name,{days}", "Maria Lopez,7a-7p", *more, "Requests:", "Maria Lopez,7p-7a"]
        return "\n".join(rows)

    pat = Scheduler(floor, calendar("03"))
    assert "Ignore from row 3 down" in pat.browser.read(f"{pat.url}?at=3.1")
    assert "Row 3 and all below it are ignored." in words(say(pat, {"layout:end": "3"}))
    assert "Are the hours under “Requests:”" in words(say(pat, {"layout:end": "none"}))
    say(pat, {"layout:end": "3"}), pat.publish_form()()

    floor.publish(calendar("04", "Denise Carter,,7a-7p"))

    names = [line.partition(":")[0] for line in floor.roster()]
    assert names == ["Maria Lopez", "Maria Lopez", "Denise Carter"]


class TestARememberedEnd:
    APRIL = "Name,2027-04-05,2027-04-06\nMaria Lopez,7a-7p,\n"
    BELOW = "Maria Lopez,,9a-11a\n"

    def remember(self, floor, *rows):
        top = "Name,2027-03-03,2027-03-04\nMaria Lopez,7a-7p,\n"
        floor.publish(top + "".join(rows), layout={"end": "3"})

    @pytest.mark.parametrize(
        ("rest", "row", "shifts"),
        [
            pytest.param(f"FYI\n{BELOW}", "3", 2, id="in other words"),
            pytest.param(f",,\n{BELOW}", "3", 2, id="an empty row"),
            pytest.param("Notes,,fair\nDenise Carter,7a-7p,", "3", 2, id="above a new nurse"),
            pytest.param(f"Notes\nDenise Carter,7a-7p,\nNotes\n{BELOW}", "5", 3, id="twice"),
            pytest.param(
                "Notes\nName,2027-04-12,2027-04-13\nDenise Carter,7a-7p,",
                "none",
                3,
                id="more dates",
            ),
        ],
    )
    def test_it_is_asked_about_when_it_is_in_doubt(self, floor, rest, row, shifts):
        self.remember(floor, "Notes\n", self.BELOW)
        pat = Scheduler(floor, self.APRIL + rest)
        assert f'name="layout:end" value="{row}"' in pat.browser.get(pat.url).text
        with refused(Code.UNSETTLED, naming="--answer layout:end=ROW"):
            floor.publish(self.APRIL + rest)

        say(pat, {"layout:end": row}), pat.publish_form()()

        assert len(floor.roster()) == shifts

    def test_a_month_with_no_notes_asks_nothing_and_forgets_nothing(self, floor):
        self.remember(floor, "Notes\n", self.BELOW)
        floor.publish(self.APRIL)

        assert floor.publish(f"{self.APRIL}Notes\n{self.BELOW}").changes_nothing

    def test_one_with_no_heading_is_asked_for_until_there_is_none(self, floor):
        self.remember(floor, self.BELOW)
        with refused(Code.UNSETTLED, naming="--answer layout:end=ROW"):
            floor.publish(self.APRIL + self.BELOW)
        for row in ["ROW", "1", "99"]:
            with refused(Code.BAD_FILE, naming=f"“{row}”"):
                floor.publish(self.APRIL + self.BELOW, layout={"end": row})

        floor.publish(self.APRIL, layout={"end": "none"})

        assert floor.publish(self.APRIL + self.BELOW).counts == {"added": 1}


def test_a_saved_layout_knows_which_rows_were_called_people(floor):
    rows = "Maria Lopez,7a-7p,\nNora New,12,12\nOmar New,,12\nTotal,2,2"
    content = f"Name,2027-03-03,2027-03-04\n{rows}"
    pat = Scheduler(floor, content)
    say(pat, {"row:3": "people"})
    answers = {
        "layout": {"given": pat.browser.get(f"{pat.url}layout.json").text},
        "name": "new",
        "role": "RN",
    }

    with refused(Code.UNSETTLED, naming="--code 12="):
        floor.publish(content, **answers)


def test_rows_that_look_like_headcounts_can_be_called_people(floor):
    rows = "Maria Lopez,7a-7p,\nNora New,12,12\nOmar New,,12\nTotal,2,2"
    pat = Scheduler(floor, f"Name,2027-03-03,2027-03-04\n{rows}")
    assert "The start of the staff list" in pat.browser.read(f"{pat.url}?at=3.0")

    answers = {"row:3": "people", "name": "new", "role:new people": "RN", "code:12": "7a-7p"}

    assert "3 people (2 new), 4 shifts." in words(say(pat, answers))


def test_with_no_staff_list_a_grid_of_ones_has_people_and_not_headcounts(floor):
    rows = "Nora New,36,1,1\nOmar New,24,,1\nTotals,,1,2"
    pat = Scheduler(floor, f"Name,Hours,2027-03-03,2027-03-04\n{rows}")

    pat.answer(name=["new", "new"], code=["7a-7p"])

    assert "2 people (2 new), 3 shifts." in words(pat.answer(role=["RN"]))


def test_a_list_with_no_names_asks_whose_it_is_every_time(floor):
    content = "Date,Start,Finish\n2027-03-03,07:00,19:00"
    pat = Scheduler(floor, content)

    pat.answer(layout=["Maria Lopez"]), pat.publish_form()()

    assert floor.roster() == ["Maria Lopez: Wed Mar 3 7a – 7p"]
    assert "Whose shifts are these?" in pat.browser.read(Scheduler(floor, content).url)


def test_each_question_is_asked_in_the_sheet_under_the_row_that_raised_it(floor):
    sheet = (
        "Name,2027-03-03,2027-03-04\nMaria Lopez,7a-7p,\nDenise Carter,,Z\nLinh Nguyễn,time off,"
    )
    pat = Scheduler(floor, sheet)

    page = words(pat.browser.get(pat.url))

    assert "1 question about your sheet" in page
    assert re.search("Maria Lopez.*Denise Carter.*What does “Z” mean.*Linh Nguyễn", page)


def test_a_conflict_shows_both_versions_in_labeled_columns(floor):
    sheet = "Name,2027-03-03,2027-03-04\nMaria Lopez,7a-7p\nDenise Carter,{}"
    floor.publish(sheet.format(""))
    floor.claim(floor.denise, post_shift(by=floor.maria, shift=floor.maria.shifts.get()))
    pat = Scheduler(floor, sheet.format("PTO"))

    page = words(pat.browser.get(pat.url))

    assert re.search("PTO Row 3 Your fileTime off.*In ShiftSwap now[^.]*Wed Mar 3 7a – 7p", page)


def test_a_shift_during_time_off_is_named_before_the_publish_button(floor):
    floor.other_unit.leave.create(person=floor.maria, day=WED)
    pat = Scheduler(floor, "name,date,start,end\nMaria Lopez,2027-03-03,7a,7p")

    page = words(pat.browser.get(pat.url))

    assert re.search(
        "during time off.*Maria Lopez: Wed Mar 3 is marked as time off. .*Publish", page
    )
    assert "fatigue" not in page
