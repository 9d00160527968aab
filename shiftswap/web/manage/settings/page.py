"""The Settings page has a section for each group of a unit's settings.

Each section has its own address, which opens that section and receives its form.
"""

import calendar
import json
from collections.abc import Callable

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from claims.roster.unit_rules import add_need, remove_need, set_role_rules, set_rules
from claims.rules.filling import Filling, Order
from claims.rules.needs import EVERY_DAY, Need
from claims.staff.models import Access, Unit
from claims.time_off.actions import set_days_off_requests
from shiftswap.web.access import SignedIn, for_unit
from shiftswap.web.fields import ToggleMany, posted, warn_if_phone_looks_invalid
from shiftswap.web.manage.settings.filling_form import FillingForm
from shiftswap.web.manage.settings.rule_forms import NeedForm, RulesForm
from shiftswap.web.manage.settings.unit_forms import HolidaysForm, TimeOffForm, UnitForm
from shiftswap.web.shift_fields import qualifications_field
from shiftswap.web.submissions import submit


@for_unit(Access.SCHEDULER)
def needs(request: SignedIn, unit: Unit) -> HttpResponse:
    scheduler = request.viewer.person
    if "remove" in request.POST:
        if need := _needs_by_key(unit).get(request.POST["remove"]):
            submit(request, lambda: remove_need(by=scheduler, unit=unit, need=need), "Removed.")
        return redirect("needs", unit.pk)
    form = NeedForm(posted(request), unit)
    return _section(
        request, "needs", form, lambda: add_need(by=scheduler, unit=unit, need=form.need())
    )


@for_unit(Access.SCHEDULER)
def rules(request: SignedIn, unit: Unit) -> HttpResponse:
    form, scheduler = RulesForm(posted(request), unit), request.viewer.person
    return _section(
        request, "rules", form, lambda: set_rules(by=scheduler, unit=unit, settings=form.settings())
    )


@for_unit(Access.SCHEDULER)
def filling(request: SignedIn, unit: Unit) -> HttpResponse:
    form = FillingForm(posted(request), unit, request.viewer.units(Access.SCHEDULER))
    return _section(request, "filling", form, lambda: form.save(request.viewer.person, unit))


@for_unit(Access.SCHEDULER)
def time_off(request: SignedIn, unit: Unit) -> HttpResponse:
    form, scheduler = TimeOffForm(posted(request), unit), request.viewer.person

    def save() -> None:
        set_days_off_requests(by=scheduler, unit=unit, **form.cleaned_data)

    return _section(request, "time_off", form, save)


@for_unit(Access.SCHEDULER)
def holidays(request: SignedIn, unit: Unit) -> HttpResponse:
    form = HolidaysForm(posted(request), unit)
    return _section(request, "holidays", form, lambda: form.save(request.viewer.person, unit))


@for_unit(Access.SCHEDULER)
def unit_settings(request: SignedIn, unit: Unit) -> HttpResponse:
    """Show every section closed, or save the section about the unit itself."""
    form = UnitForm(posted(request), unit)

    def save() -> None:
        form.save(request.viewer.person, unit)
        warn_if_phone_looks_invalid(request, form.cleaned_data["desk_phone"])

    is_open = form.is_bound or "unit" in request.GET
    return _section(request, "unit" if is_open else "", form, save)


def _section(
    request: SignedIn, name: str, form: forms.Form, save: Callable[[], object]
) -> HttpResponse:
    """Save one section's form, or else show the page with that section open."""
    if form.is_valid() and submit(request, save, "Saved.", form=form):
        return redirect(request.path + "?unit" * (name == "unit"))
    unit = request.unit
    all_forms = {
        "needs": NeedForm(None, unit),
        "rules": RulesForm(None, unit),
        "filling": FillingForm(None, unit, request.viewer.units(Access.SCHEDULER)),
        "time_off": TimeOffForm(None, unit),
        "holidays": HolidaysForm(None, unit),
        "unit": UnitForm(None, unit),
    }
    filling = Filling.of(unit.filling)
    undated = unit.memberships.current().filter(person__hired_on=None)
    listed = [(key, need, _describe_weekdays(need)) for key, need in _needs_by_key(unit).items()]
    page = {
        "unit": unit,
        "opened": name,
        "forms": all_forms | {name: form},
        "needs": sorted(listed, key=lambda row: row[1].start),
        "undated": 0 if filling.order == Order.COST else undated.count(),
    }
    return render(request, "settings/page.html", page)


@for_unit(Access.SCHEDULER)
def role_rules(request: SignedIn, unit: Unit, role_id: int) -> HttpResponse:
    role, scheduler = get_object_or_404(unit.roles, pk=role_id), request.viewer.person
    form = forms.Form(posted(request), initial=vars(role))
    form.fields["covered_by"] = forms.MultipleChoiceField(
        label=f"Other roles that can cover {role.name} shifts",
        choices=[(other.name, other.name) for other in unit.roles.exclude(pk=role.pk)],
        required=False,
        widget=ToggleMany,
    )
    form.fields["requires"] = qualifications_field(
        unit,
        f"Qualifications that every {role.name} needs to take a shift",
        help_text="Qualifications are added on each person's page, under Staff.",
    )
    if form.is_valid() and submit(
        request, lambda: set_role_rules(by=scheduler, role=role, **form.cleaned_data), "Saved."
    ):
        return redirect("rules", unit.pk)
    page = {"unit": unit, "form": form, "title": f"The {role.name} role", "button": "Save"}
    return render(request, "settings/role.html", page)


def _needs_by_key(unit: Unit) -> dict[str, Need]:
    return {json.dumps(stored, sort_keys=True): Need.of(stored) for stored in unit.needs}


def _describe_weekdays(need: Need) -> str:
    if need.weekdays == EVERY_DAY:
        return "every day"
    return ", ".join(calendar.day_abbr[day] for day in need.weekdays)
