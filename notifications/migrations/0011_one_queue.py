from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("notifications", "0010_failover"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="message",
            name="overrules",
        ),
        migrations.RemoveField(
            model_name="message",
            name="wide",
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(
                condition=models.Q(("status__in", ["queued", "sending"])),
                fields=["recipient", "id"],
                name="message_queue",
            ),
        ),
    ]
