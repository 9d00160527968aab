import django.contrib.postgres.constraints
import django.contrib.postgres.fields.ranges
from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, models


def gather_each_offer(apps: Apps, schema_editor: object) -> None:
    postings = apps.get_model("claims", "Posting").objects
    # A posting was marked withdrawn when a claim on part of it was undone.
    undone = postings.filter(
        status="withdrawn",
        claims__status="undone",
        claims__undo_until__isnull=False,
        rest__shift=models.F("shift"),
    )
    postings.filter(pk__in=undone.values("pk")).update(status="joined")
    # Each pointed to the one before it, and now points to the first.
    first_of: dict[int, int] = {}
    for pk, before in postings.exclude(rest_of=None).order_by("pk").values_list("pk", "rest_of"):
        first_of[pk] = first_of.get(before, before)
        postings.filter(pk=pk).update(rest_of=first_of[pk])
    # Waiting offers are dropped by their posting's topic now, not their shift's.
    texts = apps.get_model("notifications", "Message").objects
    for offer in apps.get_model("claims", "Offer").objects.filter(message__status="queued"):
        texts.filter(pk=offer.message_id).update(topic=f"posting:{offer.posting_id}")


class Migration(migrations.Migration):
    dependencies = [
        ("claims", "0002_numbers_start_at_101"),
        ("notifications", "0003_channels"),
        ("roster", "0004_pieces"),
        ("staff", "0004_dropped_phone"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="claim",
            name="denied_for",
            field=models.TextField(blank=True, db_default=""),
        ),
        migrations.RemoveConstraint(
            model_name="posting",
            name="one_live_posting",
        ),
        migrations.AlterField(
            model_name="posting",
            name="status",
            field=models.TextField(
                choices=[
                    ("open", "Open"),
                    ("pending", "Pending"),
                    ("claimed", "Claimed"),
                    ("filled", "Filled"),
                    ("joined", "Joined"),
                    ("withdrawn", "Withdrawn"),
                    ("expired", "Expired"),
                ],
                default="open",
            ),
        ),
        migrations.AddConstraint(
            model_name="posting",
            constraint=django.contrib.postgres.constraints.ExclusionConstraint(
                condition=models.Q(("status", "open")),
                expressions=[
                    ("shift", "="),
                    (
                        models.Func(
                            "starts_at",
                            "ends_at",
                            function="tstzrange",
                            output_field=django.contrib.postgres.fields.ranges.DateTimeRangeField(),
                        ),
                        "&&",
                    ),
                ],
                name="hours_on_offer_once",
            ),
        ),
        migrations.RunPython(gather_each_offer, migrations.RunPython.noop),
    ]
