"""The charge nurse's forms for one shift, and her decisions on requests."""

from collections.abc import Callable
from datetime import timedelta
from functools import wraps
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from claims.roster.models import Shift
from claims.staff.changes import not_yours
from claims.staff.models import Access, Unit
from claims.staff.names import PERSON_NAME_LENGTH
from claims.staff.namesakes import on_staff_as
from claims.swaps import assignments
from claims.swaps.approvals import approve_claim, deny_claim
from claims.swaps.models import Claim
from claims.swaps.sick_calls import record_sick_call
from claims.swaps.texts import describe
from shiftswap.web.access import SignedIn, View, for_unit, signed_in
from shiftswap.web.fields import posted
from shiftswap.web.namesakes import ask_if_known
from shiftswap.web.nurse.shift import visible_shift
from shiftswap.web.shift_fields import (
    CHOOSE,
    HoursForm,
    PartField,
    qualifications_field,
    reason_field,
    staff_of,
)
from shiftswap.web.submissions import submit

TRADES_WITHIN = timedelta(days=28)


def for_shift(view: Callable[[SignedIn, Shift], HttpResponse]) -> View:
    @signed_in
    @wraps(view)
    def guarded(request: SignedIn, shift_id: int) -> HttpResponse:
        shift = visible_shift(request, shift_id)
        if not request.viewer.has(Access.CHARGE, shift.unit_id):
            raise not_yours(shift.unit, Access.CHARGE)
        response = view(request, shift)
        holder = shift.holder
        if holder and not holder.phone and request.method == "POST" and _has_changed(shift):
            messages.warning(request, f"{holder.name} has no phone on file, and has not been told.")
        return response

    vars(guarded)["access_rule"] = Access.CHARGE
    return guarded


def _has_changed(shift: Shift) -> bool:
    return Shift.objects.get(pk=shift.pk).state != shift.state


class ChangeForm(forms.Form):
    reason = reason_field()
    seen = forms.CharField(widget=forms.HiddenInput, required=False)


class AssignForm(ChangeForm):
    float_name = forms.CharField(
        label="Or a float nurse who is not on the list",
        max_length=PERSON_NAME_LENGTH,
        required=False,
    )

    def __init__(self, data: Any, shift: Shift, initial: dict[str, str]) -> None:
        super().__init__(data, initial=initial)
        others = staff_of(shift.unit).exclude(pk=shift.holder_id or 0)
        self.fields["to"] = forms.ModelChoiceField(
            others, label="Who works it", required=False, empty_label=CHOOSE
        )
        self.fields["part"] = PartField(shift, shift, label="Which hours")
        self.order_fields(["to", "float_name", "part"])
        typed_name = data.get("float_name", "") if data and not data.get("to") else ""
        if typed_name and not on_staff_as(shift.unit, typed_name):
            ask_if_known(self, shift.unit, typed_name)

    def clean(self) -> dict[str, Any]:
        typed = self.cleaned_data
        person, name = typed.get("to"), typed.pop("float_name", "")
        if bool(person) == bool(name):
            raise forms.ValidationError(
                "Choose someone from the list or type a name: one of the two."
            )
        return typed | {"to": person or name}


class RetimeForm(ChangeForm, HoursForm):
    pass


@for_shift
@require_POST
def sick_call(request: SignedIn, shift: Shift) -> HttpResponse:
    seen, reason = (request.POST.get(name, "") for name in ("seen", "reason"))
    me, never_came = request.viewer.person, "never_came" in request.POST
    submit(
        request,
        lambda: record_sick_call(
            by=me, shift=shift, seen=seen, reason=reason, never_came=never_came
        ),
        "It is the unit's vacancy now. Urgent offers go to all who can be texted.",
    )
    return redirect("shift", shift.pk)


@for_shift
def assign(request: SignedIn, shift: Shift) -> HttpResponse:
    initial = {name: request.GET.get(name, "") for name in ("to", "part")}
    form = AssignForm(posted(request), shift, initial | {"seen": shift.state})
    title = "Give it to someone else" if shift.holder else "Assign it"
    return _form_page(request, shift, form, assignments.assign_shift, title, "Assign")


