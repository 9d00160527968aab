"""This form sets how a unit fills open shifts."""

from typing import Any

from django import forms

from claims.floating.send_home_list import GROUPS
from claims.roster.unit_rules import set_filling, set_pool
from claims.rules.filling import LONGEST_WAIT_MINUTES, Filling, Group, Order
from claims.staff.models import Person, Unit
from shiftswap.web.fields import GroupedForm, ToggleMany

ORDINALS = ["first", "second", "third", "fourth", "fifth"]
SEND_HOME_FIELDS = [f"goes_home_{place}" for place in range(len(Group))]


def _checkbox(label: str, help_text: str = "") -> forms.BooleanField:
    return forms.BooleanField(label=label, required=False, help_text=help_text)


def _minutes_field(label: str, help_text: str, least: int = 0) -> forms.IntegerField:
    return forms.IntegerField(
        label=label, min_value=least, max_value=LONGEST_WAIT_MINUTES, help_text=help_text
    )


class FillingForm(GroupedForm):
    order = forms.ChoiceField(
        label="Ask in order of",
        widget=forms.RadioSelect,
        choices=[
            (Order.COST.value, "Cost: no approval needed, then least overtime"),
            (Order.SENIORITY.value, "Seniority: earliest hire date first"),
            (Order.ROTATION.value, "Rotation: longest since an extra shift first"),
        ],
        help_text="This order is used for texts, call lists and bids.",
    )
    wishes_first = _checkbox("Ask people who marked the day available first")
    straight_time_first = _checkbox("Ask people on straight time before those on overtime")
    staff_first = _checkbox("Ask staff before per diem, float pool and agency")
    call_log = _checkbox(
        "Log phone calls, and require a reason to skip someone",
        "This is always on with seniority, rotation or bidding.",
    )
    bid_minutes = _minutes_field(
        "Take bids on an open shift for (minutes)",
        "Enter 0 for first come, first served. Urgent shifts never wait for bids.",
    )
    hold_minutes = _minutes_field(
        "Time for the next bidder to answer (minutes)",
        "If the winner backs out or is denied, the shift is reserved for the next bidder.",
        least=5,
    )
    invites_pool = _checkbox("Offer open shifts to the hospital's float pool and per diem nurses")
    widen_minutes = _minutes_field(
        "Head start for your own staff (minutes)", "Enter 0 to ask everyone at the same time."
    )
    incentives = _checkbox("Let charge nurses add an incentive to an open shift")
    low_census = _checkbox("Help charge nurses choose who goes home for low census")

    GROUPS = {
        "Who is asked first": [
            *("order", "wishes_first", "straight_time_first", "staff_first", "call_log"),
        ],
        "Bidding": ["bid_minutes", "hold_minutes"],
        "Outside the unit": ["invites_pool", "sisters", "widen_minutes"],
        "Incentives": ["incentives"],
        "Low census": ["low_census", *SEND_HOME_FIELDS],
    }
    RARE = {
        *("wishes_first", "straight_time_first", "staff_first", "hold_minutes", "widen_minutes"),
        *SEND_HOME_FIELDS,
    }

    def __init__(self, data: Any, unit: Unit, scheduled_units: list[Unit]) -> None:
        filling = Filling.of(unit.filling)
        initial = vars(filling) | dict(
            zip(SEND_HOME_FIELDS, map(str, filling.send_home_order), strict=True)
        )
        super().__init__(
            data, initial=initial | {"invites_pool": unit.invites_pool}, auto_id="filling-%s"
        )
        choosable = [*unit.sisters, *(other.pk for other in scheduled_units if other != unit)]
        if choosable:
            self.fields["sisters"] = forms.ModelMultipleChoiceField(
                Unit.objects.filter(pk__in=choosable),
                label="Also offer them to these units",
                initial=unit.sisters,
                required=False,
                widget=ToggleMany,
            )
        for place, name in enumerate(SEND_HOME_FIELDS):
            self.fields[name] = forms.ChoiceField(
                label=f"Goes home {ORDINALS[place]}",
                choices=[(group.value, words) for group, words in GROUPS.items()],
            )

    def save(self, by: Person, unit: Unit) -> None:
        typed = dict(self.cleaned_data)
        invites_pool, sisters = typed.pop("invites_pool"), list(typed.pop("sisters", ()))
        set_pool(by=by, unit=unit, invites_pool=invites_pool, sisters=sisters)
        send_home_order = [typed.pop(name) for name in SEND_HOME_FIELDS]
        set_filling(by=by, unit=unit, settings=typed | {"send_home_order": send_home_order})
