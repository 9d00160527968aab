"""An incentive used to count in full for any of its hours, and now each hour has its share.

So a win whose winner has only some of its hours left is narrowed to those, with the same amount.
"""

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.models import Q


def narrow_to_hours_held(apps: Apps, schema_editor: object) -> None:
    shifts = apps.get_model("roster", "Shift").objects.filter(cancelled_at=None)
    floats = apps.get_model("claims", "Away").objects.exclude(to_shift=None).order_by("pk")
    for won in apps.get_model("claims", "Incentive").objects.all():
        same_hours = Q(starts_at__lt=won.ends_at, ends_at__gt=won.starts_at)
        whole_ids = {won.whole_id}
        for away in floats.filter(same_hours, person=won.person_id):
            if away.to_shift and (away.shift.piece_of or away.shift_id) in whole_ids:
                whole_ids.add(away.to_shift.piece_of or away.to_shift.pk)
        related = Q(pk__in=whole_ids) | Q(piece_of__in=whole_ids)
        held = shifts.filter(related, same_hours, holder=won.person_id).order_by("starts_at")
        if first := held.first():
            end = first.ends_at
            for piece in held:
                end = piece.ends_at if piece.starts_at == end else end
            won.starts_at, won.ends_at = max(won.starts_at, first.starts_at), min(won.ends_at, end)
            won.save(update_fields=["starts_at", "ends_at"])


class Migration(migrations.Migration):
    dependencies = [
        ("claims", "0012_undo"),
    ]

    operations = [
        migrations.AddField(
            "incentive", "is_to_enter", models.BooleanField(db_default=False, default=False)
        ),
        migrations.AddField("posting", "incentive_portions", models.JSONField(null=True)),
        migrations.RunPython(narrow_to_hours_held),
    ]
