"""Formatting is a code like any other, and so is an empty cell."""

import pytest
from openpyxl.cell.rich_text import CellRichText, InlineFont, TextBlock
from openpyxl.styles import Color

from claims.staff.refusals import Code
from tests.claims.planning.test_previewing import Scheduler
from tests.claims.sheets.test_layouts import DAYS, DENISE, MARIA, questions
from tests.support.floor import words
from tests.support.refusals import refused
from tests.support.workbooks import formatted, ods, opened
from tests.web.test_pointing import say

D, N, TOP = "7a-7p", "7p-7a", ["Name", *DAYS.split(",")]
LINH = "Linh Nguyễn: Thu Mar 4 7a – 7p"
GRID = [TOP, ["Maria Lopez", D], ["Denise Carter", "", N], ["Linh Nguyễn", "", D]]
DOWN = [["Date", "Maria Lopez", "Denise Carter", "Linh Nguyễn"], [TOP[1], D], [TOP[2], "", N, D]]
LIST = [["name", "date", "shift"], ["Maria Lopez", TOP[1], D], ["Denise Carter", TOP[2], N]]
LIST += [["Linh Nguyễn", TOP[2], D]]
NAMES = [["JobRequirements", *TOP[1:]], [D, "Maria Lopez", "Linh Nguyễn"], [N, "", "Denise Carter"]]


@pytest.mark.parametrize("answer", ["ignore", "read"])
@pytest.mark.parametrize(
    ("rows", "formatting", "subject"),
    [
        (GRID, {"struck": ["C4"]}, "struck"),
        (GRID, {"struck": ["A4"]}, "struck"),
        (DOWN, {"struck": ["D3"]}, "struck"),
        (LIST, {"struck": ["C4"]}, "struck"),
        (NAMES, {"struck": ["C2"]}, "struck"),
        (GRID, {"hidden": [4]}, "hidden rows"),
        (LIST, {"hidden": [4]}, "hidden rows"),
        (DOWN, {"hidden": ["D"]}, "hidden columns"),
    ],
)
def test_it_is_asked_about_once_and_remembered(read, rows, formatting, subject, answer):
    sheets = opened(formatted(rows, **formatting))
    with refused(Code.UNSETTLED, naming=f"format:{subject}=ignore"):
        read(sheets)

    roster = read(sheets, format={subject: answer})

    assert roster == read(sheets) == [MARIA, *[LINH] * (answer == "read"), DENISE]


def test_formatting_that_bears_on_no_shift_is_not_asked_about(read):
    rows = [["Old title"], [*TOP, "Total"], ["Maria Lopez", D, "", 12], ["Total", 1, 0]]

    assert read(opened(formatted(rows, struck=["A1"], hidden=[4, "D"]))) == [MARIA]


def test_text_that_is_not_struck_through_still_counts(read):
    corrected = CellRichText([TextBlock(InlineFont(strike=True), N), f" {D}"])

    sheets = opened(formatted([TOP, ["Maria Lopez", corrected]]))

    assert read(sheets, format={"struck": "ignore"}) == [MARIA]


def test_a_hidden_day_that_is_left_out_removes_nothing(floor, read):
    top = [*TOP, "2027-03-05"]
    before = read(opened(formatted([top, ["Maria Lopez", D, D, D]])))

    hidden = opened(formatted([top, ["Maria Lopez", D, "", D]], hidden=["C"]))

    assert read(hidden, format={"hidden columns": "ignore"}) == before


@pytest.mark.parametrize(
    ("color", "code"),
    [
        ("FFFF00", "yellow cell #FFFF00"),
        (Color(indexed=13), "yellow cell #FFFF00"),
        (Color(theme=4, tint=0.4), "blue cell #95B3D7"),
    ],
)
def test_each_color_of_empty_cell_is_a_code(floor, read, color, code):
    rows = [TOP, ["Maria Lopez"], ["Nora New"], ["Denise Carter", "", N]]
    sheets = opened(formatted(rows, colors={"B2": color, "C3": color, "C2": "FFFFFF"}))
    assert set(questions(floor, sheets)) == {code.lower(), "nora new"}

    roster = read(sheets, code={code: D}, name="new", role={"new people": "RN"})

    assert roster == read(sheets) == [MARIA, "Nora New: Thu Mar 4 7a – 7p", DENISE]


def test_a_color_that_shades_a_whole_day_is_noted_and_not_asked_about(floor):
    shaded = formatted(GRID[:3], colors=dict.fromkeys(["C1", "C2", "C3"], "CCCCCC"))

    plan = floor.publish(opened(shaded))

    assert floor.roster() == [MARIA, DENISE]
    assert "Read an empty gray cell (#CCCCCC) as shading of a whole day." in plan.report()


def test_the_preview_marks_what_it_asks_about_and_says_when_formatting_is_not_read(floor):
    pat = Scheduler(floor, formatted(GRID, struck=["C4"], colors={"C2": "FFFF00"}))
    page = pat.browser.get(pat.url).text
    assert page.count('<td class="asked') == 2
    assert "<s>7a-7p</s>" in page
    assert 'fill="#FFFF00"' in page

    answers = {"format:struck": "ignore", "code:yellow cell #ffff00": "off"}
    assert "were not read" not in words(say(pat, answers))
    other = Scheduler(floor, ods(GRID))
    assert "crossed-out text and hidden rows were not read" in other.browser.read(other.url)


class TestAnEmptyCell:
    CONTENT = f"Name,{DAYS}\nMaria Lopez,,off\nDenise Carter,off,{N}\nOPEN RN,,"

    def test_can_be_given_a_meaning_by_tapping_it(self, floor, read):
        pat = Scheduler(floor, self.CONTENT)
        assert "Each empty cell means" in pat.browser.read(f"{pat.url}?at=2.2")

        say(pat, {"code:empty cell": D}), pat.publish_form()()

        assert floor.roster() == read(self.CONTENT) == [MARIA, DENISE]

    def test_is_asked_about_if_the_key_gives_it_one(self, floor):
        asked = questions(floor, f"{self.CONTENT}\n\nBlank = usual day 7a-7p")

        assert {subject: one.suggestion for subject, one in asked.items()} == {"empty cell": D}

    def test_makes_a_row_with_only_a_name_a_person(self, floor):
        asked = questions(floor, f"{self.CONTENT}\nNora New,,", **{"code:empty cell": D})

        assert list(asked) == ["nora new"]

    def test_is_asked_about_again_in_another_layout_and_never_in_an_export(self, floor, read):
        read(self.CONTENT, code={"empty cell": D})
        export = floor.browser(floor.pat).get(floor.url("roster.xlsx")).content

        assert floor.publish(opened(export)).changes_nothing
        with refused(Code.UNSETTLED, naming="--code 'empty cell="):
            read(f"Staff,Role,{DAYS}\nLinh Nguyễn,RN,,{D}")
