"""These pages set how a unit fills open shifts, and copy another unit's settings."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render

from claims.floating.send_home_list import GROUPS
from claims.planning.copy_unit import copy_unit
from claims.roster.unit_rules import set_filling, set_pool
from claims.rules.filling import LONGEST_WAIT_MINUTES, Filling, Group, Order
from claims.staff.models import Access, Person, Unit
from shiftswap.web.access import SignedIn, for_unit
from shiftswap.web.fields import posted
from shiftswap.web.submissions import submit

SEND_HOME_FIELDS = [f"goes_home_{place}" for place in range(len(Group))]
SECTIONS = {
    "Who is asked first": [
        "order",
        "wishes_first",
        "straight_time_first",
        "staff_first",
        "call_log",
    ],
    "Bidding": ["bid_minutes", "hold_minutes"],
    "Beyond the unit": ["invites_pool", "sisters", "widen_minutes"],
    "Incentives": ["incentives"],
    "Low census": ["low_census", *SEND_HOME_FIELDS],
}


def _checkbox(label: str, help_text: str = "") -> forms.BooleanField:
    return forms.BooleanField(label=label, required=False, help_text=help_text)


def _minutes_field(label: str, help_text: str, least: int = 0) -> forms.IntegerField:
    return forms.IntegerField(
        label=label, min_value=least, max_value=LONGEST_WAIT_MINUTES, help_text=help_text
    )


class FillingForm(forms.Form):
    order = forms.ChoiceField(
        widget=forms.RadioSelect,
        choices=[
            (Order.COST.value, "Cost: no approval needed, then least overtime"),
            (Order.SENIORITY.value, "Seniority: earliest hire date"),
            (Order.ROTATION.value, "Rotation: longest since an extra shift"),
        ],
        help_text="It decides offers, call lists and bids alike.",
    )
    wishes_first = _checkbox("Those who want the day come first")
    straight_time_first = _checkbox("Straight time comes before overtime")
    staff_first = _checkbox("Staff come before per diem, pool and agency")
    call_log = _checkbox(
        "Log calls, and ask for a reason to go out of order",
        "Always on with seniority, rotation or bidding.",
    )
    bid_minutes = _minutes_field(
        "Minutes that a vacancy is open for bids", "0 is first come. Urgent ones always are."
    )
    hold_minutes = _minutes_field(
        "Minutes that it is held for the next hand", "If the winner undoes, or is denied.", least=5
    )
    invites_pool = _checkbox("Offer vacancies to the hospital's pool and per diem nurses")
    widen_minutes = _minutes_field("Minutes before they are offered it", "0 is at once.")
    incentives = _checkbox("A charge nurse can put an incentive on a vacancy")
    low_census = _checkbox("List whom to send home when there are too many")

    def __init__(self, data: Any, unit: Unit, scheduled_units: list[Unit]) -> None:
        filling = Filling.of(unit.filling)
        initial = vars(filling) | dict(
            zip(SEND_HOME_FIELDS, map(str, filling.send_home_order), strict=True)
        )
        super().__init__(data, initial=initial | {"invites_pool": unit.invites_pool})
        choosable = [*unit.sisters, *(other.pk for other in scheduled_units if other != unit)]
        if choosable:
            self.fields["sisters"] = forms.ModelMultipleChoiceField(
                Unit.objects.filter(pk__in=choosable),
                label="And to the nurses of these units",
                initial=unit.sisters,
                required=False,
                widget=forms.CheckboxSelectMultiple,
            )
        for place, name in enumerate(SEND_HOME_FIELDS):
            self.fields[name] = forms.ChoiceField(
                label="Then" if place else "First to go home",
                choices=[(group.value, words) for group, words in GROUPS.items()],
            )

    @property
    def sections(self) -> list[tuple[str, list[forms.BoundField]]]:
        return [
            (title, [self[name] for name in names if name in self.fields])
            for title, names in SECTIONS.items()
        ]

    def save(self, by: Person, unit: Unit) -> None:
        typed = dict(self.cleaned_data)
        invites_pool, sisters = typed.pop("invites_pool"), list(typed.pop("sisters", ()))
        set_pool(by=by, unit=unit, invites_pool=invites_pool, sisters=sisters)
        send_home_order = [typed.pop(name) for name in SEND_HOME_FIELDS]
        set_filling(by=by, unit=unit, settings=typed | {"send_home_order": send_home_order})


@for_unit(Access.SCHEDULER)
def filling(request: SignedIn, unit: Unit) -> HttpResponse:
    viewer = request.viewer
    form = FillingForm(posted(request), unit, viewer.units(Access.SCHEDULER))
    if form.is_valid() and submit(
        request, lambda: form.save(viewer.person, unit), "Saved.", form=form
    ):
        return redirect("filling", unit.pk)
    undated = unit.memberships.current().filter(person__hired_on=None).count()
    uses_hire_dates = Filling.of(unit.filling).order != Order.COST
    page = {"unit": unit, "form": form, "undated": undated if uses_hire_dates else 0}
    return render(request, "manage/filling.html", page)


def source_unit_field(units: list[Unit], **options: Any) -> forms.Field:
    """Return a field for choosing the unit to copy settings from."""
    return forms.ModelChoiceField(
        Unit.objects.filter(pk__in=[unit.pk for unit in units]), **options
    )


@for_unit(Access.SCHEDULER)
def copy_from_unit(request: SignedIn, unit: Unit) -> HttpResponse:
    form, scheduler = forms.Form(posted(request)), request.viewer.person
    others = [other for other in request.viewer.units(Access.SCHEDULER) if other != unit]
    form.fields["like"] = source_unit_field(others, label="Copy from", empty_label=None)
    if form.is_valid() and submit(
        request,
        lambda: copy_unit(by=scheduler, unit=unit, **form.cleaned_data),
        "Copied.",
        form=form,
    ):
        return redirect("manage", unit.pk)
    page = {
        "form": form,
        "unit": unit,
        "title": "Set it up like another unit",
        "lead": f"That unit's rules, needs and ways of filling replace those of {unit.name}, and "
        "its roles and roster codes are added. Staff and shifts stay as they are.",
        "button": "Replace and copy",
    }
    return render(request, "manage/form.html", page)
