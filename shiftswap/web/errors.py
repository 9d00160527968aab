"""The pages shown when something goes wrong. None of them needs the database."""

import sys
from collections.abc import Callable

from django.core.exceptions import BadRequest
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

Handler = Callable[[HttpRequest], HttpResponse]


def refuse_nul_characters(get_response: Handler) -> Handler:
    """PostgreSQL cannot hold one, and no address of ours has one."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if "%00" in request.get_full_path():
            raise BadRequest("NUL in the address")
        return get_response(request)

    return middleware


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _page(
        400,
        "That did not go through",
        "What was sent was too large or could not be read. Nothing was changed.",
    )


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    advice = "If you need it, ask your scheduler for access."
    return _page(403, "That is not open to you", f"{exception} {advice}".strip())


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    return _page(
        403,
        "This page had gone stale",
        "Nothing was changed. Go back, reload the page and try again. ShiftSwap needs cookies.",
    )


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _page(
        404, "Nothing here", "The link may be cut short, or it may be for a unit that is not yours."
    )


def server_error(request: HttpRequest) -> HttpResponse:
    if isinstance(sys.exception(), OperationalError | InterfaceError):
        return try_again_in_a_moment()
    return _page(
        500,
        "Something went wrong on our side",
        "Check My shifts to see whether your tap went through. Tapping again is safe.",
    )


def try_again_in_a_moment() -> HttpResponse:
    response = _page(
        503,
        "Try again in a moment",
        "ShiftSwap cannot reach its database. If you just tapped something, "
        "tapping it again is safe. If it is urgent, call the charge nurse.",
    )
    response["Retry-After"] = "5"
    return response


def _page(status: int, title: str, advice: str) -> HttpResponse:
    page = render_to_string("error.html", {"title": title, "advice": advice})
    return HttpResponse(page, status=status)
