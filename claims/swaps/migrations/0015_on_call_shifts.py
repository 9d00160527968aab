"""Turn each low-census standby into an on-call shift, for the hours that were not worked."""

from datetime import timedelta
from typing import Any

from django.apps.registry import Apps
from django.db import migrations


def add_on_call_shifts(apps: Apps, schema_editor: object) -> None:
    shifts = apps.get_model("roster", "Shift").objects
    everyone_away: Any = apps.get_model("claims", "Away").objects
    standbys = everyone_away.filter(standby=True, back_at=None)
    for away in standbys.select_related("shift", "unit").order_by("pk"):
        handover = timedelta(minutes=away.unit.handover_minutes)
        for start, end in free_hours(shifts, away):
            shifts.create(
                unit_id=away.unit_id,
                role_id=away.shift.role_id,
                kind="on call",
                starts_at=start,
                ends_at=end,
                busy_until=end - min(handover, (end - start) / 2),
                workday=away.shift.workday,
                holder_id=away.person_id,
                listed_for_id=away.person_id,
                source="charge",
                # Standby was never on the To enter list, so the upgrade adds nothing to it.
                official_holder_id=away.person_id,
                official_starts_at=start,
                official_ends_at=end,
            )


def free_hours(shifts: Any, away: Any) -> list[tuple[Any, Any]]:
    """Return the standby's hours in which its nurse has no shift, and has not left the hospital."""
    start, end, found = away.starts_at, away.ends_at, []
    if not away.person.is_active:
        left = away.person.memberships.exclude(left_at=None).order_by("left_at").last()
        end = min(end, left.left_at) if left else end
    others = shifts.filter(
        holder=away.person_id, cancelled_at=None, starts_at__lt=end, ends_at__gt=start
    )
    for other in others.order_by("starts_at"):
        found.append((start, other.starts_at))
        start = max(start, other.ends_at)
    return [(first, last) for first, last in [*found, (start, end)] if first < last]


class Migration(migrations.Migration):
    dependencies = [("claims", "0014_wording"), ("hospital", "0005_kinds_in_the_feed")]

    operations = [
        migrations.RunPython(add_on_call_shifts),
        migrations.RunSQL("SET CONSTRAINTS ALL IMMEDIATE"),
        migrations.RemoveField("away", "standby"),
    ]
