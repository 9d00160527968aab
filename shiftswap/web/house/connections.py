"""These views manage tokens and webhooks. A secret is shown only once, when it is created."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from claims.hospital.models import Token, Webhook
from claims.hospital.tokens import NAME_LENGTH, make_token, revoke_token
from claims.hospital.webhooks import add_webhook, remove_webhook, resume_webhook
from claims.staff.models import Access, Unit
from notifications.channels.webhook import endpoints
from shiftswap.web.access import SignedIn, for_the_house
from shiftswap.web.fields import posted
from shiftswap.web.submissions import submit


def _units_field() -> forms.Field:
    return forms.ModelMultipleChoiceField(
        Unit.objects.all(),
        label="Only these units",
        help_text="Leave them all unchecked for the whole hospital.",
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )


class TokenForm(forms.Form):
    name = forms.CharField(label="What it is for", max_length=NAME_LENGTH)
    units = _units_field()
    can_write = forms.BooleanField(
        label="Allow changes",
        help_text=(
            "It can then publish schedules. A token for the whole hospital can also lock "
            "people out."
        ),
        required=False,
    )


class WebhookForm(forms.Form):
    url = forms.CharField(
        label="Address",
        max_length=2000,
        help_text="From now on, names and hours are sent to this address.",
    )
    units = _units_field()


@for_the_house(Access.SCHEDULER)
@require_safe
def connections(request: SignedIn) -> HttpResponse:
    webhooks = Webhook.objects.order_by("pk")
    page = {
        "tokens": Token.objects.filter(revoked_at=None).order_by("pk"),
        "webhooks": [(webhook, endpoints.at(webhook.address).get()) for webhook in webhooks],
        "home_unit": request.viewer.own_units[0],
    }
    return render(request, "house/connections.html", page)


@for_the_house(Access.SCHEDULER)
def new_token(request: SignedIn) -> HttpResponse:
    return _new_connection_page(request, TokenForm(posted(request)), make_token, "token")


@for_the_house(Access.SCHEDULER)
def new_webhook(request: SignedIn) -> HttpResponse:
    return _new_connection_page(request, WebhookForm(posted(request)), add_webhook, "webhook")


def _new_connection_page(
    request: SignedIn, form: forms.Form, make: Callable[..., str], kind: str
) -> HttpResponse:
    page: dict[str, Any] = {"form": form, "what": kind, "secret": ""}

    def keep_the_secret() -> None:
        page["secret"] = make(by=request.viewer.person, **form.cleaned_data)

    if form.is_valid() and submit(request, keep_the_secret, form=form) and not page["secret"]:
        # The form was sent a second time, and the user may never have seen the first response.
        verb = "revoke" if kind == "token" else "remove"
        warning = (
            f"A secret is shown only once. If you did not copy it, {verb} that {kind} and create "
            "another."
        )
        messages.warning(request, warning)
        return redirect("connections")
    return render(request, "house/new_connection.html", page)


@for_the_house(Access.SCHEDULER)
@require_POST
def revoke(request: SignedIn, token_id: int) -> HttpResponse:
    token = get_object_or_404(Token, pk=token_id)
    submit(request, lambda: revoke_token(by=request.viewer.person, token=token), "Revoked.")
    return redirect("connections")


@for_the_house(Access.SCHEDULER)
@require_POST
def change_webhook(request: SignedIn, webhook_id: int) -> HttpResponse:
    resumes = "resume" in request.POST
    action, done = (resume_webhook, "Resumed.") if resumes else (remove_webhook, "Removed.")
    if webhook := Webhook.objects.filter(pk=webhook_id).first():
        submit(request, lambda: action(by=request.viewer.person, webhook=webhook), done)
    return redirect("connections")
