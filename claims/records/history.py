"""Looking back over a unit's events."""

from datetime import datetime, timedelta

from django.db.models import Q, QuerySet

from claims.staff.models import Event, Unit

ROSTER_CHANGES = [
    *["claimed", "undone", "traded", "assigned", "vacated", "retimed", "cancelled"],
    *["shift_added", "roster_imported"],
]


MOST_SEARCH_WORDS = 10


def changes_since_yesterday(unit: Unit, now: datetime) -> QuerySet[Event]:
    recent = unit.events.filter(at__gt=now - timedelta(hours=24), kind__in=ROSTER_CHANGES)
    return recent.order_by("-pk")


def search_history(unit: Unit, query: str) -> QuerySet[Event]:
    # A trade is recorded once for each of its shifts, in the same words.
    events = unit.events.exclude(kind="traded_back").order_by("-pk")
    for word in query.split()[:MOST_SEARCH_WORDS]:
        events = events.filter(Q(summary__icontains=word) | Q(private__icontains=word))
    return events
