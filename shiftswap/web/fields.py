"""This module has the fields that several forms share, and the renderer for every form."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

from django import forms
from django.contrib import messages
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest, QueryDict

from claims.staff.formats.phones import phone_warning, read_phone
from claims.staff.refusals import Refusal


def posted(request: HttpRequest) -> QueryDict | None:
    """Return the data to bind a form to. An empty POST still binds the form."""
    return request.POST if request.method == "POST" else None


class Renderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"


class PhoneField(forms.CharField):
    """This field cleans to E.164, or to an empty string.

    The caller supplies `read`, because how to parse a number depends on the country.
    """

    widget = forms.TelInput

    def __init__(self, read: Callable[[str], str], **options: Any) -> None:
        super().__init__(max_length=40, **options)
        self.read = read

    @classmethod
    def optional(cls, region: str, **options: Any) -> "PhoneField":
        return cls(lambda typed: read_phone(typed, region), required=False, **options)

    def clean(self, value: Any) -> str:
        typed = super().clean(value)
        try:
            return self.read(typed) if typed else ""
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None


def hidden_field() -> forms.CharField:
    return forms.CharField(widget=forms.HiddenInput, required=False)


class Toggles(forms.RadioSelect):
    """This widget shows a few choices as a row of buttons."""

    def __init__(self) -> None:
        super().__init__({"class": "toggles"})


class ToggleMany(forms.CheckboxSelectMultiple):
    def __init__(self) -> None:
        super().__init__({"class": "toggles"})


@dataclass(frozen=True)
class Group:
    title: str
    fields: list[forms.BoundField]
    rare_fields: list[forms.BoundField]

    @property
    def has_rare_errors(self) -> bool:
        return any(field.errors for field in self.rare_fields)


class GroupedForm(forms.Form):
    """This form shows its fields under headings, with the rarely used ones folded away."""

    template_name = "forms/groups.html"
    GROUPS: ClassVar[dict[str, list[str]]]
    RARE: ClassVar[set[str]] = set()

    def groups(self) -> Iterator[Group]:
        for title, names in self.GROUPS.items():
            fields = [self[name] for name in names if name in self.fields]
            rare = [field for field in fields if field.name in self.RARE]
            yield Group(title, [field for field in fields if field not in rare], rare)


class DayField(forms.DateField):
    widget = forms.DateInput({"type": "date"}, format="%Y-%m-%d")


class ClockField(forms.TimeField):
    widget = forms.TimeInput({"type": "time"}, format="%H:%M")


def warn_if_phone_looks_invalid(request: HttpRequest, phone: str | None) -> None:
    if doubt := phone_warning(phone):
        messages.warning(request, doubt)
