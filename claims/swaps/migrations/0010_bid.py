"""The model gets a plainer name, and keeps its table."""

from django.db import migrations, models

RENAME = [
    migrations.AlterModelTable("hand", "claims_hand"),
    migrations.RenameModel("Hand", "Bid"),
    migrations.AlterField(
        "bid", "person", models.ForeignKey("staff.person", models.PROTECT, related_name="bids")
    ),
    migrations.AlterField(
        "bid", "posting", models.ForeignKey("claims.posting", models.PROTECT, related_name="bids")
    ),
]


class Migration(migrations.Migration):
    dependencies = [("claims", "0009_posting_phase")]

    operations = [migrations.SeparateDatabaseAndState(state_operations=RENAME)]
