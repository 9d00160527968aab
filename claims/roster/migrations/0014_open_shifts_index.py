"""Find open shifts without reading every shift that a unit has ever had."""

from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("roster", "0013_shared_draft"),
        ("staff", "0014_signups"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddIndex(
            model_name="shift",
            index=models.Index(
                condition=models.Q(("cancelled_at", None), ("holder", None)),
                fields=["unit", "starts_at"],
                name="shift_open",
            ),
        ),
    ]
