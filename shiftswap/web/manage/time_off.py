"""These pages list and answer time-off requests, oldest first, and turn requests on or off."""

from django import forms
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.response import TemplateResponse
from django.utils import timezone
from django.views.decorators.http import require_POST

from claims.roster.models import DaysOff
from claims.staff.changes import as_of_one_moment
from claims.staff.models import Access, Unit
from claims.time_off.actions import approve_days_off, decline_days_off, set_days_off_requests
from claims.time_off.queries import Queue, with_outcomes
from shiftswap.web.access import SignedIn, for_unit
from shiftswap.web.fields import posted
from shiftswap.web.live import live
from shiftswap.web.shift_fields import NearDayField
from shiftswap.web.submissions import submit

WAITING_SHOWN, ANSWERED_SHOWN = 20, 20


class RequestSettingsForm(forms.Form):
    is_on = forms.BooleanField(label="Nurses can ask for days off", required=False)
    closes = NearDayField(
        label="Closing date (optional)",
        required=False,
        help_text="The last day on which they can ask. Move it to open the next round.",
    )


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
    counts = {"Posted as vacant": shifts - canceled, "Cancelled": canceled}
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


@for_unit(Access.SCHEDULER)
def request_settings(request: SignedIn, unit: Unit) -> HttpResponse:
    initial = {"is_on": unit.takes_days_off, "closes": unit.days_off_close}
    form, scheduler = RequestSettingsForm(posted(request), initial=initial), request.viewer.person
    if form.is_valid() and submit(
        request,
        lambda: set_days_off_requests(by=scheduler, unit=unit, **form.cleaned_data),
        "Saved.",
        form=form,
    ):
        return redirect("days-off-queue" if form.cleaned_data["is_on"] else "manage", unit.pk)
    page = {
        "form": form,
        "unit": unit,
        "title": "Requests for days off",
        "lead": "Nurses ask for dates, and you approve or decline. What you approve is leave.",
        "button": "Save",
    }
    return render(request, "manage/form.html", page)
