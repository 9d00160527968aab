from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("claims", "0003_hours_on_offer"),
    ]

    operations = [
        migrations.AddField(
            model_name="offer",
            name="opening",
            field=models.PositiveIntegerField(db_default=1, default=1),
        ),
        migrations.RunSQL(
            "UPDATE claims_offer SET opening = posting.opening FROM claims_posting posting "
            "WHERE posting.number = posting_id AND posting.opening > 1",
            migrations.RunSQL.noop,
        ),
    ]
