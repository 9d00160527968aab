from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("notifications", "0007_webhooks"),
    ]

    operations = [
        migrations.AddField(
            model_name="message",
            name="overrules",
            field=models.BooleanField(db_default=False, default=False),
        ),
    ]
