from contextlib import suppress
from datetime import date
from typing import Any

from django import forms
from django.db.models import QuerySet

from claims.roster.models import Shift
from claims.roster.parts import parts_of
from claims.sheets.dates import YEARS
from claims.staff.clockface import Hours, Span, hours
from claims.staff.models import Person, Unit
from claims.staff.names import REASON_LENGTH
from claims.staff.qualifications import qualifications_of
from claims.swaps.models import NOTE_LENGTH
from shiftswap.web.fields import ClockField, DayField

CHOOSE = "Choose…"


class NearDayField(DayField):
    def validate(self, value: date | None) -> None:
        super().validate(value)
        if value and value.year not in YEARS:
            raise forms.ValidationError("Check the year.")


class HoursForm(forms.Form):
    day = NearDayField(label="Date it starts")
    start = ClockField(label="Starts")
    end = ClockField(label="Ends", help_text="An end before the start means the next day.")


def note_field() -> forms.CharField:
    help_text = "Everyone on the unit can read it."
    return forms.CharField(max_length=NOTE_LENGTH, required=False, help_text=help_text)


def reason_field() -> forms.CharField:
    help_text = "Needed only to override a rule. Only charge nurses and schedulers see it."
    return forms.CharField(max_length=REASON_LENGTH, required=False, help_text=help_text)


class PostingForm(HoursForm):
    note = note_field()


def span_value(span: Hours) -> str:
    return f"{span.starts_at.timestamp():.0f}-{span.ends_at.timestamp():.0f}"


class PartField(forms.ChoiceField):
    """The first or last hours of something. Cleans to a Span, or to None for all of it."""

    def __init__(self, shift: Shift, whole: Hours, **options: Any) -> None:
        first, last = parts_of(shift, whole)
        self.parts = {span_value(part): part for part in [*first, *last]}
        clock = shift.unit.clock

        def choices(parts: list[Span]) -> list[tuple[str, str]]:
            return [
                (span_value(part), f"{clock.span(*part)} · {hours(part.ends_at - part.starts_at)}")
                for part in parts
            ]

        groups = [("First hours", choices(first)), ("Last hours", choices(last))]
        super().__init__(choices=[("", "All of it"), *groups], required=False, **options)

    def clean(self, value: Any) -> Span | None:
        return self.parts.get(super().clean(value))


def qualifications_field(unit: Unit, label: str) -> forms.MultipleChoiceField:
    return forms.MultipleChoiceField(
        label=label,
        choices=[(name, name) for name in qualifications_of(unit)],
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )


def staff_of(unit: Unit) -> QuerySet[Person]:
    return Person.objects.filter(memberships__unit=unit, memberships__left_at=None).order_by("name")


def date_in(typed: str) -> date | None:
    with suppress(ValueError):
        if (parsed := date.fromisoformat(typed)).year in YEARS:
            return parsed
    return None
