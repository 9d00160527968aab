from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("roster", "0009_workday"),
    ]

    operations = [
        migrations.AddField(
            model_name="daysoff",
            name="answers_undone",
            field=models.PositiveIntegerField(db_default=0, default=0),
        ),
    ]
