"""These actions edit one cell of the grid in place: by a letter, or by dragging its shift."""

from datetime import date
from typing import NamedTuple

from claims.planning.grid.editing import Editor, editing
from claims.planning.grid.letters import Letters
from claims.planning.grid.sketch import GridShift, days_later
from claims.roster.models import DraftStep, shift_hours
from claims.rules.kinds import kind_for
from claims.staff.models import Person, Role, Unit
from claims.staff.refusals import AlreadyDone, Code, Refusal
from claims.swaps.checks import CHANGED_MEANWHILE
from claims.swaps.judging import member_of


class Cell(NamedTuple):
    person_id: int | None  # None in the row of open shifts
    day: date
    seen: str  # its state, as the page showed it


def set_cell(*, by: Person, unit: Unit, cell: Cell, letter: str) -> DraftStep:
    """Give the cell's person the shift that a letter stands for, in place of any that it has."""
    with editing(by, unit) as editor:
        if not (meant := Letters(editor.unit, editor.now).named(letter, cell.day)):
            raise Refusal(Code.BAD_INPUT, f"“{letter[:10]}” is not a shift on that day.")
        if cell.person_id is None:
            raise Refusal(Code.BAD_INPUT, "An open shift needs a role. Click the cell to add one.")
        member, shown = member_of(unit, cell.person_id), _shifts_as_seen(editor, cell)
        hours = shift_hours(editor.unit.clock, cell.day, meant.start, meant.end)
        kind = kind_for(meant.kind, cell.day, member.orienting_until)
        same = [shift for shift in shown if (shift.duty.hours, shift.duty.kind) == (hours, kind)]
        standing = _single_standing_shift(shown)
        if standing in same:
            raise AlreadyDone(f"{member.person.name} already has that shift.")
        if standing:
            return editor.change(standing, member.person, hours, meant.kind)
        if same and same[0].draft_shift and same[0].draft_shift.removes:
            return editor.restore(same[0])
        return editor.add(member.person, hours, meant.kind)


def clear_cell(*, by: Person, unit: Unit, cell: Cell) -> DraftStep:
    with editing(by, unit) as editor:
        return editor.remove(_shift_in(editor, cell))


def drag_shift(*, by: Person, unit: Unit, cell: Cell, to: Cell) -> DraftStep:
    """Move a cell's shift to another person or day, at the same local times."""
    with editing(by, unit) as editor:
        grid_shift = _shift_in(editor, cell)
        _shifts_as_seen(editor, to)
        holder: Person | Role = (
            member_of(unit, to.person_id).person
            if to.person_id
            else unit.roles.get(pk=grid_shift.duty.role_id)
        )
        hours = days_later(editor.unit.clock, grid_shift.duty, to.day - cell.day)
        if hours.starts_at >= hours.ends_at:
            raise Refusal(Code.BAD_INPUT, "The clocks go forward then, so it would have no hours.")
        return editor.change(grid_shift, holder, hours)


def _shifts_as_seen(editor: Editor, cell: Cell) -> list[GridShift]:
    schedule = editor.schedule(cell.day)
    if schedule.cell_state(cell.person_id, cell.day) != cell.seen:
        raise Refusal(Code.CHANGED, CHANGED_MEANWHILE)
    return schedule.cells.get((cell.person_id, cell.day), [])


def _shift_in(editor: Editor, cell: Cell) -> GridShift:
    if grid_shift := _single_standing_shift(_shifts_as_seen(editor, cell)):
        return grid_shift
    raise AlreadyDone("That cell has no shift.")


def _single_standing_shift(shown: list[GridShift]) -> GridShift | None:
    standing = [grid_shift for grid_shift in shown if not grid_shift.is_struck]
    if len(standing) > 1:
        raise Refusal(Code.BAD_INPUT, "That cell has several shifts. Open it to choose one.")
    return next(iter(standing), None)