@for_shift
def retime(request: SignedIn, shift: Shift) -> HttpResponse:
    start, end = (shift.unit.clock.local(one) for one in (shift.starts_at, shift.ends_at))
    initial = {"day": start.date(), "start": start.time(), "end": end.time()}
    form = RetimeForm(posted(request), initial=initial | {"seen": shift.state})
    return _form_page(request, shift, form, assignments.retime_shift, "Change its times", "Save")


@for_shift
def record_trade(request: SignedIn, shift: Shift) -> HttpResponse:
    near = shift.unit.shifts.during(
        max(timezone.now(), shift.starts_at - TRADES_WITHIN), shift.starts_at + TRADES_WITHIN
    )
    others = near.exclude(holder=None).exclude(holder=shift.holder).select_related("holder")
    # The choice carries the state that she saw, as `seen` does for the shift itself.
    by_value = {f"{one.pk}:{one.state}": one for one in others.order_by("starts_at")}
    groups: dict[str, list[tuple[str, str]]] = {}
    for value, other in by_value.items():
        name = str(other.holder)
        groups.setdefault(name, []).append((value, f"{name}: {describe(shift.unit, other)}"))
    form = ChangeForm(posted(request), initial={"seen": shift.state})
    form.fields["other"] = forms.TypedChoiceField(
        label="In exchange for",
        choices=[("", CHOOSE), *sorted(groups.items())],
        coerce=by_value.__getitem__,
        error_messages={"invalid_choice": "That shift has just changed. Choose again."},
    )
    form.order_fields(["other"])

    def action(*, other: Shift, seen: str, **rest: Any) -> None:
        assignments.record_trade(other=other, seen=(seen, other.state), **rest)

    return _form_page(request, shift, form, action, "Record a trade", "Record it")


@for_shift
def requires(request: SignedIn, shift: Shift) -> HttpResponse:
    form = forms.Form(posted(request), initial={"needs": shift.requires})
    form.fields["needs"] = qualifications_field(shift.unit, "Whoever takes it must hold")

    def action(*, needs: list[str], **rest: Any) -> None:
        assignments.require_for_shift(requires=needs, **rest)

    return _form_page(request, shift, form, action, "Qualifications", "Save")


@for_shift
@require_POST
def cancel(request: SignedIn, shift: Shift) -> HttpResponse:
    me, seen = request.viewer.person, request.POST.get("seen", "")
    submit(request, lambda: assignments.cancel_shift(by=me, shift=shift, seen=seen), "Cancelled.")
    return redirect("shift", shift.pk)


@for_unit(Access.CHARGE)
@require_POST
def approve(request: SignedIn, unit: Unit, number: int) -> HttpResponse:
    claim = get_object_or_404(Claim, request_number=number, posting__unit=unit)
    me, seen, reason = (
        request.viewer.person,
        request.POST.getlist("shown"),
        request.POST.get("reason"),
    )
    submit(
        request,
        lambda: approve_claim(by=me, claim=claim, seen=seen or None, reason=reason or ""),
        f"Approved. {claim.taker.name} has the shift.",
    )
    return redirect("board", unit.pk)


@for_unit(Access.CHARGE)
@require_POST
def deny(request: SignedIn, unit: Unit, number: int) -> HttpResponse:
    claim = get_object_or_404(Claim, request_number=number, posting__unit=unit)
    submit(request, lambda: deny_claim(by=request.viewer.person, claim=claim), "Denied.")
    return redirect("board", unit.pk)


def _form_page(
    request: SignedIn,
    shift: Shift,
    form: forms.Form,
    action: Callable[..., object],
    title: str,
    button: str,
) -> HttpResponse:
    me = request.viewer.person
    if form.is_valid() and submit(
        request,
        lambda: action(by=me, shift=shift, **form.cleaned_data),
        "Done.",
        form=form,
    ):
        return redirect("shift", shift.pk)
    lead = f"{describe(shift.unit, shift)} · {shift.role.name} · {shift.holder or 'vacant'}"
    page = {"form": form, "shift": shift, "title": title, "lead": lead, "button": button}
    return render(request, "board/shift_form.html", page)
