from dataclasses import dataclass

from shiftswap.roster.reading.table import Problems, read_table
from shiftswap.staff.models import EMPLOYEE_ID_LENGTH, PERSON_NAME_LENGTH, Access
from shiftswap.staff.names import read_name
from shiftswap.staff.phones import read_phone
from shiftswap.staff.refusals import Refusal

NAME = ["name", "full name", "employee", "employee name", "staff", "staff name", "nurse"]
ROLE = ["role", "job", "job title", "title", "position"]
EMPLOYEE_ID = ["employee id", "employee number", "employee no", "staff id", "badge"]
HEADINGS = {
    "name": NAME,
    "phone": [
        "phone",
        "phone number",
        "mobile",
        "mobile number",
        "mobile phone",
        "cell",
        "cell phone",
    ],
    "role": ROLE,
    "access": ["access", "access level"],
    "employee id": EMPLOYEE_ID,
}


@dataclass(frozen=True)
class ListedPerson:
    """What a row leaves blank is None or empty, and stays as it is."""

    row: int
    name: str
    phone: str | None
    role: str
    access: Access | None
    employee_id: str


def read_staff_list(text: str, region: str, problems: Problems) -> list[ListedPerson]:
    listed = []
    for row in read_table(text, HEADINGS, ["name", "phone", "role"], problems):
        with problems.in_row(row.number):
            if len(row["employee id"]) > EMPLOYEE_ID_LENGTH:
                raise Refusal(f"The employee id is longer than {EMPLOYEE_ID_LENGTH} characters.")
            listed.append(
                ListedPerson(
                    row=row.number,
                    name=read_name(row["name"], what="name", longest=PERSON_NAME_LENGTH),
                    phone=read_phone(row["phone"], region) if row["phone"] else None,
                    role=row["role"],
                    access=_read_access(row["access"]) if row["access"] else None,
                    employee_id=row["employee id"],
                )
            )
    return listed


def _read_access(cell: str) -> Access:
    try:
        return Access[cell.upper().removesuffix(" NURSE")]
    except KeyError:
        raise Refusal(
            f"“{cell[:40]}” is not an access level: nurse, charge or scheduler."
        ) from None
