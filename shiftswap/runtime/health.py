from django.db import DatabaseError, InterfaceError
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from notifications.channels import get_sender
from notifications.clock import database_now
from notifications.flow import blockage
from shiftswap.web.access import public

DATABASE_DOWN = "The database is not answering."


@public
@require_safe
def healthz(request: HttpRequest) -> HttpResponse:
    try:
        database_now()
    except (DatabaseError, InterfaceError):
        return _plain(DATABASE_DOWN, 503)
    return _plain("ok", 200)


@public
@require_safe
def readyz(request: HttpRequest) -> HttpResponse:
    try:
        reason = blockage(database_now())
    except (DatabaseError, InterfaceError):
        reason = DATABASE_DOWN
    if reason:
        return _plain(reason, 503)
    return _plain("ok" if get_sender().reaches_phones else "ok, but Twilio is not set up", 200)


def _plain(text: str, status: int) -> HttpResponse:
    return HttpResponse(f"{text}\n", content_type="text/plain; charset=utf-8", status=status)
