"""This module checks bearer tokens to decide which program may call which route."""

from collections.abc import Callable
from functools import wraps
from http import HTTPStatus
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.views.decorators.csrf import csrf_exempt

from claims.hospital.models import Token
from claims.hospital.tokens import Caller, use_token
from claims.staff.audit import audit_failure
from claims.staff.refusals import Refusal
from notifications.trace import current_trace, tracing
from shiftswap.web.access import View, client_ip
from shiftswap.web.errors import problem

TOKEN = "token"


class WithToken(HttpRequest):
    token: Token


def caller_of(request: WithToken) -> Caller:
    return Caller(request.token, client_ip(request))


def token_required(*, hospital_wide: bool = False, writing: bool = False) -> Callable[[View], View]:
    """Require a bearer token. A session never grants access, so no CSRF token is needed."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: WithToken, **arguments: Any) -> HttpResponseBase:
            try:
                token = _token_of(request)
            except Refusal as refusal:
                return _with_header(problem(request, 429, str(refusal)), "Retry-After", "60")
            if token is None:
                message = "Send a valid token, as “Authorization: Bearer …”."
                return _with_header(problem(request, 401, message), "WWW-Authenticate", "Bearer")
            if hospital_wide and token.unit_ids is not None:
                return problem(request, HTTPStatus.FORBIDDEN, "This needs a token for every unit.")
            if writing and not token.can_write:
                return problem(request, HTTPStatus.FORBIDDEN, "This needs a token that can write.")
            request.token = token
            with tracing(f"token {token.pk}", continuing=current_trace().id):
                return view(request, **arguments)

        vars(guarded)["access_rule"] = TOKEN
        return csrf_exempt(guarded)

    return decorate


def _token_of(request: HttpRequest) -> Token | None:
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        return None
    if not (token := use_token(secret.strip(), address=client_ip(request))):
        audit_failure("A program sent an invalid token.", address=client_ip(request))
    return token


def _with_header(response: HttpResponse, header: str, value: str) -> HttpResponse:
    response[header] = value
    return response
