from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from django.db import DatabaseError, InterfaceError, connection
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from notifications.carrier.flow import blockage
from notifications.channels import get_sender
from notifications.database import database_now
from shiftswap.web.access import public

DATABASE_DOWN = "The database is not answering."
PATIENCE_SECONDS = 3

# A query to a frozen database never returns, so another thread makes it. Each check has its own.
_for_healthz, _for_readyz = ThreadPoolExecutor(1), ThreadPoolExecutor(1)


@public
@require_safe
def healthz(request: HttpRequest) -> HttpResponse:
    reason = _trouble(_for_healthz, _why_not_writable)
    return _plain(reason or "ok", 503 if reason else 200)


@public
@require_safe
def readyz(request: HttpRequest) -> HttpResponse:
    if reason := _trouble(_for_readyz, lambda: blockage(database_now())):
        return _plain(reason, 503)
    return _plain("ok" if get_sender().reaches_phones else "ok, but Twilio is not set up", 200)


def _why_not_writable() -> str:
    with connection.cursor() as cursor:
        cursor.execute("SHOW transaction_read_only")
        return "The database is read-only." if cursor.fetchone()[0] == "on" else ""


def _trouble(thread: ThreadPoolExecutor, check: Callable[[], str]) -> str:
    def check_and_let_go() -> str:
        try:
            return check()
        finally:
            connection.close()

    if connection.in_atomic_block:  # no other thread could see what this one does
        return check()
    asked = thread.submit(check_and_let_go)
    try:
        return asked.result(PATIENCE_SECONDS)
    except (DatabaseError, InterfaceError, TimeoutError):
        asked.cancel()
        return DATABASE_DOWN


def _plain(text: str, status: int) -> HttpResponse:
    headers = {"Content-Type": "text/plain; charset=utf-8", "Cache-Control": "no-store"}
    return HttpResponse(f"{text}\n", status=status, headers=headers)
