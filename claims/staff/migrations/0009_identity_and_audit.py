import django.db.models.functions.datetime
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("staff", "0008_the_house"),
    ]

    operations = [
        migrations.CreateModel(
            name="AuditEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(), db_index=True
                    ),
                ),
                (
                    "topic",
                    models.TextField(
                        choices=[
                            ("sign-in", "Sign-ins"),
                            ("failure", "Failed sign-ins"),
                            ("access", "Access"),
                            ("token", "Tokens and webhooks"),
                            ("export", "Exports"),
                            ("merge", "Merges"),
                            ("settings", "Settings"),
                        ]
                    ),
                ),
                ("by_id", models.BigIntegerField(null=True)),
                ("unit", models.TextField(blank=True)),
                ("says", models.TextField()),
                ("values", models.JSONField(default=dict)),
                ("address", models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name="SignOnRequired",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="person",
            name="hospital_id",
            field=models.TextField(db_default="", default=""),
        ),
        migrations.AddField(
            model_name="person",
            name="locked_out_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="person",
            name="sign_on_issuer",
            field=models.TextField(db_default="", default=""),
        ),
        migrations.AddField(
            model_name="person",
            name="sign_on_subject",
            field=models.TextField(db_default="", default=""),
        ),
        migrations.AddField(
            model_name="person",
            name="views_all",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddConstraint(
            model_name="person",
            constraint=models.UniqueConstraint(
                models.F("hospital_id"),
                condition=models.Q(("hospital_id", ""), _negated=True),
                name="hospital_id_once",
            ),
        ),
    ]
