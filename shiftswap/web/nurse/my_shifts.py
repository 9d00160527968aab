"""My shifts: when do I work, and what is still mine?"""

import calendar
import re
from collections import defaultdict
from datetime import date, datetime, timedelta

from django.http import HttpResponse
from django.template.loader import render_to_string
from django.template.response import TemplateResponse
from django.utils import timezone
from django.views.decorators.http import require_safe

from claims.records.own_shifts import given_away, not_approved, own_shifts
from claims.roster.models import ShiftQuerySet
from claims.staff.viewer import Viewer
from claims.swaps.models import Posting
from shiftswap.web.access import SignedIn, signed_in
from shiftswap.web.live import live

MOST_LISTED = 120


@signed_in
@live
def my_shifts(request: SignedIn) -> TemplateResponse:
    viewer, now = request.viewer, timezone.now()
    clock = viewer.units()[0].clock
    today = clock.date_of(now)
    month = _month(request.GET.get("month", ""), default=today.replace(day=1))
    weeks = calendar.Calendar(calendar.SUNDAY).monthdatescalendar(month.year, month.month)

    by_day = defaultdict(list)
    in_view = _hers(viewer).during(
        clock.instant(weeks[0][0]), clock.instant(weeks[-1][-1] + timedelta(days=1))
    )
    posted = set(Posting.objects.claimable(now).filter(shift__in=in_view).values_list("shift"))
    for shift in in_view:
        by_day[shift.unit.clock.date_of(shift.starts_at)].append((shift, (shift.pk,) in posted))
    page = {
        "today": today,
        "given_away": given_away(viewer, now),
        "not_approved": not_approved(viewer, now),
        "month": month,
        "earlier": month - timedelta(days=1),
        "later": month + timedelta(days=31),
        "weeks": [[(day, by_day[day]) for day in week] for week in weeks],
    }
    return TemplateResponse(request, "nurse/mine.html", page | _ahead(viewer, now))


@signed_in
@require_safe
def saved_copy(request: SignedIn) -> HttpResponse:
    """Drawn without the request, so that no form or token is left on the phone."""
    viewer, now = request.viewer, timezone.now()
    page = {"person": viewer.person, "units": viewer.units(), "now": now}
    return HttpResponse(render_to_string("nurse/saved.html", page | _ahead(viewer, now)))


def _ahead(viewer: Viewer, now: datetime) -> dict[str, object]:
    coming = _hers(viewer).filter(ends_at__gt=now)[:MOST_LISTED]
    waiting = viewer.person.claims.pending().filter(lapses_at__gt=now)
    return {
        "coming": own_shifts(viewer.person, list(coming), now),
        "waiting": waiting.select_related("posting__unit", "in_return"),
    }


def _hers(viewer: Viewer) -> ShiftQuerySet:
    hers = viewer.person.shifts.standing().filter(unit__in=list(viewer.memberships))
    return hers.select_related("unit", "role").order_by("starts_at")


def _month(typed: str, *, default: date) -> date:
    found = re.fullmatch(r"(20[0-9]{2})-(0[1-9]|1[0-2])", typed)
    return date(int(found[1]), int(found[2]), 1) if found else default
