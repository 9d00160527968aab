"""This view serves a nurse's shifts as a calendar feed. Its secret URL is the only credential."""

from collections import Counter
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_safe
from icalendar import Calendar, Timezone
from icalendar import Event as Appointment

from claims.records.nurse.own_shifts import shifts_of_viewer
from claims.records.nurse.posting_status import ShiftStatuses
from claims.roster.models import Shift
from claims.rules.kinds import FLOOR
from claims.staff.formats.local_time import Hours, Span, joined
from claims.staff.models import Event, Person
from claims.staff.viewer import Viewer
from claims.swaps.models import Claim
from shiftswap.web.access import public

HISTORY_SHOWN = timedelta(days=92)
REFRESH = timedelta(hours=1)


@public
@require_safe
def feed(request: HttpRequest, token: str) -> HttpResponse:
    viewer = Viewer.of(get_object_or_404(Person, feed_token=token, is_active=True))
    calendar = calendar_of(viewer, timezone.now())
    return HttpResponse(calendar.to_ical(), content_type="text/calendar; charset=utf-8")


def calendar_of(viewer: Viewer, now: datetime) -> Calendar:
    person = viewer.person
    shifts = list(shifts_of_viewer(viewer).filter(starts_at__gt=now - HISTORY_SHOWN))
    statuses = ShiftStatuses([shift for shift in shifts if shift.ends_at > now], now)
    entries: list[tuple[Shift, Hours, str, str]] = [
        (shift, shift, "CONFIRMED", _posted_remark(shift, statuses)) for shift in shifts
    ]
    waiting = Claim.objects.pending().filter(
        Q(taker=person) | Q(posting__giver=person), lapses_at__gt=now
    )
    for claim in waiting.with_details().order_by("pk"):
        shift = claim.posting.shift if claim.taker == person else claim.in_return
        if shift:
            remark = " (waiting for approval, not yours yet)"
            entries.append((shift, claim if claim.taker == person else shift, "TENTATIVE", remark))

    # Every change to a shift adds an event, so the event count serves as a revision number.
    history = Event.objects.about_shifts([shift.pk for shift, *_ in entries])
    revisions = Counter(
        pk for event in history.only("shift_id", "other_shift_ids") for pk in event.shift_ids
    )
    calendar = Calendar(prodid="-//ShiftSwap//EN", version="2.0")
    calendar.add("x-wr-calname", "My shifts")
    calendar.add("refresh-interval", REFRESH, parameters={"VALUE": "DURATION"})
    times_listed: Counter[int] = Counter()  # a nurse may have claimed two parts of one shift
    for shift, hours, status, remark in entries:
        times_listed[shift.pk] += 1
        suffix = f"-{times_listed[shift.pk]}" if times_listed[shift.pk] > 1 else ""
        appointment = Appointment()
        for name, value in {
            "uid": f"shift-{shift.pk}{suffix}@shiftswap",
            "sequence": revisions[shift.pk],
            "dtstamp": now,
            "dtstart": hours.starts_at,
            "dtend": hours.ends_at,
            "summary": f"{shift.unit.name}: {shift.job}{remark}",
            "status": status,
            "url": settings.PUBLIC_URL + reverse("shift", args=[shift.pk]),
        }.items():
            appointment.add(name, value)
        if shift.kind != FLOOR:
            appointment.add("categories", [shift.kind])
        calendar.add_component(appointment)
    if not entries:  # RFC 5545 requires at least one component
        calendar.add_component(Timezone.from_tzid("UTC"))
    return calendar


def _posted_remark(shift: Shift, statuses: ShiftStatuses) -> str:
    posted = joined(
        part.hours
        for part in statuses.postings_and_requests_on(shift)
        if part.is_posted_or_requested
    )
    if posted == [Span.of(shift)]:
        return " (posted, still yours)"
    parts = ", ".join(shift.unit.clock.span(*hours) for hours in posted)
    return f" ({parts} posted, still yours)" if parts else ""
