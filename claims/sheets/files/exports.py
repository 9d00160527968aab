"""This module recognizes ShiftSwap's own exports when they come back, and reads their stamps."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from claims.sheets.files.workbook import Sheet
from claims.sheets.readers.table import MOST_TITLE_ROWS

EXPORT_COLUMNS = ["id", "name", "role", "start", "end", "kind"]
EXPORT_SHEET, EXPORT_GRID_COLUMNS = "Roster", ["Name", "Role", "Employee ID"]
STAMP_SHEET = "ShiftSwap"  # hidden, with the stamp in its first cell
VACANT = "(open)"
_STAMP = re.compile(r"Unit ([0-9]{1,18}), as of shift ([0-9]{1,18}) and change ([0-9]{1,18})")


class ExportStamp(NamedTuple):
    """A stamp records the newest shift and the newest event that a unit had at export."""

    unit_id: int = 0  # 0 if the file has no stamp. The other two are then only lower bounds.
    last_shift_id: int = 0
    last_event_id: int = 0

    @property
    def is_exact(self) -> bool:
        return bool(self.unit_id)

    def __str__(self) -> str:
        return (
            f"Unit {self.unit_id}, as of shift {self.last_shift_id} and change {self.last_event_id}"
        )


def stamp_in(sheets: Sequence[Sheet]) -> ExportStamp | None:
    cells = (sheet.cell(0, 0) for sheet in sheets if sheet.name == STAMP_SHEET and sheet.rows)
    found = _STAMP.fullmatch(next(cells, ""))
    return ExportStamp(*map(int, found.groups())) if found else None


def is_our_export(sheet: Sheet, *, is_stamped: bool = False) -> bool:
    """Return whether ShiftSwap exported this sheet.

    In a stamped workbook, either the sheet's name or its headings may have been changed. A CSV
    that an earlier release saved has no `kind` column.
    """
    is_named = sheet.name == EXPORT_SHEET
    is_headed = any(cells[:3] == EXPORT_GRID_COLUMNS for cells in sheet.rows[:MOST_TITLE_ROWS])
    is_grid = is_named or is_headed if is_stamped else is_named and is_headed
    return is_grid or list(filter(None, sheet.rows[0])) in [EXPORT_COLUMNS, EXPORT_COLUMNS[:-1]]
