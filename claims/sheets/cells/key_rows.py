"""Where a workbook may keep its key: around the schedule, or on another sheet."""

from collections.abc import Iterator, Sequence
from itertools import groupby, islice

from claims.sheets.cells.keys import names_a_key
from claims.sheets.files.workbook import Sheet
from claims.sheets.layout.model import Layout, RowKind, Shape

MOST_ROWS = 200  # from each sheet


def key_rows(sheet: Sheet, layout: Layout, other_sheets: Sequence[Sheet]) -> list[list[str]]:
    """An empty row parts one block of them from the next."""
    blocks = groupby(_around_the_schedule(sheet, layout), key=any)
    parted = (cells for is_filled, block in blocks if is_filled for cells in [*block, []])
    rows = list(islice(parted, MOST_ROWS))
    for other in other_sheets:
        rows += (_visible(other, row) for row in range(min(len(other.rows), MOST_ROWS)))
    return rows


def _around_the_schedule(sheet: Sheet, layout: Layout) -> Iterator[list[str]]:
    """Cells beside someone's shifts may be about only that person, unless called a key."""
    last = max(layout.rows_that_are(RowKind.ENTRY, RowKind.CONTINUES), default=0)
    read = layout.rows_that_are(*set(RowKind) - {RowKind.IGNORED})
    # A heading with nobody under it is a note.
    used = (
        {row for row in read if row <= last or layout.rows[row] != RowKind.SECTION},
        {*layout.columns},
    )
    rows, columns = used[::-1] if layout.shape == Shape.DOWN else used
    called_a_key = (
        at
        for cells in sheet.rows[:MOST_ROWS]
        for at, cell in enumerate(cells)
        if at not in columns and cell and names_a_key(cell)
    )
    first = min(called_a_key, default=sheet.width)
    for row in range(len(sheet.rows)):
        if row not in rows:
            yield _visible(sheet, row)
        else:
            cells = enumerate(_visible(sheet, row))
            yield [cell for at, cell in cells if at >= first and at not in columns]


def _visible(sheet: Sheet, row: int) -> list[str]:
    """A key's old hours may have been struck through or hidden."""
    cells = () if sheet.is_row_hidden(row) else enumerate(sheet.rows[row])
    return [sheet.left_standing.get((row, at), cell) for at, cell in cells]
