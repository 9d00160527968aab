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
TIMEOUT_SECONDS = 3

# A query to a frozen database never returns, so another thread makes it. Each check has its own
# thread.
_healthz_thread, _readyz_thread = ThreadPoolExecutor(1), ThreadPoolExecutor(1)


@public
@require_safe
def healthz(request: HttpRequest) -> HttpResponse:
    reason = _run_with_timeout(_healthz_thread, _why_not_writable)
    return _plain_text_response(reason or "ok", 503 if reason else 200)


@public
@require_safe
def readyz(request: HttpRequest) -> HttpResponse:
    if reason := _run_with_timeout(_readyz_thread, lambda: blockage(database_now())):
        return _plain_text_response(reason, 503)
    return _plain_text_response(
        "ok" if get_sender().reaches_phones else "ok, but Twilio is not set up", 200
    )


def _why_not_writable() -> str:
    with connection.cursor() as cursor:
        cursor.execute("SHOW transaction_read_only")
        return "The database is read-only." if cursor.fetchone()[0] == "on" else ""


def _run_with_timeout(thread: ThreadPoolExecutor, check: Callable[[], str]) -> str:
    def check_and_close_connection() -> str:
        try:
            return check()
        finally:
            connection.close()

    if connection.in_atomic_block:  # Another thread could not see this transaction's changes.
        return check()
    future = thread.submit(check_and_close_connection)
    try:
        return future.result(TIMEOUT_SECONDS)
    except (DatabaseError, InterfaceError, TimeoutError):
        future.cancel()
        return DATABASE_DOWN


def _plain_text_response(text: str, status: int) -> HttpResponse:
    headers = {"Content-Type": "text/plain; charset=utf-8", "Cache-Control": "no-store"}
    return HttpResponse(f"{text}\n", status=status, headers=headers)
