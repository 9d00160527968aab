"""These views serve the scheduler's home page and the schedule downloads."""

from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from claims.records.export import roster_workbook, write_roster
from claims.staff.models import Access, Unit
from claims.time_off.queries import count_waiting
from shiftswap.runtime.automatic_backups import backup_status
from shiftswap.web.access import SignedIn, for_unit
from shiftswap.web.downloads import attachment_headers, csv_download

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


@for_unit(Access.SCHEDULER)
@require_safe
def manage(request: SignedIn, unit: Unit) -> HttpResponse:
    members = unit.memberships.current()
    upcoming = unit.shifts.standing().filter(ends_at__gt=timezone.now())
    page = {
        "unit": unit,
        "units": request.viewer.units(Access.SCHEDULER),
        "people": members.count(),
        "signed_in": members.filter(person__last_login__isnull=False).count(),
        "asking_off": count_waiting(unit),
        "backups": backup_status(timezone.now()),
        "shifts": upcoming.count(),
        "last_shift": upcoming.order_by("starts_at").last(),
    }
    return render(request, "manage/home.html", page)


@for_unit(Access.CHARGE, or_viewing=True)
@require_safe
def download_roster(request: SignedIn, unit: Unit) -> HttpResponse:
    response = csv_download(f"{unit.name} schedule.csv")
    write_roster(unit, response)
    return response


@for_unit(Access.CHARGE)
@require_safe
def download_grid(request: SignedIn, unit: Unit) -> HttpResponse:
    workbook = roster_workbook(unit, timezone.now())
    return HttpResponse(
        workbook, content_type=XLSX, headers=attachment_headers(f"{unit.name} schedule.xlsx")
    )
