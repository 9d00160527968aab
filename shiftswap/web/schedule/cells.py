"""These views edit the grid in place. static/schedule.js calls them, and so does a plain form."""

import re
from collections.abc import Callable
from functools import partial
from operator import attrgetter

from django.contrib import messages
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from claims.planning.grid.cells import Cell, clear_cell, drag_shift, set_cell
from claims.planning.grid.undoing import undo_step
from claims.roster.models import DraftStep
from claims.signup.edit_warnings import warning_about_edit
from claims.staff.models import Access, Unit
from claims.swaps.checks import CHANGED_MEANWHILE
from shiftswap.web.access import SignedIn, for_unit
from shiftswap.web.schedule.grid import grid_query, grid_url
from shiftswap.web.shift_fields import parse_iso_date
from shiftswap.web.submissions import submit

# These tools are not letters. With none chosen, a click fills an empty cell, and opens any other.
ERASE, DETAILS = "-", "..."
CELL = re.compile(r"([0-9]{1,18})\.([0-9-]{10})\.([0-9a-f]{0,8})\.(\w{0,3})")


@for_unit(Access.SCHEDULER)
@require_POST
def edit_in_place(request: SignedIn, unit: Unit) -> HttpResponse:
    scheduler, tool = request.viewer.person, request.POST.get("letter", "")
    cell, usual = _read_cell(request.POST.get("cell", ""))
    to, _ = _read_cell(request.POST.get("to", ""))
    if not cell or ("to" in request.POST and not to):
        messages.error(request, CHANGED_MEANWHILE)
        return _answer(request, unit)
    place = {"at": f"{cell.person_id or 0}.{cell.day}", "letter": tool}
    letter = tool or ("" if cell.seen else usual)
    edit: Callable[[], DraftStep]
    if to:
        edit = partial(drag_shift, by=scheduler, unit=unit, cell=cell, to=to)
    elif tool == ERASE:
        edit = partial(clear_cell, by=scheduler, unit=unit, cell=cell)
    elif letter not in {"", DETAILS} and (cell.person_id or request.htmx):
        edit = partial(set_cell, by=scheduler, unit=unit, cell=cell, letter=letter)
    else:
        return redirect(
            f"{reverse('edit-cell', args=[unit.pk])}?{grid_query(request, unit, **place)}"
        )
    submit(request, edit, attrgetter("says"), warning=warning_about_edit)
    return _answer(request, unit, **place)


@for_unit(Access.SCHEDULER)
@require_POST
def undo(request: SignedIn, unit: Unit) -> HttpResponse:
    if step := re.fullmatch("[0-9]{1,18}", request.POST.get("step", "")):
        submit(
            request,
            lambda: undo_step(by=request.viewer.person, unit=unit, step_id=int(step[0])),
            lambda undone: f"Undone: {undone.says}",
        )
    else:
        messages.info(request, "You have no change to undo.")
    return _answer(request, unit, letter=request.POST.get("letter", ""))


def _read_cell(typed: str) -> tuple[Cell | None, str]:
    """Return the cell that a button stands for, and the letter of that person's usual shift."""
    found = CELL.fullmatch(typed)
    if not found or not (day := parse_iso_date(found[2])):
        return None, ""
    return Cell(int(found[1]) or None, day, found[3]), found[4]


def _answer(request: SignedIn, unit: Unit, **place: str) -> HttpResponse:
    if not request.htmx:
        return redirect(grid_url(request, unit, **place))
    said = [{"tone": item.level_tag, "says": str(item)} for item in messages.get_messages(request)]
    return JsonResponse({"messages": said})
