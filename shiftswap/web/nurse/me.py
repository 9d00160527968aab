"""These views serve the Me page (texts, notifications and calendar feed) and the terms page."""

from datetime import datetime, timedelta

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST

from claims.staff.people import reset_feed
from claims.staff.texting import push_addresses
from claims.swaps.people.preferences import choose_offers, turn_on_push
from notifications.channels.push import vapid
from notifications.channels.push.subscriptions import unsubscribe
from notifications.channels.sms.optouts import stopped_among
from notifications.questions import last_restore
from shiftswap.web.access import SignedIn, public, signed_in
from shiftswap.web.fields import ClockField, posted
from shiftswap.web.signin.sessions import PUSH_ADDRESS, end_push_here, is_shared_computer
from shiftswap.web.submissions import submit

RESTORE_SHOWN_FOR = timedelta(days=60)


class TextChoicesForm(forms.Form):
    wants_offers = forms.BooleanField(
        label="Text me about open shifts that I can take", required=False
    )
    daily_offer_cap = forms.IntegerField(
        label="Most offers per day",
        help_text="Urgent shifts and shifts open for bids don't count toward this limit.",
        min_value=1,
        max_value=20,
    )
    quiet_from = ClockField(label="Quiet hours start")
    quiet_until = ClockField(
        label="Quiet hours end",
        help_text=(
            "We also hold texts for 8 hours after a night shift. Quiet hours don't apply "
            "while you are working."
        ),
    )
    wake_for_urgent = forms.BooleanField(
        label="Text me overnight for last-minute shifts (within 4 hours)", required=False
    )
    push_in_place = forms.BooleanField(
        label="Send offers and reminders as notifications instead of texts", required=False
    )


@signed_in
def me(request: SignedIn) -> HttpResponse:
    person = request.viewer.person
    form = TextChoicesForm(posted(request), initial=vars(person))
    devices = push_addresses(person)
    if not devices:
        del form.fields["push_in_place"]
    if form.is_valid():
        submit(request, lambda: choose_offers(by=person, choices=form.cleaned_data), "Saved.")
        return redirect("me")
    feed = settings.PUBLIC_URL + reverse("feed", args=[person.feed_token])
    page = {
        "form": form,
        "devices": len(devices),
        "push_is_on_here": request.session.get(PUSH_ADDRESS) in devices,
        "push_key": vapid.public_key,
        "feed": feed,
        "restored_at": _recent_restore(),
        "subscription": f"webcal:{feed.partition(':')[2]}",
        "home_unit": request.viewer.own_units[0],
        "stopped": bool(stopped_among([person.phone])),
    }
    return render(request, "nurse/me.html", page)


def _recent_restore() -> datetime | None:
    restored_at = last_restore()
    return restored_at if restored_at and timezone.now() - restored_at < RESTORE_SHOWN_FOR else None


@signed_in
@require_POST
def dismiss_welcome(request: SignedIn) -> HttpResponse:
    answer = request.POST.get("overnight")
    choose_offers(
        by=request.viewer.person, choices={"wake_for_urgent": answer == "yes"} if answer else {}
    )
    return redirect("open")


@signed_in
@require_POST
def new_feed(request: SignedIn) -> HttpResponse:
    done = "The old calendar link has stopped working. Subscribe again with the new one."
    submit(request, lambda: reset_feed(by=request.viewer.person), done)
    return redirect("me")


class SubscriptionForm(forms.Form):
    endpoint = forms.CharField()
    p256dh = forms.CharField()
    auth = forms.CharField()


@signed_in
@require_POST
def push_on(request: SignedIn) -> HttpResponse:
    form = SubscriptionForm(request.POST)

    def turn_on() -> None:
        request.session[PUSH_ADDRESS] = turn_on_push(by=request.viewer.person, **form.cleaned_data)

    if is_shared_computer(request):
        messages.error(request, "Notifications are for your own phone, not a shared computer.")
    elif not form.is_valid():
        messages.error(request, "This browser did not allow notifications, so they are still off.")
    else:
        submit(request, turn_on, "You turned on notifications.")
    return redirect("me")


@signed_in
@require_POST
def push_off(request: SignedIn) -> HttpResponse:
    end_push_here(request)
    if "stopped" in request.POST:  # The page saw that push had stopped, and says so itself.
        return HttpResponse(status=204)
    if "everywhere" in request.POST:
        unsubscribe(request.viewer.person.push_owner)
        messages.success(request, "Notifications are off on all your devices.")
    else:
        messages.success(request, "Notifications are off on this device.")
    return redirect("me")


@public
def terms(request: HttpRequest) -> HttpResponse:
    page = {"organization": settings.ORGANIZATION, "contact": settings.SUPPORT_CONTACT}
    return render(request, "terms.html", page)
