from datetime import timedelta

from django.contrib import auth
from django.http import HttpRequest
from django.utils import timezone

from claims.staff.models import Access, Person

SHARED_SESSION = timedelta(minutes=20)
SHARED_CHARGE_SESSION = timedelta(hours=13)  # a long shift and its handover
_SHARED = "on_shared_computer"


def start_session(request: HttpRequest, person: Person, *, shared_computer: bool) -> None:
    auth.login(request, person)
    ends_at = None
    if shared_computer:
        runs_a_board = person.memberships.current().filter(access__gte=Access.CHARGE).exists()
        ends_at = timezone.now() + (SHARED_CHARGE_SESSION if runs_a_board else SHARED_SESSION)
    request.session.set_expiry(ends_at)
    request.session[_SHARED] = shared_computer


def is_shared_computer(request: HttpRequest) -> bool:
    return bool(request.session.get(_SHARED))
