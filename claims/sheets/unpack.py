"""A workbook in on standard input, its sheets out as lines of JSON.

This runs as a process of its own. One stray cell in a far corner makes the parser ask for
gigabytes, and abort if it cannot have them, which must not take a web server down with it.
"""

import json
import resource
import sys
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from io import BytesIO

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

MEMORY = 400_000_000
TOO_LARGE = 3  # an exit status
HALF_A_MINUTE = timedelta(seconds=30)


def main(most_cells: int) -> None:
    with suppress(ValueError):  # macOS has no such limit
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    workbook = CalamineWorkbook.from_filelike(BytesIO(sys.stdin.buffer.read()))
    for about in workbook.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet:
            continue
        sheet = workbook.get_sheet_by_name(about.name)
        last_row, last_column = sheet.end or (0, 0)
        most_cells -= (last_row + 1) * (last_column + 1)
        if most_cells < 0:
            sys.exit(TOO_LARGE)
        hidden = about.visible != SheetVisibleEnum.Visible
        print(json.dumps({"name": about.name, "hidden": hidden, **contents(sheet)}))


def contents(sheet: CalamineSheet) -> dict[str, object]:
    rows = [list(map(as_typed, row)) for row in sheet.to_python(skip_empty_area=False)]
    spans = []
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or []:
        if top < len(rows) and left < len(rows[top]):
            for index in range(top, min(bottom + 1, len(rows))):
                rows[index][left] = rows[top][left]
                spans += [(index, left, right)] if right > left else []
    return {"rows": rows, "spans": spans}


def as_typed(value: object) -> str:
    """Times are kept as fractions of a day, so 7:00 can come out a hair short."""
    match value:
        case float() if value.is_integer():
            return str(int(value))
        case datetime() if value.year <= 1904:
            return as_typed(value.time())
        case datetime():
            return f"{value + HALF_A_MINUTE:%Y-%m-%d %H:%M}"
        case time():
            return f"{datetime.combine(date.min, value) + HALF_A_MINUTE:%H:%M}"
        case timedelta():
            return "{:02}:{:02}".format(*divmod(round(value.total_seconds() / 60), 60))
    return str(value)


if __name__ == "__main__":
    main(int(sys.argv[1]))
