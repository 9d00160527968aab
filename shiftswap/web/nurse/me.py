from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from claims.staff.people import choose_texts, reset_feed
from notifications.channels.sms.optouts import stopped_among
from shiftswap.web.access import SignedIn, public, signed_in
from shiftswap.web.fields import ClockField, posted
from shiftswap.web.submissions import submit


class TextChoicesForm(forms.Form):
    wants_offers = forms.BooleanField(label="Text me shifts that I could take", required=False)
    daily_offer_cap = forms.IntegerField(
        label="At most this many offers a day", min_value=1, max_value=20
    )
    quiet_from = ClockField(label="Quiet from")
    quiet_until = ClockField(
        label="Quiet until",
        help_text="It is also quiet for 8 hours after a night shift, and never while you work.",
    )
    wake_for_urgent = forms.BooleanField(
        label="Wake me for a shift that starts within 4 hours", required=False
    )


@signed_in
def me(request: SignedIn) -> HttpResponse:
    person = request.viewer.person
    form = TextChoicesForm(posted(request), initial=vars(person))
    if form.is_valid():
        submit(request, lambda: choose_texts(by=person, choices=form.cleaned_data), "Saved.")
        return redirect("me")
    feed = settings.PUBLIC_URL + reverse("feed", args=[person.feed_token])
    page = {
        "form": form,
        "feed": feed,
        "subscription": f"webcal:{feed.partition(':')[2]}",
        "home_unit": request.viewer.units()[0],
        "stopped": bool(stopped_among([person.phone])),
    }
    return render(request, "nurse/me.html", page)


@signed_in
@require_POST
def dismiss_welcome(request: SignedIn) -> HttpResponse:
    choose_texts(by=request.viewer.person, choices={})
    return redirect("open")


@signed_in
@require_POST
def new_feed(request: SignedIn) -> HttpResponse:
    done = "The old calendar link has stopped working. Subscribe again with the new one."
    submit(request, lambda: reset_feed(by=request.viewer.person), done)
    return redirect("me")


@public
def terms(request: HttpRequest) -> HttpResponse:
    page = {"organization": settings.ORGANIZATION, "contact": settings.SUPPORT_CONTACT}
    return render(request, "terms.html", page)
