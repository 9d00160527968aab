"""Let a unit require a phone call to call off, and note when its messages expire."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("staff", "0012_work_details"),
    ]

    operations = [
        migrations.AddField(
            model_name="unit", name="has_messages_until", field=models.DateTimeField(null=True)
        ),
        migrations.AddField(
            model_name="unit",
            name="requires_phone_call",
            field=models.BooleanField(db_default=False, default=False),
        ),
    ]
