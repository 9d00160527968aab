"""This middleware answers the requests that must not reach the rest of the site."""

from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.urls import resolve

from shiftswap.runtime.lanes import WAITED_TOO_LONG, is_health_check, is_poll
from shiftswap.web.errors import Handler, busy


def answer_early(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        if is_health_check(request.META):
            # Skip the other middleware, which would refuse a probe whose Host is an IP address.
            answer: HttpResponse = resolve(request.path).func(request)
            return answer
        if WAITED_TOO_LONG in request.META:
            if is_poll(request.META):
                return HttpResponse(status=204, headers={"Retry-After": "1"})
            return busy(request)
        if "%00" in request.get_full_path():
            raise BadRequest("NUL in the address")  # PostgreSQL cannot store it.
        return get_response(request)

    return middleware
