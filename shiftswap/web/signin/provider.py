"""This module talks to the hospital's OpenID provider, through allauth.

It is imported only if a provider is configured.
"""

import logging
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import requests
from allauth.socialaccount.models import SocialApp
from allauth.socialaccount.providers.oauth2.client import OAuth2Error
from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider
from allauth.socialaccount.providers.openid_connect.views import OpenIDConnectOAuth2Adapter
from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from claims.hospital.identity import Identity
from claims.staff.refusals import Code, Refusal
from notifications.secure_urls import is_secure

log = logging.getLogger(__name__)

NAME = "hospital"
# The provider must always ask for credentials. Otherwise, someone who forgot to mark a computer
# as shared would be given the account of the last nurse to use it. `max_age` does not work for
# this, because Entra also applies it to the token, which then expires as it is issued.
ASK_FOR_CREDENTIALS = {"prompt": "login"}
CLOCK_SKEW_SECONDS = 10
DENIED = "The hospital sign-in was canceled or denied."
NOT_ACCEPTED = "The hospital sign-in did not work. Try again, and tell IT if it keeps happening."


class ProviderDown(Exception):
    pass


class _Adapter(OpenIDConnectOAuth2Adapter):  # type: ignore[misc]
    def get_provider(self) -> "_Provider":
        return _Provider(self.request)

    def get_callback_url(self, request: HttpRequest, app: SocialApp) -> str:
        return callback_url()

    @cached_property
    def openid_config(self) -> dict[str, Any]:
        config: dict[str, Any] = super().openid_config
        if config["issuer"].rstrip("/") != settings.OIDC_ISSUER.rstrip("/"):
            raise ProviderDown(f"It reports a different issuer, {config['issuer']}")
        # allauth trusts this connection, in place of the token's signature.
        if not is_secure(config["token_endpoint"]):
            raise ProviderDown("Its token endpoint is not HTTPS")
        return config


class _Provider(OpenIDConnectProvider):  # type: ignore[misc]
    oauth2_adapter_class = _Adapter

    def __init__(self, request: HttpRequest | None) -> None:
        app = SocialApp(
            provider=self.id,
            provider_id=NAME,
            client_id=settings.OIDC_CLIENT_ID,
            secret=settings.OIDC_CLIENT_SECRET,
            settings={
                "server_url": settings.OIDC_ISSUER.rstrip("/"),
                "oauth_pkce_enabled": True,
                "fetch_userinfo": False,
            },
        )
        super().__init__(request, app=app)


def callback_url() -> str:
    return settings.PUBLIC_URL + reverse("sign-on-return")


def check_provider() -> None:
    with _detecting_outage():
        _Adapter(None, NAME).openid_config["authorization_endpoint"]


def send_to_provider(request: HttpRequest, intent: dict[str, Any]) -> HttpResponse:
    """Redirect to the provider, and store `intent` until the user comes back."""
    nonce = secrets.token_urlsafe(16)
    with _detecting_outage():
        response: HttpResponse = _Provider(request).redirect(
            request,
            "login",
            data={"errand": intent, "nonce": nonce, "left_at": time.time()},
            auth_params=ASK_FOR_CREDENTIALS | {"nonce": nonce},
            scope=["openid", "profile"],
        )
    return response


def load_sign_in_state(request: HttpRequest) -> dict[str, Any]:
    """Return what `send_to_provider` stored. Its `intent` is at ["data"]["errand"]."""
    try:
        state = request.GET.get("state", "")
        return dict(_Provider(request).unstash_redirect_state(request, state))
    except PermissionDenied:
        message = (
            "That sign-in took more than 10 minutes, or started in another browser. Start again."
        )
        raise Refusal(Code.TOO_LATE, message if "code" in request.GET else DENIED) from None


def identity_from_provider(request: HttpRequest, state: dict[str, Any]) -> Identity:
    if "code" not in request.GET:
        raise Refusal(Code.CANCELLED, DENIED)
    claims, sent = _claims(request, _Provider(request), state["pkce_code_verifier"]), state["data"]
    if claims.get("nonce") != sent["nonce"]:
        raise Refusal(Code.BAD_INPUT, NOT_ACCEPTED)
    # `auth_time` is not compared with `iat`, which Entra backdates by five minutes.
    if claims.get("auth_time", 0) < sent["left_at"] - CLOCK_SKEW_SECONDS:
        times = {"auth_time": claims.get("auth_time"), "sent_away_at": int(sent["left_at"])}
        log.warning("the token's auth_time is missing or too early", extra=times)
        message = (
            "The hospital sign-in did not ask who you are, so it may be someone else's account. "
            "Tell IT."
        )
        raise Refusal(Code.TOO_LATE, message)
    # Entra's `sub` is not the id that its directory sends, so `oid` comes first.
    subject = claims.get("oid") or claims["sub"]
    hospital_id = str(claims.get(settings.OIDC_ID_CLAIM) or "").strip()
    return Identity(claims["iss"], subject, hospital_id)


def log_any_error(request: HttpRequest) -> None:
    """Log the provider's own error, such as an AADSTS code. Nothing else tells IT what to fix."""
    if error := request.GET.get("error"):
        description = request.GET.get("error_description", "")
        reported = {"error_code": error[:100], "error_description": description[:1000]}
        log.warning("the sign-on provider reported an error", extra=reported)


def _claims(request: HttpRequest, provider: _Provider, verifier: str) -> dict[str, Any]:
    adapter, app = provider.get_oauth2_adapter(request), provider.app
    try:
        with _detecting_outage():
            client = adapter.get_client(request, app)
            answer = adapter.get_access_token_data(request, app, client, verifier)
            claims: dict[str, Any] = adapter._decode_id_token(app, answer["id_token"])
    except OAuth2Error as error:
        log.warning("a sign-on was not accepted", extra={"why": str(error.__cause__ or error)})
        raise Refusal(Code.BAD_INPUT, NOT_ACCEPTED) from None
    if "sub" not in claims:
        raise Refusal(Code.BAD_INPUT, NOT_ACCEPTED)
    return claims


@contextmanager
def _detecting_outage() -> Iterator[None]:
    try:
        yield
    except requests.RequestException as error:
        raise ProviderDown(f"It gave no usable answer ({type(error).__name__})") from None
    except KeyError as missing_key:
        raise ProviderDown(f"Its answer has no {missing_key}") from None
