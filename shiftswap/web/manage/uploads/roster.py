"""These views take a schedule file from upload, through corrections, to publishing."""

from operator import attrgetter
from typing import Any

from django.http import Http404, HttpResponse, JsonResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlencode
from django.views.decorators.http import require_POST, require_safe

from claims.planning.importing import interview_for, publish_file
from claims.planning.plan import Plan
from claims.planning.roster_file import RosterFile
from claims.roster.models import Upload
from claims.sheets.cells.contents import LONGEST_CELL
from claims.sheets.cells.formatting import NOT_READ
from claims.sheets.files.workbook import Sheet
from claims.sheets.interview import MOST_NAMED, About, Interview, Unsettled
from claims.sheets.layout.model import SHAPE
from claims.sheets.reading import NO_SAVED_LAYOUT
from claims.staff.formats.names import tidy
from claims.staff.models import Access, Unit
from claims.staff.people import staff_of
from claims.staff.refusals import Refusal
from shiftswap.web.access import SignedIn, for_unit
from shiftswap.web.downloads import attachment_headers
from shiftswap.web.fields import posted
from shiftswap.web.manage.uploads import preview
from shiftswap.web.manage.uploads.forms import FileForm, publish_arguments
from shiftswap.web.manage.uploads.marked_sheet import MARKS, SHAPES, MarkedSheet
from shiftswap.web.submissions import submit

ROW_AND_COLUMN_ANSWERS = {About.ROW, About.COLUMN}
SHEET_SPECIFIC_ANSWERS = {*ROW_AND_COLUMN_ANSWERS, About.LAYOUT, About.CELL, About.START}


@for_unit(Access.SCHEDULER)
def upload_roster(request: SignedIn, unit: Unit) -> HttpResponse:
    form = FileForm(posted(request), request.FILES or None)
    if form.is_valid():
        return redirect("preview", unit.pk, form.save(unit).pk)
    return render(request, "manage/upload_roster.html", {"unit": unit, "form": form})


@for_unit(Access.SCHEDULER)
@require_safe
def preview_roster(request: SignedIn, unit: Unit, upload_id: int) -> HttpResponse:
    upload = get_object_or_404(unit.uploads, pk=upload_id)
    interview = interview_for(unit, upload.answers, on_a_page=True)
    page: dict[str, Any] = {"unit": unit, "upload": upload, "shapes": SHAPES, "marks": MARKS}
    page |= {"staff": staff_of(unit), "formatting_not_read": NOT_READ}
    try:
        roster = RosterFile(sheets_of(upload), unit, interview)
        at, corner = (request.GET.get(name, "") for name in ("at", "from"))
        try:
            page |= preview.grid_context(Plan(unit, roster.draft(), interview, timezone.now()))
        finally:
            page["marked"] = MarkedSheet(roster, at=at, corner=corner)
    except Unsettled:
        pass  # the page lists the open questions
    except Refusal as refusal:
        page["refusal"] = str(refusal)
    page |= questions_context(interview)
    marked = page.get("marked")
    in_sheet = [placed.question for placed in marked.placed_questions] if marked else []
    page["unplaced"] = [question for question in page["questions"] if question not in in_sheet]
    return TemplateResponse(request, "manage/preview.html", page)


def questions_context(interview: Interview) -> dict[str, Any]:
    questions = interview.open_questions
    answered = [question for question in interview.asked.values() if not question.is_open]
    return {
        "problems": interview.problems,
        "notes": interview.notes,
        "warnings": interview.warnings,
        "questions": questions[:MOST_NAMED],
        "strangers": sum(
            question.kind == About.NAME and not question.needs_own_answer for question in questions
        ),
        "missing": sum(question.kind == About.MISSING for question in questions),
        "answered": [question for question in answered if question.kind != About.SHEET][
            :MOST_NAMED
        ],
        "which_sheet": next(
            (question for question in answered if question.kind == About.SHEET), None
        ),
    }


@for_unit(Access.SCHEDULER)
@require_POST
def answer(request: SignedIn, unit: Unit, upload_id: int) -> HttpResponse:
    save_answers(get_object_or_404(unit.uploads.only("answers"), pk=upload_id), request.POST)
    path = reverse("preview", args=[unit.pk, upload_id])
    if corner := request.POST.get("from"):
        path += f"?{urlencode({'from': corner})}#sheet"
    return redirect(path)


def save_answers(upload: Upload, fields: QueryDict) -> None:
    """Save the posted answers, and drop earlier answers that a new sheet or layout invalidates."""
    new_answers = {}
    for key in fields:
        text, kind = tidy(fields.get(key, ""))[:LONGEST_CELL], key.partition(":")[0]
        if kind == About.CELL or (text and kind in set(About)):
            new_answers[tidy(key)[: LONGEST_CELL + 10]] = f"={text}" if kind == About.CELL else text
    before, outdated = upload.answers, set()
    changed = [key for key, text in new_answers.items() if before.get(key) != text]
    if NO_SAVED_LAYOUT in new_answers or any(key.startswith(About.SHEET) for key in changed):
        outdated = SHEET_SPECIFIC_ANSWERS
    elif SHAPE in changed and SHAPE in before:
        outdated = ROW_AND_COLUMN_ANSWERS
    kept = {key: text for key, text in before.items() if key.partition(":")[0] not in outdated}
    upload.answers = kept | new_answers
    upload.save(update_fields=["answers"])


@for_unit(Access.SCHEDULER)
@require_safe
def layout(request: SignedIn, unit: Unit, upload_id: int) -> HttpResponse:
    """Download the sheet's layout as JSON, for use with `import_roster --layout`."""
    upload = get_object_or_404(unit.uploads, pk=upload_id)
    interview = interview_for(unit, upload.answers, on_a_page=True)
    try:
        saved = RosterFile(sheets_of(upload), unit, interview).reading.saved
    except Refusal:
        raise Http404 from None
    headers = attachment_headers(f"{unit.name} layout.json")
    return JsonResponse(saved.stored(), headers=headers, json_dumps_params={"indent": 2})


@for_unit(Access.SCHEDULER)
@require_POST
def publish(request: SignedIn, unit: Unit, upload_id: int) -> HttpResponse:
    upload, scheduler = get_object_or_404(unit.uploads, pk=upload_id), request.viewer.person
    sent = publish_arguments(request.POST, upload.answers)
    if submit(
        request,
        lambda: publish_file(
            by=scheduler, unit=unit, sheets=sheets_of(upload), on_a_page=True, **sent
        ),
        _published_message,
        warning=attrgetter("not_told"),
    ):
        return redirect("manage", unit.pk)
    return redirect("preview", unit.pk, upload.pk)


def _published_message(plan: Plan) -> str:
    leavers = (f"{member.person.name} was removed from the staff list." for member in plan.leavers)
    return " ".join(["Published.", str(plan), *leavers])


def sheets_of(upload: Upload) -> list[Sheet]:
    return [Sheet(**stored) for stored in upload.sheets]
