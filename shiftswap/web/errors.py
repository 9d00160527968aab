"""These handlers answer errors with a page or with JSON. None of them needs the database."""

import sys
from collections.abc import Callable
from http import HTTPStatus

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from psycopg.errors import ReadOnlySqlTransaction

from claims.staff.refusals import Code

Handler = Callable[[HttpRequest], HttpResponse]

MACHINE_PATHS = ("/api/", "/scim/", "/metrics")
HOUSE_PATH = "/house/"
CODES = {
    **dict.fromkeys([400, 405], Code.BAD_INPUT),
    **dict.fromkeys([401, 403], Code.NOT_YOURS),
    **dict.fromkeys([413, 429], Code.LIMIT),
    404: Code.NOT_FOUND,
}
SCIM_JSON = "application/scim+json"


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, RequestDataTooBig) and request.path.startswith(MACHINE_PATHS):
        limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        return problem(request, 413, f"A body may be {limit:,} bytes at most.")
    return _page(
        request,
        400,
        "That did not go through",
        "The form or file was too large, or could not be read. Nothing was changed. Go back and "
        "try again.",
    )


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    whom_to_ask = "an administrator" if request.path.startswith(HOUSE_PATH) else "your scheduler"
    advice = f"If you need it, ask {whom_to_ask} for access."
    return _page(
        request, 403, "You don't have access to this page", f"{exception} {advice}".strip()
    )


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    return _page(
        request,
        403,
        "This page has expired",
        "Nothing was changed. Go back, reload the page and try again. ShiftSwap needs cookies.",
    )


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _page(
        request,
        404,
        "Page not found",
        "The link may be incomplete, or it may be for another unit.",
    )


def server_error(request: HttpRequest) -> HttpResponse:
    error = sys.exception()
    is_read_only = error and isinstance(error.__cause__, ReadOnlySqlTransaction)
    if is_read_only or isinstance(error, OperationalError | InterfaceError):
        return _try_again(
            request,
            "Try again in a moment",
            "ShiftSwap cannot reach its database. If you just tapped something, tapping it again "
            "is safe.",
        )
    return _page(
        request,
        500,
        "Something went wrong on our side",
        "Check My shifts to see whether your tap went through. Tapping again is safe.",
    )


def busy(request: HttpRequest) -> HttpResponse:
    response = _try_again(
        request, "ShiftSwap is busy", "Nothing was changed. Try again in a moment."
    )
    response["X-Busy"] = "true"  # for static/live.js
    return response


def _try_again(request: HttpRequest, title: str, advice: str) -> HttpResponse:
    response = _page(request, 503, title, f"{advice} If it is urgent, call the charge nurse.")
    response["Retry-After"] = "5"
    return response


def problem(request: HttpRequest, status: int, message: str) -> HttpResponse:
    """Return a JSON error for a program, in the format of the request's protocol."""
    if request.path.startswith("/scim/"):
        schemas = ["urn:ietf:params:scim:api:messages:2.0:Error"]
        error = {"schemas": schemas, "status": str(int(status)), "detail": message}
        return JsonResponse(error, status=status, content_type=SCIM_JSON)
    fault = {"field": None, "code": CODES.get(status, Code.FAILED), "message": message}
    return JsonResponse({"errors": [fault]}, status=status)


def wrong_method(request: HttpRequest, allowed: str) -> HttpResponse:
    response = problem(request, HTTPStatus.METHOD_NOT_ALLOWED, f"This route takes {allowed}.")
    response["Allow"] = allowed
    return response


def _page(request: HttpRequest, status: int, title: str, advice: str) -> HttpResponse:
    if request.path.startswith(MACHINE_PATHS):
        return problem(request, status, f"{title}." if status != 400 else advice)
    page = render_to_string("error.html", {"title": title, "advice": advice})
    return HttpResponse(page, status=status)
