"""These views bring in someone who is on call, or who was sent home."""

from collections.abc import Callable
from functools import partial

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from claims.floating import call_ins, low_census
from claims.roster.models import Shift
from claims.staff.formats.local_time import Span
from claims.staff.models import Access, Unit
from claims.swaps.texts import describe
from shiftswap.web.access import SignedIn, for_unit
from shiftswap.web.board.flags import flags_for
from shiftswap.web.board.shift_changes import for_shift
from shiftswap.web.fields import hidden_field, posted
from shiftswap.web.shift_fields import reason_field
from shiftswap.web.submissions import submit


@for_shift
def call_in(request: SignedIn, shift: Shift) -> HttpResponse:
    form = forms.Form(posted(request), initial={"seen": shift.state})
    form.fields["seen"] = hidden_field()
    page = {
        "title": f"Call in {shift.holder or 'the nurse on call'}",
        "lead": f"{describe(shift.unit, shift)} · {shift.role.name}",
        "button": "Call in",
    }
    action = partial(call_ins.call_in, shift=shift)
    return _bring_in(request, shift.unit, form, action, f"{shift.holder} is called in", page)


@for_unit(Access.CHARGE)
def call_back(request: SignedIn, unit: Unit, away_id: int) -> HttpResponse:
    away, form = get_object_or_404(unit.away, pk=away_id), forms.Form(posted(request))
    page = {
        "title": f"Bring {away.person.name} back in",
        "lead": f"Sent home for low census: {describe(unit, away)}.",
        "button": "Bring back in",
    }
    action = partial(low_census.call_back, away=away)
    return _bring_in(request, unit, form, action, f"{away.person.name} is back on", page)


def _bring_in(
    request: SignedIn,
    unit: Unit,
    form: forms.Form,
    action: Callable[..., list[Span]],
    outcome: str,
    page: dict[str, str],
) -> HttpResponse:
    """Act in one tap, or show the form if the rules ask for a reason."""
    form.fields["reason"] = reason_field()
    form.fields["fills"] = forms.ModelChoiceField(
        unit.shifts.all(), required=False, widget=forms.HiddenInput
    )

    def act() -> list[Span]:
        return action(by=request.viewer.person, **form.cleaned_data)

    def done(hours: list[Span]) -> str:
        return f"{outcome} for {' and '.join(describe(unit, span) for span in hours)}."

    if request.htmx:
        return flags_for(request, form, act)
    if form.is_valid() and submit(request, act, done, form=form):
        return redirect("board", unit.pk)
    return render(request, "board/form.html", {"form": form, "unit": unit, **page})
