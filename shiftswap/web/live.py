"""This is the server's side of pages that refresh themselves. static/live.js is the browser's."""

import re
from collections.abc import Callable
from functools import partial, wraps
from typing import Any

from django.http import HttpResponse
from django.template.response import TemplateResponse
from django.utils import timezone
from django.views.decorators.http import require_safe

from claims.roster.picks import state_of_picks
from claims.staff.viewer import Viewer
from shiftswap.web.access import SignedIn, View

MAX_SHOWN_IDS = 500


def freshness_for(viewer: Viewer) -> str:
    """Return a token that changes whenever anything that the viewer can see changes.

    A person's hours count on every unit, so the token covers each unit that can add or remove any:
    those in view, those that invite the viewer, and those on which the viewer has ever had hours.
    """
    units = [
        *viewer.viewable_units.values(),
        *viewer.inviting_units.values(),
        *viewer.person.other_units_worked,
    ]
    versions = dict.fromkeys(f"{unit.pk}.{unit.version}" for unit in units)
    return "-".join([*versions, f"{timezone.now():%d%H%M}"])


def live(view: Callable[..., TemplateResponse], *, shows_picks: bool = False) -> View:
    """Answer a poll with 204 and no further queries, unless a unit or the minute changed."""

    @require_safe
    @wraps(view)
    def unless_unchanged(request: SignedIn, **arguments: Any) -> HttpResponse:
        # Read this before the page's data, so a change that lands in between is seen next time.
        viewer = request.viewer
        tabs_freshness = freshness = freshness_for(viewer)
        if shows_picks:
            freshness += state_of_picks(
                viewer.accessible_units.values(), viewer.today(timezone.now())
            )
        if request.htmx and request.GET.get("seen") == freshness:
            return HttpResponse(status=204)
        response = view(request, **arguments)
        response.context_data = {
            **(response.context_data or {}),
            "freshness": freshness,
            "tabs_freshness": tabs_freshness,
        }
        return response

    return unless_unchanged


live_with_picks = partial(live, shows_picks=True)


def live_form(view: Callable[..., Any]) -> View:
    """Apply `live` to a page that also receives its own form.

    A page that is rendered again after a POST does not poll.
    """
    refreshing = live(view)

    @wraps(view)
    def by_method(request: SignedIn, **arguments: Any) -> Any:
        return (view if request.method == "POST" else refreshing)(request, **arguments)

    return by_method


def shown_ids(request: SignedIn, kind: str) -> list[int]:
    """Return the ids of the cards that a poll says are on screen.

    The page needs them to gray out, in place, any card that has since been taken.
    """
    found = re.findall(rf"{kind}-([0-9]{{1,12}})", request.GET.get("shown", ""))
    return [int(number) for number in found[:MAX_SHOWN_IDS]]
