"""A second tap on a sign-in form gets the session that the first tap made.

On a slow connection the browser abandons the first response, cookie and all, though the server has
already spent the link or sent the code.
"""

import json
from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple

from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.middleware.csrf import rotate_token
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac
from django.views.decorators.csrf import csrf_exempt, csrf_protect

from notifications.database import advisory_lock
from shiftswap.web.signin.sessions import make_session_shared

REMEMBERED_SECONDS = 120


class _FirstTap(NamedTuple):
    csrf_cookie: str  # as the browser sent it
    session_key: str  # of the session that the tap produced
    redirect_url: str


def forgiving_double_taps(view: Callable[..., Any]) -> Callable[..., HttpResponse]:
    # Signing in replaces the CSRF cookie, so a repeat must be recognized before that check.
    protected: Callable[..., HttpResponse] = csrf_protect(view)

    @csrf_exempt
    @wraps(view)
    def forgiving(request: HttpRequest, **arguments: Any) -> HttpResponse:
        # The token is different each time a form is rendered, so only a true repeat matches.
        if "csrfmiddlewaretoken" not in request.POST:
            return protected(request, **arguments)
        # "This is a shared computer" may have been checked between the taps.
        fields = sorted(field for field in request.POST.lists() if field[0] != "shared")
        form = json.dumps([request.path, fields])
        digest = salted_hmac("double tap", form, algorithm="sha256").hexdigest()
        with advisory_lock(int(digest[:15], 16)):
            if (stored := cache.get(digest)) and _is_repeat(request, first := _FirstTap(*stored)):
                return _repeat_response(request, first)
            response = protected(request, **arguments)
            if _leads_onward(response):
                request.session.save()
                session_key = request.session.session_key
                tap = _csrf_cookie(request), session_key, response["Location"]
                cache.set(digest, tap, REMEMBERED_SECONDS)
            return response

    return forgiving


def _is_repeat(request: HttpRequest, first: _FirstTap) -> bool:
    """Return whether the same browser sent the first tap, and has not signed out since."""
    missed_response = constant_time_compare(_csrf_cookie(request), first.csrf_cookie)
    got_response = request.COOKIES.get(settings.SESSION_COOKIE_NAME) == first.session_key
    return (missed_response or got_response) and SessionStore().exists(first.session_key)


def _repeat_response(request: HttpRequest, first: _FirstTap) -> HttpResponse:
    request.session = SessionStore(first.session_key)
    request.session.modified = True  # This makes Django send the session's cookie.
    if "shared" in request.POST:
        make_session_shared(request)
    rotate_token(request)
    return HttpResponseRedirect(first.redirect_url)


def _leads_onward(response: HttpResponse) -> bool:
    path = response.get("Location", "").partition("?")[0]
    return path not in {"", reverse("account_request_login_code")}


def _csrf_cookie(request: HttpRequest) -> str:
    return request.COOKIES.get(settings.CSRF_COOKIE_NAME, "")
