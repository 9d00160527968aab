"""These helpers start and end sessions, which are kept short on a shared computer."""

from collections.abc import Callable
from datetime import timedelta
from functools import wraps
from typing import Any

from django import forms
from django.contrib import auth, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme

from claims.staff.access.sign_in_rule import must_use_sign_on
from claims.staff.audit import Topic, audit, audit_failure
from claims.staff.models import Access, Person
from claims.staff.viewer import Viewer
from notifications.channels.push import subscriptions, vapid
from shiftswap.web.access import SIGN_IN_METHOD_KEY, client_ip

SHARED_SESSION = timedelta(minutes=20)
SHARED_CHARGE_SESSION = timedelta(hours=13)  # a long shift and its handoff
PUSH_ADDRESS = "push_address"  # the session key for this browser's push address
SHARED_AFTER_CODE = "shared_computer"  # a key in a session that is waiting for a texted code
_SHARED, _BEGAN = "on_shared_computer", "began_at"
_ASSUME_PRESENT_FOR = timedelta(minutes=5)
# This cookie outlives every session, so that the next nurse at the computer finds the box checked.
_SHARED_COOKIE = "shared_computer"
_SHARED_COOKIE_LIFETIME = timedelta(days=365)


class SharedComputerForm(forms.Form):
    shared = forms.BooleanField(label="This is a shared computer", required=False)

    def __init__(self, *arguments: Any, request: HttpRequest, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields["shared"].initial = _SHARED_COOKIE in request.COOKIES


def remembers_shared_choice(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @wraps(view)
    def remembering(request: HttpRequest, **arguments: Any) -> HttpResponse:
        response = view(request, **arguments)
        if request.method == "POST":
            remember_shared_choice(request, response, is_checked="shared" in request.POST)
        return response

    return remembering


def remember_shared_choice(
    request: HttpRequest, response: HttpResponse, *, is_checked: bool
) -> None:
    if is_checked:
        response.set_cookie(
            _SHARED_COOKIE,
            "1",
            _SHARED_COOKIE_LIFETIME,
            httponly=True,
            samesite="Lax",
            secure=request.is_secure(),
        )
    elif _SHARED_COOKIE in request.COOKIES:
        response.delete_cookie(_SHARED_COOKIE)


def safe_next_url(request: HttpRequest, default: str = "/") -> str:
    next_url = request.POST.get("next") or request.GET.get("next", "")
    is_local = next_url.startswith("/") and url_has_allowed_host_and_scheme(next_url, None)
    return next_url if is_local else default


def sign_in_page(next_url: str) -> str:
    """Return the URL of the sign-in page, such that a second try still leads to `next_url`."""
    return reverse(
        "account_request_login_code", query={} if next_url == "/" else {"next": next_url}
    )


def redirect_if_sign_on_required(
    request: HttpRequest, person: Person, how: str
) -> HttpResponse | None:
    """Return a redirect if the person must use single sign-on, or else None.

    Every other way of signing in calls this first.
    """
    if not must_use_sign_on(person):
        return None
    message = f"{person.name} tried {how}, but must use single sign-on."
    audit_failure(message, address=client_ip(request))
    messages.error(request, "With your access, you must sign in with your hospital account.")
    return redirect(sign_in_page(safe_next_url(request)))


def start_session(request: HttpRequest, person: Person, *, shared_computer: bool, how: str) -> None:
    if request.user != person or shared_computer:
        end_push_here(request)
    auth.login(request, person)
    ends_at = None
    if shared_computer:
        runs_a_board = bool(Viewer.of(person).units(Access.CHARGE))
        ends_at = timezone.now() + (SHARED_CHARGE_SESSION if runs_a_board else SHARED_SESSION)
    request.session.set_expiry(ends_at)
    request.session[_SHARED], request.session[SIGN_IN_METHOD_KEY] = shared_computer, how
    request.session[_BEGAN] = timezone.now().timestamp()
    message = f"{person.name} signed in by {how}{', on a shared computer' * shared_computer}."
    audit(Topic.SIGN_IN, message, by=person, address=client_ip(request))


def make_session_shared(request: HttpRequest) -> None:
    person = auth.get_user(request)
    if not isinstance(person, Person):
        request.session[SHARED_AFTER_CODE] = True
    elif not is_shared_computer(request):
        start_session(
            request, person, shared_computer=True, how=request.session[SIGN_IN_METHOD_KEY]
        )


def is_shared_computer(request: HttpRequest) -> bool:
    return bool(request.session.get(_SHARED))


def may_have_walked_away(request: HttpRequest) -> bool:
    age = timezone.now().timestamp() - float(request.session.get(_BEGAN, 0))
    return is_shared_computer(request) and age > _ASSUME_PRESENT_FOR.total_seconds()


def end_session(request: HttpRequest) -> None:
    end_push_here(request)
    auth.logout(request)


def push_record_here(request: HttpRequest) -> dict[str, str]:
    """Return what this browser's subscription should be, for static/push-check.js to compare."""
    if not (address := request.session.get(PUSH_ADDRESS)):
        return {}
    endpoint = subscriptions.at([address]).values_list("endpoint", flat=True).first()
    return {"endpoint": endpoint or "", "key": vapid.public_key()}


def end_push_here(request: HttpRequest) -> None:
    """Unsubscribe this browser, so that a person's notifications stop once they have left it."""
    if isinstance(request.user, Person) and (address := request.session.pop(PUSH_ADDRESS, None)):
        subscriptions.unsubscribe(request.user.push_owner, address)
