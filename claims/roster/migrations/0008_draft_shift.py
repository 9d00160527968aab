"""The model gets a plainer name, and keeps its table."""

from django.db import migrations, models

RENAME = [
    migrations.AlterModelTable("pencilled", "roster_pencilled"),
    migrations.RenameModel("Pencilled", "DraftShift"),
    migrations.AlterField(
        "draftshift",
        "unit",
        models.ForeignKey("staff.unit", models.PROTECT, related_name="draft_shifts"),
    ),
]


class Migration(migrations.Migration):
    dependencies = [("roster", "0007_codes_with_parentheses")]

    operations = [migrations.SeparateDatabaseAndState(state_operations=RENAME)]
