"""These queries list and search a unit's past events."""

import calendar
import re
from datetime import datetime, timedelta
from functools import reduce
from operator import or_

from django.db.models import F, Q, QuerySet, TextField
from django.db.models.functions import Cast, TruncDate
from django.db.models.lookups import EndsWith

from claims.records.view_only_history import without_reasons
from claims.staff.events import CHANGES_A_SHIFT, Kind
from claims.staff.models import Event, Person, Unit

# Publishing and an orientation are each shown once, and not for each shift that they changed.
ROSTER_CHANGES = sorted(
    CHANGES_A_SHIFT - {Kind.REJOINED, Kind.REPUBLISHED, Kind.KIND_CHANGED, Kind.ON_CALL_REPLACED}
    | {Kind.SHIFT_ADDED, Kind.ROSTER_IMPORTED, Kind.NEED_ADJUSTED, Kind.ORIENTATION_SET}
)
CHANGES_SHOWN = 12
MAX_SEARCH_WORDS = 10
_MONTHS = "|".join(calendar.month_abbr[1:])
_DAY = re.compile(rf"\b(?P<month>{_MONTHS})(?:[a-z]{{0,6}})\.?\s+(?P<day>[0-9]{{1,2}})\b", re.I)
_NUMERIC_DAY = re.compile(r"\b([0-9]{1,2})/([0-9]{1,2})(?:/[0-9]{2,4})?\b")
_ISO_DAY = re.compile(r"\b[0-9]{4}-([0-9]{2})-([0-9]{2})\b")
MONTH_FIRST_REGIONS = {"US", "CA"}
PEOPLE_IN_AN_EVENT = ["actor", "person", "giver", "taker"]


def changes_since_yesterday(
    unit: Unit, now: datetime, *, view_only: bool = False
) -> QuerySet[Event]:
    events = without_reasons(unit) if view_only else unit.events.all()
    recent = events.filter(at__gt=now - timedelta(hours=24), kind__in=ROSTER_CHANGES)
    return recent.for_reading().order_by("-pk")


def latest_changes(unit: Unit, now: datetime) -> list[Event]:
    """Return the newest changes since yesterday, plus one so the board can tell there are more."""
    # One query for the names costs less than joining the table of people four times.
    events = list(changes_since_yesterday(unit, now).select_related(None)[: CHANGES_SHOWN + 1])
    mentions = [
        (event, column, person_id)
        for event in events
        for column in PEOPLE_IN_AN_EVENT
        if (person_id := getattr(event, f"{column}_id"))
    ]
    people = Person.objects.only("name").in_bulk({person_id for _, _, person_id in mentions})
    for event, column, person_id in mentions:
        setattr(event, column, people[person_id])
    return events


def search_history(unit: Unit, query: str, *, view_only: bool = False) -> QuerySet[Event]:
    events = without_reasons(unit) if view_only else unit.events.alias(words=F("summary"))
    events = events.exclude(kind=Kind.TRADED_BACK).for_reading().order_by("-pk")
    if found := _date_in(query, unit):
        typed, month, day = found
        query, events = query.replace(typed, " "), events.filter(_about_day(unit, month, day))
    for word in query.split()[:MAX_SEARCH_WORDS]:
        in_reason = Q() if view_only else Q(private__icontains=word)
        events = events.filter(_mentioning(word) | in_reason)
    return events


def _date_in(query: str, unit: Unit) -> tuple[str, int, int] | None:
    """Find a date such as Jan 9, 1/9 or 2027-01-09, and return its text, month and day."""
    if found := _DAY.search(query):
        month, day = list(calendar.month_abbr).index(found["month"].title()), int(found["day"])
    elif found := _ISO_DAY.search(query) or _NUMERIC_DAY.search(query):
        month, day = map(int, found.groups())
        if found.re is _NUMERIC_DAY and unit.phone_region not in MONTH_FIRST_REGIONS:
            month, day = day, month
    else:
        return None
    return (found[0], month, day) if 1 <= month <= 12 and 1 <= day <= 31 else None


def _mentioning(word: str) -> Q:
    """Match events that mention the word.

    A summary has names as they were at the time, so current names are searched too.
    """
    named = Person.objects.filter(Q(name__icontains=word) | Q(merged_into__name__icontains=word))
    in_words = Q(words__icontains=word)
    return reduce(or_, (Q((f"{column}__in", named)) for column in PEOPLE_IN_AN_EVENT), in_words)


def _about_day(unit: Unit, month: int, day: int) -> Q:
    """Match events that happened on this day of any year, or that are about that day's shifts."""
    at, ending = Cast(TruncDate("at", tzinfo=unit.clock.zone), TextField()), f"-{month:02}-{day:02}"
    mentioned = Q(words__regex=rf"(\m{calendar.month_abbr[month]} {day}|{ending})\M")
    return mentioned | Q(EndsWith(at, ending))
