"""These views change a crew: its need and its charge nurse."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.text import slugify
from django.views.decorators.http import require_POST

from claims.crews import charge, needs
from claims.records.placement import Part
from claims.roster.models import Shift
from claims.staff.models import Access, Unit
from claims.swaps.texts import describe
from shiftswap.web.access import SignedIn, for_unit
from shiftswap.web.board.shift_changes import for_shift
from shiftswap.web.shift_fields import NearDayField, parse_iso_date
from shiftswap.web.submissions import submit


class NeedForm(forms.Form):
    day = NearDayField()
    part = forms.TypedChoiceField(
        choices=[(part.name.lower(), part.name) for part in Part],
        coerce=lambda name: Part[name.upper()],
    )
    needed = forms.IntegerField()
    seen = forms.IntegerField(required=False)


@for_unit(Access.CHARGE)
@require_POST
def adjust_need(request: SignedIn, unit: Unit) -> HttpResponse:
    form = NeedForm(request.POST)
    form.fields["role"] = forms.ModelChoiceField(unit.roles.all(), to_field_name="name")
    for name, errors in form.errors.items():
        messages.error(request, f"{form[name].label}: {' '.join(map(str, errors))}")
    typed = form.cleaned_data
    is_done = form.is_valid() and submit(
        request,
        lambda: needs.adjust_need(by=request.viewer.person, unit=unit, **typed),
        lambda hours: f"{typed['role']} need is now {typed['needed']}, {describe(unit, hours)}.",
    )
    return _back_to_crew(request, unit, is_done=is_done)


@for_shift
@require_POST
def make_charge(request: SignedIn, shift: Shift) -> HttpResponse:
    by, seen = request.viewer.person, request.POST.get("seen", "")
    done = f"{shift.holder} is charge for {describe(shift.unit, shift)}."
    is_done = submit(request, lambda: charge.make_charge(by=by, shift=shift, seen=seen), done)
    if "crew" in request.POST:
        return _back_to_crew(request, shift.unit, is_done=is_done)
    return redirect("shift", shift.pk)


def _back_to_crew(request: SignedIn, unit: Unit, *, is_done: bool) -> HttpResponse:
    """Return to the board or a day's page: to the form's crew, or to the refusal at the top."""
    day = parse_iso_date(request.POST.get("shown", ""))
    path = reverse("day", args=[unit.pk, day]) if day else reverse("board", args=[unit.pk])
    crew = slugify(request.POST.get("crew", ""))
    return redirect(f"{path}#{crew}" if is_done and crew else path)
