"""This module passes requests to django-ninja, and turns every error into JSON."""

from functools import cache
from http import HTTPStatus
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.urls import Resolver404, path, resolve
from ninja import NinjaAPI
from ninja.errors import HttpError, ValidationError

from claims.sheets.interview import MOST_NAMED
from claims.staff.refusals import Code, Refusal
from shiftswap.api.rest import coverage, hours, reading, writing
from shiftswap.api.rest.shapes import ApiError, Fault
from shiftswap.web.errors import problem, wrong_method

ROOT = "api/v1/"
STATUS_BY_CODE = {Code.NOT_YOURS: 403, Code.BAD_INPUT: 422, Code.LIMIT: 422, Code.NOT_ON_STAFF: 422}

api = NinjaAPI(title="ShiftSwap", version="1", docs_url=None, openapi_url=None)
api.add_router("", reading.router)
api.add_router("", coverage.router)
api.add_router("", hours.router)
api.add_router("", writing.router)


def serve(request: HttpRequest) -> HttpResponse:
    try:
        match = resolve(request.path_info, urlconf=__name__)
    except Resolver404:
        match = None
    if match is None or match.url_name == "api-root":
        return problem(request, 404, f"There is no such route. /{ROOT}openapi.json lists them.")
    if request.content_type != "application/json" and request.body:
        return problem(request, 400, "Send the body as application/json.")
    response: HttpResponse = match.func(request, **match.kwargs)
    if response.status_code == HTTPStatus.METHOD_NOT_ALLOWED:
        return wrong_method(request, response["Allow"])
    return response


def describe(request: HttpRequest) -> HttpResponse:
    if request.method not in {"GET", "HEAD"}:
        return wrong_method(request, "GET, HEAD")
    return JsonResponse(_schema())


@cache
def _schema() -> dict[str, Any]:
    schema = dict(api.get_openapi_schema(path_prefix=f"/{ROOT}"))
    schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    return schema | {"security": [{"token": []}]}


@api.exception_handler(ApiError)
def _error_response(request: HttpRequest, error: ApiError) -> HttpResponse:
    return JsonResponse({"errors": error.faults}, status=error.status)


@api.exception_handler(ValidationError)
def _invalid_input(request: HttpRequest, error: ValidationError) -> HttpResponse:
    def fault(detail: dict[str, Any]) -> Fault:
        source, *place = detail["loc"]
        field = ".".join(map(str, place[1:] if source == "body" else place))
        return Fault(field=field or None, code=Code.BAD_INPUT, message=f"{detail['msg']}.")

    return _error_response(request, ApiError(422, *map(fault, error.errors[:MOST_NAMED])))


@api.exception_handler(HttpError)
def _unreadable_body(request: HttpRequest, error: HttpError) -> HttpResponse:
    return problem(request, error.status_code, f"The body is not JSON: {error.__cause__}.")


@api.exception_handler(Refusal)
def _refused(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    fault = Fault(field=None, code=refusal.code, message=str(refusal))
    return _error_response(request, ApiError(STATUS_BY_CODE.get(refusal.code, 409), fault))


@api.exception_handler(Http404)
def _not_found(request: HttpRequest, error: Http404) -> HttpResponse:
    return problem(request, 404, "That was not found on any unit that this token covers.")


urlpatterns = [path(ROOT, api.urls)]
