"""The scheduler's pages for rules and needs, and the forms on a person's page that feed them."""

import calendar
import json
from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from claims.roster import unit_rules as configuring
from claims.rules.needs import EVERY_DAY, Need
from claims.staff.models import Access, Unit
from claims.swaps import leavers as leaving
from shiftswap.web.access import SignedIn, View, for_unit
from shiftswap.web.fields import posted
from shiftswap.web.manage.rule_forms import NeedForm, RulesForm
from shiftswap.web.shift_fields import NearDayField, qualifications_field
from shiftswap.web.submissions import submit


@for_unit(Access.SCHEDULER)
def rules(request: SignedIn, unit: Unit) -> HttpResponse:
    form, me = RulesForm(posted(request), unit), request.viewer.person
    if form.is_valid() and submit(
        request,
        lambda: configuring.set_rules(by=me, unit=unit, settings=form.settings()),
        "Saved.",
        form=form,
    ):
        return redirect("rules", unit.pk)
    return render(request, "manage/rules.html", {"unit": unit, "form": form})


@for_unit(Access.SCHEDULER)
def role_rules(request: SignedIn, unit: Unit, role_id: int) -> HttpResponse:
    role, me = get_object_or_404(unit.roles, pk=role_id), request.viewer.person
    form = forms.Form(posted(request), initial=vars(role))
    form.fields["covered_by"] = forms.MultipleChoiceField(
        label=f"Other roles that may cover {role.name} shifts",
        choices=[(other.name, other.name) for other in unit.roles.exclude(pk=role.pk)],
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    form.fields["requires"] = qualifications_field(
        unit, f"To take any shift, every {role.name} must hold"
    )
    form.fields[
        "requires"
    ].help_text = "Qualifications are added on each person's page, under Staff."
    if form.is_valid() and submit(
        request, lambda: configuring.set_role_rules(by=me, role=role, **form.cleaned_data), "Saved."
    ):
        return redirect("rules", unit.pk)
    page = {"unit": unit, "form": form, "title": f"The {role.name} role", "button": "Save"}
    return render(request, "manage/form.html", page)


@for_unit(Access.SCHEDULER)
def needs(request: SignedIn, unit: Unit) -> HttpResponse:
    me = request.viewer.person
    current = {json.dumps(stored, sort_keys=True): Need.of(stored) for stored in unit.needs}
    if "remove" in request.POST:
        if need := current.get(request.POST["remove"]):
            submit(
                request, lambda: configuring.remove_need(by=me, unit=unit, need=need), "Removed."
            )
        return redirect("needs", unit.pk)
    form = NeedForm(posted(request), unit)
    if form.is_valid() and submit(
        request, lambda: configuring.add_need(by=me, unit=unit, need=form.need()), "Saved."
    ):
        return redirect("needs", unit.pk)
    listed = [(key, need, _days(need)) for key, need in current.items()]
    page = {"unit": unit, "form": form, "needs": sorted(listed, key=lambda one: one[1].start)}
    return render(request, "manage/needs.html", page)


def _days(need: Need) -> str:
    if need.weekdays == EVERY_DAY:
        return "every day"
    return ", ".join(calendar.day_abbr[day] for day in need.weekdays)


def _member_form(access: Access, action: Callable[..., object], done: str, **fields: Any) -> View:
    """One of the small forms on a person's page."""
    form_class = type("MemberForm", (forms.Form,), fields)

    @for_unit(access)
    @require_POST
    def view(request: SignedIn, unit: Unit, member_id: int) -> HttpResponse:
        member, form = get_object_or_404(unit.memberships, pk=member_id), form_class(request.POST)
        if form.is_valid():
            me = request.viewer.person
            submit(request, lambda: action(by=me, member=member, **form.cleaned_data), done)
        for name, errors in form.errors.items():
            messages.error(request, f"{form[name].label}: {' '.join(errors)}")
        return redirect("member", unit.pk, member.pk)

    return view


qualify = _member_form(
    Access.SCHEDULER,
    configuring.set_qualification,
    "Saved.",
    name=forms.CharField(),
    last_day=NearDayField(required=False),
)
unqualify = _member_form(
    Access.SCHEDULER, configuring.remove_qualification, "Removed.", name=forms.CharField()
)
overtime_plan = _member_form(
    Access.SCHEDULER,
    configuring.set_overtime_plan,
    "Saved.",
    on_8_80=forms.BooleanField(required=False),
)
leave = _member_form(
    Access.CHARGE,
    configuring.set_leave,
    "Saved.",
    first=NearDayField(label="First day"),
    last=NearDayField(label="Last day"),
    on_leave=forms.BooleanField(required=False),
)
deactivate = _member_form(
    Access.CHARGE, leaving.deactivate, "Their future shifts are now vacancies."
)
reinstate = _member_form(Access.CHARGE, leaving.reinstate, "They are back on the staff.")
