"""This module finds the rows that may contain a key: around the schedule, or on another sheet."""

from collections.abc import Iterator, Sequence
from itertools import groupby, islice

from claims.sheets.cells.keys import names_a_key
from claims.sheets.files.workbook import Sheet
from claims.sheets.layout.model import Layout, RowKind, Shape

MOST_ROWS = 200  # from each sheet


def key_rows(sheet: Sheet, layout: Layout, other_sheets: Sequence[Sheet]) -> list[list[str]]:
    """Return the rows that may contain the key, with an empty row between blocks."""
    blocks = groupby(_cells_around_schedule(sheet, layout), key=any)
    separated = (cells for is_filled, block in blocks if is_filled for cells in [*block, []])
    rows = list(islice(separated, MOST_ROWS))
    for other_sheet in other_sheets:
        rows += (
            _visible_cells(other_sheet, row) for row in range(min(len(other_sheet.rows), MOST_ROWS))
        )
    return rows


def _cells_around_schedule(sheet: Sheet, layout: Layout) -> Iterator[list[str]]:
    """Yield the cells of each row that are not part of the schedule.

    Cells beside someone's shifts may be about only that person, so they count only if they are
    labeled as a key.
    """
    last = max(layout.rows_that_are(RowKind.ENTRY, RowKind.CONTINUES), default=0)
    read = layout.rows_that_are(*set(RowKind) - {RowKind.IGNORED})
    # A heading with nobody under it is a note.
    used = (
        {row for row in read if row <= last or layout.rows[row] != RowKind.SECTION},
        {*layout.columns},
    )
    rows, columns = used[::-1] if layout.shape == Shape.DOWN else used
    key_columns = (
        column
        for cells in sheet.rows[:MOST_ROWS]
        for column, cell in enumerate(cells)
        if column not in columns and cell and names_a_key(cell)
    )
    first_key_column = min(key_columns, default=sheet.width)
    for row in range(len(sheet.rows)):
        if row not in rows:
            yield _visible_cells(sheet, row)
        else:
            cells = enumerate(_visible_cells(sheet, row))
            yield [
                cell
                for column, cell in cells
                if column >= first_key_column and column not in columns
            ]


def _visible_cells(sheet: Sheet, row: int) -> list[str]:
    """Return a row without its hidden or struck-through text, which may be a key's old hours."""
    cells = () if sheet.is_row_hidden(row) else enumerate(sheet.rows[row])
    return [sheet.unstruck_text.get((row, column), cell) for column, cell in cells]
