"""The My shifts page shows when a nurse works, and which shifts are still theirs."""

from datetime import timedelta
from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.template.response import TemplateResponse
from django.utils import timezone
from django.views.decorators.http import require_safe

from claims.records.nurse.activity import Activity
from claims.records.nurse.cards import cards_for
from claims.records.nurse.month import WEEKS_SHOWN, Calendar
from claims.records.nurse.own_shifts import (
    coming_shifts,
    standing_bids,
    waiting_claims,
)
from claims.signup.nurse_page import link_to_signup
from shiftswap.web.access import SignedIn, signed_in
from shiftswap.web.live import live
from shiftswap.web.shift_fields import parse_iso_date
from shiftswap.web.signin.sessions import is_shared_computer
from shiftswap.web.tabs import count_open

WEEKS_SAVED = 2 * WEEKS_SHOWN


@signed_in
@live
def my_shifts(request: SignedIn) -> TemplateResponse:
    viewer, now = request.viewer, timezone.now()
    activity = Activity(viewer, now)
    cards, page = cards_for(viewer, now, claims=activity.claims), _own_schedule(activity)
    starting = parse_iso_date(request.GET.get("from", ""))
    calendar = Calendar(
        viewer, now, page["waiting"], cards, starting=starting, has_postings=activity.has_postings
    )
    page |= {
        "calendar": calendar,
        "earlier": calendar.first - timedelta(weeks=WEEKS_SHOWN),
        "later": calendar.first + timedelta(weeks=WEEKS_SHOWN),
        "signup_link": link_to_signup(viewer, now),
        "takes_days_off": bool(viewer.units_taking_time_off),
        "open_count": count_open(viewer, cards, page["trades"]),
    }
    return TemplateResponse(request, "nurse/mine.html", page)


@signed_in
@require_safe
def saved_copy(request: SignedIn) -> HttpResponse:
    """Render the offline copy without the request, so that no form or token stays on the phone."""
    if is_shared_computer(request):
        return redirect("mine")
    viewer, now = request.viewer, timezone.now()
    page = _own_schedule(Activity(viewer, now))
    page |= {
        "is_saved_copy": True,
        "now": now,
        "calendar": Calendar(viewer, now, page["waiting"], weeks=WEEKS_SAVED),
    }
    return HttpResponse(render_to_string("nurse/saved.html", page))


def _own_schedule(activity: Activity) -> dict[str, Any]:
    """Return all that both the page and its offline copy show, apart from the calendar."""
    viewer, now, arrivals = activity.viewer, activity.now, activity.arrivals
    coming = coming_shifts(viewer, now, arrivals, has_postings=activity.has_postings)
    next_workday = [own for own in coming if own.shift.workday == coming[0].shift.workday]
    return {
        "owner": viewer,
        "accepted_call_offs": arrivals.accepted,
        "next_shifts": next_workday,
        "later_shifts": [own for own in coming if own not in next_workday],
        "waiting": waiting_claims(activity.claims, coming),
        "trades": activity.trades,
        "bids": standing_bids(viewer, now),
        "decided": activity.decided,
    }
