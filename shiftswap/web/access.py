"""These decorators say who may open each page. A view that has no rule is closed to everyone."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from allauth.account.adapter import get_adapter
from django.contrib.auth import get_user, logout
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.utils.cache import add_never_cache_headers
from django.utils.http import parse_header_parameters
from django_htmx.middleware import HtmxDetails

from claims.staff.audit import Topic, audit
from claims.staff.changes import not_yours
from claims.staff.models import Access, Person, Unit
from claims.staff.refusals import NotYours
from claims.staff.viewer import Viewer
from notifications.trace import current_trace, tracing
from shiftswap.web.errors import forbidden

View = Callable[..., HttpResponseBase]
AnyView = TypeVar("AnyView", bound=View)

PUBLIC, VIEW, HOUSE, ADMIN = "public", "view", "house", "admin"
SIGN_IN_METHOD_KEY, BY_SIGN_ON = "came_in_by", "single sign-on"  # a session key and a value for it
_HOUSE_RULES = {
    Access.CHARGE: (HOUSE, "someone with hospital-wide access"),
    Access.SCHEDULER: (ADMIN, "an administrator"),
}


class SignedIn(HttpRequest):
    viewer: Viewer
    unit: Unit  # set only on a unit's pages
    htmx: HtmxDetails


def public(view: AnyView) -> AnyView:
    vars(view)["access_rule"] = PUBLIC
    return view


def signed_in(view: View) -> View:
    """Open a view to anyone on a unit's staff.

    The view must look only within `request.viewer`'s units.
    """

    @wraps(view)
    def guarded(request: SignedIn, **arguments: Any) -> HttpResponseBase:
        request.user = person = get_user(request)
        if not isinstance(person, Person):
            return _ask_to_sign_in(request)
        viewer = Viewer.of(person)
        # This is checked on each request, to cover someone who was promoted after signing in.
        if (
            person.sign_on_is_required
            and viewer.has_raised_access
            and not signed_in_by_sign_on(request)
        ):
            logout(request)
            return _ask_to_sign_in(request)
        request.viewer = viewer
        if not request.viewer.memberships:
            raise PermissionDenied("You are not on any unit's staff.")
        with tracing(f"person {person.pk} on the web", continuing=current_trace().id):
            return view(request, **arguments)

    vars(guarded)["access_rule"] = Access.NURSE
    return guarded


def for_unit(access: Access, *, or_viewing: bool = False) -> Callable[[View], View]:
    """Open a view to those with `access` on a unit, and pass it `unit` in place of `unit_id`.

    If the path names no unit, the viewer's first unit with that access is used. `or_viewing` also
    admits people with view-only access, so such a view must show no phone number or reason for
    absence.
    """

    def decorate(view: View) -> View:
        @signed_in
        @wraps(view)
        def guarded(request: SignedIn, unit_id: int | None = None, **rest: Any) -> HttpResponseBase:
            viewer = request.viewer
            if unit_id is None:
                unit_id = (viewer.units(access) or viewer.units())[0].pk
            if not (unit := viewer.viewable_units.get(unit_id)):
                raise Http404
            if not (viewer.has(access, unit_id) or (or_viewing and viewer.person.views_all)):
                raise not_yours(unit, access)
            request.unit = unit
            return view(request, unit=unit, **rest)

        vars(guarded)["access_rule"] = (access, VIEW) if or_viewing else access
        return guarded

    return decorate


def for_the_house(access: Access, *, or_viewing: bool = False) -> Callable[[View], View]:
    """Open a view to those who have `access` on every unit."""

    def decorate(view: View) -> View:
        @signed_in
        @wraps(view)
        def guarded(request: SignedIn, **arguments: Any) -> HttpResponseBase:
            person = request.viewer.person
            if person.house_access < access and not (or_viewing and person.views_all):
                raise NotYours(f"Only {_HOUSE_RULES[access][1]} can open that.")
            return view(request, **arguments)

        rule = _HOUSE_RULES[access][0]
        vars(guarded)["access_rule"] = (rule, VIEW) if or_viewing else rule
        return guarded

    return decorate


def signed_in_by_sign_on(request: HttpRequest) -> bool:
    return request.session.get(SIGN_IN_METHOD_KEY) == BY_SIGN_ON


def client_ip(request: HttpRequest) -> str:
    try:
        return str(get_adapter().get_client_ip(request))
    except PermissionDenied:  # The request bypassed the proxy.
        return str(request.META.get("REMOTE_ADDR", ""))


def _ask_to_sign_in(request: SignedIn) -> HttpResponse:
    if request.htmx:
        return HttpResponse(status=401)  # The page itself asks the user to sign in.
    return redirect_to_login(request.get_full_path() if request.method == "GET" else "/")


class AccessMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        with tracing("a visitor on the web") as trace:
            response = self.get_response(request)
        response["X-Request-ID"] = trace.id
        if response.has_header("Content-Disposition") and request.method == "GET":
            _audit_download(request, response)
        if not response.has_header("Cache-Control"):
            # On a shared computer, Back must not show the last nurse's pages.
            add_never_cache_headers(response)
        return response

    def process_view(self, request: HttpRequest, view: View, *_: object) -> None:
        if not hasattr(view, "access_rule"):
            raise PermissionDenied

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return forbidden(request, error) if isinstance(error, NotYours) else None


def _audit_download(request: HttpRequest, response: HttpResponse) -> None:
    """Record a download. The middleware does this so that no export can go unaudited."""
    _, details = parse_header_parameters(response["Content-Disposition"])
    message = f"{request.user} downloaded {details['filename']}."
    unit = getattr(request, "unit", "")
    audit(Topic.EXPORT, message, by=request.user, unit=str(unit), address=client_ip(request))
