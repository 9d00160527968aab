from typing import Any

from django import forms

from claims.models import NOTE_LENGTH
from shiftswap.roster.reading.cells import YEARS
from shiftswap.staff.forms import ClockField, DayField


class HoursForm(forms.Form):
    day = DayField(label="Date it starts")
    start = ClockField(label="Starts")
    end = ClockField(label="Ends", help_text="An end before the start means the next day.")

    def clean_day(self) -> Any:
        if self.cleaned_data["day"].year not in YEARS:
            raise forms.ValidationError("Check the year.")
        return self.cleaned_data["day"]


class PostingForm(HoursForm):
    note = forms.CharField(
        max_length=NOTE_LENGTH, required=False, help_text="Everyone on the unit can read it."
    )
