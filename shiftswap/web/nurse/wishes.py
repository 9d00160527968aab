"""These views set a nurse's availability, for a date or for a day of every week."""

import calendar
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from claims.roster.wishes import wishlist_of
from claims.rules.wishes import NO_WISHES, DayWishes, Half, Wish
from claims.swaps.people.preferences import choose_offers, follow_pattern, set_pattern, set_wish
from shiftswap.web.access import SignedIn, signed_in
from shiftswap.web.fields import posted
from shiftswap.web.nurse.day import date_or_404
from shiftswap.web.submissions import submit

PATTERN_CHOICES = [(Wish.NONE, "No wish"), (Wish.EXTRA, "Want extra"), (Wish.CANNOT, "Cannot")]
SUNDAY_FIRST = [6, 0, 1, 2, 3, 4, 5]
# A nurse who wants extra work is offered these choices. Each has a setting, its new value, and
# the confirmation to show.
OFFER_CHOICES = {
    "wake": ("wake_for_urgent", True, "An urgent shift may now wake you."),
    "sleep": ("wake_for_urgent", False, "No offer will wake you."),
    "unmute": ("wants_offers", True, "Offers are on."),
}


class WishForm(forms.Form):
    wish = forms.TypedChoiceField(choices=[(wish, wish) for wish in Wish], coerce=Wish)
    part = forms.TypedChoiceField(
        choices=[(half, half) for half in Half], coerce=Half, required=False, empty_value=Half.BOTH
    )


class PatternForm(forms.Form):
    def __init__(self, data: Any, pattern: dict[int, DayWishes]) -> None:
        super().__init__(data)
        for weekday in SUNDAY_FIRST:
            for half, wish in pattern.get(weekday, NO_WISHES)._asdict().items():
                label = f"{calendar.day_name[weekday]} {half}"
                self.fields[f"{half}-{weekday}"] = forms.TypedChoiceField(
                    label=label,
                    choices=PATTERN_CHOICES,
                    coerce=Wish,
                    initial=wish,
                    widget=forms.Select({"aria-label": label}),
                )

    @property
    def rows(self) -> list[tuple[str, forms.BoundField, forms.BoundField]]:
        return [
            (calendar.day_abbr[weekday], self[f"days-{weekday}"], self[f"nights-{weekday}"])
            for weekday in SUNDAY_FIRST
        ]

    @property
    def pattern(self) -> dict[int, DayWishes]:
        chosen = self.cleaned_data
        return {
            weekday: DayWishes(chosen[f"days-{weekday}"], chosen[f"nights-{weekday}"])
            for weekday in range(7)
        }


@signed_in
@require_POST
def wish(request: SignedIn, iso_date: str) -> HttpResponse:
    day, form, person = date_or_404(iso_date), WishForm(request.POST), request.viewer.person
    if "as_usual" in request.POST:
        submit(
            request, lambda: follow_pattern(by=person, day=day), "It follows your pattern again."
        )
    elif form.is_valid():
        wish, half = form.cleaned_data["wish"], form.cleaned_data["part"]
        submit(request, lambda: set_wish(by=person, day=day, wish=wish, half=half), _confirmation)
    else:
        messages.error(request, "A wish is extra, cannot or none, for days, nights or both.")
    return redirect("my-day", day)


def _confirmation(wishes: DayWishes) -> str:
    wish_words = {Wish.EXTRA: "want extra", Wish.CANNOT: "cannot work"}
    half_words = {Half.DAYS: "the day shift", Half.NIGHTS: "the night", Half.BOTH: "day or night"}
    parts = [f"{wish_words[wish]} ({half_words[half]})" for wish, half in wishes.stated]
    return f"Marked: you {', and '.join(parts)}." if parts else "You have no wish for this day."


@signed_in
def pattern(request: SignedIn) -> HttpResponse:
    person, today = request.viewer.person, request.viewer.today(timezone.now())
    saved_pattern = wishlist_of(person, today, today).pattern
    form = PatternForm(posted(request), saved_pattern)
    if form.is_valid():
        submit(request, lambda: set_pattern(by=person, pattern=form.pattern), "Saved.")
        return redirect("pattern")
    page = {
        "form": form,
        "wants_extra": any(Wish.EXTRA in wishes for wishes in saved_pattern.values()),
    }
    return render(request, "nurse/pattern.html", page)


@signed_in
@require_POST
def offers(request: SignedIn) -> HttpResponse:
    person, day = request.viewer.person, request.POST.get("day")
    back = redirect("my-day", date_or_404(day)) if day else redirect("pattern")
    if choice := OFFER_CHOICES.get(request.POST.get("choice", "")):
        setting, value, done = choice
        submit(request, lambda: choose_offers(by=person, choices={setting: value}), done)
    return back
