from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("notifications", "0005_notices_by_lane"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="message",
            name="message_in_line",
        ),
        migrations.AddField(
            model_name="message",
            name="bulk",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(
                condition=models.Q(("in_line", True), ("status", "queued")),
                fields=["channel", "-urgent", "-bulk", "id"],
                name="message_in_line",
            ),
        ),
    ]
