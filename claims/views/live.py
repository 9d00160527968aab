"""Pages that refresh themselves. static/live.js is the other half."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpResponse
from django.template.response import TemplateResponse
from django.utils import timezone
from django.views.decorators.http import require_safe

from shiftswap.staff.access import SignedIn, View


def live(view: Callable[..., TemplateResponse]) -> View:
    """Answers a poll with nothing, and no further query, unless a unit or the minute changed."""

    @require_safe
    @wraps(view)
    def unless_unchanged(request: SignedIn, **arguments: Any) -> HttpResponse:
        # Read before the page's data, so a change that lands in between is seen next time.
        versions = [f"{unit.pk}.{unit.version}" for unit in request.viewer.units()]
        freshness = "-".join([*versions, f"{timezone.now():%d%H%M}"])
        if request.htmx and request.GET.get("seen") == freshness:
            return HttpResponse(status=204)
        response = view(request, **arguments)
        response.context_data = {**(response.context_data or {}), "freshness": freshness}
        return response

    return unless_unchanged
