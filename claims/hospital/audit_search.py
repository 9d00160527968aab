"""This module searches the audit trail and exports it as CSV."""

import csv
import re
from collections.abc import Iterator
from datetime import date, timedelta
from io import StringIO
from itertools import chain

from django.db.models import Q, QuerySet

from claims.records.export import as_text
from claims.staff.audit import AuditEntry
from claims.staff.events import Kind
from claims.staff.formats.local_time import LocalClock
from claims.staff.models import Event

MOST_WORDS = 8
OFFBOARD = re.compile(r"off-?board(s|ed|ings?)?", re.IGNORECASE)
COLUMNS = ["at", "topic", "person_id", "unit", "what", "old_and_new", "address"]


def search_audit(
    clock: LocalClock,
    *,
    q: str = "",
    topic: str = "",
    first: date | None = None,
    last: date | None = None,
) -> QuerySet[AuditEntry]:
    """Return the matching entries, newest first."""
    entries = AuditEntry.objects.order_by("-pk")
    for word in q.split()[:MOST_WORDS]:
        entries = entries.filter(_offboardings() if OFFBOARD.fullmatch(word) else _mentioning(word))
    if topic:
        entries = entries.filter(topic=topic)
    if first:
        entries = entries.filter(at__gte=clock.instant(first))
    if last:
        entries = entries.filter(at__lt=clock.instant(last + timedelta(days=1)))
    return entries


def _mentioning(word: str) -> Q:
    in_words = Q(says__icontains=word) | Q(unit__icontains=word) | Q(values__icontains=word)
    return in_words | Q(address=word)


def _offboardings() -> Q:
    """Match the entries for people who left a unit or were locked out, however they are worded.

    An entry has no kind of its own, but it has the words of the event that it was copied from.
    """
    events = Event.objects.filter(kind__in=[Kind.MEMBER_LEFT, Kind.LOCKED_OUT])
    return Q(says__in=events.values("summary")) | _mentioning("offboard")


def as_csv(entries: QuerySet[AuditEntry], clock: LocalClock) -> Iterator[str]:
    """Yield the CSV a line at a time, since a hospital's audit trail covers years."""

    def cells(entry: AuditEntry) -> list[str]:
        at, changes = clock.local(entry.at).isoformat(timespec="seconds"), "\n".join(entry.changes)
        return [
            at,
            entry.topic,
            str(entry.by_id or ""),
            entry.unit,
            entry.says,
            changes,
            entry.address,
        ]

    for row in chain([COLUMNS], map(cells, entries.iterator())):
        line = StringIO()
        csv.writer(line, lineterminator="\n").writerow(map(as_text, row))
        yield line.getvalue()
