"""Give the changes that earlier releases could reverse what the one undo needs to reverse them.

Those are sick calls, floats, and the shifts that someone lost by leaving.
"""

from typing import Any
from uuid import uuid4

import django.db.models.deletion
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.models import Q

RECORDED_STEPS = [
    *("order", "passed over", "no answer", "left a message", "declined", "accepted"),
    *("raised a hand", "lowered a hand", "awarded", "not chosen", "held for", "undone"),
]


def store_how_things_stood(apps: Apps, schema_editor: object) -> None:
    events = apps.get_model("staff", "Event").objects
    vacated = events.filter(kind="vacated", facts__isnull=False, starts_at__isnull=False)
    for event in vacated.filter(facts__is_sick_call=True):
        day = event.facts.pop("added_leave", None)
        store(events, event, uuid4(), {"leave": {day: None} if day else {}})
    for left in events.filter(kind="member_left"):
        change = uuid4()
        for event in vacated.filter(
            unit=left.unit_id, at=left.at, giver=left.person_id, change=None
        ):
            store(events, event, change, {})
    floats = apps.get_model("claims", "Away").objects.exclude(to_unit=None)
    for away in floats.select_related("shift", "to_shift").order_by("pk"):
        link_float(apps, away)


def link_float(apps: Apps, away: Any) -> None:
    events, shifts = (
        apps.get_model("staff", "Event").objects,
        apps.get_model("roster", "Shift").objects,
    )
    whole_id = away.to_shift.piece_of or away.to_shift_id
    pieces = shifts.filter(Q(pk=whole_id) | Q(piece_of=whole_id))
    floated = pieces.filter(
        holder=away.person_id, starts_at__lt=away.ends_at, ends_at__gt=away.starts_at
    )
    floated.update(workday=away.shift.workday)
    hours = {"starts_at": away.starts_at, "ends_at": away.ends_at}
    out = events.filter(kind="floated_out", shift_id=away.shift_id, **hours).order_by("pk").last()
    arrivals = events.filter(kind="floated_in", shift_id__in=pieces.values("pk"), change=None)
    if (
        away.back_at
        or not out
        or not (arrival := arrivals.filter(at=out.at, taker=out.giver_id).last())
    ):
        return
    before: dict[str, Any] = {"is_new": True}
    if filled := away.filled:
        postings = apps.get_model("claims", "Posting").objects.filter(
            shift__in=pieces, giver=None, status="filled", covered_at=out.at
        )
        span = [filled.lower.isoformat(), filled.upper.isoformat()]
        before = {"offered": [[posting.pk, *span] for posting in postings]}
    change = uuid4()
    store(events, out, change, {})
    store(events, arrival, change, before)
    away.event = out
    away.save(update_fields=["event"])


def store(events: Any, event: Any, change: object, before: dict[str, Any]) -> None:
    events.filter(pk=event.pk).update(change=change, facts=event.facts | {"before": before})


class Migration(migrations.Migration):
    dependencies = [
        ("claims", "0011_idle_waves"),
        ("roster", "0010_answers_undone"),
        ("staff", "0011_undo"),
    ]

    operations = [
        migrations.AddField(
            "away",
            "event",
            models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="staff.event",
            ),
        ),
        migrations.AlterField(
            "recordline",
            "what",
            models.TextField(choices=[(step, step.title()) for step in RECORDED_STEPS]),
        ),
        migrations.RunSQL("ALTER TABLE staff_event DISABLE TRIGGER append_only"),
        migrations.RunPython(store_how_things_stood),
        migrations.RunSQL("SET CONSTRAINTS ALL IMMEDIATE"),
        migrations.RunSQL("ALTER TABLE staff_event ENABLE TRIGGER append_only"),
        migrations.RemoveField("away", "filled"),
    ]
