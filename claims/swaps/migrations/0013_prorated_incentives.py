import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("claims", "0012_undo"),
    ]

    operations = [
        migrations.AddField(
            model_name="incentive",
            name="is_prorated",
            field=models.BooleanField(db_default=False, default=True),
        ),
        migrations.AddField(
            model_name="incentive",
            name="moved_in",
            field=models.UUIDField(null=True),
        ),
        migrations.AddField(
            model_name="incentive",
            name="replaces",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="claims.incentive",
            ),
        ),
        migrations.AddField(
            model_name="posting",
            name="incentive_portions",
            field=models.JSONField(null=True),
        ),
    ]
