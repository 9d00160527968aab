"""The charge nurse's forms for one shift, and her decisions on requests."""

import re
from collections.abc import Callable
from datetime import timedelta
from functools import partial, wraps
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.html import escape
from django.views.decorators.http import require_POST

from claims.records.call_list import verdicts_on
from claims.roster.models import Shift
from claims.roster.parts import still_ahead
from claims.rules.verdict import Verdict
from claims.staff.changes import not_yours
from claims.staff.clockface import Span
from claims.staff.models import Access, Person, Unit
from claims.staff.names import PERSON_NAME_LENGTH
from claims.staff.namesakes import on_staff_as
from claims.swaps import assignments
from claims.swaps.approvals import approve_claim, deny_claim
from claims.swaps.audience import colleagues
from claims.swaps.checks import CHANGED_MEANWHILE
from claims.swaps.models import Claim
from claims.swaps.sick_calls import record_sick_call, reverse_sick_call
from claims.swaps.texts import describe
from shiftswap.web.access import SignedIn, View, for_unit, signed_in
from shiftswap.web.board.flags import flags_for
from shiftswap.web.fields import posted
from shiftswap.web.namesakes import ask_if_known
from shiftswap.web.nurse.shift import visible_shift
from shiftswap.web.shift_fields import (
    CHOOSE,
    HoursForm,
    PartField,
    hours_of,
    qualifications_field,
    reason_field,
    show_as_it_is,
    staff_of,
)
from shiftswap.web.submissions import submit

MOST_TO_CHOOSE_FROM = 1500  # with more shifts, she first says whose
TRADES_WITHIN = timedelta(days=28)


def for_shift(view: Callable[[SignedIn, Shift], HttpResponse]) -> View:
    @signed_in
    @wraps(view)
    def guarded(request: SignedIn, shift_id: int) -> HttpResponse:
        shift = visible_shift(request, shift_id)
        if not request.viewer.has(Access.CHARGE, shift.unit_id):
            raise not_yours(shift.unit, Access.CHARGE)
        if request.method == "GET" and request.GET.get("seen", shift.state) != shift.state:
            messages.error(request, CHANGED_MEANWHILE)  # she followed a link from an old page
            return redirect("shift", shift.pk)
        return view(request, shift)

    vars(guarded)["access_rule"] = Access.CHARGE
    return guarded


class ChangeForm(forms.Form):
    reason = reason_field()
    seen = forms.CharField(widget=forms.HiddenInput, required=False)

    def offer_to_correct(self, shift: Shift, says: str) -> None:
        if timezone.now() > shift.starts_at:
            self.fields["corrects"] = forms.BooleanField(
                label="This corrects the record",
                help_text=says,
                required=timezone.now() >= shift.ends_at,
            )


class _PersonField(forms.ModelChoiceField):  # type: ignore[type-arg]
    """Says before she chooses whom the rules would flag."""

    def __init__(self, people: QuerySet[Person], verdicts: dict[int, Verdict], chosen: str) -> None:
        self.verdicts = verdicts
        flags = {str(pk): " ".join(one.flagged_for) for pk, one in verdicts.items()}.get(chosen)
        super().__init__(
            people,
            label="Who works it",
            required=False,
            empty_label=CHOOSE,
            help_text=escape(f"{flags} That needs a reason.") if flags else "",
        )

    def label_from_instance(self, obj: Person) -> str:
        verdict = self.verdicts[obj.pk]
        if verdict.overlaps:
            return f"{obj.name} · working then"
        return f"{obj.name} · needs a reason" if verdict.flagged_for else obj.name


class AssignForm(ChangeForm):
    float_name = forms.CharField(
        label="Or a float nurse who is not on the list",
        max_length=PERSON_NAME_LENGTH,
        required=False,
    )

    def __init__(self, data: Any, shift: Shift, initial: dict[str, str]) -> None:
        super().__init__(data, initial=initial)
        others = staff_of(shift.unit).exclude(pk=shift.holder_id or 0)
        part = PartField(shift, from_now=True, label="Which hours")
        hours, now = part.parts.get(initial["part"], Span.of(shift)), timezone.now()
        verdicts = verdicts_on(shift, still_ahead(hours, now) if now < hours.ends_at else hours)
        guests = _guests_offered(shift)
        others = Person.objects.filter(Q(pk__in=others) | Q(pk__in=guests)).order_by("name")
        verdicts |= guests
        self.fields["to"] = _PersonField(others, verdicts, chosen="" if data else initial["to"])
        self.fields["part"] = part
        self.offer_to_correct(shift, "The hours that have gone by move too.")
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


