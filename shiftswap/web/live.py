"""Pages that refresh themselves. static/live.js is the other half."""

import re
import threading
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpResponse
from django.template.response import TemplateResponse
from django.utils import timezone
from django.views.decorators.http import require_safe

from claims.staff.viewer import Viewer
from shiftswap.web.access import SignedIn, View

# One claim has every phone on the floor ask for a new page. They can wait; the next claim cannot.
_one_poll_at_a_time = threading.Lock()
POLL_PATIENCE_SECONDS = 0.1
MOST_SHOWN = 500


def freshness_for(viewer: Viewer) -> str:
    """While this stays the same, so does everything that the viewer can see.

    A person's hours count on every unit, so it covers each unit that can give or take any: those
    in view, those that invite the viewer, and those on which the viewer has ever had hours.
    """
    units = [*viewer.in_view.values(), *viewer.inviting.values(), *viewer.person.other_units_worked]
    versions = dict.fromkeys(f"{unit.pk}.{unit.version}" for unit in units)
    return "-".join([*versions, f"{timezone.now():%d%H%M}"])


def live(view: Callable[..., TemplateResponse]) -> View:
    """Answers a poll with nothing, and no further query, unless a unit or the minute changed."""

    @require_safe
    @wraps(view)
    def unless_unchanged(request: SignedIn, **arguments: Any) -> HttpResponse:
        # Read before the page's data, so a change that lands in between is seen next time.
        freshness = freshness_for(request.viewer)

        def page() -> TemplateResponse:
            response = view(request, **arguments)
            response.context_data = {**(response.context_data or {}), "freshness": freshness}
            return response

        if not request.htmx:
            return page()
        if request.GET.get("seen") == freshness:
            return HttpResponse(status=204)
        if not _one_poll_at_a_time.acquire(timeout=POLL_PATIENCE_SECONDS):
            return HttpResponse(status=204, headers={"Retry-After": "1"})
        try:
            return page().render()
        finally:
            _one_poll_at_a_time.release()

    return unless_unchanged


def live_form(view: Callable[..., Any]) -> View:
    """As `live`, for a page that is also where its form is sent. One drawn again does not poll."""
    refreshing = live(view)

    @wraps(view)
    def by_method(request: SignedIn, **arguments: Any) -> Any:
        return (view if request.method == "POST" else refreshing)(request, **arguments)

    return by_method


def shown_ids(request: SignedIn, kind: str) -> list[int]:
    """A poll names the cards on her screen, so that those now taken can grey out in place."""
    found = re.findall(rf"{kind}-([0-9]{{1,12}})", request.GET.get("shown", ""))
    return [int(number) for number in found[:MOST_SHOWN]]
