"""An answer comes from the file only when its key states it in full."""

import pytest

from claims.sheets.cells.keys import Key
from claims.sheets.cells.meanings import read_meaning
from claims.sheets.files.workbook import read_text
from claims.staff.refusals import Code
from tests.claims.planning.test_previewing import Scheduler
from tests.claims.sheets.test_layouts import DAYS, DENISE, MARIA, questions
from tests.support.floor import words
from tests.support.refusals import refused
from tests.support.workbooks import formatted, opened

GRID = f"Name,{DAYS}\nMaria Lopez,D,\nDenise Carter,,N\n\n"
KEY = "Key: D = 7a-7p  N = 7p-7a"
WEEKENDS = "weekdays 9a-9p; weekends 8a-9p"


def stated(key, code="D"):
    return Key([line.split("|") for line in key.splitlines()]).of(code)


@pytest.mark.parametrize(
    ("key", "meaning"),
    [
        (KEY, "7a-7p"),
        ("Legend|N: 1900-0700|D: 0700-1900", "7a-7p"),
        ("Day shift (D)|0700-1900", "7a-7p"),
        ("Days (D) 7a-7p, Nights (N) 7p-7a", "7a-7p"),
        ("D|Day|7:00 AM to 7:00 PM", "7a-7p"),
        ("N|7p-7a|D|7a-7p", "7a-7p"),
        ("D - 7a-7p, N - 7p-7a", "7a-7p"),
        ("Key: N 7p-7a D 7a-7p", "7a-7p"),
        ("D = 12 hour day shift (7a-7p)", "7a-7p"),
        ("Note: D is 7a-7p.", "7a-7p"),
        ("D = 7a-7p\n3/8/2027 Mon Nora's D ends at 3p", "7a-7p"),
        ("D - Day shift 0700-1900", "7a-7p"),
        ("Key: 7a-7p = D; 7p-7a = N", "7a-7p"),
        ("D|Day|7a-7p|N|Night|7p-7a", "7a-7p"),
        ("12 hour schedule\nD = 7a-7p\nPrinted Mon 3/1 10:32\nRequests are due Friday", "7a-7p"),
        ("On call\nC = 7p-7a\n\nD = 7a-7p", "7a-7p"),
        ("Weekdays\nD = 9a-9p\nWeekends\nD = 8a-9p", WEEKENDS),
        ("Code|Start|End\nD|07:00|15:00", "7a-3p"),
        ("D|Rest day", "off"),
        ("D = Vacation, N = 7p-7a", "leave"),
        ("Long on weekdays (D)|09:00-21:00\nLong on Sat and Sun (D)|08:00-21:00", WEEKENDS),
        ("Weekdays: D = 9a-9p Weekends: D = 8a-9p", WEEKENDS),
        ("D = 9a-9p Mon-Fri, 8a-9p Sat and Sun", WEEKENDS),
        ("D is 0900-2100 on weekdays and 0800-2100 at weekends", WEEKENDS),
    ],
)
def test_a_plain_statement_needs_no_question(key, meaning):
    assert stated(key).is_plain
    assert read_meaning(stated(key).meaning) == read_meaning(meaning)


@pytest.mark.parametrize("key", ["D = training 7a-7p", "Tag|D|7|19\nNacht|N|19|7", "D = 7-19"])
def test_one_with_other_words_or_bare_numbers_is_only_suggested(key):
    assert not stated(key).is_plain
    assert read_meaning(stated(key).meaning) == read_meaning("7a-7p")


@pytest.mark.parametrize(
    "key",
    [
        "D|7|7|7|7\nN|6|7|6|7",
        "D|14|16",
        "D|12:00|24:00",
        "Tag|T|7|19\nNacht|N|19|7\nUrlaub|D|0|24",
        "Long on weekdays (D)|09:00-21:00",
        "D = 7a-7p\nD = 7p-7a",
        "D = 7a-7p or 8a-8p",
        "D = 7a-7p, 8a-8p",
        "D = 7a-7p except holidays",
        "D = 7-3",
        "D = 7:00-7:30 pm",
        "ON CALL CODES\nC = 7a-7p\nD = 7p-7a",
        "Weekdays\nD = 7a-3p\nWeekends: 12 hour shifts",
        "D = 7a-7p\nFridays days end at 3pm",
        "D = 7a-7p\nFrom March 7 all shifts start 30 minutes earlier",
        "D = 7a-7p\nlower case = 8 hour shift",
        "On call|D|7p-7a",
        "On call: D = 7p-7a",
        "D = vacation 7a-7p",
        "D = 7a-7p\nD starts at 0600 in the ICU",
        "D = 7a-7p\nWeekend shifts start at 8am",
        "D = 7a-7p\nWeekends|8a-8p",
        "D = 7a-7p|on call",
        "D = 7a-7p|8a-8p on weekends",
        "D|7a-7p|Sat-Sun|8a-8p|Holidays|9a-9p",
    ],
)
def test_counts_and_partial_statements_suggest_nothing(key):
    assert not (stated(key) and stated(key).meaning)


