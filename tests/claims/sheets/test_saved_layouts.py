"""Each kind of pointing is found again in a file with more rows and other dates."""

import json

import pytest

from claims.sheets.files.workbook import read_text
from claims.sheets.interview import Interview
from claims.sheets.reading import KEPT_LAYOUTS, Reading


class Staff:
    def is_someone(self, name, employee_id=""):
        return name in {"Ann Ash", "Bo Birch", "Cy Cole"}

    is_like_a_name = is_someone

    def is_code(self, cell):
        return cell in {"D", "N", "X"}

    def has_own_codes(self, band):
        return False


def next_month(first, pointings, second):
    march = Reading(read_text(first), Staff(), Interview(pointings))
    kept = {KEPT_LAYOUTS: json.dumps([march.saved.stored()])}
    return Reading(read_text(second), Staff(), Interview(remembered=kept))


def columns(reading):
    kinds = reading.layout.columns
    return ",".join(kinds.get(at, "") for at in range(max(kinds) + 1))


@pytest.mark.parametrize(
    ("first", "pointings", "second", "expected"),
    [
        pytest.param(
            "Name,1 Mar,,2 Mar,\nAnn Ash,D,N,D,",
            {"column:3": "same day"},
            "Name,1 Apr,,2 Apr,,3 Apr,\nBo Birch,,,,N,,\nAnn Ash,D,,,,,N",
            "name,day,same day,day,same day,day,same day",
            id="more shifts of each day",
        ),
        pytest.param(
            "Name,1 Mar,,2 Mar,\nAnn Ash,D,D,N,N",
            {"column:3": "beside", "column:5": "beside"},
            "Name,1 Apr,,2 Apr,,3 Apr,\nBo Birch,D,D,,,,\nAnn Ash,,,,,N,N",
            "name,day,beside,day,beside,day,beside",
            id="more about each day",
        ),
        pytest.param(
            "Name,1 Mar,2 Mar,,3 Mar\nAnn Ash,D,D,N,",
            {"column:4": "same day"},
            "Name,1 Apr,,2 Apr,3 Apr,4 Apr,\nAnn Ash,D,N,,,,24",
            "name,day,same day,day,day,day",
            id="only some days have two",
        ),
        pytest.param(
            "Name,1 Mar,Job,2 Mar,Job\nAnn Ash,D,Ward,D,Ward",
            {"column:3": "beside", "column:5": "beside"},
            "Name,1 Apr,Job,2 Apr,Job,3 Apr,Job\nAnn Ash,D,Ward,,,N,Ward",
            "name,day,beside,day,beside,day,beside",
            id="under a heading",
        ),
        pytest.param(
            "Name,1 Mar,1 Mar,2 Mar,2 Mar\nAnn Ash,D,N,D,N",
            {"layout:shape": "across", "row:1": "headings"}
            | {"column:3": "same day", "column:5": "same day"},
            "Name,7 Apr,7 Apr,8 Apr,8 Apr,9 Apr,9 Apr\nAnn Ash,D,,,N,,N",
            "name,day,same day,day,same day,day,same day",
            id="under the same date",
        ),
        pytest.param(
            "Name,1 Mar,,2 Mar,\nAnn Ash,D,12,D,12",
            {"column:3": "ignored", "column:5": "ignored"},
            "Name,1 Apr,,2 Apr,,3 Apr,\nAnn Ash,D,12,,,D,8",
            "name,day,ignored,day,ignored,day,ignored",
            id="each day's total",
        ),
        pytest.param(
            "Name,1 Mar,2 Mar,,3 Mar\nAnn Ash,D,D,call her,",
            {"column:4": "ignored"},
            "Name,1 Apr,2 Apr,,3 Apr\nAnn Ash,D,D,7p-7a,",
            "name,day,day,unsure,day",
            id="notes that have become shifts",
        ),
        pytest.param(
            "1 Mar,2 Mar,3 Mar,Name\nD,,N,Ann Ash",
            {"column:1": "day"},
            "1 Apr,2 Apr,3 Apr,4 Apr,Name\nD,,N,,Ann Ash",
            "day,day,day,day,name",
            id="a day before the names",
        ),
        pytest.param(
            "Name,1 Mar,2 Mar,Team March\nAnn Ash,X,,rot",
            {"column:4": "band"},
            "Name,1 Apr,2 Apr,3 Apr,Team April\nAnn Ash,X,,,rot",
            "name,day,day,day,band",
            id="a heading with its month",
        ),
        pytest.param(
            "Name,Ann Ash\n1 Mar,D\n,N\n2 Mar,D\n,",
            {"layout:shape": "down", "row:3": "same day"},
            "Name,Bo Birch,Ann Ash\n1 Apr,D,\n,,\n2 Apr,,\n,N,\n3 Apr,,\n,,N",
            "name,day,same day,day,same day,day,same day",
            id="dates down",
        ),
    ],
)
def test_columns(first, pointings, second, expected):
    assert columns(next_month(first, pointings, second)) == expected


