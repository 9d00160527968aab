"""Proposing a sheet's layout. A proposal is only ever shown to her, or read with its doubts."""

from collections.abc import Iterator, Mapping

from claims.sheets.guess_grid import Acquaintance, guess_grid
from claims.sheets.headers import MOST_DAYS
from claims.sheets.layout import SHAPE, Layout, Pointings, Shape, kind_named
from claims.sheets.shift_list import SHIFT_LIST
from claims.sheets.workbook import MOST_CELLS, Sheet


def guesses(
    sheet: Sheet, answers: Mapping[str, str], known: Acquaintance, *, only_usual: bool = False
) -> Iterator[tuple[Layout, Pointings]]:
    """The likeliest first. The usual ones are a list with known headings, and a grid across."""
    if said := kind_named(Shape, answers.get(SHAPE)):
        pointed = Pointings.among(answers, said, sheet)
        yield fitted_to(pointed, sheet, known), pointed
        return
    if SHIFT_LIST.header_in(sheet) is not None:
        pointed = Pointings.among(answers, Shape.LIST, sheet)
        yield SHIFT_LIST.layout(sheet, pointed), pointed
    can_turn = len(sheet.rows) < 2 * MOST_DAYS and len(sheet.rows) * sheet.width <= MOST_CELLS
    shapes = [Shape.ACROSS, Shape.DOWN] if can_turn and not only_usual else [Shape.ACROSS]
    for in_any_language in [False] if only_usual else [False, True]:
        for shape in shapes:
            pointed = Pointings.among(answers, shape, sheet)
            facing = Layout(shape).facing(sheet)
            if layout := guess_grid(facing, pointed, known, in_any_language=in_any_language):
                yield layout, pointed


def fitted_to(pointed: Pointings, sheet: Sheet, known: Acquaintance) -> Layout:
    if pointed.shape == Shape.LIST:
        return SHIFT_LIST.layout(sheet, pointed)
    bare = Layout(pointed.shape, rows=pointed.rows, columns=pointed.columns)
    facing = bare.facing(sheet)
    return (
        guess_grid(facing, pointed, known, in_any_language=False)
        or guess_grid(facing, pointed, known, in_any_language=True)
        or bare
    )
