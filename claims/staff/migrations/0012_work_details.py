import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("staff", "0011_undo")]

    operations = [
        migrations.AddField(
            "membership", "fte", models.DecimalField(decimal_places=2, max_digits=3, null=True)
        ),
        migrations.AddField(
            "membership", "usual_shift", models.TextField(db_default="", default="")
        ),
        migrations.AddField(
            "membership", "takes_shifts", models.BooleanField(db_default=True, default=True)
        ),
        migrations.AddField("membership", "orienting_until", models.DateField(null=True)),
        migrations.AddField(
            "membership",
            "preceptor",
            models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="staff.person",
            ),
        ),
        migrations.AddField("unit", "has_orientees_until", models.DateField(null=True)),
        migrations.AddField("unit", "has_adjustments_until", models.DateTimeField(null=True)),
    ]
