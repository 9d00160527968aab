"""Keep when a call-off was sent, which can be before it was recorded."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("claims", "0016_call_offs")]

    operations = [
        migrations.AddField("calloff", "asked_at", models.DateTimeField(null=True)),
        migrations.RunSQL("UPDATE claims_calloff SET asked_at = made_at", migrations.RunSQL.noop),
        migrations.AlterField("calloff", "asked_at", models.DateTimeField()),
    ]
