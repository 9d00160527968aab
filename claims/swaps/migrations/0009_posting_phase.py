"""A posting's phase was implied by which of two columns were set."""

from django.db import migrations, models
from django.db.models import Q

PHASES = [
    ("first come", "First Come"),
    ("bidding", "Bidding"),
    ("deciding", "Deciding"),
    ("held", "Held"),
]
# Bidding whose deadline has passed is read as deciding, so no row needs that phase yet.
STATE_THE_PHASE = """
UPDATE claims_posting SET phase = CASE WHEN held_for_id IS NULL THEN 'bidding' ELSE 'held' END
WHERE phase_ends_at IS NOT NULL;
UPDATE claims_offer SET phase = 'bidding' FROM notifications_message text
WHERE text.id = message_id AND strpos(text.body, ' Bids close ') > 0;
SET CONSTRAINTS ALL IMMEDIATE;
"""


class Migration(migrations.Migration):
    dependencies = [("claims", "0008_texts_checked_as_they_leave")]

    operations = [
        migrations.RenameField("posting", "bids_close_at", "phase_ends_at"),
        migrations.AddField(
            "posting",
            "phase",
            models.TextField(choices=PHASES, db_default="first come", default="first come"),
        ),
        migrations.AddField(
            "offer", "phase", models.TextField(choices=PHASES, db_default="first come")
        ),
        migrations.RunSQL([STATE_THE_PHASE]),
        migrations.AddConstraint(
            "posting",
            models.CheckConstraint(
                name="phase_has_its_terms",
                condition=Q(phase="first come", phase_ends_at=None, held_for=None)
                | Q(phase__in=["bidding", "deciding"], phase_ends_at__isnull=False, held_for=None)
                | Q(phase="held", phase_ends_at__isnull=False, held_for__isnull=False),
            ),
        ),
    ]