def test_an_ordinary_grid_with_a_key_takes_no_questions(floor):
    rows = [
        f"Name,FTE,Weekend,{DAYS},2027-03-05,Total",
        *["RN DAYS", "Maria Lopez,1,A,D,D,N,36", "Grace Kim,0.9,B,D,,D,24"],
        *["RN NIGHTS", "Denise Carter,1,A,N,N,,24", "Linh Nguyễn,0.6,B,,N,N,24"],
        *["CNA", "Keisha Grant,1,B,D,V,N,24", "", f"{KEY}  V = vacation"],
    ]
    pat = Scheduler(floor, "\n".join(rows))

    page = pat.browser.get(pat.url)

    assert page.context_data["questions"] == []
    assert "5 people, 11 shifts, 1 day of time off." in words(page)
    assert "From the file's key: D is 7a-7p. N is 7p-7a. V is vacation." in words(page)


def test_the_key_beats_a_heading_and_a_heading_alone_suggests_nothing(floor, read):
    content = f"Name,{DAYS}\nNIGHTS 7p-7a\nMaria Lopez,D,\nDAYS 7a-7p\nDenise Carter,,N\n\n"

    assert {asked.suggestion for asked in questions(floor, content).values()} == {""}
    assert read(content + KEY) == [MARIA, DENISE]


def test_a_key_may_stand_beside_the_days_but_a_note_on_one_nurse_is_no_key(floor, read):
    rows = "\nMaria Lopez,D,,,D,7a-7p\nDenise Carter,,N,,N,7p-7a"
    noted = questions(floor, f"Name,{DAYS},Notes\nMaria Lopez,D,,D = 8a-4p")

    assert noted["d"].suggestion == ""
    assert read(f"Name,{DAYS},,Key,{rows}") == [MARIA, DENISE]


def test_old_hours_that_are_struck_through_are_not_the_key(read):
    rows = [*read_text(GRID)[0].rows, ["D = 6a-6p"], ["D = 7a-7p"], ["N = 7p-7a"]]

    assert read(opened(formatted(rows, struck=["A5"]))) == [MARIA, DENISE]


@pytest.mark.parametrize(("answer", "hours"), [("6a-6p", "6a – 6p"), ("7a-7p", "7a – 7p")])
def test_a_key_that_disagrees_with_a_remembered_answer_is_asked_about_once(
    floor, read, answer, hours
):
    read(GRID + KEY)
    changed = GRID + KEY.replace("7a-7p", "0600-1800")
    with refused(Code.UNSETTLED, naming=["7a-7p", "--code D=0600-1800"]):
        read(changed)
    assert questions(floor, changed)["d"].suggestion == "0600-1800"

    read(changed, code={"D": answer})

    assert read(changed)[0] == read(GRID)[0] == f"Maria Lopez: Wed Mar 3 {hours}"


@pytest.mark.parametrize(
    ("before", "answer", "after"),
    [
        ("D = education", "off", "D = 3-11"),
        ("", "off", "D = 3p-11p except holidays"),
        ("D = 7a-7p", "7a-7p", "D = Education day"),
        ("", "7a-7p", "D = on call 7a-7p"),
        ("D runs from 0700 until 1900", "7a-7p", "D runs from 0600 until 1800"),
    ],
)
def test_so_is_a_change_to_a_key_that_only_a_person_can_read(read, before, answer, after):
    read(GRID + before, code={"D": answer, "N": "7p-7a"})
    read(GRID + before)

    with refused(Code.UNSETTLED, saying=f"Last time it was {answer}"):
        read(GRID + after)


def test_a_newcomers_cell_and_a_request_are_no_key(floor):
    rows = f"Name,{DAYS}\nMaria Lopez,D,\nNora New,D 7a-3p,\n\nGrace Kim,D,8a-4p"

    asked = questions(floor, rows, **{"layout:end": "5"})

    assert (asked["d"].suggestion, "nora new" in asked) == ("", True)


def test_a_flag_beats_the_key_and_the_report_says_so(floor):
    plan = floor.publish(GRID + KEY, code={"D": "6a-6p"})

    assert "Your answer for D, 6a-6p, is used. The key says “7a-7p”." in plan.report()


def test_a_cell_that_holds_only_a_note_is_not_dropped_silently(floor):
    plan = floor.publish(f"Name,{DAYS}\nMaria Lopez,7a-7p Ward,Ward", code={"Ward": "note"})

    assert "Row 2: “Ward” is a note with no hours" in "".join(plan.report())
