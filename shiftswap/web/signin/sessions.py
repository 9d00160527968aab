from collections.abc import Callable
from datetime import timedelta
from functools import wraps
from typing import Any

from django import forms
from django.contrib import auth
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from claims.staff.models import Access, Person
from claims.staff.viewer import Viewer
from notifications.channels.push.subscriptions import unsubscribe

SHARED_SESSION = timedelta(minutes=20)
SHARED_CHARGE_SESSION = timedelta(hours=13)  # a long shift and its handover
PUSH_ADDRESS = "push_address"  # of this browser, in its session
_SHARED = "on_shared_computer"
# It outlives every session, so that the next nurse at a ward's computer finds the box ticked.
_TICKED = "shared_computer"
_TICK_LASTS = timedelta(days=365)


class SharedComputerForm(forms.Form):
    shared = forms.BooleanField(label="This is a shared computer", required=False)

    def __init__(self, *arguments: Any, request: HttpRequest, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields["shared"].initial = _TICKED in request.COOKIES


def remembering_the_tick(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @wraps(view)
    def remembering(request: HttpRequest, **arguments: Any) -> HttpResponse:
        response = view(request, **arguments)
        if "shared" in request.POST:
            response.set_cookie(
                _TICKED, "1", _TICK_LASTS, httponly=True, samesite="Lax", secure=request.is_secure()
            )
        elif request.method == "POST" and _TICKED in request.COOKIES:
            response.delete_cookie(_TICKED)
        return response

    return remembering


def start_session(request: HttpRequest, person: Person, *, shared_computer: bool) -> None:
    if request.user != person or shared_computer:
        end_push_here(request)
    auth.login(request, person)
    ends_at = None
    if shared_computer:
        runs_a_board = bool(Viewer.of(person).units(Access.CHARGE))
        ends_at = timezone.now() + (SHARED_CHARGE_SESSION if runs_a_board else SHARED_SESSION)
    request.session.set_expiry(ends_at)
    request.session[_SHARED] = shared_computer


def is_shared_computer(request: HttpRequest) -> bool:
    return bool(request.session.get(_SHARED))


def end_push_here(request: HttpRequest) -> None:
    """Her news must not go on arriving at a browser that she has left."""
    if isinstance(request.user, Person) and (address := request.session.pop(PUSH_ADDRESS, None)):
        unsubscribe(request.user.push_owner, address)
