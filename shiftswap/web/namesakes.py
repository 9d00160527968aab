"""Asking, before a typed name becomes a new record, whether it is someone on another unit."""

from django import forms

from claims.staff.models import Unit
from claims.staff.namesakes import Namesakes

CHOOSE = "Nothing is saved until you choose."


def ask_if_known(form: forms.Form, unit: Unit, name: str) -> None:
    """Adds the field `same_as` if there is anyone to offer. It cleans to her id, or to 0."""
    if namesakes := Namesakes(unit).of(name) if name else []:
        form.fields["same_as"] = forms.TypedChoiceField(
            label="Another unit has someone of this name. Is it the same person?",
            choices=[
                *((one.person_id, f"Yes, {one}") for one in namesakes),
                # Its value names her too, so that it does not answer for another name.
                (-namesakes[0].person_id, "No, someone else"),
            ],
            coerce=lambda value: max(int(value), 0),
            widget=forms.RadioSelect,
            error_messages={"required": CHOOSE, "invalid_choice": CHOOSE},
        )
        form.order_fields(["same_as"])
