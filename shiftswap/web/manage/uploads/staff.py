"""These views upload a staff list.

A list that only adds people is loaded at once. Any other list is previewed first, name by name.
"""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from claims.hospital.required_sign_on import why_shut_out
from claims.planning.staff_import import import_staff, preview_staff
from claims.sheets.files.workbook import Sheet
from claims.sheets.interview import Interview, Unsettled
from claims.staff.models import Access, Unit
from claims.staff.people import staff_of
from claims.staff.refusals import NotYours, Refusal
from shiftswap.web.access import SignedIn, for_unit
from shiftswap.web.fields import posted
from shiftswap.web.manage.uploads.forms import FileForm
from shiftswap.web.manage.uploads.roster import questions_context, save_answers, sheets_of
from shiftswap.web.submissions import submit


@for_unit(Access.SCHEDULER)
def upload_staff(request: SignedIn, unit: Unit) -> HttpResponse:
    form = FileForm(posted(request), request.FILES or None)
    if form.is_valid():
        page = _preview_context(request, unit, form.sheets, {})
        result = page.get("result")
        if page["questions"] or (result and result.changed and not page["problems"]):
            return redirect("preview-staff", unit.pk, form.save(unit).pk)
        if _load(request, unit, form.sheets, {}, result.fingerprint if result else "", form):
            return redirect("manage", unit.pk)
    return render(request, "manage/upload_staff.html", {"unit": unit, "form": form})


@for_unit(Access.SCHEDULER)
def preview(request: SignedIn, unit: Unit, upload_id: int) -> HttpResponse:
    upload = get_object_or_404(unit.uploads, pk=upload_id)
    if request.method != "POST":
        page = _preview_context(request, unit, sheets_of(upload), upload.answers)
        return render(request, "manage/preview_staff.html", page | {"unit": unit, "upload": upload})
    if not (seen := request.POST.get("seen")):
        save_answers(upload, request.POST)
    elif _load(request, unit, sheets_of(upload), upload.answers, seen):
        return redirect("manage", unit.pk)
    return redirect("preview-staff", unit.pk, upload.pk)


def _preview_context(
    request: SignedIn, unit: Unit, sheets: list[Sheet], answers: dict[str, str]
) -> dict[str, Any]:
    interview, scheduler, page = Interview(answers, on_a_page=True), request.viewer.person, {}
    try:
        page["result"] = preview_staff(by=scheduler, unit=unit, sheets=sheets, interview=interview)
    except Unsettled:
        pass  # the page lists the open questions
    except NotYours:
        raise
    except Refusal as refusal:
        return {"refusal": str(refusal), **questions_context(interview)}
    return {**page, **questions_context(interview)}


def _load(
    request: SignedIn,
    unit: Unit,
    sheets: list[Sheet],
    answers: dict[str, str],
    seen: str,
    form: FileForm | None = None,
) -> bool:
    interview, scheduler = Interview(answers, on_a_page=True), request.viewer.person
    is_loaded = submit(
        request,
        lambda: import_staff(
            by=scheduler, unit=unit, sheets=sheets, interview=interview, seen=seen
        ),
        str,
        form=form,
    )
    if is_loaded and (why := why_shut_out(*staff_of(unit))):
        messages.warning(request, why)
    return is_loaded
