"""Marking a day, or a day of every week."""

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

IN_A_PATTERN = [(Wish.NONE, "No wish"), (Wish.EXTRA, "Want extra"), (Wish.CANNOT, "Cannot")]
SUNDAY_FIRST = [6, 0, 1, 2, 3, 4, 5]
# What she is asked beside a wish for extra work: the setting, its value, and what she is told.
OFFER_CHOICES = {
    "wake": ("wake_for_urgent", True, "An urgent shift may now wake you."),
    "sleep": ("wake_for_urgent", False, "No offer will wake you."),
    "unmute": ("wants_offers", True, "Offers are on."),
}


class WishForm(forms.Form):
    wish = forms.TypedChoiceField(choices=[(one, one) for one in Wish], coerce=Wish)
    part = forms.TypedChoiceField(
        choices=[(one, one) for one in Half], coerce=Half, required=False, empty_value=Half.BOTH
    )


class PatternForm(forms.Form):
    def __init__(self, data: Any, pattern: dict[int, DayWishes]) -> None:
        super().__init__(data)
        for weekday in SUNDAY_FIRST:
            for half, wish in pattern.get(weekday, NO_WISHES)._asdict().items():
                label = f"{calendar.day_name[weekday]} {half}"
                self.fields[f"{half}-{weekday}"] = forms.TypedChoiceField(
                    label=label,
                    choices=IN_A_PATTERN,
                    coerce=Wish,
                    initial=wish,
                    widget=forms.Select({"aria-label": label}),
                )

    @property
    def rows(self) -> list[tuple[str, forms.BoundField, forms.BoundField]]:
        return [
            (calendar.day_abbr[one], self[f"days-{one}"], self[f"nights-{one}"])
            for one in SUNDAY_FIRST
        ]

    @property
    def pattern(self) -> dict[int, DayWishes]:
        chosen = self.cleaned_data
        return {one: DayWishes(chosen[f"days-{one}"], chosen[f"nights-{one}"]) for one in range(7)}


@signed_in
@require_POST
def wish(request: SignedIn, iso_date: str) -> HttpResponse:
    day, form, me = date_or_404(iso_date), WishForm(request.POST), request.viewer.person
    if "as_usual" in request.POST:
        submit(request, lambda: follow_pattern(by=me, day=day), "It follows your pattern again.")
    elif form.is_valid():
        wish, half = form.cleaned_data["wish"], form.cleaned_data["part"]
        submit(request, lambda: set_wish(by=me, day=day, wish=wish, half=half), _marked)
    else:
        messages.error(request, "A wish is extra, cannot or none, for days, nights or both.")
    return redirect("my-day", day)


def _marked(wishes: DayWishes) -> str:
    said = {Wish.EXTRA: "want extra", Wish.CANNOT: "cannot work"}
    when = {Half.DAYS: "the day shift", Half.NIGHTS: "the night", Half.BOTH: "day or night"}
    parts = [f"{said[wish]} ({when[half]})" for wish, half in wishes.stated]
    return f"Marked: you {', and '.join(parts)}." if parts else "You have no wish for this day."


@signed_in
def pattern(request: SignedIn) -> HttpResponse:
    me, today = request.viewer.person, request.viewer.today(timezone.now())
    hers = wishlist_of(me, today, today).pattern
    form = PatternForm(posted(request), hers)
    if form.is_valid():
        submit(request, lambda: set_pattern(by=me, pattern=form.pattern), "Saved.")
        return redirect("pattern")
    page = {"form": form, "wants_extra": any(Wish.EXTRA in one for one in hers.values())}
    return render(request, "nurse/pattern.html", page)


@signed_in
@require_POST
def offers(request: SignedIn) -> HttpResponse:
    me, day = request.viewer.person, request.POST.get("day")
    back = redirect("my-day", date_or_404(day)) if day else redirect("pattern")
    if choice := OFFER_CHOICES.get(request.POST.get("choice", "")):
        setting, value, done = choice
        submit(request, lambda: choose_offers(by=me, choices={setting: value}), done)
    return back
