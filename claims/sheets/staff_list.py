"""Reading a staff list, which has one row for each person."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from claims.sheets.choice import choose_sheet
from claims.sheets.hire_details import HireDetailsReader
from claims.sheets.interview import Interview
from claims.sheets.layout import ColumnKind, Layout, RowKind
from claims.sheets.table import WHO, ListKind, Row, as_typed, columns_of
from claims.sheets.workbook import Sheet
from claims.staff.names import EMPLOYEE_ID_LENGTH, PERSON_NAME_LENGTH, first_name_first, read_name
from claims.staff.phones import read_phone
from claims.staff.refusals import BadFile

# A list from personnel may have several of these. The most telling comes first.
_HIRE_DETAILS = {
    ColumnKind.HIRE_DATE.value: "seniority date, hire date, hired, date hired, date of hire, doh",
    ColumnKind.EMPLOYMENT.value: "employment type, employment, employee type, employment status",
}
STAFF_LIST = ListKind(
    {
        **WHO,
        "phone": "phone, phone number, phone no, telephone, tel, mobile, mobile number, "
        "mobile phone, cell, cell number, cell phone",
        "access": "access, access level",
        **_HIRE_DETAILS,
    },
    enough=[["name", "phone", "role"]],
)


@dataclass(frozen=True)
class ListedPerson:
    """What a row leaves blank is None or empty, and stays as it is."""

    row: int
    name: str
    phone: str | None
    role: str
    access: str
    employee_id: str
    hired_on: date | None = None
    employment: str = ""


def read_staff_list(
    sheets: Sequence[Sheet], region: str, today: date, interview: Interview
) -> list[ListedPerson]:
    fitting = [one for one in sheets if STAFF_LIST.header_in(one) is not None]
    sheet = choose_sheet(sheets, fitting, interview)
    if sheet not in fitting:
        raise BadFile(
            "The file needs a row of headings with name, phone and role. "
            f"Not found: {STAFF_LIST.nearest_miss(sheets)}."
        )
    listed = []
    rows = list(STAFF_LIST.rows(sheet, _layout_of(sheet), interview))
    hiring = HireDetailsReader(rows, region, today)
    for row in rows:
        with interview.in_row(row.number):
            name = first_name_first(row.name)
            if len(row["employee id"]) > EMPLOYEE_ID_LENGTH:
                raise BadFile(f"The employee id is longer than {EMPLOYEE_ID_LENGTH} characters.")
            listed.append(
                ListedPerson(
                    row=row.number,
                    name=read_name(name, what="name", longest=PERSON_NAME_LENGTH),
                    phone=_phone_in(row, region, interview),
                    role=as_typed(row["role"]),
                    access=_read_access(row["access"]),
                    employee_id=row["employee id"],
                    hired_on=hiring.hired_on(row),
                    employment=hiring.employment(row),
                )
            )
    if not listed and not interview.bad_rows:
        raise BadFile("The file has headings, but no people.")
    interview.notes += hiring.notes
    return listed


def _layout_of(sheet: Sheet) -> Layout:
    layout = STAFF_LIST.layout(sheet)
    headings = sheet.rows[layout.rows_that_are(RowKind.HEADINGS)[0]]
    spare: list[int] = []
    for detail, usual in _HIRE_DETAILS.items():
        order = usual.split(", ")
        named = columns_of(headings, {one: one for one in order})
        columns = layout.columns_that_are(ColumnKind(detail))
        spare += [at for _, at in sorted((order.index(named[at]), at) for at in columns)[1:]]
    return replace(layout, columns={at: k for at, k in layout.columns.items() if at not in spare})


def _phone_in(row: Row, region: str, interview: Interview) -> str | None:
    """A cell with no digit, such as “n/a”, gives no number. A mistyped number is an error."""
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
