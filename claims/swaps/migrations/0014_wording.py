"""Two kinds of stored data depended on the wording of a sentence that has now been rewritten.

A remembered answer about time off was stored under a hash of its question, and is now stored under
the person and the shift's start. A pending claim stores the warnings that the charge nurse was
texted, which must still match for APPROVE to work.
"""

import hashlib
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from django.apps.registry import Apps
from django.db import migrations

WARNINGS = {
    " is a leave day.": " is marked as time off.",
    "It starts within ": "The shift starts within ",
    "This unit approves every swap.": "Every swap on this unit needs approval.",
}


def old_key(shift: Any, unit: Any) -> str:
    def clock(local: datetime) -> str:
        if unit.clock_24h:
            return f"{local:%H:%M}"
        minutes = f":{local:%M}" if local.minute else ""
        return f"{local.hour % 12 or 12}{minutes}{'a' if local.hour < 12 else 'p'}"

    zone, name = ZoneInfo(unit.timezone), shift.holder.name
    start, end = shift.starts_at.astimezone(zone), shift.ends_at.astimezone(zone)
    day = f"{start:%a %b} {start.day}"
    ending = clock(end) if end.date() == start.date() else f"{end:%a} {clock(end)}"
    prompt = (
        f"The file has {name} on leave on {day}. The floor has {name} on {day} {clock(start)} – "
        f"{ending}, which would become a vacancy."
    )
    return f"conflict:{hashlib.sha256(repr((prompt,)).encode()).hexdigest()[:16]}"


def store_answers_by_shift(apps: Apps, schema_editor: object) -> None:
    answers = apps.get_model("roster", "Answer").objects.filter(question__startswith="conflict:")
    shifts = apps.get_model("roster", "Shift").objects.exclude(holder=None)
    for unit in apps.get_model("staff", "Unit").objects.filter(pk__in=answers.values("unit")):
        by_key = {answer.question: answer for answer in answers.filter(unit=unit)}
        # The question names no year, so the latest shift that matches it is the one that matters.
        for shift in shifts.filter(unit=unit).select_related("holder").order_by("-starts_at"):
            if answer := by_key.pop(old_key(shift, unit), None):
                key = f"conflict:time off {shift.holder_id} {shift.starts_at.timestamp():.0f}"
                if not answers.filter(unit=unit, question=key).exists():
                    answers.filter(pk=answer.pk).update(question=key)


def reword_warnings(apps: Apps, schema_editor: object) -> None:
    for claim in apps.get_model("claims", "Claim").objects.filter(status="pending"):
        for old, new in WARNINGS.items():
            claim.flagged_for = [reason.replace(old, new) for reason in claim.flagged_for]
        claim.save(update_fields=["flagged_for"])


class Migration(migrations.Migration):
    dependencies = [("claims", "0013_prorated_incentives"), ("roster", "0010_answers_undone")]

    operations = [
        migrations.RunPython(store_answers_by_shift),
        migrations.RunPython(reword_warnings),
    ]
