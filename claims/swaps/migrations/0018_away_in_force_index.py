"""Find who is floated or sent home now, without reading everyone who ever was."""

from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("claims", "0017_call_off_asked_at"),
        ("roster", "0014_open_shifts_index"),
        ("staff", "0014_signups"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddIndex(
            model_name="away",
            index=models.Index(
                condition=models.Q(("back_at", None)), fields=["ends_at"], name="away_in_force"
            ),
        ),
    ]
