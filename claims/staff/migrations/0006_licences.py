from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("staff", "0005_push_and_recovery"),
    ]

    operations = [
        migrations.AddField(
            model_name="person",
            name="licences",
            field=models.JSONField(db_default={}, default=dict),
        ),
    ]
