"""This module searches the audit trail and exports it as CSV."""

import csv
from collections.abc import Iterator
from datetime import date, timedelta
from io import StringIO
from itertools import chain

from django.db.models import Q, QuerySet

from claims.records.export import as_text
from claims.staff.audit import AuditEntry
from claims.staff.formats.local_time import LocalClock

MOST_WORDS = 8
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
        in_words = Q(says__icontains=word) | Q(unit__icontains=word) | Q(values__icontains=word)
        entries = entries.filter(in_words | Q(address=word))
    if topic:
        entries = entries.filter(topic=topic)
    if first:
        entries = entries.filter(at__gte=clock.instant(first))
    if last:
        entries = entries.filter(at__lt=clock.instant(last + timedelta(days=1)))
    return entries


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
