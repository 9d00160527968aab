from django.db import migrations, models
from django.db.models.deletion import PROTECT


def kind() -> "models.TextField[str, str]":
    return models.TextField(db_default="floor", default="floor")


class Migration(migrations.Migration):
    dependencies = [
        ("roster", "0010_answers_undone"),
        ("staff", "0012_work_details"),
        ("claims", "0014_wording"),  # Earlier SQL would find a `kind` column on shifts ambiguous.
    ]

    operations = [
        migrations.AddField("shift", "kind", kind()),
        migrations.AddField("listing", "kind", kind()),
        migrations.AddField("draftshift", "kind", kind()),
        migrations.AddField(
            "shift",
            "made_charge",
            models.ForeignKey(
                db_index=False, null=True, on_delete=PROTECT, related_name="+", to="staff.person"
            ),
        ),
        migrations.AddConstraint(
            "shift",
            models.CheckConstraint(
                name="open_shift_is_coverable",
                condition=models.Q(holder__isnull=False) | models.Q(kind__in=["floor", "on call"]),
            ),
        ),
        migrations.CreateModel(
            "Adjustment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "unit",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=PROTECT,
                        related_name="adjustments",
                        to="staff.unit",
                    ),
                ),
                (
                    "role",
                    models.ForeignKey(
                        db_index=False, on_delete=PROTECT, related_name="+", to="staff.role"
                    ),
                ),
                ("starts_at", models.DateTimeField()),
                ("ends_at", models.DateTimeField()),
                ("needed", models.PositiveSmallIntegerField()),
                ("day", models.DateField()),
                ("part", models.PositiveSmallIntegerField()),
            ],
            options={
                "indexes": [models.Index(name="adjustment_by_unit", fields=["unit", "ends_at"])]
            },
        ),
    ]
