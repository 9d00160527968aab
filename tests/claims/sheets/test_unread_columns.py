"""A column that is not read may say who works days and who nights, in any language."""

import pytest

from claims.staff.refusals import Code
from tests.claims.planning.test_previewing import Scheduler
from tests.claims.sheets.test_layouts import DAYS, DENISE, MARIA, questions
from tests.support.floor import words
from tests.support.refusals import refused
from tests.web.test_pointing import marks, say

GRID = f"Name,Schicht,{DAYS}\nMaria Lopez,Tag,X,\nDenise Carter,Nacht,,X"
X_IS_A_DAY = {"code:x": "7a-7p"}


@pytest.mark.parametrize(
    ("content", "key", "bands"),
    [
        (GRID, "column:2", ["tag", "nacht"]),
        (
            f"Name,{DAYS},Vuoro\nMaria Lopez,X,,Päivä\nDenise Carter,,X,Yö",
            "column:4",
            ["päivä", "yö"],
        ),
        (f"Name,,{DAYS}\nMaria Lopez,1,X,\nGrace Kim,1,,\nDenise Carter,2,,X", "column:2", "12"),
        (
            "Date,Maria Lopez,Denise Carter\nTurno,Día,Noche\n2027-03-03,X,\n2027-03-04,,X",
            "row:2",
            ["día", "noche"],
        ),
        (
            "Name,Date,Code,Art\nMaria Lopez,2027-03-03,X,Tag\nDenise Carter,2027-03-04,X,Nacht",
            "column:4",
            ["tag", "nacht"],
        ),
    ],
    ids=["before the days", "after them", "numbered", "dates down", "a list"],
)
def test_it_is_asked_about_once_and_then_so_is_the_mark_for_each_value(floor, content, key, bands):
    pat = Scheduler(floor, content)
    assert "change what a code means?" in words(say(pat, X_IS_A_DAY))
    assert "publish/" not in pat.browser.get(pat.url).text

    asked = say(pat, {key: "band"}).context_data["questions"]
    assert [question.subject for question in asked] == [f"x under {band}" for band in bands]
    pat.answer(code=["7a-7p", "7p-7a"]), pat.publish_form()()
    assert floor.roster() == [MARIA, DENISE]

    Scheduler(floor, content.replace("-03-0", "-03-1")).publish_form()()
    assert floor.roster()[-1] == "Denise Carter: Sun Mar 14 7p – Mon 7a"


def test_a_no_is_remembered_too(floor):
    pat = Scheduler(floor, GRID)
    assert marks(pat.browser.get(pat.url))["Nacht"] == "asked"
    assert marks(say(pat, X_IS_A_DAY | {"column:2": "ignored"}))["Nacht"] == "ignored"
    pat.publish_form()()

    assert floor.publish(GRID.replace("-03-0", "-03-1")).counts == {"added": 2}


@pytest.mark.parametrize(
    "rows",
    [
        "Maria Lopez,Tag,D,\nDenise Carter,Nacht,,N",
        "Maria Lopez,Tag,7a-7p,D\nDenise Carter,Nacht,7a-7p,",
        "Maria Lopez,RN,D,\nKeisha Grant,CNA,,D",
        "Maria Lopez,0.8,D,\nDenise Carter,1.0,,D\nGrace Kim,1.0,,D",
        "Maria Lopez,a,D,\nDenise Carter,b,,D\nGrace Kim,c,,D\nLinh Nguyễn,d,D,",
    ],
    ids=["other marks", "times", "roles", "figures", "no repeats"],
)
def test_one_that_could_change_nothing_is_not_asked_about(floor, rows):
    assert set(questions(floor, f"Name,Mehr,{DAYS}\n{rows}")) <= {"d", "n"}


def test_a_command_stops_where_one_mark_stands_for_all_until_each_is_explained(read):
    with refused(Code.UNSETTLED, naming=["Schicht", "--code 'X under Tag=07:00-19:00'"]):
        read(GRID, code={"X": "7a-7p"})

    explained = read(GRID, code={"X under Tag": "7a-7p", "X under Nacht": "7p-7a"})

    assert explained == read(GRID) == [MARIA, DENISE]


def test_where_there_are_several_marks_it_goes_on_and_says_so(floor):
    content = f"Name,Team,{DAYS}\nMaria Lopez,Rot,D,N\nDenise Carter,Blau,D,N"

    plan = floor.publish(content, code={"D": "7a-7p", "N": "7p-7a"})

    assert plan.counts == {"added": 4}
    assert "“Team”, so “D” means the same for “Rot” and “Blau”." in "".join(plan.report())
