"""The My shifts page shows when a nurse works, and which shifts are still theirs."""

import re
from datetime import date, datetime, timedelta

from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.template.response import TemplateResponse
from django.utils import timezone
from django.views.decorators.http import require_safe

from claims.records.nurse.cards import cards_for
from claims.records.nurse.month import Calendar
from claims.records.nurse.own_shifts import (
    coming_shifts,
    decided_swaps,
    on_standby,
    standing_bids,
    waiting_claims,
)
from claims.records.nurse.visible_postings import viewer_claims
from claims.staff.viewer import Viewer
from claims.swaps.trades.listing import trades_of
from shiftswap.web.access import SignedIn, signed_in
from shiftswap.web.live import live
from shiftswap.web.signin.sessions import is_shared_computer
from shiftswap.web.tabs import count_open


@signed_in
@live
def my_shifts(request: SignedIn) -> TemplateResponse:
    viewer, now = request.viewer, timezone.now()
    month = _parse_month(request.GET.get("month", "")) or viewer.today(now).replace(day=1)
    claims = viewer_claims(viewer, now)
    cards, waiting = cards_for(viewer, now, claims=claims), waiting_claims(claims)
    page = {
        "calendar": Calendar(viewer, now, [month], waiting, cards),
        "waiting": waiting,
        "earlier": month - timedelta(days=1),
        "later": _next_month(month),
        "takes_days_off": bool(viewer.units_taking_time_off),
        "decided": decided_swaps(viewer, now),
        "open_count": count_open(viewer, cards, trades_of(viewer, now)),
    }
    return TemplateResponse(request, "nurse/mine.html", page | _upcoming_context(viewer, now))


@signed_in
@require_safe
def saved_copy(request: SignedIn) -> HttpResponse:
    """Render the offline copy without the request, so that no form or token stays on the phone."""
    if is_shared_computer(request):
        return redirect("mine")
    viewer, now = request.viewer, timezone.now()
    month, waiting = viewer.today(now).replace(day=1), waiting_claims(viewer_claims(viewer, now))
    page = {
        "person": viewer.person,
        "units": viewer.own_units,
        "now": now,
        "calendar": Calendar(viewer, now, [month, _next_month(month)], waiting),
        "waiting": waiting,
    }
    return HttpResponse(render_to_string("nurse/saved.html", page | _upcoming_context(viewer, now)))


def _upcoming_context(viewer: Viewer, now: datetime) -> dict[str, object]:
    return {
        "coming": coming_shifts(viewer, now),
        "bids": standing_bids(viewer, now),
        "standby": on_standby(viewer, now),
    }


def _parse_month(typed: str) -> date | None:
    found = re.fullmatch(r"(20[0-9]{2})-(0[1-9]|1[0-2])", typed)
    return date(int(found[1]), int(found[2]), 1) if found else None


def _next_month(month: date) -> date:
    return (month + timedelta(days=31)).replace(day=1)
