import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import notifications.queue.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("notifications", "0001_job_queue"),
    ]

    operations = [
        migrations.CreateModel(
            name="QueuedJob",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("entrypoint", models.TextField()),
                ("priority", models.IntegerField()),
                ("status", notifications.queue.models.JobStatusField(default="queued")),
                ("execute_after", models.DateTimeField()),
                ("dedupe_key", models.TextField()),
                ("headers", models.JSONField()),
                ("attempts", models.IntegerField(default=0)),
            ],
            options={
                "db_table": "pgqueuer",
                "managed": False,
            },
        ),
        migrations.CreateModel(
            name="Hold",
            fields=[
                ("id", models.SmallIntegerField(default=1, primary_key=True, serialize=False)),
                ("reason", models.TextField()),
                ("since", models.DateTimeField()),
                ("probe_at", models.DateTimeField()),
                ("refused_late", models.BooleanField()),
            ],
        ),
        migrations.CreateModel(
            name="OptOut",
            fields=[
                ("phone", models.TextField(primary_key=True, serialize=False)),
                ("stopped", models.BooleanField()),
                ("as_of", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Restore",
            fields=[
                ("at", models.DateTimeField(primary_key=True, serialize=False)),
            ],
        ),
        migrations.CreateModel(
            name="Worker",
            fields=[
                ("name", models.TextField(primary_key=True, serialize=False)),
                ("started_at", models.DateTimeField()),
                ("seen_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Message",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.TextField(unique=True)),
                ("phone", models.TextField()),
                ("body", models.TextField()),
                ("kind", models.TextField()),
                (
                    "importance",
                    models.TextField(
                        choices=[
                            ("essential", "Essential"),
                            ("prompt", "Prompt"),
                            ("routine", "Routine"),
                        ]
                    ),
                ),
                ("secret", models.BooleanField(default=False)),
                ("scope", models.TextField()),
                ("topic", models.TextField(blank=True)),
                ("wide", models.BooleanField(default=False)),
                (
                    "status",
                    models.TextField(
                        choices=[
                            ("queued", "Waiting"),
                            ("sending", "Sending"),
                            ("unknown", "May not have arrived"),
                            ("sent", "Sent"),
                            ("delivered", "Delivered"),
                            ("failed", "Failed"),
                            ("dropped", "Dropped"),
                        ],
                        default="queued",
                    ),
                ),
                ("reason", models.TextField(blank=True)),
                ("superseded", models.BooleanField(default=False)),
                ("handled", models.BooleanField(default=False)),
                ("tries", models.PositiveIntegerField(default=0)),
                ("created_at", models.DateTimeField()),
                ("due_at", models.DateTimeField()),
                ("expires_at", models.DateTimeField()),
                ("cause", models.TextField()),
                ("started_by", models.TextField()),
                ("trace", models.TextField(blank=True)),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("status__in", ["queued", "sending", "unknown"])),
                        fields=["created_at"],
                        name="message_unfinished",
                    ),
                    models.Index(
                        condition=models.Q(
                            ("handled", False),
                            ("status__in", ["failed", "unknown"]),
                            ("superseded", False),
                        ),
                        fields=["scope", "expires_at"],
                        name="message_flagged",
                    ),
                    models.Index(
                        condition=models.Q(("secret", True), models.Q(("body", ""), _negated=True)),
                        fields=["expires_at"],
                        name="message_readable_secret",
                    ),
                    models.Index(fields=["topic", "phone"], name="message_topic"),
                    models.Index(fields=["phone", "created_at"], name="message_phone"),
                    models.Index(fields=["scope", "-id"], name="message_scope"),
                    models.Index(fields=["trace"], name="message_trace"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Duplicate",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("what", models.TextField()),
                ("started_by", models.TextField()),
                ("trace", models.TextField(blank=True)),
                ("at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                (
                    "message",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="duplicates",
                        to="notifications.message",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Reply",
            fields=[
                ("sid", models.TextField(primary_key=True, serialize=False)),
                ("phone", models.TextField()),
                ("sent_at", models.DateTimeField()),
            ],
            options={
                "indexes": [models.Index(fields=["phone", "sent_at"], name="reply_by_phone")],
            },
        ),
        migrations.CreateModel(
            name="Attempt",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("number", models.PositiveIntegerField()),
                (
                    "status",
                    models.SmallIntegerField(
                        choices=[
                            (0, "Started"),
                            (1, "No clear answer"),
                            (2, "Accepted by Twilio"),
                            (3, "Sent"),
                            (4, "Delivered"),
                            (5, "Not delivered"),
                        ],
                        default=0,
                    ),
                ),
                ("sid", models.TextField(db_index=True, null=True)),
                ("detail", models.TextField(blank=True)),
                ("started_by", models.TextField()),
                ("started_at", models.DateTimeField()),
                ("updated_at", models.DateTimeField()),
                ("check_at", models.DateTimeField(null=True)),
                (
                    "message",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="attempts",
                        to="notifications.message",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("check_at__isnull", False)),
                        fields=["status", "check_at"],
                        name="attempt_unsettled",
                    )
                ],
                "constraints": [
                    models.UniqueConstraint(
                        models.F("message"), models.F("number"), name="attempt_once"
                    )
                ],
            },
        ),
    ]
