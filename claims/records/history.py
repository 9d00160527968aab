"""Looking back over a unit's events."""

from datetime import datetime, timedelta
from functools import reduce
from operator import or_

from django.db.models import Q, QuerySet

from claims.staff.events import Kind
from claims.staff.models import Event, Unit

ROSTER_CHANGES = [
    *[Kind.CLAIMED, Kind.UNDONE, Kind.TRADED, Kind.TRADE_RECORDED, Kind.ASSIGNED, Kind.VACATED],
    *[Kind.RETIMED, Kind.CANCELLED, Kind.REMOVED, Kind.SHIFT_ADDED, Kind.ROSTER_IMPORTED],
]


MOST_SEARCH_WORDS = 10
# The summary has people's names as they were, and the rest as they are.
SEARCHED = ["summary", "private", "actor__name", "person__name", "giver__name", "taker__name"]


def changes_since_yesterday(unit: Unit, now: datetime) -> QuerySet[Event]:
    recent = unit.events.filter(at__gt=now - timedelta(hours=24), kind__in=ROSTER_CHANGES)
    return recent.for_reading().order_by("-pk")


def search_history(unit: Unit, query: str) -> QuerySet[Event]:
    events = unit.events.exclude(kind=Kind.TRADED_BACK).for_reading().order_by("-pk")
    for word in query.split()[:MOST_SEARCH_WORDS]:
        events = events.filter(reduce(or_, (Q((f"{one}__icontains", word)) for one in SEARCHED)))
    return events
