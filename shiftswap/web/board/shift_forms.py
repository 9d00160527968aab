"""A charge nurse fills in these forms to change a shift."""

from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.html import escape

from claims.records.call_list import verdicts_on
from claims.roster.models import Shift
from claims.roster.parts import remaining_or_all
from claims.rules.verdict import Verdict
from claims.staff.formats.local_time import Span
from claims.staff.formats.money import show_amount, show_incentive
from claims.staff.formats.names import PERSON_NAME_LENGTH
from claims.staff.models import Person
from claims.staff.namesakes import on_staff_as
from claims.swaps.filling.audience import colleagues
from claims.swaps.filling.incentives import ShiftIncentives
from claims.swaps.models import Portion, total
from claims.swaps.texts import describe
from shiftswap.web.fields import hidden_field
from shiftswap.web.namesakes import ask_about_namesakes
from shiftswap.web.shift_fields import (
    CHOOSE,
    HoursForm,
    PartField,
    parse_span,
    reason_field,
)


class ChangeForm(forms.Form):
    reason = reason_field()
    seen = hidden_field()

    def offer_to_correct(self, shift: Shift, help_text: str) -> None:
        if timezone.now() > shift.starts_at:
            self.fields["corrects"] = forms.BooleanField(
                label="This corrects the record",
                help_text=help_text,
                required=timezone.now() >= shift.ends_at,
            )


class _PersonField(forms.ModelChoiceField):  # type: ignore[type-arg]
    """This field shows whom the rules would flag, before the charge nurse chooses anyone."""

    def __init__(self, people: QuerySet[Person], verdicts: dict[int, Verdict], chosen: str) -> None:
        self.verdicts = verdicts
        flags_by_id = {str(pk): verdict.flagged_for for pk, verdict in verdicts.items()}
        flags = " ".join(flags_by_id.get(chosen, ()))
        super().__init__(
            people,
            label="Assign to",
            required=False,
            empty_label=CHOOSE,
            help_text=escape(f"{flags} Give a reason below to assign them anyway.")
            if flags
            else "",
        )

    def label_from_instance(self, obj: Person) -> str:
        verdict = self.verdicts[obj.pk]
        if verdict.overlaps:
            return f"{obj.name} · already working"
        return f"{obj.name} · needs an override" if verdict.flagged_for else obj.name


class AssignForm(ChangeForm):
    float_name = forms.CharField(
        label="Or type the name of a float or agency nurse",
        max_length=PERSON_NAME_LENGTH,
        required=False,
    )

    def __init__(self, data: Any, shift: Shift, initial: dict[str, str]) -> None:
        super().__init__(data, initial=initial)
        part = PartField(
            shift, from_now=True, also=parse_span(initial["part"]), label="Which hours"
        )
        hours, now = part.parts.get(initial["part"], Span.of(shift)), timezone.now()
        verdicts = verdicts_on(shift, remaining_or_all(hours, now))
        verdicts |= _guests_offered(shift)
        # The list is of those who were judged, since the staff can change before it is rendered.
        others = Person.objects.filter(pk__in=verdicts.keys() - {shift.holder_id}).order_by("name")
        self.fields["to"] = _PersonField(others, verdicts, chosen="" if data else initial["to"])
        self.fields["part"] = part
        _show_incentive_shares(part, shift)
        self.offer_to_correct(
            shift, "Check this to reassign the hours that have already passed, too."
        )
        self.order_fields(["to", "float_name", "part"])
        typed_name = data.get("float_name", "") if data and not data.get("to") else ""
        if typed_name and not on_staff_as(shift.unit, typed_name):
            ask_about_namesakes(self, shift.unit, typed_name)

    def clean(self) -> dict[str, Any]:
        typed = self.cleaned_data
        person, name = typed.get("to"), typed.pop("float_name", "")
        if bool(person) == bool(name):
            raise forms.ValidationError("Either choose someone from the list or type a name.")
        return typed | {"to": person or name}


def _show_incentive_shares(field: PartField, shift: Shift) -> None:
    """Add to each choice of hours the share of the incentive that comes with it."""
    now = timezone.now()
    is_over = now >= shift.ends_at
    incentives = ShiftIncentives(shift, now, corrects=is_over)
    region = shift.unit.phone_region

    def share(value: str) -> Portion:
        hours = field.parts.get(value, Span.of(shift))
        hours = remaining_or_all(hours, now)
        return total(incentives.portions_for(hours), hours)

    def with_shares(choices: Any) -> list[tuple[str, Any]]:
        return [
            (value, f"{label} · {show_amount(share(value).amount, region)}")
            if isinstance(label, str)
            else (value, with_shares(label))
            for value, label in choices
        ]

    *_, label, amount = share("")
    if whole := show_incentive(label, amount, region):
        field.choices = with_shares(field.choices)
        source = (
            f" It moves from {shift.holder.name} to whoever gets the hours." if shift.holder else ""
        )
        field.help_text = escape(
            f"{whole} is for the whole shift. Part of the shift earns part of the amount.{source}"
        )


def _guests_offered(shift: Shift) -> dict[int, Verdict]:
    now = timezone.now()
    widened = shift.postings.claimable(now).filter(widens_at__lte=now).first()
    everyone = colleagues(widened, shift.unit, now) if widened else []
    return {
        colleague.person.pk: colleague.verdict
        for colleague in everyone
        if colleague.member.is_guest
    }


class RetimeForm(ChangeForm, HoursForm):
    pass


class TradeForm(ChangeForm):
    def __init__(self, data: Any, shift: Shift, others: QuerySet[Shift]) -> None:
        super().__init__(data, initial={"seen": shift.state})
        # Each choice carries the state that the user saw, as `seen` does for the shift itself.
        in_order = others.select_related("holder").order_by("starts_at")
        by_value = {
            f"{shift_option.pk}:{shift_option.state}": shift_option for shift_option in in_order
        }
        groups: dict[str, list[tuple[str, str]]] = {}
        for value, other in by_value.items():
            name = str(other.holder)
            groups.setdefault(name, []).append((value, f"{name}: {describe(shift.unit, other)}"))
        self.fields["other"] = forms.TypedChoiceField(
            label="Trade it for",
            choices=[("", CHOOSE), *sorted(groups.items())],
            coerce=by_value.__getitem__,
            error_messages={"invalid_choice": "That shift has just changed. Choose again."},
        )
        self.order_fields(["other"])
