from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("claims", "0010_bid")]

    operations = [
        migrations.AddField("posting", "idle_since", models.DateTimeField(null=True)),
        migrations.AddField(
            "posting", "idle_checksum", models.TextField(default="", db_default="")
        ),
        # A blank checksum matches nothing, so each open posting is looked at once more.
        migrations.RunSQL(
            """
            UPDATE claims_posting SET idle_since = greatest(
                posted_at, (SELECT max(at) FROM claims_offer WHERE posting_id = number)
            ) WHERE status = 'open';
            SET CONSTRAINTS ALL IMMEDIATE
            """,
            migrations.RunSQL.noop,
        ),
    ]
