"""A roster with one row per shift."""

from dataclasses import dataclass
from datetime import date, datetime, time

from shiftswap.roster.reading.cells import day_comes_first, read_date, read_time
from shiftswap.roster.reading.staff_list import EMPLOYEE_ID, NAME, ROLE
from shiftswap.roster.reading.table import Problems, read_table
from shiftswap.staff.clockface import Clockface
from shiftswap.staff.models import PERSON_NAME_LENGTH
from shiftswap.staff.names import read_name
from shiftswap.staff.refusals import Refusal

HEADINGS = {
    "name": NAME,
    "date": ["date", "shift date", "start date", "work date"],
    "start": ["start", "start time", "starts", "from", "begin", "time in"],
    "end": ["end", "end time", "ends", "to", "until", "finish", "time out"],
    "role": ROLE,
    "employee id": EMPLOYEE_ID,
}


@dataclass(frozen=True)
class ListedShift:
    row: int
    name: str
    employee_id: str
    role: str
    starts_at: datetime
    ends_at: datetime


def read_shift_list(text: str, clock: Clockface, problems: Problems) -> list[ListedShift]:
    rows = read_table(text, HEADINGS, ["name", "date", "start", "end"], problems)
    day_first = day_comes_first(row["date"] for row in rows)
    listed = []
    for row in rows:
        with problems.in_row(row.number):
            name = read_name(row["name"], what="name", longest=PERSON_NAME_LENGTH)
            day = read_date(row["date"], day_first=day_first)
            hours = shift_hours(clock, day, read_time(row["start"]), read_time(row["end"]))
            listed.append(ListedShift(row.number, name, row["employee id"], row["role"], *hours))
    return listed


def shift_hours(clock: Clockface, day: date, start: time, end: time) -> tuple[datetime, datetime]:
    starts_at, ends_at = clock.period(day, start, end)
    if ends_at <= starts_at:
        raise Refusal("The clocks go forward then, which leaves this shift no time.")
    return starts_at, ends_at
