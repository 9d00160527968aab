from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render

from claims.staff.models import Access, Unit
from claims.staff.phones import show_phone
from claims.staff.units import change_unit
from shiftswap.web.access import SignedIn, for_unit
from shiftswap.web.fields import ClockField, PhoneField, posted, warn_if_unreal
from shiftswap.web.manage.setup import NewUnitForm
from shiftswap.web.submissions import submit


class UnitForm(NewUnitForm):
    clock_24h = forms.BooleanField(label="Show times as 19:00, not 7p", required=False)
    handover_minutes = forms.IntegerField(
        label="Handover, in minutes",
        min_value=0,
        max_value=120,
        help_text="One person's shifts may overlap by this much. Applies to shifts added from now.",
    )
    summary_time = ClockField(label="Time of the daily summary")

    def __init__(self, data: Any, unit: Unit) -> None:
        initial = vars(unit) | {"desk_phone": show_phone(unit.desk_phone, unit.phone_region)}
        super().__init__(data, initial=initial)
        self.fields["desk_phone"] = PhoneField.optional(
            unit.phone_region,
            label="Desk mobile",
            help_text="If you give one, it gets a daily text of who is on and what is uncovered.",
        )


@for_unit(Access.SCHEDULER)
def unit_settings(request: SignedIn, unit: Unit) -> HttpResponse:
    form = UnitForm(posted(request), unit)
    me = request.viewer.person
    if form.is_valid() and submit(
        request,
        lambda: change_unit(by=me, unit=unit, settings=form.cleaned_data),
        "Saved.",
        form=form,
    ):
        warn_if_unreal(request, form.cleaned_data["desk_phone"])
        return redirect("manage", unit.pk)
    page = {"form": form, "unit": unit, "title": "Unit settings", "button": "Save"}
    return render(request, "manage/form.html", page)
