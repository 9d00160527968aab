import datetime

import django.contrib.postgres.fields
import django.db.models.deletion
import django.db.models.functions.datetime
import django.db.models.functions.text
from django.conf import settings
from django.db import migrations, models

import claims.staff.models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Person",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                (
                    "last_login",
                    models.DateTimeField(blank=True, null=True, verbose_name="last login"),
                ),
                ("name", models.CharField(max_length=80)),
                ("phone", models.CharField(max_length=16, null=True, unique=True)),
                ("is_active", models.BooleanField(default=True)),
                (
                    "feed_token",
                    models.TextField(default=claims.staff.models.new_feed_token, unique=True),
                ),
                ("welcomed", models.BooleanField(default=False)),
                ("wants_offers", models.BooleanField(default=True)),
                ("daily_offer_cap", models.PositiveSmallIntegerField(default=3)),
                ("quiet_from", models.TimeField(default=datetime.time(22, 0))),
                ("quiet_until", models.TimeField(default=datetime.time(7, 0))),
                ("wake_for_urgent", models.BooleanField(default=False)),
                ("paused_until", models.DateTimeField(null=True)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Submission",
            fields=[
                ("digest", models.TextField(primary_key=True, serialize=False)),
                (
                    "at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(), db_index=True
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Unit",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=40)),
                ("timezone", models.CharField(max_length=64, verbose_name="time zone")),
                ("phone_region", models.CharField(default="US", max_length=2)),
                ("clock_24h", models.BooleanField(default=False)),
                ("handover_minutes", models.PositiveSmallIntegerField(default=30)),
                ("desk_phone", models.CharField(blank=True, max_length=16)),
                ("summary_time", models.TimeField(default=datetime.time(6, 0))),
                ("rules", models.JSONField(default=dict)),
                ("needs", models.JSONField(default=list)),
                ("version", models.BigIntegerField(default=0)),
            ],
            options={
                "ordering": ["id"],
                "constraints": [
                    models.UniqueConstraint(
                        django.db.models.functions.text.Lower("name"), name="unit_name_once"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Role",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=30)),
                (
                    "requires",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), default=list, size=None
                    ),
                ),
                (
                    "covered_by",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), default=list, size=None
                    ),
                ),
                (
                    "unit",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="roles",
                        to="staff.unit",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "access",
                    models.SmallIntegerField(
                        choices=[(1, "Nurse"), (2, "Charge"), (3, "Scheduler")], default=1
                    ),
                ),
                ("employee_id", models.CharField(blank=True, max_length=40)),
                ("qualifications", models.JSONField(default=dict)),
                ("on_8_80", models.BooleanField(default=False)),
                ("invited_at", models.DateTimeField(null=True)),
                ("left_at", models.DateTimeField(null=True)),
                (
                    "person",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "role",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="staff.role",
                    ),
                ),
                (
                    "unit",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="memberships",
                        to="staff.unit",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField()),
                ("kind", models.TextField()),
                ("summary", models.TextField()),
                ("private", models.TextField(blank=True)),
                ("overtime", models.DurationField(default=datetime.timedelta(0))),
                ("shift_id", models.BigIntegerField(db_index=True, null=True)),
                ("trace", models.TextField(blank=True)),
                (
                    "actor",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "person",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "unit",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="events",
                        to="staff.unit",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="role",
            constraint=models.UniqueConstraint(
                models.F("unit"),
                django.db.models.functions.text.Lower("name"),
                name="role_name_once",
            ),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.UniqueConstraint(
                models.F("unit"), models.F("person"), name="member_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.UniqueConstraint(
                models.F("unit"),
                models.F("employee_id"),
                condition=models.Q(("employee_id", ""), _negated=True),
                name="employee_id_once",
            ),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(fields=["unit", "-id"], name="event_by_unit"),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(fields=["unit", "at"], name="event_by_time"),
        ),
    ]
