"""These views let a nurse call off, or say that they are running late."""

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.template.response import TemplateResponse
from django.utils import timezone
from django.views.decorators.http import require_POST

from claims.records.arrivals import Arrivals, CallOffNow
from claims.roster.models import Shift
from claims.staff.models import Access
from claims.swaps.absences.call_offs import call_off, withdraw_call_off
from claims.swaps.absences.running_late import MOST_MINUTES, report_late
from claims.swaps.models import CallOff
from claims.swaps.workdays import rest_of_day
from notifications.carrier.flow import blockage
from shiftswap.web.access import SignedIn, signed_in
from shiftswap.web.fields import posted
from shiftswap.web.live import live
from shiftswap.web.nurse.shift import visible_shift
from shiftswap.web.submissions import submit

USUAL_MINUTES = [10, 15, 20, 30, 45, 60]


class LateForm(forms.Form):
    minutes = forms.IntegerField(
        label="Or enter the minutes",
        min_value=0,
        max_value=MOST_MINUTES,
        error_messages={
            "required": "Enter how many minutes late you will be.",
            "invalid": "Enter the minutes as a whole number, such as 20.",
            "min_value": "The minutes can't be less than 0.",
            "max_value": f"The limit is {MOST_MINUTES} minutes. For longer, call the unit.",
        },
    )


@signed_in
def cant_come_in(request: SignedIn, shift_id: int) -> HttpResponse:
    nurse, shift = request.viewer.person, _own_or_visible_shift(request, shift_id)
    if request.method == "POST":
        submit(request, lambda: call_off(by=nurse, shift=shift, seen=request.POST.get("seen", "")))
    now = timezone.now()
    if waiting := Arrivals.of_person(nurse, now).at(shift).call_off:
        return redirect("call-off", waiting.request.number)
    if request.method == "POST" or not _is_ahead(request, shift):
        return redirect("shift", shift.pk)
    rest = rest_of_day(shift, now)
    pieces = sorted([shift, *rest.same_workday], key=lambda piece: piece.starts_at)
    by_phone = [piece.unit for piece in pieces if piece.unit.requires_phone_call]
    page = {
        "shift": shift,
        "unit": by_phone[0] if by_phone else shift.unit,
        "pieces": pieces,
        "separate": rest.separate,
    }
    return render(request, "nurse/cant_come_in.html", page)


@live
def _status(request: SignedIn, number: int) -> TemplateResponse:
    now = timezone.now()
    own = request.viewer.person.call_offs.filter(pk=number)
    [found] = CallOffNow.all_of(own, now)
    page = {
        "call_off": found,
        "unit": found.request.unit,
        "is_stuck": found.is_waiting and bool(blockage(now)),
    }
    return TemplateResponse(request, "nurse/call_off.html", page)


@signed_in
def call_off_page(request: SignedIn, number: int) -> HttpResponseBase:
    """Show a nurse how their call-off stands. A charge nurse is sent to the board."""
    found, viewer = get_object_or_404(CallOff, pk=number), request.viewer
    if found.person == viewer.person:
        return _status(request, number=number)
    unit_ids = [*(piece.unit_id for piece in found.pieces(timezone.now())), found.unit_id]
    if not (in_charge := [pk for pk in unit_ids if viewer.has(Access.CHARGE, pk)]):
        raise Http404
    return redirect("board", in_charge[0])


@signed_in
@require_POST
def withdraw(request: SignedIn, number: int) -> HttpResponse:
    nurse = request.viewer.person
    own = get_object_or_404(nurse.call_offs, pk=number)
    submit(request, lambda: withdraw_call_off(by=nurse, request=own))
    return redirect("call-off", number)


@signed_in
def running_late(request: SignedIn, shift_id: int) -> HttpResponse:
    nurse, shift = request.viewer.person, _own_or_visible_shift(request, shift_id)
    form, seen = LateForm(posted(request)), request.POST.get("seen", "")
    if form.is_valid():
        submit(
            request,
            lambda: report_late(by=nurse, shift=shift, seen=seen, **form.cleaned_data),
            lambda reported: reported.says if reported.is_heard else "",
            warning=lambda reported: "" if reported.is_heard else reported.says,
        )
        return redirect("mine")
    if not _is_ahead(request, shift):
        return redirect("shift", shift.pk)
    page = {
        "form": form,
        "shift": shift,
        "unit": shift.unit,
        "choices": USUAL_MINUTES,
        "late": Arrivals.of_person(nurse, timezone.now()).at(shift).late,
    }
    return render(request, "nurse/running_late.html", page)


def _own_or_visible_shift(request: SignedIn, shift_id: int) -> Shift:
    """Return the shift, which may be on a unit where the nurse is only a guest."""
    own = request.viewer.person.shifts.select_related("unit", "role", "holder")
    shift = own.filter(pk=shift_id).first() or visible_shift(request, shift_id)
    return (own.filter(pk=shift.joined_into_id).first() or shift) if shift.joined_into_id else shift


def _is_ahead(request: SignedIn, shift: Shift) -> bool:
    """Return whether the viewer still has this shift to work, and tell them if they do not."""
    if shift.holder == request.viewer.person and not shift.cancelled_at:
        if timezone.now() < shift.ends_at:
            return True
        messages.error(request, "This shift is over.")
    else:
        messages.error(request, "This is not your shift.")
    return False
