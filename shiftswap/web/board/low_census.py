"""These views handle low census: volunteering, sending a nurse home, and calling them back."""

from datetime import datetime
from typing import NamedTuple

from django import forms
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.response import TemplateResponse
from django.utils import timezone
from django.views.decorators.http import require_POST

from claims.floating import low_census
from claims.floating.send_home_list import already_off, whom_to_send_home
from claims.records.coverage import Coverage, working_day
from claims.records.crews import Crew
from claims.roster.models import Shift
from claims.rules.filling import Filling
from claims.staff.formats.local_time import Span
from claims.staff.models import Access, Unit
from claims.swaps.texts import describe
from shiftswap.web.access import SignedIn, for_unit, signed_in
from shiftswap.web.board.flags import flags_for
from shiftswap.web.board.shift_changes import for_shift
from shiftswap.web.fields import posted
from shiftswap.web.live import live
from shiftswap.web.nurse.shift import visible_shift
from shiftswap.web.shift_fields import reason_field
from shiftswap.web.submissions import submit


class Choice(NamedTuple):
    words: str
    crew: Crew


@for_unit(Access.CHARGE)
@live
def low_census_page(request: SignedIn, unit: Unit) -> TemplateResponse:
    if not Filling.of(unit.filling).low_census:
        raise Http404
    now = timezone.now()
    choices = _crew_choices(unit, now)
    chosen = next((choice for choice in choices if choice.words == request.GET.get("crew")), None)
    chosen = chosen or next(iter(choices), None)
    page = {
        "unit": unit,
        "choices": choices,
        "chosen": chosen,
        "already_off": already_off(unit, now),
        "candidates": whom_to_send_home(unit, chosen.crew.shifts, now) if chosen else [],
    }
    return TemplateResponse(request, "board/low_census.html", page)


def _crew_choices(unit: Unit, now: datetime) -> list[Choice]:
    coverage = Coverage(unit, now, working_day(unit.clock, now), 2)
    labeled_crews = [("now", coverage.on_now)]
    labeled_crews += [
        (f"from {unit.clock.time(next_crew.starts_at)}", next_crew)
        for next_crew in coverage.up_next
    ]
    return [
        Choice(f"{role} {when}", role_crew)
        for when, crew in labeled_crews
        for role, role_crew in crew.by_role
        if any(shift.holder_id for shift in role_crew.shifts)
    ]


@for_shift
@require_POST
def send_home(request: SignedIn, shift: Shift) -> HttpResponse:
    charge_nurse, standby, seen = (
        request.viewer.person,
        "standby" in request.POST,
        request.POST.get("seen", ""),
    )
    submit(
        request,
        lambda: low_census.send_home(by=charge_nurse, shift=shift, standby=standby, seen=seen),
        lambda away: (
            f"{away.person.name} is {'on call for' if standby else 'off'} "
            f"{describe(shift.unit, away)}."
        ),
    )
    return redirect("board", shift.unit_id)


@signed_in
@require_POST
def volunteer(request: SignedIn, shift_id: int) -> HttpResponse:
    shift, person = visible_shift(request, shift_id), request.viewer.person
    would_go, seen = "would_go" in request.POST, request.POST.get("seen", "")
    submit(
        request,
        lambda: low_census.volunteer(by=person, shift=shift, would_go=would_go, seen=seen),
        "You are on the volunteer list. The shift stands unless the charge nurse sends you home."
        if would_go
        else "Removed from the volunteer list.",
    )
    return redirect("shift", shift.pk)


@for_unit(Access.CHARGE)
def call_back(request: SignedIn, unit: Unit, away_id: int) -> HttpResponse:
    """Call a nurse back in one tap, or show a form if the rules ask for a reason."""
    away, form = get_object_or_404(unit.away, pk=away_id), forms.Form(posted(request))
    form.fields["reason"] = reason_field()
    form.fields["fills"] = forms.ModelChoiceField(
        unit.shifts.all(), required=False, widget=forms.HiddenInput
    )

    def act() -> list[Span]:
        return low_census.call_back(by=request.viewer.person, away=away, **form.cleaned_data)

    def done(hours: list[Span]) -> str:
        worked = " and ".join(describe(unit, span) for span in hours)
        return f"{away.person.name} is back on for {worked}."

    if request.htmx:
        return flags_for(request, form, act)
    if form.is_valid() and submit(request, act, done, form=form):
        return redirect("board", unit.pk)
    page = {"form": form, "unit": unit, "title": f"Bring {away.person.name} back in"}
    lead = f"Sent home for low census: {describe(unit, away)}."
    return render(request, "board/form.html", page | {"lead": lead, "button": "Bring back in"})


@for_unit(Access.CHARGE)
@require_POST
def end_standby(request: SignedIn, unit: Unit, away_id: int) -> HttpResponse:
    away, charge_nurse = get_object_or_404(unit.away, pk=away_id), request.viewer.person
    done = f"{away.person.name} is no longer on call."
    submit(request, lambda: low_census.end_standby(by=charge_nurse, away=away), done)
    return redirect("board", unit.pk)
