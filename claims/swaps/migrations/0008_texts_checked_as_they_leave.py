"""Give stored texts and timers what the check as a text leaves now needs."""

from django.db import migrations, models

ABOUT_A_POSTING = """(
    'offer', 'urgent offer', 'warning', 'nobody to text', 'posted for you', 'all clear',
    'approval request', 'lapsed'
)"""

CONVERT = f"""
UPDATE claims_offer SET urgent = true
FROM notifications_message text WHERE text.id = message_id AND text.kind = 'urgent offer';

-- Routine texts were filed under their shift. Each now names the posting or trade behind it, or
-- else has the hours that its reader must still hold.
UPDATE notifications_message text SET
    topic = coalesce(CASE
        WHEN kind = 'trade offer' THEN substring(key FROM 'trade:[0-9]+')
        WHEN kind IN {ABOUT_A_POSTING} THEN coalesce(substring(key FROM 'posting:[0-9]+'), (
            SELECT 'posting:' || max(number) FROM claims_posting
            WHERE shift_id = shift.id AND posted_at <= text.created_at
        ))
    END, ''),
    hours = CASE WHEN kind IN ('reminder', 'trade off')
        THEN coalesce(hours, tstzrange(shift.starts_at, shift.ends_at)) END
FROM roster_shift shift
WHERE text.topic = 'shift:' || shift.id AND importance = 'routine'
    AND (status NOT IN ('delivered', 'dropped') OR kind IN ('warning', 'trade offer'));
UPDATE notifications_message SET topic = ''
WHERE topic LIKE 'shift:%' AND status NOT IN ('delivered', 'dropped');

-- A second request for approval waits out quiet hours, so it needs a kind of its own. Its timer
-- asks everyone, and the key stops a second text to those who have been asked.
UPDATE notifications_message
SET kind = 'approval reminder', key = replace(key, '/approval request/', '/approval reminder/')
WHERE kind = 'approval request' AND key LIKE 'request:%/escalated/%';
UPDATE pgqueuer SET headers = headers #- '{{arguments,only}}'
WHERE headers ->> 'job' = 'escalate_request';

-- A reminder's timer now runs early, in case the reminder must go before quiet hours.
UPDATE pgqueuer SET execute_after = greatest(execute_after - interval '12 hours', now()),
    dedupe_key = replace(dedupe_key, '/remind_taker/', '/early/remind_taker/')
WHERE headers ->> 'job' = 'remind_taker' AND status = 'queued' AND execute_after > now();
"""


class Migration(migrations.Migration):
    dependencies = [
        ("claims", "0007_vacated_events"),
        ("notifications", "0011_one_queue"),
    ]

    operations = [
        migrations.AddField(
            model_name="offer",
            name="urgent",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.RunSQL([CONVERT]),
    ]
