import zipfile
from datetime import date, datetime, time, timedelta
from io import BytesIO

import pytest
from xlsxwriter import Workbook

from claims.sheets.files import workbook
from claims.staff.refusals import Code
from tests.support.refusals import refused
from tests.support.workbooks import ods, opened, xls, xlsx

HEADINGS = ["Name", "Date", "Start", "End"]
ONE_NIGHT = ["Linh Nguyễn: Wed Mar 3 7p – Thu 7:30a"]


@pytest.mark.parametrize("saved_as", [xlsx, xls, ods])
def test_real_dates_and_times_read_alike_in_every_format(read, saved_as):
    rows = [HEADINGS, ["Linh Nguyễn", date(2027, 3, 3), time(19), time(7, 30)]]

    assert read(opened(saved_as(rows))) == ONE_NIGHT


def test_times_that_the_spreadsheet_took_for_numbers_or_moments(read):
    start, end = datetime(2027, 3, 3, 18, 59, 59, 999000), datetime(2027, 3, 4, 7, 30)  # noqa: DTZ001
    rows = [HEADINGS, ["Linh Nguyễn", "2027-03-03", 1900, 730], ["Linh Nguyễn", "", start, end]]

    assert read(opened(xlsx(rows))) == ONE_NIGHT


@pytest.mark.parametrize(
    "saved",
    [
        '\ufeffname,date,start,end\r\n"Nguyễn, Linh",2027-03-03,19:00,07:30\r\n\r\n',
        "sep=;\nName;Date;Start;End\nNguyễn, Linh;2027-03-03;19:00;07:30",
        "Name\tDate\tStart\tEnd\rNguye\u0302\u0303n,\u00a0Linh\u200b\t2027-03-03\t7 PM\t7:30 a.m.",
    ],
)
def test_text_as_programs_save_it(read, saved):
    assert read(opened(saved.encode())) == ONE_NIGHT


def test_midnight_is_a_time_though_the_workbook_shows_a_whole_day(read):
    evening, midnight = datetime(2027, 3, 3, 16), datetime(2027, 3, 4)  # noqa: DTZ001
    rows = [
        HEADINGS,
        ["Maria Lopez", "", evening, midnight],
        ["Linh Nguyễn", date(2027, 3, 4), time(16), timedelta(days=1)],
        ["Maria Lopez", "", midnight + timedelta(days=2), midnight + timedelta(days=2, hours=8)],
    ]

    assert read(opened(xlsx(rows))) == [
        "Maria Lopez: Wed Mar 3 4p – Thu 12a",
        "Linh Nguyễn: Thu Mar 4 4p – Fri 12a",
        "Maria Lopez: Sat Mar 6 12a – 8a",
    ]


def test_a_formulas_error_is_not_an_empty_cell():
    rows = [["a", "#N/A", ""], ["", "", ""], ["", "", "#REF!"]]

    assert opened(xlsx(First=[["b"]], Second=rows))[1].rows == rows


@pytest.mark.parametrize("saved_as", [xls, ods])
def test_nor_is_it_in_the_other_formats(saved_as):
    rows = [["a", "#N/A", ""], ["", "", ""], ["", "", "#REF!"]]

    assert opened(saved_as(rows))[0].rows == rows


def test_cells_are_merged_in_ods_as_in_xlsx(read):
    rows = [["Name", "2027-03-03", "2027-03-04"], ["Maria Lopez", "7a-7p", ""]]

    assert len(read(opened(ods(rows, spanning={"7a-7p": 2})))) == 2


def merged_far_down():
    rows = [["x" * 30_000], *[[]] * 3000, ["", "end"]]
    return xlsx(A=rows, B=rows, C=rows, D=rows, merged=["A1:A3000"])


def zipped(content):
    out = BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("document.xml", content)
    return out.getvalue()


def with_a_stray_cell(where):
    out = BytesIO()
    with Workbook(out, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "Name")
        sheet.write(where, "x")
    return out.getvalue()


@pytest.mark.parametrize(
    ("make", "facts"),
    [
        (lambda: b"\x89PNG\x81\x8d\x00", ["spreadsheet", "text"]),
        (lambda: b"BEGIN:VCALENDAR\r\nVERSION:2.0", ".ics"),
        (lambda: b'name\n"Maria', ["row 2", "CSV"]),
        (lambda: xlsx([HEADINGS])[:900], workbook.UNREADABLE),
        (lambda: zipped("A letter"), workbook.UNREADABLE),
        (lambda: workbook.OLD_EXCEL + bytes(600), "password"),
        (lambda: b"x" * (workbook.LARGEST_FILE + 1), "10 MB"),
        (lambda: zipped(bytes(workbook.LARGEST_UNPACKED + 1)), "100 MB"),
        (lambda: b"a,b\n" * (workbook.MOST_ROWS + 1), "50,000 rows"),
        (lambda: (b"," * 999 + b"\n") * 1001, "1,000,000 cells"),
        (merged_far_down, "10,000,000 characters"),
        (lambda: with_a_stray_cell("AZ30000"), "1,000,000 cells"),
        (lambda: with_a_stray_cell("XFD1048576"), "1,000,000 cells"),
    ],
)
def test_what_cannot_be_read_or_is_past_a_limit_is_refused_by_its_cause(make, facts):
    with refused(Code.BAD_FILE, naming=facts, database=False):
        opened(make())


class TestSeveralSheets:
    DRAFT = [HEADINGS, ["Maria Lopez", "2027-03-03", "7a", "7p"]]
    FINAL = [HEADINGS, ["Linh Nguyễn", "2027-03-03", "7p", "7:30a"]]

    def test_the_only_one_that_shows_a_roster_needs_no_asking(self, read):
        saved = xlsx(Notes=[["Be kind"]], Old=self.DRAFT, Final=self.FINAL, hidden=["Old"])

        assert read(opened(saved)) == ONE_NIGHT

    def test_the_scheduler_is_asked_which_until_the_sheets_change(self, read):
        two = opened(xlsx(Draft=self.DRAFT, Final=self.FINAL))
        three = opened(xlsx(Draft=self.DRAFT, Final=self.FINAL, April=self.DRAFT))
        with refused(Code.UNSETTLED, naming=["Draft", "Final", "--sheet"]):
            read(two)

        assert read(two, sheet="final") == read(two) == ONE_NIGHT
        with refused(Code.UNSETTLED, naming="--sheet"):
            read(three)

    def test_a_sheet_that_is_not_there_is_refused(self, read):
        with refused(Code.UNSETTLED, naming="--sheet", saying="“April” is not one of the choices"):
            read(opened(xlsx(Final=self.FINAL)), sheet="April")