def _guests_offered(shift: Shift) -> dict[int, Verdict]:
    now = timezone.now()
    widened = shift.postings.claimable(now).filter(widens_at__lte=now).first()
    everyone = colleagues(widened, shift.unit, now) if widened else []
    return {one.person.pk: one.verdict for one in everyone if one.member.is_guest}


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
@require_POST
def not_sick(request: SignedIn, shift: Shift) -> HttpResponse:
    me, seen = request.viewer.person, request.POST.get("seen", "")
    done = "The sick call is reversed."
    submit(request, lambda: reverse_sick_call(by=me, shift=shift, seen=seen), done)
    return redirect("shift", shift.pk)


@for_shift
def assign(request: SignedIn, shift: Shift) -> HttpResponse:
    initial = {name: request.GET.get(name, "") for name in ("to", "part")}
    form = AssignForm(posted(request), shift, initial | {"seen": shift.state})
    title = "Give it to someone else" if shift.holder else "Assign it"
    return _form_page(request, shift, form, assignments.assign_shift, title, "Assign")


@for_shift
def retime(request: SignedIn, shift: Shift) -> HttpResponse:
    form = RetimeForm(posted(request), initial=hours_of(shift))
    form.offer_to_correct(shift, "Needed to move its start, or to change a shift that is over.")
    return _form_page(request, shift, form, assignments.retime_shift, "Change its times", "Save")


@for_shift
def record_trade(request: SignedIn, shift: Shift) -> HttpResponse:
    near = shift.unit.shifts.during(
        shift.starts_at - TRADES_WITHIN, shift.starts_at + TRADES_WITHIN
    ).filter(starts_at__gt=timezone.now())
    others = near.exclude(holder=None).exclude(holder=shift.holder)
    if her := re.fullmatch("[0-9]{1,12}", request.GET.get("with", "")):
        others = others.filter(holder=int(her[0]))
    elif request.method == "GET" and others.count() > MOST_TO_CHOOSE_FROM:
        people = Person.objects.filter(pk__in=others.values("holder")).order_by("name")
        page = {"shift": shift, "unit": shift.unit, "people": people}
        return render(request, "board/trade_with.html", page)
    # The choice carries the state that she saw, as `seen` does for the shift itself.
    in_order = others.select_related("holder").order_by("starts_at")
    by_value = {f"{one.pk}:{one.state}": one for one in in_order}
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
    cancel = partial(assignments.cancel_shift, never_worked="never_worked" in request.POST)
    submit(request, lambda: cancel(by=me, shift=shift, seen=seen), "Cancelled.")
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
        "Approved. Both shifts have moved."
        if claim.in_return_id
        else f"Approved. {claim.taker.name} has {describe(unit, claim)}.",
    )
    return redirect("board", unit.pk)


@for_unit(Access.CHARGE)
@require_POST
def deny(request: SignedIn, unit: Unit, number: int) -> HttpResponse:
    claim = get_object_or_404(Claim, request_number=number, posting__unit=unit)
    me, reason = request.viewer.person, request.POST.get("reason", "")
    submit(request, lambda: deny_claim(by=me, claim=claim, reason=reason), "Denied.")
    return redirect("board", unit.pk)


def _form_page(
    request: SignedIn,
    shift: Shift,
    form: forms.Form,
    action: Callable[..., object],
    title: str,
    button: str,
) -> HttpResponse:
    def act() -> object:
        return action(by=request.viewer.person, shift=shift, **form.cleaned_data)

    if request.htmx:
        return flags_for(request, form, act)
    if form.is_valid() and submit(request, act, "Done.", form=form):
        return redirect("shift", shift.pk)
    show_as_it_is(form, shift)
    lead = f"{describe(shift.unit, shift)} · {shift.role.name} · {shift.holder or 'vacant'}"
    page = {"form": form, "shift": shift, "title": title, "lead": lead, "button": button}
    return render(request, "board/shift_form.html", page)
