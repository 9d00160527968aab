"""These pages list and answer time-off requests, oldest first."""

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.utils import timezone
from django.views.decorators.http import require_POST

from claims.roster.models import DaysOff
from claims.staff.changes import as_of_one_moment
from claims.staff.models import Access, Unit
from claims.time_off.actions import approve_days_off, decline_days_off
from claims.time_off.queries import Queue, with_outcomes
from shiftswap.web.access import SignedIn, for_unit
from shiftswap.web.live import live
from shiftswap.web.submissions import submit

WAITING_SHOWN, ANSWERED_SHOWN = 20, 20


@for_unit(Access.SCHEDULER)
@live
@as_of_one_moment()
def queue(request: SignedIn, unit: Unit) -> TemplateResponse:
    queue = Queue(unit, timezone.now())
    shown = Paginator(queue.waiting, WAITING_SHOWN).get_page(request.GET.get("page"))
    answered = unit.days_off.filter(
        status__in=[DaysOff.Status.APPROVED, DaysOff.Status.DECLINED], last__gte=queue.today
    )
    newest = list(answered.select_related("person").order_by("-pk")[:ANSWERED_SHOWN])
    members = dict(unit.memberships.values_list("person", "pk"))
    page = {
        "unit": unit,
        "is_closed": unit.days_off_close and unit.days_off_close < queue.today,
        "page": shown,
        "waiting": queue.weigh(list(shown)),
        "answered": [
            (asked, outcome, members[asked.person_id])
            for asked, outcome in with_outcomes(newest, queue.today)
        ],
    }
    return TemplateResponse(request, "manage/days_off.html", page)


@for_unit(Access.SCHEDULER)
@require_POST
def approve(request: SignedIn, unit: Unit, days_off_id: int) -> HttpResponse:
    asked, scheduler = get_object_or_404(unit.days_off, pk=days_off_id), request.viewer.person
    seen = request.POST.getlist("seen")
    cancel = [state for state in seen if request.POST.get(f"settle-{state}") == "cancel"]
    submit(
        request,
        lambda: approve_days_off(by=scheduler, asked=asked, seen=seen, cancel=cancel),
        f"Approved. {asked.person.name} has {asked} off.{_shift_counts(len(seen), len(cancel))}",
    )
    return redirect("days-off-queue", unit.pk)


def _shift_counts(shifts: int, canceled: int) -> str:
    counts = {"Shifts posted as open": shifts - canceled, "Shifts canceled": canceled}
    return "".join(f" {what}: {count}." for what, count in counts.items() if count)


@for_unit(Access.SCHEDULER)
@require_POST
def decline(request: SignedIn, unit: Unit, days_off_id: int) -> HttpResponse:
    asked, scheduler = get_object_or_404(unit.days_off, pk=days_off_id), request.viewer.person
    reason = request.POST.get("reason", "")
    success_message = f"Declined {asked.person.name}'s request for {asked}."
    submit(
        request,
        lambda: decline_days_off(by=scheduler, asked=asked, reason=reason),
        success_message,
    )
    return redirect("days-off-queue", unit.pk)
