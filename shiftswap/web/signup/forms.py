"""These forms open a sign-up, change when it closes, and move people between its groups."""

from datetime import datetime, timedelta
from typing import Any

from django import forms

from claims.planning.grid.sketch import DAY
from claims.roster.models import SignUp
from claims.rules.commitments import Minimum
from claims.signup.groups import MOST_GROUPS, group_name
from claims.signup.participants import participants_in
from claims.signup.periods import MOST_WEEKS, USUAL_TURN, next_dates, usual_closing, usual_minimums
from claims.staff.models import Unit
from shiftswap.web.fields import ClockField, GroupedForm, Toggles
from shiftswap.web.shift_fields import NearDayField

MINIMUM_FIELDS = {minimum.name.lower(): minimum for minimum in Minimum}


class ClosingForm(forms.Form):
    closes_on = NearDayField(label="Sign-up closes on")
    closes_at = ClockField(label="At")

    def __init__(self, data: Any, unit: Unit, closes_at: datetime, **initial: object) -> None:
        self.unit, local = unit, unit.clock.local(closes_at)
        super().__init__(
            data, initial={"closes_on": local.date(), "closes_at": local.time(), **initial}
        )

    def closing(self) -> datetime:
        return self.unit.clock.instant(
            self.cleaned_data["closes_on"], self.cleaned_data["closes_at"]
        )


def _minimum_field(label: str, help_text: str = "") -> forms.IntegerField:
    return forms.IntegerField(
        label=label, min_value=0, max_value=2 * MOST_WEEKS, required=False, help_text=help_text
    )


class OpenForm(ClosingForm, GroupedForm):
    first = NearDayField(label="First day")
    last = NearDayField(label="Last day")
    group_count = forms.TypedChoiceField(
        label="Groups that take turns",
        choices=[(1, "None"), *((count, str(count)) for count in range(2, MOST_GROUPS + 1))],
        coerce=int,
        widget=Toggles,
        help_text="We split each role and shift evenly, and rotate who goes first.",
    )
    turn_hours = forms.IntegerField(
        label="Hours in each turn",
        min_value=1,
        max_value=14 * 24,
        help_text="Nobody can pick beyond their FTE until the last turn ends.",
    )
    weekend = _minimum_field("Weekend shifts")
    monday_or_friday = _minimum_field("Monday or Friday shifts")
    holiday = _minimum_field("Holiday shifts", "This applies only if the period has a holiday.")

    GROUPS = {
        "": ["first", "last", "closes_on", "closes_at"],
        "Turns": ["group_count", "turn_hours"],
        "Each person's minimum in this period": list(MINIMUM_FIELDS),
    }

    def __init__(self, data: Any, unit: Unit, now: datetime) -> None:
        (first, last), previous = next_dates(unit, now), unit.signups.order_by("pk").last()
        minimums = usual_minimums(unit, first, last)
        groups, turn = (previous.groups, previous.turn) if previous else (1, USUAL_TURN)
        super().__init__(
            data,
            unit,
            usual_closing(unit, first - DAY, now, groups * turn),
            first=first,
            last=last,
            group_count=groups,
            turn_hours=turn // timedelta(hours=1),
            **{name: minimums.get(minimum) for name, minimum in MINIMUM_FIELDS.items()},
        )

    def arguments(self) -> dict[str, Any]:
        typed = self.cleaned_data
        return {
            "first": typed["first"],
            "last": typed["last"],
            "groups": typed["group_count"],
            "closes_at": self.closing(),
            "turn": timedelta(hours=typed["turn_hours"]),
            "minimums": {
                minimum: typed[name] for name, minimum in MINIMUM_FIELDS.items() if typed[name]
            },
        }


class GroupsForm(forms.Form):
    def __init__(self, data: Any, signup: SignUp) -> None:
        super().__init__(data)
        choices = [(group, group_name(group)) for group in range(signup.groups)]
        for member in participants_in(signup):
            self.fields[str(member.person_id)] = forms.TypedChoiceField(
                label=f"{member.person.name}, {f'{member.role} {member.usual_shift}'.strip()}",
                choices=choices,
                coerce=int,
                empty_value=None,
                initial=signup.group_at(signup.turn_of(member.signup_group)),
                required=False,
                widget=Toggles,
            )

    def groups(self) -> dict[int, int]:
        return {int(name): group for name, group in self.cleaned_data.items() if group is not None}
