"""This module proposes a layout for a sheet.

A proposal is only ever shown to the scheduler, or read with a question about each doubtful part.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from claims.sheets.cells.times import parse_time
from claims.sheets.files.workbook import MOST_CELLS, Sheet
from claims.sheets.layout.days import label_of
from claims.sheets.layout.guess_columns import KnownNamesAndCodes
from claims.sheets.layout.guess_grid import guess_grid
from claims.sheets.layout.headers import MOST_DAYS, HeaderSearch
from claims.sheets.layout.model import (
    SHAPE,
    ColumnKind,
    Holds,
    Layout,
    Pointings,
    Shape,
    member_named,
)
from claims.sheets.readers.shift_list import NAMELESS_LIST, SHIFT_LIST
from claims.sheets.readers.table import MOST_TITLE_ROWS, columns_of


def guesses(
    sheet: Sheet, answers: Mapping[str, str], known: KnownNamesAndCodes, *, only_usual: bool = False
) -> Iterator[tuple[Layout, Pointings]]:
    """Yield possible layouts, the likeliest first.

    The usual layouts are a list with known headings and a grid whose dates run across.
    """

    def fitted_as(shape: Shape) -> tuple[Layout, Pointings]:
        pointed = Pointings.among(answers, shape, sheet)
        return fitted_to(pointed, sheet, known), pointed

    if given_shape := member_named(Shape, answers.get(SHAPE)):
        yield fitted_as(given_shape)
        return
    has_names = SHIFT_LIST.header_in(sheet) is not None
    if has_names or (not only_usual and _is_a_list_without_names(sheet)):
        yield fitted_as(Shape.LIST)
    can_turn = len(sheet.rows) < 2 * MOST_DAYS and len(sheet.rows) * sheet.width <= MOST_CELLS
    shapes = [Shape.ACROSS, Shape.DOWN] if can_turn and not only_usual else [Shape.ACROSS]
    if Shape.DOWN in shapes and _has_real_dates_only_down(sheet):
        shapes.reverse()
    for in_any_language in [False] if only_usual else [False, True]:
        for shape in shapes:
            if shape == Shape.DOWN and _columns_by_contents(sheet, known):
                yield fitted_as(Shape.LIST)
            pointed = Pointings.among(answers, shape, sheet)
            oriented = Layout(shape).oriented(sheet)
            if layout := guess_grid(oriented, pointed, known, in_any_language=in_any_language):
                yield layout, pointed


def _is_a_list_without_names(sheet: Sheet) -> bool:
    """Return whether the sheet is a list of shifts with no column of names.

    Headings after a Date and a Shift may instead be people, in a grid whose dates run down.
    """
    if (header := NAMELESS_LIST.header_in(sheet)) is None:
        return False
    columns = columns_of(list(filter(None, sheet.rows[header])), NAMELESS_LIST.headings)
    return "start" in columns or all(columns)


def _has_real_dates_only_down(sheet: Sheet) -> bool:
    """Return whether the sheet has real dates down the side and only numbers across the top.

    Those numbers may be weeks, or lines of a rotation.
    """
    across = HeaderSearch(sheet, {}, in_any_language=False).all()
    if not across or not across[0].is_only_numbered:
        return False
    down = HeaderSearch(sheet.turned, {}, in_any_language=False).all()
    return bool(down) and down[0].has_months and len(down[0].labels) > 2


def fitted_to(pointed: Pointings, sheet: Sheet, known: KnownNamesAndCodes) -> Layout:
    """Return a layout that follows the scheduler's pointings and guesses the rest."""
    if pointed.shape == Shape.LIST:
        if SHIFT_LIST.header_in(sheet) is not None:
            return SHIFT_LIST.layout(sheet, pointed, known.is_someone)
        layout = NAMELESS_LIST.layout(sheet, pointed, known.is_someone)
        found = _columns_by_contents(sheet, known).items()
        lacking = {column: kind for column, kind in found if kind not in layout.columns.values()}
        return replace(layout, columns={**lacking, **layout.columns})
    bare = Layout(pointed.shape, pointed.holds or Holds.SHIFTS, pointed.rows, pointed.columns)
    oriented = bare.oriented(sheet)
    return (
        guess_grid(oriented, pointed, known, in_any_language=False)
        or guess_grid(oriented, pointed, known, in_any_language=True)
        or bare
    )


def _columns_by_contents(sheet: Sheet, known: KnownNamesAndCodes) -> dict[int, ColumnKind]:
    """Find a list's name and date columns by their cells, for headings in another language."""
    rows = [cells for cells in sheet.rows[:MOST_TITLE_ROWS] if sum(map(bool, cells)) > 2][1:]

    def columns_mostly(fits: Callable[[str], object]) -> list[int]:
        counts = Counter(
            column for cells in rows for column, cell in enumerate(cells[:30]) if fits(cell)
        )
        return [column for column, count in counts.items() if 2 * count > len(rows)]

    names = columns_mostly(lambda cell: cell and known.is_someone(cell))
    dates = columns_mostly(lambda cell: (label := label_of(cell)) and label.year)
    if len(names) == len(dates) == 1 and columns_mostly(
        lambda cell: ":" in cell and parse_time(cell)
    ):
        return {names[0]: ColumnKind.NAME, dates[0]: ColumnKind.DATE}
    return {}
