"""This module reads a staff list, which has one row for each person."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta

from claims.sheets.files.choice import choose_sheet
from claims.sheets.files.workbook import Sheet
from claims.sheets.interview import Interview
from claims.sheets.layout.model import ColumnKind, Layout, RowKind
from claims.sheets.readers.table import (
    PERSON_HEADINGS,
    ListKind,
    Row,
    columns_of,
    require_employee_id_fits,
    without_formula_guard,
)
from claims.sheets.readers.work_details import (
    HEADINGS,
    DetailsReader,
    WorkDetails,
    WorkDetailsReader,
    certification_columns,
)
from claims.staff.employment import EARLIEST_HIRE, Employment
from claims.staff.formats.names import (
    PERSON_NAME_LENGTH,
    first_name_first,
    read_name,
)
from claims.staff.formats.phones import read_phone
from claims.staff.refusals import BadFile

# A list from HR may have several of these headings. The most informative comes first.
_DETAILS = {
    ColumnKind.HIRE_DATE.value: "seniority date, hire date, hired, date hired, date of hire, doh",
    ColumnKind.EMPLOYMENT.value: "employment type, employment, employee type, employment status",
    **HEADINGS,
}
STAFF_LIST = ListKind(
    {
        **PERSON_HEADINGS,
        "phone": "phone, phone number, phone no, telephone, tel, mobile, mobile number, "
        "mobile phone, cell, cell number, cell phone",
        "access": "access, access level",
        **_DETAILS,
    },
    enough=[["name", "phone", "role"]],
)


@dataclass(frozen=True)
class ListedPerson:
    """This is one row of a staff list. A blank cell is None or empty, and changes nothing."""

    row: int
    name: str
    phone: str | None
    role: str
    access: str
    employee_id: str
    hired_on: date | None = None
    employment: str = ""
    work: WorkDetails = field(default_factory=WorkDetails)


def read_staff_list(
    sheets: Sequence[Sheet], region: str, today: date, interview: Interview
) -> list[ListedPerson]:
    fitting = [sheet for sheet in sheets if STAFF_LIST.header_in(sheet) is not None]
    sheet = choose_sheet(sheets, fitting, interview)
    if sheet not in fitting:
        raise BadFile(
            "The file needs a row of headings with name, phone and role. "
            f"Not found: {STAFF_LIST.nearest_miss(sheets)}."
        )
    listed = []
    layout, certifications = _layout_of(sheet)
    rows = list(STAFF_LIST.rows(sheet, layout, interview))
    expiries = {
        row.number: {
            name: sheet.cell(row.number - 1, column) for column, name in certifications.items()
        }
        for row in rows
    }
    dates = [
        cell for row in rows for cell in [row["orienting until"], *expiries[row.number].values()]
    ]
    hiring, work = HireDetailsReader(rows, region, today), WorkDetailsReader(dates, region)
    for row in rows:
        with interview.in_row(row.number):
            name = first_name_first(row.name)
            require_employee_id_fits(row.employee_id)
            listed.append(
                ListedPerson(
                    row=row.number,
                    name=read_name(name, what="name", longest=PERSON_NAME_LENGTH),
                    phone=_phone_in(row, region, interview),
                    role=without_formula_guard(row["role"]),
                    access=_read_access(row["access"]),
                    employee_id=row.employee_id,
                    hired_on=hiring.hired_on(row),
                    employment=hiring.employment(row),
                    work=work.read(row, expiries[row.number]),
                )
            )
    if not listed and not interview.bad_rows:
        raise BadFile("The file has headings, but no people.")
    interview.notes += hiring.notes + work.notes
    return listed


def _layout_of(sheet: Sheet) -> tuple[Layout, dict[int, str]]:
    """Return the layout, and the name of the certification in each column that has one."""
    layout = STAFF_LIST.layout(sheet)
    headings = sheet.rows[layout.rows_that_are(RowKind.HEADINGS)[0]]
    spare: list[int] = []
    for detail, usual in _DETAILS.items():
        order = usual.split(", ")
        named = columns_of(headings, {heading: heading for heading in order})
        columns = layout.columns_that_are(ColumnKind(detail))
        spare += [
            column
            for _, column in sorted((order.index(named[column]), column) for column in columns)[1:]
        ]
    kinds = {column: kind for column, kind in layout.columns.items() if column not in spare}
    certifications = certification_columns(headings)
    # The list reader passes over an ignored column without a note, and these are read separately.
    kinds = dict.fromkeys(certifications, ColumnKind.IGNORED) | kinds
    return replace(layout, columns=kinds), certifications


def _phone_in(row: Row, region: str, interview: Interview) -> str | None:
    """Return the row's phone number, or None if the cell has no digits, as in “n/a”.

    A mistyped number is an error.
    """
    cell = row["phone"]
    if any(map(str.isdigit, cell)):
        return read_phone(cell, region)
    if cell:
        interview.notes.append(f"Row {row.number}: “{cell[:40]}” was read as no phone number.")
    return None


def _read_access(cell: str) -> str:
    access = cell.upper().removesuffix(" NURSE")
    if access not in {"", "NURSE", "CHARGE", "SCHEDULER"}:
        raise BadFile(f"“{cell[:40]}” is not an access level: nurse, charge or scheduler.")
    return access


_EMPLOYMENT_WORDS = {
    Employment.STAFF: "staff fulltime parttime ft pt regular permanent",
    Employment.PER_DIEM: "perdiem pd prn casual bank",
    Employment.POOL: "pool floatpool float",
    Employment.AGENCY: "agency travel traveler traveller contractor registry contract",
}
_EMPLOYMENT = {
    word: employment for employment, words in _EMPLOYMENT_WORDS.items() for word in words.split()
}
_NEUTRAL_WORD = re.compile(r"rn|lpn|lvn|cna|nurse|employee|fte|h|hrs|hours|days?|nights?|weekends?")
_IN_TWO_WORDS = re.compile(r"\b(full|part|per|[fp])[\W_]+(time|diem|t)\b")
_A_YEAR = timedelta(days=365)


class HireDetailsReader(DetailsReader):
    dates_are_called = "Hire dates"

    def __init__(self, rows: Sequence[Row], region: str, today: date) -> None:
        super().__init__((row.optional("hire date") for row in rows), region)
        self._latest = today + _A_YEAR  # People may be listed before they start.

    def hired_on(self, row: Row) -> date | None:
        if not (cell := row.optional("hire date")):
            return None
        if (day := self._date_in(cell)) and EARLIEST_HIRE <= day <= self._latest:
            return day
        is_serial = re.fullmatch(r"[2-4]\d{4}(\.\d+)?", cell)
        advice = "Format those cells as dates." if is_serial else "Write it like 2015-03-08."
        self._note(row, f"“{cell}” is not a hire date. {advice}")
        return None

    def employment(self, row: Row) -> str:
        if not (cell := row.optional("employment")):
            return ""
        if found := _employment_in(cell):
            return str(found)
        self._note(row, f"“{cell}” is not one of these: {', '.join(Employment)}.")
        return ""

    def _date_in(self, cell: str) -> date | None:
        if cell.isdecimal() and not re.fullmatch(r"(19|20)\d{6}", cell):
            return None  # 030815 may be in any order.
        day = self._whole_date(cell)
        if day and day > self._latest and str(day.year) not in cell:
            return day.replace(year=day.year - 100)  # dateutil takes 74 for 2074.
        return day


def _employment_in(cell: str) -> Employment | None:
    """Return the kind of employment that a cell names, or None.

    Every word must be known, since a word such as “non” or “former” reverses the rest.
    """
    words = re.findall(r"[^\W\d_]+", _IN_TWO_WORDS.sub(r"\1\2", cell.casefold()))
    kinds = {_EMPLOYMENT.get(word) for word in words if not _NEUTRAL_WORD.fullmatch(word)}
    # A traveler may be full time. But “contract” is ambiguous, since staff have contracts too.
    if len(kinds) > 1 and "contract" not in words:
        kinds.discard(Employment.STAFF)
    return kinds.pop() if len(kinds) == 1 else None
