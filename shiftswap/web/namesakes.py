"""Forms use this to ask whether a typed name is someone on another unit, before adding them."""

from django import forms

from claims.staff.models import Unit
from claims.staff.namesakes import Namesakes

CHOOSE = "Nothing is saved until you choose."


def ask_about_namesakes(form: forms.Form, unit: Unit, name: str) -> None:
    """Add the field `same_as` if another unit has someone with this name.

    The field cleans to that person's id, or to 0 for someone else.
    """
    if namesakes := Namesakes(unit).of(name) if name else []:
        form.fields["same_as"] = forms.TypedChoiceField(
            label="Another unit has someone with this name. Is it the same person?",
            choices=[
                *((namesake.person_id, f"Yes, {namesake}") for namesake in namesakes),
                # This value includes an id, so that "No" does not carry over to another name.
                (-namesakes[0].person_id, "No, someone else"),
            ],
            coerce=lambda value: max(int(value), 0),
            widget=forms.RadioSelect,
            error_messages={"required": CHOOSE, "invalid_choice": CHOOSE},
        )
        form.order_fields(["same_as"])
