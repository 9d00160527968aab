"""These views serve the two files that a phone needs to install the site as an app.

Both files refer to static files, so they are templates.
"""

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.views.decorators.http import require_safe

from shiftswap.web.access import public


@public
@require_safe
def manifest(request: HttpRequest) -> HttpResponse:
    content = render_to_string("app/manifest.json")
    return HttpResponse(
        content, "application/manifest+json", headers={"Cache-Control": "max-age=3600"}
    )


@public
@require_safe
def service_worker(request: HttpRequest) -> HttpResponse:
    return HttpResponse(render_to_string("app/service-worker.js"), "text/javascript")
