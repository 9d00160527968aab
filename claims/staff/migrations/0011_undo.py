from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("staff", "0010_audit_is_append_only"),
    ]

    operations = [
        migrations.AddField(
            model_name="event",
            name="change",
            field=models.UUIDField(null=True),
        ),
        migrations.AddField(
            model_name="event",
            name="undoes",
            field=models.UUIDField(null=True),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(
                condition=models.Q(("change", None), _negated=True),
                fields=["change"],
                name="event_by_change",
            ),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(
                condition=models.Q(("undoes", None), _negated=True),
                fields=["undoes"],
                name="event_undoing",
            ),
        ),
    ]
