from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("staff", "0004_dropped_phone"),
    ]

    operations = [
        migrations.AddField(
            model_name="person",
            name="push_in_place",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="person",
            name="recovery_digest",
            field=models.TextField(db_default="", default=""),
        ),
        migrations.AddField(
            model_name="person",
            name="uses_push",
            field=models.BooleanField(db_default=False, default=False),
        ),
    ]
