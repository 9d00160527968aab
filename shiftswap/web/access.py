"""Who may open which page. A view that states no rule is closed to everyone."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from django.contrib.auth import get_user
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.utils.cache import add_never_cache_headers
from django_htmx.middleware import HtmxDetails

from claims.staff.changes import not_yours
from claims.staff.models import Access, Person, Unit
from claims.staff.refusals import NotYours
from claims.staff.viewer import Viewer
from notifications.trace import current_trace, tracing
from shiftswap.web.errors import forbidden

View = Callable[..., HttpResponseBase]
AnyView = TypeVar("AnyView", bound=View)

PUBLIC, HOUSE, ADMIN = "public", "house", "admin"
_HOUSE_RULES = {
    Access.CHARGE: (HOUSE, "someone with hospital-wide access"),
    Access.SCHEDULER: (ADMIN, "an administrator"),
}


class SignedIn(HttpRequest):
    viewer: Viewer
    unit: Unit  # on a page that belongs to one
    htmx: HtmxDetails


def public(view: AnyView) -> AnyView:
    vars(view)["access_rule"] = PUBLIC
    return view


def signed_in(view: View) -> View:
    """For anyone on a unit's staff. The view must look only within `request.viewer`'s units."""

    @wraps(view)
    def guarded(request: SignedIn, **arguments: Any) -> HttpResponseBase:
        request.user = person = get_user(request)
        if not isinstance(person, Person):
            return _ask_to_sign_in(request)
        request.viewer = Viewer.of(person)
        if not request.viewer.memberships:
            raise PermissionDenied("You are not on any unit's staff.")
        with tracing(f"person {person.pk} on the web", continuing=current_trace().id):
            return view(request, **arguments)

    vars(guarded)["access_rule"] = Access.NURSE
    return guarded


def for_unit(access: Access) -> Callable[[View], View]:
    """Turns `unit_id` into `unit`. With none in the path, it is her first unit with that access."""

    def decorate(view: View) -> View:
        @signed_in
        @wraps(view)
        def guarded(request: SignedIn, unit_id: int | None = None, **rest: Any) -> HttpResponseBase:
            viewer = request.viewer
            if unit_id is None:
                unit_id = (viewer.units(access) or viewer.units())[0].pk
            if not (unit := viewer.in_sight.get(unit_id)):
                raise Http404
            if not viewer.has(access, unit_id):
                raise not_yours(unit, access)
            request.unit = unit
            return view(request, unit=unit, **rest)

        vars(guarded)["access_rule"] = access
        return guarded

    return decorate


def for_the_house(access: Access) -> Callable[[View], View]:
    """For those who have that access on every unit."""

    def decorate(view: View) -> View:
        @signed_in
        @wraps(view)
        def guarded(request: SignedIn, **arguments: Any) -> HttpResponseBase:
            if request.viewer.person.house_access < access:
                raise NotYours(f"Only {_HOUSE_RULES[access][1]} can open that.")
            return view(request, **arguments)

        vars(guarded)["access_rule"] = _HOUSE_RULES[access][0]
        return guarded

    return decorate


def _ask_to_sign_in(request: SignedIn) -> HttpResponse:
    if request.htmx:
        return HttpResponse(status=401)  # the page says so itself
    return redirect_to_login(request.get_full_path() if request.method == "GET" else "/")


class AccessMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        with tracing("a visitor on the web") as trace:
            response = self.get_response(request)
        response["X-Request-ID"] = trace.id
        if not response.has_header("Cache-Control"):
            # On a shared computer, Back must not show the last nurse's pages.
            add_never_cache_headers(response)
        return response

    def process_view(self, request: HttpRequest, view: View, *_: object) -> None:
        if not hasattr(view, "access_rule"):
            raise PermissionDenied

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return forbidden(request, error) if isinstance(error, NotYours) else None
