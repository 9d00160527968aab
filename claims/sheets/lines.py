"""What both kinds of roster come down to, before names and codes are looked up."""

from dataclasses import dataclass, field
from datetime import date


@dataclass(frozen=True)
class Line:
    number: int  # of the row, as a spreadsheet shows it
    name: str
    cells: dict[date, str]
    role: str = ""
    employee_id: str = ""
    section: str = ""  # the heading that it stands under
    shift_id: str = ""  # only in our own export
    merged: set[date] = field(default_factory=set)  # days whose cell runs on from the day before
    band: str = ""  # what its section or its Shift column says, such as NIGHTS


@dataclass(frozen=True)
class Lines:
    lines: list[Line]
    days: set[date]  # that the file speaks for
    is_grid: bool
