"""These forms edit a unit's own details, its holidays, and whether it takes time-off requests."""

from datetime import timedelta
from typing import Any

from django import forms
from django.utils import timezone

from claims.roster.holidays import HOLIDAY_NAME_LENGTH, set_holidays
from claims.rules.holidays import FEDERAL, OFFERED, holidays_between
from claims.staff.formats.local_time import Span, local_clock_for
from claims.staff.formats.names import UNIT_NAME_LENGTH
from claims.staff.formats.phones import show_phone
from claims.staff.models import Person, Unit
from claims.staff.units import change_unit, time_zones
from claims.swaps.time_zones import correct_time_zone
from shiftswap.web.fields import (
    ClockField,
    GroupedForm,
    PhoneField,
    ToggleMany,
)
from shiftswap.web.shift_fields import NearDayField

US_ZONES = {
    "America/New_York": "Eastern",
    "America/Chicago": "Central",
    "America/Denver": "Mountain",
    "America/Phoenix": "Arizona",
    "America/Los_Angeles": "Pacific",
    "America/Anchorage": "Alaska",
    "Pacific/Honolulu": "Hawaii",
}


def zone_choices() -> list[tuple[str, str]]:
    others = [(zone, zone.replace("_", " ")) for zone in time_zones() if zone not in US_ZONES]
    return [*((zone, f"US {name}") for zone, name in US_ZONES.items()), *others]


class NewUnitForm(GroupedForm):
    name = forms.CharField(
        label="Unit name",
        max_length=UNIT_NAME_LENGTH,
        help_text="Every text starts with this name, so keep it short, like 4 West.",
    )
    timezone = forms.ChoiceField(
        label="Time zone", choices=zone_choices, initial="America/New_York"
    )
    phone_region = forms.CharField(
        label="Country for phone numbers",
        initial="US",
        max_length=2,
        help_text="Two letters, such as US, CA or GB.",
    )

    def clean_phone_region(self) -> str:
        return str(self.cleaned_data["phone_region"]).upper()


class TimeOffForm(GroupedForm):
    is_on = forms.BooleanField(label="Let staff request time off", required=False)
    closes = NearDayField(
        label="Last day to send requests (optional)",
        required=False,
        help_text="Move this date later to open the next round of requests.",
    )

    GROUPS = {"": ["is_on", "closes"]}

    def __init__(self, data: Any, unit: Unit) -> None:
        initial = {"is_on": unit.takes_days_off, "closes": unit.days_off_close}
        super().__init__(data, initial=initial, auto_id="time-off-%s")


class HolidaysForm(GroupedForm):
    new_name = forms.CharField(
        label="Name of your own holiday", max_length=HOLIDAY_NAME_LENGTH, required=False
    )
    new_day = NearDayField(
        label="Date of your own holiday", required=False, help_text="It repeats every year."
    )

    GROUPS = {"": ["federal", "others", "new_name", "new_day"]}
    RARE = {"new_name", "new_day"}

    def __init__(self, data: Any, unit: Unit) -> None:
        super().__init__(data, auto_id="holidays-%s")
        known = dict.fromkeys(OFFERED, "") | unit.holidays
        today = unit.clock.date_of(timezone.now())

        def with_next_date(name: str) -> str:
            [day, *_] = holidays_between({name: known[name]}, today, today + timedelta(days=400))
            return f"{name}, {day:%b} {day.day}"

        others = [name for name in known if name not in FEDERAL]
        for key, label, names in (
            ("federal", "US federal holidays", FEDERAL),
            ("others", "Other days", others),
        ):
            self.fields[key] = forms.MultipleChoiceField(
                label=label,
                choices=[(name, with_next_date(name)) for name in names],
                initial=list(unit.holidays),
                required=False,
                widget=ToggleMany,
            )

    def save(self, by: Person, unit: Unit) -> None:
        typed = dict(self.cleaned_data)
        set_holidays(by=by, unit=unit, names=typed.pop("federal") + typed.pop("others"), **typed)


class UnitForm(NewUnitForm):
    clock_24h = forms.BooleanField(label="Use a 24-hour clock (19:00, not 7p)", required=False)
    handover_minutes = forms.IntegerField(
        label="Handoff (minutes)",
        min_value=0,
        max_value=120,
        help_text="One person's shifts can overlap by this much. It applies to new shifts only.",
    )
    requires_phone_call = forms.BooleanField(
        label="Require a phone call to call off",
        required=False,
        help_text="The “Can't come in” button dials the desk, and a text is not a call-off.",
    )
    summary_time = ClockField(label="Time of the daily summary")

    GROUPS = {
        "": [
            *("keep", "name", "timezone", "desk_phone", "requires_phone_call", "clock_24h"),
            *("summary_time", "handover_minutes", "phone_region"),
        ]
    }
    RARE = {"summary_time", "handover_minutes", "phone_region"}

    def __init__(self, data: Any, unit: Unit) -> None:
        initial = vars(unit) | {"desk_phone": show_phone(unit.desk_phone, unit.phone_region)}
        super().__init__(data, initial=initial)
        self.fields["desk_phone"] = PhoneField.optional(
            unit.phone_region,
            label="Desk phone (optional)",
            help_text="Staff are told to call it if nobody answers their call-off. We also text "
            "it a daily staffing summary.",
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
                label=f"A shift is scheduled for {unit.clock.dated_span(*hours)}. "
                f"What should it be in {zone}?",
                choices=[
                    ("clock", "Keep the same times, because the old time zone was wrong."),
                    (
                        "moment",
                        f"Convert the times, so that it becomes {new_clock.dated_span(*hours)}.",
                    ),
                ],
                widget=forms.RadioSelect,
                error_messages={"required": "Choose what happens to the existing shifts."},
            )

    def save(self, by: Person, unit: Unit) -> None:
        settings = dict(self.cleaned_data)
        if settings.pop("keep", "") == "clock":
            correct_time_zone(by=by, unit=unit, zone=settings["timezone"])
        change_unit(by=by, unit=unit, settings=settings)
