"""Let a unit require a phone call to call off."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("staff", "0012_work_details"),
    ]

    operations = [
        migrations.AddField(
            model_name="unit",
            name="requires_phone_call",
            field=models.BooleanField(db_default=False, default=False),
        ),
    ]
