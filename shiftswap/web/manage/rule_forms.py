"""These forms present a unit's rules and staffing needs in a scheduler's terms."""

import calendar
from datetime import datetime
from typing import Any

from django import forms

from claims.rules.needs import EVERY_DAY, MOST_NEEDED, Need
from claims.rules.policy import Policy
from claims.staff.models import Unit
from claims.staff.qualifications import qualifications_of
from shiftswap.web.fields import ClockField
from shiftswap.web.shift_fields import NearDayField

STRICTNESS = [
    ("fine", "Allow it"),
    ("notice", "Allow it, and show a notice"),
    ("review", "Ask the charge nurse"),
]


def _strictness_field(label: str = "When a swap does that") -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=STRICTNESS)


def _hours_field(label: str, maximum: int, help_text: str = "") -> forms.FloatField:
    return forms.FloatField(
        label=label, min_value=0, max_value=maximum, step_size=0.25, help_text=help_text
    )


class RulesForm(forms.Form):
    rest_hours = _hours_field("Flag less rest than this, in hours", 48)
    rest = _strictness_field()
    least_rest_hours = _hours_field("Never allow less than", 48)

    stretch_hours = _hours_field(
        "Flag more hours straight than", 72, "Shifts that touch count as one."
    )
    stretch = _strictness_field()
    most_stretch_hours = _hours_field("Never allow more than", 72)

    week_hours = _hours_field("Flag more hours in any 7 days than", 168)
    week = _strictness_field()

    run_days = forms.IntegerField(label="Flag this many days in a row", min_value=2, max_value=14)
    long_run_days = forms.IntegerField(label="Or this many long days", min_value=2, max_value=14)
    long_shift_hours = _hours_field("A long day has at least this many hours", 24)
    run = _strictness_field()

    overtime = _strictness_field("When a swap adds overtime")
    overtime_after_hours = _hours_field("Overtime starts after this many hours a week", 168)
    week_day = NearDayField(
        label="A date on which a workweek starts",
        help_text="If anyone is on 8/80, choose one that also starts a pay period.",
    )
    week_time = ClockField(label="At")
    split_nights = forms.BooleanField(
        label="Split a night between two weeks, instead of counting it where it starts",
        required=False,
    )
    unpaid_break_minutes = forms.IntegerField(
        label="Unpaid break, in minutes", min_value=0, max_value=120
    )
    break_after_hours = _hours_field("In shifts of at least this many hours", 24)

    leave = _strictness_field("When someone claims a shift on their own leave day")
    role_cover = _strictness_field("When one role covers for another")
    short_notice_hours = _hours_field("Short notice is fewer hours ahead than", 168)
    short_notice = _strictness_field("When a claim is at short notice")
    review_all = forms.BooleanField(label="Ask the charge nurse about every swap", required=False)

    # Each section is given by its first and last field.
    SECTIONS = {
        "Rest between shifts": ("rest_hours", "least_rest_hours"),
        "Hours straight": ("stretch_hours", "most_stretch_hours"),
        "Hours in 7 days": ("week_hours", "week"),
        "Days in a row": ("run_days", "run"),
        "Overtime": ("overtime", "break_after_hours"),
        "Other swaps to look at": ("leave", "review_all"),
    }

    def __init__(self, data: Any, unit: Unit) -> None:
        policy = Policy.of(unit.rules)
        origin = datetime.fromisoformat(policy.workweek_starts)
        figures = {
            name: f"{value:g}" if isinstance(value, float) else value
            for name, value in policy.settings().items()
        }
        super().__init__(
            data, initial=figures | {"week_day": origin.date(), "week_time": origin.time()}
        )

    def sections(self) -> list[tuple[str, list[forms.BoundField]]]:
        names = list(self.fields)
        return [
            (title, [self[name] for name in names[names.index(first) : names.index(last) + 1]])
            for title, (first, last) in self.SECTIONS.items()
        ]

    def settings(self) -> dict[str, Any]:
        typed = dict(self.cleaned_data)
        origin = datetime.combine(typed.pop("week_day"), typed.pop("week_time"))
        return typed | {"workweek_starts": origin.isoformat(timespec="minutes")}


class NeedForm(forms.Form):
    count = forms.IntegerField(label="How many", min_value=1, max_value=MOST_NEEDED)
    start = ClockField(label="From")
    end = ClockField(label="Until")
    weekdays = forms.TypedMultipleChoiceField(
        label="Starting on",
        choices=list(enumerate(calendar.day_abbr)),
        coerce=int,
        initial=EVERY_DAY,
        widget=forms.CheckboxSelectMultiple,
    )

    def __init__(self, data: Any, unit: Unit) -> None:
        super().__init__(data)
        self.fields["who"] = forms.ChoiceField(
            label="Who",
            choices=[(f"role:{role.name}", role.name) for role in unit.roles.all()]
            + [(f"qualification:{name}", f"Holding {name}") for name in qualifications_of(unit)],
        )
        self.order_fields(["who"])

    def need(self) -> Need:
        typed = dict(self.cleaned_data)
        kind, _, name = typed.pop("who").partition(":")
        return Need(**{**typed, kind: name, "weekdays": tuple(sorted(set(typed["weekdays"])))})
