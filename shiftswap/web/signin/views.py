"""These views sign a person in by link, and sign them out."""

import re

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from claims.staff.access.links import link_owner, using_link
from claims.staff.audit import audit_failure
from shiftswap.web.access import client_ip, public
from shiftswap.web.fields import posted
from shiftswap.web.signin.double_taps import forgiving_double_taps
from shiftswap.web.signin.sessions import (
    SharedComputerForm,
    end_session,
    redirect_if_sign_on_required,
    remembers_shared_choice,
    safe_next_url,
    start_session,
)


class PastedLinkForm(forms.Form):
    link = forms.CharField(
        label="Sign-in link",
        max_length=1000,
        widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "none"}),
    )

    def clean_link(self) -> str:
        """Return the link's token. The whole invitation may have been pasted around it."""
        if not (found := re.search(r"/link/([\w.-]+)", self.cleaned_data["link"])):
            raise forms.ValidationError("That is not a sign-in link. Copy the whole address.")
        if not link_owner(token := found[1].rstrip(".")):
            raise forms.ValidationError(
                "That link is incomplete, or no longer works. Copy the whole address, or ask "
                "your charge nurse for a new one."
            )
        return token


@public
def paste_link(request: HttpRequest) -> HttpResponse:
    """Accept a pasted sign-in link.

    An iPhone's Home Screen app has its own cookies, and links never open in that app.
    """
    form = PastedLinkForm(posted(request))
    if form.is_valid():
        return redirect("link", form.cleaned_data["link"])
    return render(request, "signin/paste_link.html", {"form": form})


@public
@remembers_shared_choice
@forgiving_double_taps
def link(request: HttpRequest, token: str) -> HttpResponse:
    if request.method == "POST":
        with using_link(token) as person:
            if person:
                if refusal := redirect_if_sign_on_required(request, person, "a link"):
                    return refusal
                start_session(
                    request, person, shared_computer="shared" in request.POST, how="a link"
                )
                return redirect(safe_next_url(request))
        audit_failure("Someone tried an invalid sign-in link.", address=client_ip(request))
    if person := link_owner(token):
        return render(
            request,
            "signin/link.html",
            {"person": person, "form": SharedComputerForm(request=request)},
        )
    return render(request, "signin/link_spent.html", status=410)


@public
@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    end_session(request)
    response = redirect("account_request_login_code")
    response["Clear-Site-Data"] = '"storage"'  # This erases the offline copy of My shifts.
    return response
