from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("staff", "0013_call_offs_by_phone"),
    ]

    operations = [
        migrations.AddField(
            model_name="membership",
            name="signup_group",
            field=models.PositiveSmallIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="unit",
            name="has_signups_until",
            field=models.DateField(null=True),
        ),
        migrations.AddField(
            model_name="unit",
            name="holidays",
            field=models.JSONField(db_default={}, default=dict),
        ),
    ]
