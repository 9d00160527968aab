"""These pages edit a unit's rules, role requirements and staffing needs."""

import calendar
import json

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from claims.roster.unit_rules import add_need, remove_need, set_role_rules, set_rules
from claims.rules.needs import EVERY_DAY, Need
from claims.staff.models import Access, Unit
from shiftswap.web.access import SignedIn, for_unit
from shiftswap.web.fields import posted
from shiftswap.web.manage.rule_forms import NeedForm, RulesForm
from shiftswap.web.shift_fields import qualifications_field
from shiftswap.web.submissions import submit


@for_unit(Access.SCHEDULER)
def rules(request: SignedIn, unit: Unit) -> HttpResponse:
    form, scheduler = RulesForm(posted(request), unit), request.viewer.person
    if form.is_valid() and submit(
        request,
        lambda: set_rules(by=scheduler, unit=unit, settings=form.settings()),
        "Saved.",
        form=form,
    ):
        return redirect("rules", unit.pk)
    return render(request, "manage/rules.html", {"unit": unit, "form": form})


@for_unit(Access.SCHEDULER)
def role_rules(request: SignedIn, unit: Unit, role_id: int) -> HttpResponse:
    role, scheduler = get_object_or_404(unit.roles, pk=role_id), request.viewer.person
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
        request, lambda: set_role_rules(by=scheduler, role=role, **form.cleaned_data), "Saved."
    ):
        return redirect("rules", unit.pk)
    page = {"unit": unit, "form": form, "title": f"The {role.name} role", "button": "Save"}
    return render(request, "manage/form.html", page)


@for_unit(Access.SCHEDULER)
def needs(request: SignedIn, unit: Unit) -> HttpResponse:
    scheduler = request.viewer.person
    current = {json.dumps(stored, sort_keys=True): Need.of(stored) for stored in unit.needs}
    if "remove" in request.POST:
        if need := current.get(request.POST["remove"]):
            submit(request, lambda: remove_need(by=scheduler, unit=unit, need=need), "Removed.")
        return redirect("needs", unit.pk)
    form = NeedForm(posted(request), unit)
    if form.is_valid() and submit(
        request, lambda: add_need(by=scheduler, unit=unit, need=form.need()), "Saved."
    ):
        return redirect("needs", unit.pk)
    listed = [(key, need, _describe_weekdays(need)) for key, need in current.items()]
    page = {"unit": unit, "form": form, "needs": sorted(listed, key=lambda row: row[1].start)}
    return render(request, "manage/needs.html", page)


def _describe_weekdays(need: Need) -> str:
    if need.weekdays == EVERY_DAY:
        return "every day"
    return ", ".join(calendar.day_abbr[day] for day in need.weekdays)
