from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("notifications", "0002_outbox")]

    operations = [
        migrations.RemoveIndex("message", "message_topic"),
        migrations.RemoveIndex("message", "message_phone"),
        migrations.RemoveIndex("message", "message_trace"),
        migrations.RenameField("message", "phone", "recipient"),
        migrations.AddField(
            "message", "channel", models.TextField(db_default="sms", default="sms")
        ),
        migrations.AddField("message", "set_off_by", models.TextField(blank=True, db_default="")),
        migrations.AddIndex(
            "message", models.Index(fields=["topic", "recipient"], name="message_topic")
        ),
        migrations.AddIndex(
            "message", models.Index(fields=["recipient", "created_at"], name="message_phone")
        ),
        migrations.AddIndex(
            "message",
            models.Index(
                condition=models.Q(("set_off_by", ""), _negated=True),
                fields=["set_off_by", "created_at"],
                name="message_set_off",
            ),
        ),
        migrations.RenameField("hold", "id", "channel"),
        migrations.AlterField(
            "hold", "channel", models.TextField(primary_key=True, serialize=False)
        ),
        migrations.RunSQL("UPDATE notifications_hold SET channel = 'sms'"),
    ]
