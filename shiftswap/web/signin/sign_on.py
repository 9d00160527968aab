"""These views handle single sign-on.

It starts from a link, since the content security policy lets no form leave the site.
"""

import logging
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib import auth, messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from claims.hospital.identity import Identity, link_account, owner_of
from claims.hospital.required_sign_on import is_required
from claims.staff.audit import audit_failure
from claims.staff.models import Person
from claims.staff.refusals import Code, Refusal
from shiftswap.web.access import BY_SIGN_ON, SignedIn, client_ip, public, signed_in
from shiftswap.web.signin.sessions import (
    end_session,
    is_shared_computer,
    may_have_walked_away,
    remember_shared_choice,
    safe_next_url,
    sign_in_page,
    start_session,
)

log = logging.getLogger(__name__)

Page = Callable[[Any], HttpResponse]

SIGN_IN_AGAIN_TO_LINK = (
    "This is a shared computer, and {name} signed in a while ago. To link a hospital account, "
    "sign out, sign in as yourself, and link it right away."
)


def _requires_provider(view: Page) -> Page:
    @require_safe
    @wraps(view)
    def guarded(request: HttpRequest) -> HttpResponse:
        if not settings.OIDC_ISSUER:
            raise Http404
        from shiftswap.web.signin.provider import ProviderDown

        try:
            return view(request)
        except ProviderDown as why:
            log.warning("the sign-on provider is down", extra={"why": str(why)})
            return render(request, "signin/provider_down.html", status=503)

    return guarded


@public
@_requires_provider
def start(request: HttpRequest) -> HttpResponse:
    from shiftswap.web.signin.provider import send_to_provider

    is_shared = "shared" in request.GET or is_shared_computer(request)
    if is_shared:  # The provider may refuse the next person, and never send them back.
        end_session(request)
    response = send_to_provider(request, {"shared": is_shared, "next": safe_next_url(request)})
    remember_shared_choice(request, response, is_checked=is_shared)
    return response


@signed_in
@_requires_provider
def link(request: SignedIn) -> HttpResponse:
    from shiftswap.web.signin.provider import send_to_provider

    person = request.viewer.person
    # Otherwise the next nurse at this computer could link their own account to this person, and
    # then sign in as this person from anywhere.
    if may_have_walked_away(request) and not person.has_linked_account:
        messages.error(request, SIGN_IN_AGAIN_TO_LINK.format(name=person.name))
        return redirect("me")
    intent = {
        "shared": is_shared_computer(request),
        "next": safe_next_url(request, "/me/"),
        "link": person.pk,
    }
    return send_to_provider(request, intent)


@public
@_requires_provider
def provider_callback(request: HttpRequest) -> HttpResponse:
    from shiftswap.web.signin import provider

    provider.log_any_error(request)
    identity = None
    intent: dict[str, Any] = {}
    try:
        state = provider.load_sign_in_state(request)
        intent = state["data"]["errand"]
        identity = provider.identity_from_provider(request, state)
        person = (
            _link_and_get_owner(request, identity, intent)
            if "link" in intent
            else owner_of(identity)
        )
    except Refusal as refusal:
        account_phrase = f" for the account {identity.subject}" if identity else ""
        audit_failure(
            f"Single sign-on was refused{account_phrase}: {refusal}", address=client_ip(request)
        )
        if is_shared_computer(request) or (intent and "link" not in intent):
            end_session(request)  # Someone else may be at this browser now.
        page = {
            "try_again": sign_in_page(intent.get("next", "/")),
            "why": refusal,
            "is_unknown": refusal.code == Code.NOT_FOUND,
            "is_required": is_required(),
        }
        return render(request, "signin/refused.html", page, status=403)
    start_session(request, person, shared_computer=intent["shared"], how=BY_SIGN_ON)
    if "link" in intent:
        messages.success(request, "Your hospital account is linked. You can now sign in with it.")
    return redirect(intent["next"])


def _link_and_get_owner(request: HttpRequest, identity: Identity, intent: dict[str, Any]) -> Person:
    person = auth.get_user(request)
    if not isinstance(person, Person) or person.pk != intent["link"]:
        raise Refusal(Code.CHANGED, "You were signed out meanwhile, so nothing was linked.")
    link_account(by=person, identity=identity)
    return owner_of(identity)
