import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("hospital", "0003_maker")]

    operations = [
        migrations.AlterField(
            "revision",
            "unit",
            models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="revisions",
                to="staff.unit",
            ),
        )
    ]
