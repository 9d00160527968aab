"""Release 9969eb2 recorded taking someone off a shift with only a person, a shift and a sentence.

Reversing a sick call also needs the giver, the hours, and the day of time off that the call added.
This fills in those empty columns, and changes nothing that the release wrote. Events other than
sick calls get theirs too, since a later one is what stops an earlier call from being reversed.
"""

import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django.apps.registry import Apps
from django.db import migrations
from django.db.models import Q

SICK_CALL = "Sick call."
TIME_OFF_KINDS = ["leave", "leave_removed", "days_off_approved"]
TIME_OFF_SENTENCE = re.compile(
    r" (recorded|removed) leave for .*, (\d{4}-\d\d-\d\d) to (\d{4}-\d\d-\d\d)\.$"
)


def complete_vacated_events(apps: Apps, schema_editor: object) -> None:
    events = apps.get_model("staff", "Event").objects
    incomplete = events.filter(kind="vacated", facts__isnull=True).select_related("unit")
    for unit in {event.unit for event in incomplete}:
        added_leave = days_added_by_sick_calls(apps, unit)
        for event in incomplete.filter(unit=unit):
            facts: dict[str, Any] = {}
            if event.actor_id is None:
                facts["by"] = event.summary.partition(" took ")[0]
            if event.private.startswith(SICK_CALL):
                facts["is_sick_call"] = True
            if event.pk in added_leave:
                facts["added_leave"] = str(added_leave[event.pk])
            starts_at, ends_at = hours_vacated(apps, event)
            events.filter(pk=event.pk).update(
                giver=event.person_id, starts_at=starts_at, ends_at=ends_at, facts=facts
            )


def pieces_of(apps: Apps, shift_id: int) -> Any:
    shifts = apps.get_model("roster", "Shift").objects
    whole_id = shifts.get(pk=shift_id).piece_of or shift_id
    return shifts.filter(Q(pk=whole_id) | Q(piece_of=whole_id))


def hours_vacated(apps: Apps, event: Any) -> tuple[datetime, datetime]:
    """The shift may have changed since, but the posting made with the event keeps its hours."""
    pieces = pieces_of(apps, event.shift_id)
    postings = apps.get_model("claims", "Posting").objects.filter(
        shift__in=pieces, posted_at=event.at, giver=None
    )
    hours = postings.order_by("pk").first() or pieces.get(pk=event.shift_id)
    return hours.starts_at, hours.ends_at


def days_added_by_sick_calls(apps: Apps, unit: Any) -> dict[int, date]:
    """Return, by event id, each day of time off that exists only because of that sick call.

    A call did not record whether the day was already off, so the unit's history is replayed. A day
    that came from a file, or that someone recorded by hand before or since, belongs to no call.
    """
    events: Any = apps.get_model("staff", "Event").objects.filter(
        Q(kind__in=TIME_OFF_KINDS)
        | Q(kind="vacated", facts__isnull=True, private__startswith=SICK_CALL),
        unit=unit,
    )
    added_by: dict[tuple[int, date], int | None] = {}
    for event in events.select_related("person").order_by("pk"):
        person_id = event.person.merged_into_id or event.person_id
        if event.kind == "vacated":
            added_by.setdefault((person_id, day_of_sick_call(apps, unit, event)), event.pk)
            continue
        is_removal, days = time_off_change(event)
        for day in days:
            if is_removal:
                added_by.pop((person_id, day), None)
            else:
                added_by[person_id, day] = None
    leave = apps.get_model("roster", "Leave").objects.filter(unit=unit, from_file=False)
    return {
        event_id: day
        for person_id, day in leave.values_list("person", "day")
        if (event_id := added_by.get((person_id, day)))
    }


def day_of_sick_call(apps: Apps, unit: Any, event: Any) -> date:
    """The day is the one on which the shift began, even if the nurse went home after midnight."""
    splits = apps.get_model("staff", "Event").objects.filter(unit=unit, kind="split", at=event.at)
    worked = pieces_of(apps, event.shift_id).filter(pk__in=splits.values("shift_id"))
    starts_at, _ = hours_vacated(apps, event)
    began_at = min([starts_at, *worked.values_list("starts_at", flat=True)])
    return began_at.astimezone(ZoneInfo(unit.timezone)).date()


def time_off_change(event: Any) -> tuple[bool, Iterator[date]]:
    """Return whether the event removed time off, and the days that it covered."""
    if event.facts:
        is_removal = event.kind == "leave_removed"
        return is_removal, days_between(event.facts["first"], event.facts["last"])
    if found := TIME_OFF_SENTENCE.search(event.summary):
        return found[1] == "removed", days_between(found[2], found[3])
    return False, iter(())


def days_between(first: str, last: str) -> Iterator[date]:
    start, end = date.fromisoformat(first), date.fromisoformat(last)
    return (start + timedelta(days=offset) for offset in range((end - start).days + 1))


class Migration(migrations.Migration):
    dependencies = [
        ("claims", "0006_forgotten_texts"),
        ("roster", "0006_wishes_and_days_off"),
        ("staff", "0010_audit_is_append_only"),
    ]

    # No other connection sees the trigger disabled, since all three steps share a transaction.
    operations = [
        migrations.RunSQL(
            "ALTER TABLE staff_event DISABLE TRIGGER append_only", migrations.RunSQL.noop
        ),
        migrations.RunPython(complete_vacated_events, migrations.RunPython.noop),
        migrations.RunSQL(
            "ALTER TABLE staff_event ENABLE TRIGGER append_only", migrations.RunSQL.noop
        ),
    ]
