from django.db import migrations, models

# One row, which shiftswap/runtime/timelines.py fills in. It has no model, since it is read before
# Django has a connection.
TIMELINE = """
CREATE TABLE runtime_timeline (only_row boolean PRIMARY KEY CHECK (only_row), number bigint);
INSERT INTO runtime_timeline VALUES (true, NULL);
"""


class Migration(migrations.Migration):
    dependencies = [
        ("runtime", "0001_cache_table"),
    ]

    operations = [
        migrations.RunSQL(TIMELINE, "DROP TABLE runtime_timeline"),
        migrations.CreateModel(
            name="Backup",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField()),
                ("file", models.TextField()),
                ("has_shifts", models.BooleanField()),
                ("failure", models.TextField(blank=True)),
            ],
        ),
    ]
