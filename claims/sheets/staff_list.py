from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from claims.sheets.choice import choose_sheet
from claims.sheets.interview import Interview
from claims.sheets.table import WHO, ListKind, as_typed
from claims.sheets.terms import TermsReader
from claims.sheets.workbook import Sheet
from claims.staff.names import EMPLOYEE_ID_LENGTH, PERSON_NAME_LENGTH, first_name_first, read_name
from claims.staff.phones import read_phone
from claims.staff.refusals import BadFile

STAFF_LIST = ListKind(
    {
        **WHO,
        "phone": "phone, phone number, phone no, telephone, tel, mobile, mobile number, "
        "mobile phone, cell, cell number, cell phone",
        "access": "access, access level",
        "hire date": "hire date, hired, date hired, date of hire, doh, seniority date",
        "employment": "employment, employment type, employment status, employee type",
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
    sheets: Sequence[Sheet], region: str, interview: Interview
) -> list[ListedPerson]:
    fitting = [one for one in sheets if STAFF_LIST.header_in(one) is not None]
    sheet = choose_sheet(sheets, fitting, interview)
    if sheet not in fitting:
        raise BadFile(
            "The file needs a row of headings with name, phone and role. "
            f"Not found: {STAFF_LIST.nearest_miss(sheets)}."
        )
    listed = []
    rows = list(STAFF_LIST.rows(sheet, STAFF_LIST.layout(sheet), interview))
    terms = TermsReader(rows, region, interview)
    for row in rows:
        with interview.in_row(row.number):
            name = first_name_first(row.name)
            if len(row["employee id"]) > EMPLOYEE_ID_LENGTH:
                raise BadFile(f"The employee id is longer than {EMPLOYEE_ID_LENGTH} characters.")
            listed.append(
                ListedPerson(
                    row=row.number,
                    name=read_name(name, what="name", longest=PERSON_NAME_LENGTH),
                    phone=read_phone(row["phone"], region) if row["phone"] else None,
                    role=as_typed(row["role"]),
                    access=_read_access(row["access"]),
                    employee_id=row["employee id"],
                    hired_on=terms.hired_on(row),
                    employment=terms.employment(row),
                )
            )
    if not listed and not interview.bad_rows:
        raise BadFile("The file has headings, but no people.")
    return listed


def _read_access(cell: str) -> str:
    access = cell.upper().removesuffix(" NURSE")
    if access not in {"", "NURSE", "CHARGE", "SCHEDULER"}:
        raise BadFile(f"“{cell[:40]}” is not an access level: nurse, charge or scheduler.")
    return access
