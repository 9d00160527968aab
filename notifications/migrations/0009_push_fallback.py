from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("notifications", "0008_message_overrules"),
    ]

    operations = [
        migrations.AddField(
            model_name="message",
            name="fallback_body",
            field=models.TextField(db_default="", default=""),
        ),
        migrations.AddField(
            model_name="message",
            name="fallback_phone",
            field=models.TextField(db_default="", default=""),
        ),
        migrations.AddField(
            model_name="subscription",
            name="server_key",
            field=models.TextField(db_default="", default=""),
        ),
    ]