@pytest.mark.parametrize(
    ("first", "pointings", "second", "expected"),
    [
        pytest.param(
            "Wer,Mo,Di\nAnn Ash,D\nWoche 2,Mo,Di\nAnn Ash,N",
            {"layout:shape": "across", "row:1": "headings", "row:3": "headings"},
            "Wer,Mo,Di\nBo Birch,D\nAnn Ash,D\nWoche 6,Mo,Di\nAnn Ash,N",
            "headings entry entry headings entry",
            id="later dates",
        ),
        pytest.param(
            "Name,1 Mar,2 Mar\nAnn Ash,X\n,Nacht\nBo Birch,X",
            {"row:3": "section"},
            "Name,1 Apr,2 Apr\nCy Cole,X\nAnn Ash,X\n,Nacht\nBo Birch,X",
            "headings entry entry section entry",
            id="a banner over the days",
        ),
        pytest.param(
            "Nacht\nName,1 Mar,2 Mar\nAnn Ash,X",
            {"row:1": "section"},
            "Nacht\nName,1 Apr,2 Apr\nAnn Ash,X",
            "section headings entry",
            id="a section above the dates",
        ),
        pytest.param(
            "Name,1 Mar,2 Mar\nAnn Ash,X\nAudit 2.3.2027,,ja",
            {"row:3": "ignored"},
            "Name,1 Apr,2 Apr\nAudit 1.4.2027,ja\nAnn Ash,X",
            "headings ignored entry",
            id="words with a date",
        ),
        pytest.param(
            "Name,Role,1 Mar,2 Mar\nAnn Ash,RN,X\nBo Birch,RN,X",
            {"row:3": "ignored"},
            "Name,Role,1 Apr,2 Apr\nAnn Ash,RN,X\nBo Birch,RN,X",
            "headings entry entry",
            id="but never a nurse",
        ),
        pytest.param(
            "Name,1 Mar,2 Mar\nAnn Ash,X\n#N/A,X",
            {"row:3": "ignored"},
            "Name,1 Apr,2 Apr\nAnn Ash,X\n#N/A,X",
            "headings entry entry",
            id="nor an error, which may hide one",
        ),
    ],
)
def test_rows(first, pointings, second, expected):
    kinds = next_month(first, pointings, second).layout.rows

    assert " ".join(kind for _, kind in sorted(kinds.items())) == expected


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Post,1 Mar,2 Mar\nDay RN,Ann Ash", "Post,Day RN,Night RN\n1 Apr,Ann Ash\n2 Apr"),
        ("Wer,Mo,Di\nAnn Ash,D", "Wer,Ann Ash,Bo Birch\nMo,D\nDi,,N"),
    ],
)
def test_a_sheet_that_has_been_turned_does_not_fit_though_its_corner_is_the_same(first, second):
    pointings = {"layout:shape": "across", "row:1": "headings"}

    assert next_month(first, pointings, first).recalled
    assert next_month(first, pointings, second).recalled is None


def test_a_pointing_outlasts_a_month_that_has_no_use_for_it():
    march = "Name,1 Mar,2 Mar\nAnn Ash,X\nAudit,,ja"

    april = next_month(march, {"row:3": "ignored"}, "Name,1 Apr,2 Apr\nAnn Ash,X")

    assert april.saved.fit(read_text(march)[0], Staff()).layout.rows[2] == "ignored"


class TestLists:
    MARCH = "Wer,Tag,Von,Bis\nAnn Ash,2027-03-01,07:00,19:00\nSitzung,2027-03-02,09:00,10:00"
    POINTINGS = {"layout:shape": "list", "row:3": "ignored"} | {
        f"column:{number}": kind for number, kind in enumerate(["name", "date", "start", "end"], 1)
    }

    def test_columns_that_move_are_found_by_their_headings(self):
        rows = "10:00,Sitzung,,09:00,2027-04-06\n19:00,Bo Birch,9,07:00,2027-04-01"

        april = next_month(self.MARCH, self.POINTINGS, f"Plan\nBis,Wer,Kosten,Von,Tag\n{rows}")

        assert columns(april) == "end,name,,start,date"
        assert april.layout.rows == {1: "headings", 2: "ignored", 3: "entry"}

    @pytest.mark.parametrize("headings", ["Wer,Tag,Von,Pause", "Wer,Von,Tag,Von,Bis"])
    def test_one_that_has_lost_a_heading_or_has_it_twice_does_not_fit(self, headings):
        april = next_month(self.MARCH, self.POINTINGS, f"{headings}\nBo Birch,2027-04-01,7,19")

        assert april.recalled is None
