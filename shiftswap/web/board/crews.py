"""These views change a crew: its need, its charge nurse, and who is called in."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.text import slugify
from django.views.decorators.http import require_POST

from claims.crews import charge, needs
from claims.floating import call_ins
from claims.records.coverage import Part
from claims.roster.models import Shift
from claims.staff.formats.local_time import Span
from claims.staff.models import Access, Unit
from claims.swaps.texts import describe
from shiftswap.web.access import SignedIn, for_unit
from shiftswap.web.board.flags import flags_for
from shiftswap.web.board.shift_changes import for_shift
from shiftswap.web.fields import posted
from shiftswap.web.shift_fields import NearDayField, parse_iso_date, reason_field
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


class CallInForm(forms.Form):
    reason = reason_field()
    seen = forms.CharField(widget=forms.HiddenInput, required=False)


@for_shift
def call_in(request: SignedIn, shift: Shift) -> HttpResponse:
    """Call someone in with one tap, or show a form if the rules ask for a reason."""
    unit, form = shift.unit, CallInForm(posted(request), initial={"seen": shift.state})
    form.fields["fills"] = forms.ModelChoiceField(
        unit.shifts.all(), required=False, widget=forms.HiddenInput
    )

    def act() -> list[Span]:
        return call_ins.call_in(by=request.viewer.person, shift=shift, **form.cleaned_data)

    def done(hours: list[Span]) -> str:
        worked = " and ".join(describe(unit, span) for span in hours)
        return f"{shift.holder} is called in for {worked}."

    if request.htmx:
        return flags_for(request, form, act)
    if form.is_valid() and submit(request, act, done, form=form):
        return redirect("board", unit.pk)
    page = {"form": form, "unit": unit, "title": f"Call in {shift.holder or 'the nurse on call'}"}
    lead = f"{describe(unit, shift)} · {shift.role.name}"
    return render(request, "board/form.html", page | {"lead": lead, "button": "Call in"})


def _back_to_crew(request: SignedIn, unit: Unit, *, is_done: bool) -> HttpResponse:
    """Return to the board or a day's page: to the form's crew, or to the refusal at the top."""
    day = parse_iso_date(request.POST.get("shown", ""))
    path = reverse("day", args=[unit.pk, day]) if day else reverse("board", args=[unit.pk])
    crew = slugify(request.POST.get("crew", ""))
    return redirect(f"{path}#{crew}" if is_done and crew else path)
