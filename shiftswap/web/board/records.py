"""These views show the history, the To enter list and the printed wall sheet."""

from collections.abc import Callable
from functools import partial

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.response import TemplateResponse
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from claims.records.coverage import Coverage
from claims.records.history import changes_since_yesterday, search_history
from claims.records.staffing import working_day
from claims.records.to_enter import (
    mark_entered,
    undo_checkoff,
    with_causes,
    with_recent_checkoffs,
    write_differences,
)
from claims.records.view_only_history import sentence_without_reason
from claims.records.wall import wall_rows
from claims.roster.models import Shift
from claims.staff.models import Access, Unit
from claims.undoing.actions import with_undo_marks
from shiftswap.web.access import SignedIn, for_unit
from shiftswap.web.downloads import csv_download
from shiftswap.web.live import live
from shiftswap.web.shift_fields import parse_iso_date
from shiftswap.web.submissions import submit

PAGE_SIZE = 40


@for_unit(Access.CHARGE, or_viewing=True)
@require_safe
def history(request: SignedIn, unit: Unit) -> HttpResponse:
    query = request.GET.get("q", "")
    is_recent = "recent" in request.GET
    view_only = not request.viewer.has(Access.CHARGE, unit.pk)
    if is_recent:
        events = changes_since_yesterday(unit, timezone.now(), view_only=view_only)
    else:
        events = search_history(unit, query, view_only=view_only)
    found = Paginator(events, PAGE_SIZE).get_page(request.GET.get("page"))
    page = {"unit": unit, "query": query, "page": found, "is_recent": is_recent}
    if view_only:
        lines = [(sentence_without_reason(event), event.at) for event in found]
        return render(request, "board/view_only_history.html", page | {"lines": lines})
    return render(request, "board/history.html", page | {"events": with_undo_marks(found)})


@for_unit(Access.CHARGE)
@live
def to_enter(request: SignedIn, unit: Unit) -> TemplateResponse:
    differences = with_causes(unit, with_recent_checkoffs(unit, timezone.now()))
    return TemplateResponse(
        request, "board/to_enter.html", {"unit": unit, "differences": differences}
    )


@for_unit(Access.CHARGE, or_viewing=True)
@require_safe
def to_enter_csv(request: SignedIn, unit: Unit) -> HttpResponse:
    response = csv_download("changes-to-enter.csv")
    write_differences(unit, response)
    return response


@for_unit(Access.CHARGE)
@require_POST
def entered(request: SignedIn, unit: Unit, shift_id: int) -> HttpResponse:
    shift, seen = get_object_or_404(unit.shifts, pk=shift_id), request.POST.get("seen", "")
    return _change_entered_mark(request, shift, partial(mark_entered, seen=seen))


@for_unit(Access.CHARGE)
@require_POST
def not_entered(request: SignedIn, unit: Unit, shift_id: int) -> HttpResponse:
    return _change_entered_mark(request, get_object_or_404(unit.shifts, pk=shift_id), undo_checkoff)


def _change_entered_mark(
    request: SignedIn, shift: Shift, action: Callable[..., None]
) -> HttpResponse:
    done = "" if request.htmx else "Saved."  # With htmx, the updated card is the confirmation.
    is_done = submit(request, lambda: action(by=request.viewer.person, shift=shift), done)
    if not request.htmx:
        return redirect("to-enter", shift.unit_id)
    for difference in with_recent_checkoffs(shift.unit, timezone.now()) if is_done else ():
        if difference.shift.pk == shift.whole_id:
            [(_, causes)] = with_causes(shift.unit, [difference])
            page = {"unit": shift.unit, "difference": difference, "causes": causes}
            return render(request, "board/difference.html", page)
    return HttpResponseClientRefresh()


@for_unit(Access.CHARGE)
@require_safe
def wall(request: SignedIn, unit: Unit) -> HttpResponse:
    now = timezone.now()
    first = parse_iso_date(request.GET.get("from", "")) or working_day(unit.clock, now)
    coverage = Coverage(unit, now, first)
    page = {"unit": unit, "now": now, "coverage": coverage, "rows": wall_rows(coverage)}
    return render(request, "board/wall.html", page)
