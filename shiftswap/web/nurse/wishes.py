"""These views set a nurse's availability, for a date or for a day of every week."""

import calendar
from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from claims.roster.wishes import wishlist_of
from claims.rules.wishes import NO_WISHES, DayWishes, Half, Wish
from claims.staff.models import Person
from claims.swaps.people.preferences import choose_offers, follow_pattern, set_pattern, set_wish
from shiftswap.web.access import SignedIn, signed_in
from shiftswap.web.fields import posted
from shiftswap.web.nurse.day import AVAILABILITY
from shiftswap.web.shift_fields import date_or_404
from shiftswap.web.submissions import submit

SUNDAY_FIRST = [6, 0, 1, 2, 3, 4, 5]
# A nurse who is available is offered these choices. Each has a setting, its new value, and the
# confirmation to show.
OFFER_CHOICES = {
    "wake": ("wake_for_urgent", True, "We will text you overnight for last-minute shifts."),
    "sleep": ("wake_for_urgent", False, "We won't text you offers overnight."),
    "unmute": ("wants_offers", True, "Open shift offers are on."),
}


class WishForm(forms.Form):
    wish = forms.TypedChoiceField(choices=[(wish, wish) for wish in Wish], coerce=Wish)
    part = forms.TypedChoiceField(
        choices=[(half, half) for half in Half], coerce=Half, required=False, empty_value=Half.BOTH
    )


class Toggle(NamedTuple):
    name: str
    weekday: str
    is_on: bool


class PatternForm(forms.Form):
    """This form has a row of weekdays for available and unavailable, on days and on nights."""

    # Each of these is saved only if it was changed here, since Me can also change it.
    wants_offers = forms.BooleanField(
        label="Text me about open shifts", required=False, show_hidden_initial=True
    )
    wake_for_urgent = forms.BooleanField(
        label="Text me overnight for last-minute shifts", required=False, show_hidden_initial=True
    )

    def __init__(self, data: Any, person: Person, pattern: dict[int, DayWishes]) -> None:
        super().__init__(data, initial=vars(person))
        for weekday in SUNDAY_FIRST:
            for half, wish in pattern.get(weekday, NO_WISHES)._asdict().items():
                self.fields[f"{half}-{weekday}"] = forms.TypedMultipleChoiceField(
                    choices=[(wish, wish) for wish in Wish],
                    coerce=Wish,
                    initial=[wish],
                    required=False,
                )

    def rows(self) -> Iterator[tuple[str, Wish, str, list[Toggle]]]:
        for half in DayWishes._fields:
            for wish, label in AVAILABILITY.items():
                names = {f"{half}-{weekday}": weekday for weekday in SUNDAY_FIRST}
                toggles = [
                    Toggle(name, calendar.day_name[weekday], wish in self[name].value())
                    for name, weekday in names.items()
                ]
                yield half, wish, label, toggles

    def clean(self) -> dict[str, Any]:
        for weekday, half in product(SUNDAY_FIRST, DayWishes._fields):
            if len(self.cleaned_data.get(f"{half}-{weekday}", ())) > 1:
                when = f"{calendar.day_name[weekday]} {half}"
                self.add_error(None, f"Choose either available or unavailable for {when}.")
        return self.cleaned_data

    def save(self, person: Person) -> None:
        typed = self.cleaned_data
        pattern = {
            weekday: DayWishes(
                *(next(iter(typed[f"{half}-{weekday}"]), Wish.NONE) for half in DayWishes._fields)
            )
            for weekday in range(7)
        }
        set_pattern(by=person, pattern=pattern)
        if changed := self.declared_fields.keys() & self.changed_data:
            choose_offers(by=person, choices={name: typed[name] for name in changed})


@signed_in
@require_POST
def wish(request: SignedIn, iso_date: str) -> HttpResponse:
    day, form, person = date_or_404(iso_date), WishForm(request.POST), request.viewer.person
    if "as_usual" in request.POST:
        submit(
            request,
            lambda: follow_pattern(by=person, day=day),
            "This day follows your weekly pattern again.",
        )
    elif form.is_valid():
        wish, half = form.cleaned_data["wish"], form.cleaned_data["part"]
        submit(request, lambda: set_wish(by=person, day=day, wish=wish, half=half), _confirmation)
    else:
        messages.error(request, "Choose available or unavailable, for the day, the night or both.")
    return redirect("my-day", day)


def _confirmation(wishes: DayWishes) -> str:
    halves = {Half.DAYS: " for the day shift", Half.NIGHTS: " for the night shift", Half.BOTH: ""}
    parts = [f"{AVAILABILITY[wish].lower()}{halves[half]}" for wish, half in wishes.stated]
    return f"Marked {', and '.join(parts)}." if parts else "Availability cleared."


@signed_in
def pattern(request: SignedIn) -> HttpResponse:
    person, today = request.viewer.person, request.viewer.today(timezone.now())
    form = PatternForm(posted(request), person, wishlist_of(person, today, today).pattern)
    if form.is_valid() and submit(request, lambda: form.save(person), "Saved.", form=form):
        return redirect("pattern")
    return render(request, "nurse/pattern.html", {"form": form})


@signed_in
@require_POST
def offers(request: SignedIn) -> HttpResponse:
    person, day = request.viewer.person, request.POST.get("day")
    back = redirect("my-day", date_or_404(day)) if day else redirect("me")
    if choice := OFFER_CHOICES.get(request.POST.get("choice", "")):
        setting, value, done = choice
        submit(request, lambda: choose_offers(by=person, choices={setting: value}), done)
    return back
