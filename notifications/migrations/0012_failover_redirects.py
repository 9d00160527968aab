from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("notifications", "0011_one_queue")]
    operations = [
        migrations.AddField("failover", "redirects", models.JSONField(db_default=[], default=list))
    ]
