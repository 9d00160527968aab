"""Every kind of schedule is read into these lines, before names and codes are looked up."""

import re
from dataclasses import dataclass, field
from datetime import date

from claims.sheets.cells.times import RANGE


@dataclass(frozen=True)
class Line:
    number: int  # of the row, as a spreadsheet shows it
    name: str
    cells: dict[date, str]
    role: str = ""
    employee_id: str = ""
    section: str = ""  # the headings that the row falls under
    shift_id: str = ""  # only in ShiftSwap's own export
    merged: set[date] = field(default_factory=set)  # days merged with the day before
    band: tuple[str, ...] = ()  # what its sections or its Shift column say, such as NIGHTS
    kind: str = ""  # of all its shifts, if its Kind column or its section names one


@dataclass(frozen=True)
class Lines:
    lines: list[Line]
    days: set[date]  # the days that the file covers
    is_grid: bool
    bands_are_in_a_column: bool = False
    bands_are_confirmed: bool = False  # if the scheduler said that a column changes the codes


def names_in(cell: str) -> list[tuple[str, str]]:
    """Return each name in a cell, with any hours beside it. “Lopez, Maria” is one name."""
    found: list[tuple[str, str]] = []
    for part in re.split(r"[\n;/&]", cell):
        hours = ", ".join(match[0] for match in RANGE.finditer(part))
        words = RANGE.sub("", part).replace("()", "").strip(" ,:-–")
        names = [name.strip() for name in words.split(",")]
        if not all(" " in name for name in names):
            names = [words]
        if words:
            found += [(name, hours) for name in names]
        elif hours and found:
            found[-1] = found[-1][0], hours
        elif hours:
            found.append(("", hours))
    return found
