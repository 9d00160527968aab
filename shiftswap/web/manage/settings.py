"""This page edits a unit's settings, including its time zone."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from claims.staff.formats.local_time import Span, local_clock_for
from claims.staff.formats.phones import show_phone
from claims.staff.models import Access, Person, Unit
from claims.staff.units import change_unit, time_zones
from claims.swaps.time_zones import correct_time_zone
from shiftswap.web.access import SignedIn, for_unit
from shiftswap.web.fields import ClockField, PhoneField, posted, warn_if_phone_looks_invalid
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
        zone = data.get("timezone") if data else None
        if zone in time_zones() and zone != unit.timezone:
            self._add_time_zone_question(unit, zone)

    def _add_time_zone_question(self, unit: Unit, zone: str) -> None:
        shifts = unit.shifts.standing().order_by("starts_at")
        upcoming = shifts.filter(starts_at__gt=timezone.now())
        if shift := upcoming.first() or shifts.last() or unit.draft_shifts.first():
            hours, new_clock = Span.of(shift), local_clock_for(zone, unit.clock_24h)
            self.fields["keep"] = forms.ChoiceField(
                label=f"The roster has a shift on {unit.clock.dated_span(*hours)}. In {zone}:",
                choices=[
                    ("clock", "Keep the clock times. The zone was wrong."),
                    (
                        "moment",
                        f"Keep the moments, so that it reads {new_clock.dated_span(*hours)}.",
                    ),
                ],
                widget=forms.RadioSelect,
                error_messages={"required": "Choose what becomes of the shifts."},
            )
            self.order_fields(["keep"])

    def save(self, by: Person, unit: Unit) -> None:
        settings = dict(self.cleaned_data)
        if settings.pop("keep", "") == "clock":
            correct_time_zone(by=by, unit=unit, zone=settings["timezone"])
        change_unit(by=by, unit=unit, settings=settings)


@for_unit(Access.SCHEDULER)
def unit_settings(request: SignedIn, unit: Unit) -> HttpResponse:
    form = UnitForm(posted(request), unit)
    scheduler = request.viewer.person
    if form.is_valid() and submit(request, lambda: form.save(scheduler, unit), "Saved.", form=form):
        warn_if_phone_looks_invalid(request, form.cleaned_data["desk_phone"])
        return redirect("manage", unit.pk)
    page = {"form": form, "unit": unit, "title": "Unit settings", "button": "Save"}
    return render(request, "manage/form.html", page)
