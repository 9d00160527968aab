"""The scheduler's home page, and her files going in and out."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.response import TemplateResponse
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST, require_safe

from claims.planning.importing import interview_for, plan_file, publish_file
from claims.planning.plan import SKIP_UNINVITED, Plan, has_joined
from claims.planning.staff_import import import_staff
from claims.records.export import roster_workbook, write_roster
from claims.roster.models import Upload
from claims.sheets.codes import LONGEST_CELL
from claims.sheets.interview import MOST_NAMED, About, Unsettled
from claims.sheets.workbook import Sheet
from claims.staff.models import Access, Unit
from claims.staff.names import tidy
from claims.staff.refusals import Refusal
from shiftswap.web.access import SignedIn, for_unit
from shiftswap.web.fields import posted
from shiftswap.web.manage import preview
from shiftswap.web.manage.upload_forms import FileForm, StaffFileForm
from shiftswap.web.submissions import submit

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


@for_unit(Access.SCHEDULER)
@require_safe
def manage(request: SignedIn, unit: Unit) -> HttpResponse:
    members = unit.memberships.current()
    coming = unit.shifts.standing().filter(ends_at__gt=timezone.now())
    page = {
        "unit": unit,
        "units": request.viewer.units(Access.SCHEDULER),
        "people": members.count(),
        "signed_in": members.filter(person__last_login__isnull=False).count(),
        "shifts": coming.count(),
        "last_shift": coming.order_by("starts_at").last(),
    }
    return render(request, "manage/home.html", page)


@for_unit(Access.SCHEDULER)
def upload_staff(request: SignedIn, unit: Unit) -> HttpResponse:
    form, me = StaffFileForm(posted(request), request.FILES or None), request.viewer.person
    if form.is_valid() and submit(
        request,
        lambda: import_staff(
            by=me, unit=unit, sheets=form.sheets, sheet=form.cleaned_data["sheet"]
        ),
        str,
        form=form,
    ):
        return redirect("manage", unit.pk)
    return render(request, "manage/upload_staff.html", {"unit": unit, "form": form})


@for_unit(Access.SCHEDULER)
def upload_roster(request: SignedIn, unit: Unit) -> HttpResponse:
    form = FileForm(posted(request), request.FILES or None)
    if form.is_valid():
        upload = unit.uploads.create(name=form.name, sheets=[one.stored() for one in form.sheets])
        return redirect("preview", unit.pk, upload.pk)
    return render(request, "manage/upload_roster.html", {"unit": unit, "form": form})


@for_unit(Access.SCHEDULER)
@require_safe
def preview_roster(request: SignedIn, unit: Unit, upload_id: int) -> HttpResponse:
    upload = get_object_or_404(unit.uploads, pk=upload_id)
    interview, page = interview_for(unit, upload.answers, on_a_page=True), {}
    try:
        page = _drawn(plan_file(unit, _sheets(upload), interview, timezone.now()))
    except Unsettled:
        pass  # the page lists what is open
    except Refusal as refusal:
        page["refusal"] = str(refusal)
    questions = interview.open_questions
    page |= {
        "unit": unit,
        "upload": upload,
        "problems": interview.problems,
        "notes": interview.notes,
        "questions": questions[:MOST_NAMED],
        "strangers": sum(one.kind == About.NAME and not one.needs_own_answer for one in questions),
        "answered": [one for one in interview.asked.values() if not one.is_open][:MOST_NAMED],
    }
    return TemplateResponse(request, "manage/preview.html", page)


@for_unit(Access.SCHEDULER)
@require_POST
def answer(request: SignedIn, unit: Unit, upload_id: int) -> HttpResponse:
    upload = get_object_or_404(unit.uploads.only("answers"), pk=upload_id)
    for key in request.POST:
        text = tidy(request.POST.get(key, ""))[:LONGEST_CELL]
        if text and key.partition(":")[0] in set(About):
            upload.answers[tidy(key)[: LONGEST_CELL + 10]] = text
    upload.save(update_fields=["answers"])
    return redirect("preview", unit.pk, upload.pk)


@for_unit(Access.SCHEDULER)
@require_POST
def publish(request: SignedIn, unit: Unit, upload_id: int) -> HttpResponse:
    upload, me = get_object_or_404(unit.uploads, pk=upload_id), request.viewer.person
    answers = upload.answers | {SKIP_UNINVITED: request.POST.get(SKIP_UNINVITED, "")}
    seen = request.POST.get("seen", "never previewed")
    if submit(
        request,
        lambda: publish_file(
            by=me, unit=unit, sheets=_sheets(upload), answers=answers, seen=seen, on_a_page=True
        ),
        lambda plan: f"Published. {plan}",
    ):
        return redirect("manage", unit.pk)
    return redirect("preview", unit.pk, upload.pk)


@for_unit(Access.CHARGE)
@require_safe
def download_roster(request: SignedIn, unit: Unit) -> HttpResponse:
    response = HttpResponse(content_type="text/csv; charset=utf-8", headers=_saved_as(unit, "csv"))
    write_roster(unit, response)
    return response


@for_unit(Access.CHARGE)
@require_safe
def download_grid(request: SignedIn, unit: Unit) -> HttpResponse:
    workbook = roster_workbook(unit, timezone.now())
    return HttpResponse(workbook, content_type=XLSX, headers=_saved_as(unit, "xlsx"))


def _saved_as(unit: Unit, extension: str) -> dict[str, str]:
    name = f"{unit.name} roster.{extension}"
    return {"Content-Disposition": str(content_disposition_header(True, name))}


def _sheets(upload: Upload) -> list[Sheet]:
    return [Sheet(**stored) for stored in upload.sheets]


def _drawn(plan: Plan) -> dict[str, object]:
    days = preview.days_drawn(plan)
    return {
        "plan": plan,
        "people": len(plan.draft.listed - {None}),
        "days": days,
        "rows": preview.rows(plan, days),
        "uninvited": sum(not has_joined(plan.people[person_id]) for person_id in plan.to_text),
    }
