"""My shifts: when do I work, and what is still mine?"""

import calendar
import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from django.db.models import Prefetch
from django.http import HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils import timezone
from django.views.decorators.http import require_safe

from claims.roster.models import Shift, ShiftQuerySet
from claims.staff.viewer import Viewer
from claims.swaps.models import Posting
from shiftswap.web.access import SignedIn, signed_in

MOST_LISTED = 120


@dataclass(frozen=True)
class MyShift:
    shift: Shift
    posting: Posting | None  # its latest
    status: str  # the posting's
    begun: bool


@signed_in
@require_safe
def my_shifts(request: SignedIn) -> HttpResponse:
    viewer, now = request.viewer, timezone.now()
    clock = viewer.units()[0].clock
    today = clock.date_of(now)
    month = _month(request.GET.get("month", ""), default=today.replace(day=1))
    weeks = calendar.Calendar(calendar.SUNDAY).monthdatescalendar(month.year, month.month)

    by_day = defaultdict(list)
    in_view = _hers(viewer).during(
        clock.instant(weeks[0][0]), clock.instant(weeks[-1][-1] + timedelta(days=1))
    )
    for shift in in_view:
        by_day[shift.unit.clock.date_of(shift.starts_at)].append(_mine(shift, now))
    page = {
        "today": today,
        "month": month,
        "earlier": month - timedelta(days=1),
        "later": month + timedelta(days=31),
        "weeks": [[(day, by_day[day]) for day in week] for week in weeks],
    }
    return render(request, "nurse/mine.html", page | _ahead(viewer, now))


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
        "coming": [_mine(shift, now) for shift in coming],
        "waiting": waiting.select_related("posting__unit"),
    }


def _hers(viewer: Viewer) -> ShiftQuerySet:
    postings = Prefetch("postings", Posting.objects.select_related("giver").order_by("pk"))
    hers = viewer.person.shifts.standing().filter(unit__in=list(viewer.memberships))
    return hers.select_related("unit", "role").prefetch_related(postings).order_by("starts_at")


def _mine(shift: Shift, now: datetime) -> MyShift:
    posting = next(reversed(list(shift.postings.all())), None)
    return MyShift(
        shift, posting, posting.status_at(now) if posting else "", now >= shift.starts_at
    )


def _month(typed: str, *, default: date) -> date:
    found = re.fullmatch(r"(20[0-9]{2})-(0[1-9]|1[0-2])", typed)
    return date(int(found[1]), int(found[2]), 1) if found else default
