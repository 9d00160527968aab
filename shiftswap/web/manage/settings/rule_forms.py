"""These forms present a unit's rules and staffing needs in a scheduler's terms."""

import calendar
from datetime import datetime
from typing import Any

from django import forms

from claims.rules.needs import EVERY_DAY, MOST_NEEDED, Need
from claims.rules.policy import Policy
from claims.staff.models import Unit
from claims.staff.qualifications import qualifications_of
from shiftswap.web.fields import ClockField, GroupedForm, ToggleMany, Toggles
from shiftswap.web.shift_fields import NearDayField, TimesForm

SPLIT_NIGHTS = "Split a night shift between two workweeks"
IF_NOT_SPLIT = "Otherwise, the whole shift counts in the week that it starts."
STRICTNESS = [("fine", "Allow"), ("notice", "Warn"), ("review", "Need approval")]


def _strictness_field(label: str) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=STRICTNESS, widget=Toggles)


def _hours_field(label: str, maximum: int, help_text: str = "") -> forms.FloatField:
    return forms.FloatField(
        label=label, min_value=0, max_value=maximum, step_size=0.25, help_text=help_text
    )


class RulesForm(GroupedForm):
    review_all = forms.BooleanField(label="Every swap needs approval", required=False)

    rest_hours = _hours_field("Minimum hours of rest", 48)
    rest = _strictness_field("If a swap leaves less rest")
    least_rest_hours = _hours_field("Never allow fewer hours than", 48)

    stretch_hours = _hours_field(
        "Maximum hours straight", 72, "Back-to-back shifts count together."
    )
    stretch = _strictness_field("If a swap goes over")
    most_stretch_hours = _hours_field("Never allow more hours than", 72)

    week_hours = _hours_field("Maximum hours in any 7 days", 168)
    week = _strictness_field("If a swap goes over")

    run_days = forms.IntegerField(label="Too many days in a row", min_value=2, max_value=14)
    long_run_days = forms.IntegerField(
        label="Too many long days in a row", min_value=2, max_value=14
    )
    run = _strictness_field("If a swap reaches either number")
    long_shift_hours = _hours_field("Hours that make a long day", 24)

    overtime = _strictness_field("If a swap adds overtime")
    overtime_after_hours = _hours_field("Weekly overtime starts after (hours)", 168)
    daily_overtime_after_hours = forms.FloatField(
        label="Daily overtime starts after (hours)",
        min_value=0,
        max_value=24,
        step_size=0.25,
        required=False,
        help_text="Leave this empty if you have no daily overtime. In California it is 8, or "
        "often 12 in hospitals.",
    )
    unpaid_break_minutes = forms.IntegerField(
        label="Unpaid break (minutes)", min_value=0, max_value=120
    )
    break_after_hours = _hours_field("Shortest shift that gets the break (hours)", 24)
    week_day = NearDayField(
        label="First day of any workweek",
        help_text="If anyone is on 8/80 overtime, choose the first day of a pay period.",
    )
    week_time = ClockField(label="Time that the workweek starts")
    split_nights = forms.BooleanField(label=SPLIT_NIGHTS, required=False, help_text=IF_NOT_SPLIT)

    leave = _strictness_field("If someone claims a shift during their own time off")
    commitment = _strictness_field("If a swap breaks a weekend or holiday minimum")
    role_cover = _strictness_field("If one role covers for another")
    short_notice = _strictness_field("If a claim is on short notice")
    short_notice_hours = _hours_field("Short notice means less than (hours)", 168)

    GROUPS = {
        "": ["review_all"],
        "Overtime": [
            *("overtime", "overtime_after_hours", "daily_overtime_after_hours"),
            *("unpaid_break_minutes", "break_after_hours", "week_day", "week_time", "split_nights"),
        ],
        "Rest between shifts": ["rest_hours", "rest", "least_rest_hours"],
        "Hours straight": ["stretch_hours", "stretch", "most_stretch_hours"],
        "Hours in 7 days": ["week_hours", "week"],
        "Days in a row": ["run_days", "long_run_days", "run", "long_shift_hours"],
        "Other swaps": ["leave", "commitment", "role_cover", "short_notice", "short_notice_hours"],
    }
    RARE = {
        *("break_after_hours", "week_day", "week_time", "split_nights", "long_shift_hours"),
        "short_notice_hours",
    }

    def __init__(self, data: Any, unit: Unit) -> None:
        policy = Policy.of(unit.rules)
        origin = policy.workweek_origin
        figures = {
            name: f"{value:g}" if isinstance(value, float) else value
            for name, value in policy.settings().items()
        }
        figures |= {"week_day": origin.date(), "week_time": origin.time()}
        if not policy.daily_overtime_after_hours:
            figures["daily_overtime_after_hours"] = None
        super().__init__(data, initial=figures, auto_id="rules-%s")
        if not unit.has_signups_until:
            del self.fields["commitment"]
        else:  # The form may have been opened before the unit's first sign-up.
            self.fields["commitment"].required = False

    def clean_daily_overtime_after_hours(self) -> float:
        return self.cleaned_data["daily_overtime_after_hours"] or 0

    def settings(self) -> dict[str, Any]:
        typed = {name: value for name, value in self.cleaned_data.items() if value != ""}
        origin = datetime.combine(typed.pop("week_day"), typed.pop("week_time"))
        return typed | {"workweek_starts": origin.isoformat(timespec="minutes")}


class NeedForm(TimesForm):
    count = forms.IntegerField(label="How many", min_value=1, max_value=MOST_NEEDED)
    weekdays = forms.TypedMultipleChoiceField(
        label="Days",
        choices=list(enumerate(calendar.day_abbr)),
        coerce=int,
        initial=EVERY_DAY,
        widget=ToggleMany,
    )

    def __init__(self, data: Any, unit: Unit) -> None:
        super().__init__(data, auto_id="need-%s")
        self.fields["who"] = forms.ChoiceField(
            label="Role or qualification",
            widget=Toggles,
            choices=[(f"role:{role.name}", role.name) for role in unit.roles.all()]
            + [(f"qualification:{name}", f"Has {name}") for name in qualifications_of(unit)],
        )
        self.order_fields(["who", "count"])
        self.offer_usual_shifts(unit)

    def need(self) -> Need:
        typed = dict(self.cleaned_data)
        kind, _, name = typed.pop("who").partition(":")
        return Need(**{**typed, kind: name, "weekdays": tuple(sorted(set(typed["weekdays"])))})
