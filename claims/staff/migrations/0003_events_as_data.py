from typing import Any

import django.contrib.postgres.fields
import django.contrib.postgres.indexes
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import claims.staff.events
from claims.staff.unconvertible import Unconvertible

KINDS_UNTIL_NOW = """
    approved assigned cancelled claimed denied entered expired invited lapsed leave link_issued
    member_added member_changed member_left member_returned needs_changed pending posted qualified
    republished retimed retracted roster_imported rules_changed shift_added shift_needs split
    text_followed_up text_resent trade_off trade_proposed traded traded_back undone unit_added
    unit_changed vacated withdrawn
"""


def require_known_kinds(apps: Any, schema_editor: object) -> None:
    strange = apps.get_model("staff", "Event").objects.exclude(kind__in=KINDS_UNTIL_NOW.split())
    if ids := list(strange.order_by("pk").values_list("pk", flat=True)):
        raise Unconvertible("staff_event", ids, "these have a kind that ShiftSwap never wrote")


class Migration(migrations.Migration):
    dependencies = [
        ("staff", "0002_history_is_append_only"),
    ]

    operations = [
        migrations.RunPython(require_known_kinds),
        migrations.AddField(
            model_name="event",
            name="ends_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="event",
            name="facts",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="event",
            name="giver",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="event",
            name="other_shift_ids",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.BigIntegerField(), db_default=[], default=list, size=None
            ),
        ),
        migrations.AddField(
            model_name="event",
            name="starts_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="event",
            name="taker",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="person",
            name="merged_into",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="absorbed",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AlterField(
            model_name="event",
            name="kind",
            field=models.TextField(choices=claims.staff.events.kind_choices),
        ),
        migrations.AddIndex(
            model_name="event",
            index=django.contrib.postgres.indexes.GinIndex(
                fastupdate=False, fields=["other_shift_ids"], name="event_by_other_shift"
            ),
        ),
    ]
