"""These are the routes for programs.

Each library is imported on first use, so an installation that uses no API never pays to load it.
"""

from django.http import HttpRequest, HttpResponse
from django.urls import path, re_path

from shiftswap.api.bearer import WithToken, token_required
from shiftswap.api.feed import feed
from shiftswap.web.access import public


@public
def schema(request: HttpRequest) -> HttpResponse:
    from shiftswap.api.rest.serving import describe

    return describe(request)


@token_required()
def rest(request: WithToken) -> HttpResponse:
    from shiftswap.api.rest.serving import serve

    return serve(request)


@token_required(hospital_wide=True, writing=True)
def scim(request: WithToken) -> HttpResponse:
    from shiftswap.api.scim.serving import serve

    return serve(request)


@token_required(hospital_wide=True)
def metrics(request: WithToken) -> HttpResponse:
    from shiftswap.api.metrics import serve

    return serve(request)


urlpatterns = [
    path("feed/<str:token>/shifts.ics", feed, name="feed"),
    path("api/v1/openapi.json", schema, name="api-schema"),
    re_path("^api/", rest),
    re_path("^scim/", scim),
    path("metrics", metrics),
]
