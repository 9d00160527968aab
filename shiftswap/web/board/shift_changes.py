"""These views let a charge nurse change a single shift."""

import re
from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import partial, wraps
from typing import Any, TypeVar

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from claims.records.incentive_changes import IncentiveWatch
from claims.roster.models import Shift
from claims.rules.kinds import ON_CALL
from claims.staff.changes import not_yours
from claims.staff.models import Access, Person
from claims.swaps import assignments
from claims.swaps.checks import CHANGED_MEANWHILE
from claims.swaps.orientees import orientees_left_by
from claims.swaps.texts import describe
from shiftswap.web.access import SignedIn, View, signed_in
from shiftswap.web.board.flags import flags_for
from shiftswap.web.board.shift_forms import AssignForm, RetimeForm, TradeForm
from shiftswap.web.fields import posted
from shiftswap.web.nurse.shift import visible_shift
from shiftswap.web.shift_fields import (
    initial_hours,
    qualifications_field,
    refresh_seen_state,
)
from shiftswap.web.submissions import submit

Result = TypeVar("Result")

MOST_TO_CHOOSE_FROM = 1500  # With more shifts than this, the user first picks a colleague.
TRADES_WITHIN = timedelta(days=28)


def for_shift(view: Callable[[SignedIn, Shift], HttpResponse]) -> View:
    @signed_in
    @wraps(view)
    def guarded(request: SignedIn, shift_id: int) -> HttpResponse:
        shift = visible_shift(request, shift_id)
        if not request.viewer.has(Access.CHARGE, shift.unit_id):
            raise not_yours(shift.unit, Access.CHARGE)
        if request.method == "GET" and request.GET.get("seen", shift.state) != shift.state:
            messages.error(request, CHANGED_MEANWHILE)  # The link came from an outdated page.
            return redirect("shift", shift.pk)
        return view(request, shift)

    vars(guarded)["access_rule"] = Access.CHARGE
    return guarded


def left_without_preceptor(shifts: Sequence[Shift]) -> str:
    """Return sentences for a message. Call this before the holder comes off these shifts."""
    names = orientees_left_by(shifts, timezone.now())
    return "".join(f" {name} is left without a preceptor." for name in names)


@for_shift
def assign(request: SignedIn, shift: Shift) -> HttpResponse:
    initial = {name: request.GET.get(name, "") for name in ("to", "part")}
    form = AssignForm(posted(request), shift, initial | {"seen": shift.state})
    title = "Reassign this shift" if shift.holder else "Assign this shift"
    return _form_page(
        request, shift, form, assignments.assign_shift, title, "Assign", "Shift assigned."
    )


@for_shift
def retime(request: SignedIn, shift: Shift) -> HttpResponse:
    form = RetimeForm(posted(request), initial=initial_hours(shift))
    form.offer_to_correct(
        shift, "Check this to move the start time, or to change a shift that is over."
    )
    return _form_page(request, shift, form, assignments.retime_shift, "Change times", "Save")


@for_shift
def record_trade(request: SignedIn, shift: Shift) -> HttpResponse:
    near = shift.unit.shifts.during(
        shift.starts_at - TRADES_WITHIN, shift.starts_at + TRADES_WITHIN
    ).filter(starts_at__gt=timezone.now())
    others = near.filter(kind=shift.kind).exclude(holder=None).exclude(holder=shift.holder)
    if colleague_match := re.fullmatch("[0-9]{1,12}", request.GET.get("with", "")):
        others = others.filter(holder=int(colleague_match[0]))
    elif request.method == "GET" and others.count() > MOST_TO_CHOOSE_FROM:
        people = Person.objects.filter(pk__in=others.values("holder")).order_by("name")
        page = {"shift": shift, "unit": shift.unit, "people": people}
        return render(request, "board/trade_with.html", page)
    form = TradeForm(posted(request), shift, others)

    def action(*, other: Shift, seen: str, **rest: Any) -> None:
        assignments.record_trade(other=other, seen=(seen, other.state), **rest)

    return _form_page(
        request, shift, form, action, "Record a trade", "Record trade", "The trade is recorded."
    )


@for_shift
def requires(request: SignedIn, shift: Shift) -> HttpResponse:
    form = forms.Form(posted(request), initial={"needs": shift.requires})
    form.fields["needs"] = qualifications_field(shift.unit, "Required qualifications")

    def action(*, needs: list[str], **rest: Any) -> None:
        assignments.set_shift_requirements(requires=needs, **rest)

    return _form_page(request, shift, form, action, "Qualifications", "Save")


@for_shift
@require_POST
def cancel(request: SignedIn, shift: Shift) -> HttpResponse:
    charge_nurse, seen = request.viewer.person, request.POST.get("seen", "")
    cancel = partial(assignments.cancel_shift, never_worked="never_worked" in request.POST)
    done = "On-call ended." if shift.kind == ON_CALL else "Shift canceled."
    done += left_without_preceptor([shift])
    submit_change(request, [shift], lambda: cancel(by=charge_nurse, shift=shift, seen=seen), done)
    return redirect("shift", shift.pk)


def submit_change(
    request: SignedIn,
    shifts: Sequence[Shift],
    action: Callable[[], Result],
    done: str | Callable[[Result], str],
    *,
    form: forms.Form | None = None,
) -> bool:
    """Submit a change, and say in its message what became of any incentive on these shifts."""

    def act() -> str:
        watch = IncentiveWatch(shifts)
        result = action()
        return f"{done(result) if callable(done) else done} {watch.what_changed()}".strip()

    return submit(request, act, lambda says: says, form=form)


def _form_page(
    request: SignedIn,
    shift: Shift,
    form: forms.Form,
    action: Callable[..., object],
    title: str,
    button: str,
    done: str = "Saved.",
) -> HttpResponse:
    def act() -> object:
        return action(by=request.viewer.person, shift=shift, **form.cleaned_data)

    if request.htmx:
        return flags_for(request, form, act)
    if form.is_valid():
        shifts = [shift, *filter(None, [form.cleaned_data.get("other")])]
        if submit_change(request, shifts, act, done, form=form):
            return redirect("shift", shift.pk)
    refresh_seen_state(form, shift)
    lead = f"{describe(shift.unit, shift)} · {shift.role.name} · {shift.holder or 'open shift'}"
    page = {"form": form, "shift": shift, "title": title, "lead": lead, "button": button}
    return render(request, "board/shift_form.html", page)
