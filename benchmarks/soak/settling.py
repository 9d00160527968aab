"""After the last action, the workers are left to finish, and are then stopped."""

import time

from tests.faults.storm import SKIP_THE_WAITS, SKIP_TO_THE_PROBE, attempt_id

# A text with no clear answer is sent again after five minutes, and may then need restating.
LONGEST_SECONDS, LONGEST_IF_SKIPPING = 900, 240
QUIET_SECONDS = 15

# A text that waits for its reader to wake is not going yet.
GOING = """
SELECT FROM notifications_message
WHERE status = 'sending' OR status = 'queued' AND due_at < now() + interval '2 minutes'
"""
UNSETTLED = f"""
{GOING}
UNION ALL SELECT FROM notifications_message text
WHERE status = 'unknown' AND NOT superseded AND %(awaits_second_tries)s
  AND (importance = 'essential' OR in_outage OR kind = 'message') AND (
  SELECT count(*) = 1 AND max(updated_at) > now() - interval '6 minutes'
  FROM notifications_attempt WHERE message_id = text.id AND status = 1
)
UNION ALL SELECT FROM notifications_hold WHERE in_force
UNION ALL SELECT FROM claims_posting WHERE status = 'open' AND phase_ends_at IS NOT NULL
  AND held_for_id IS NULL
UNION ALL SELECT FROM notifications_attempt WHERE id::text = ANY(%(failed)s) AND status <> 5
UNION ALL SELECT FROM notifications_failover WHERE at > now() - interval '30 seconds'
UNION ALL SELECT WHERE (SELECT count(*) FROM notifications_reply) < %(replies)s
"""


def settle(deployment, *, skip_waits):
    """Wait for the workers. The checks judge whatever is still unsettled when the time is up."""
    deadline = time.monotonic() + (LONGEST_IF_SKIPPING if skip_waits else LONGEST_SECONDS)
    while True:
        _wait_for_quiet(deployment, deadline, skip_waits)
        deployment.stop_workers()
        if time.monotonic() > deadline or not deployment.rows(GOING):
            return
        deployment.start_workers()  # a timer fired as they were stopping


def _wait_for_quiet(deployment, deadline, skip_waits):
    twilio, quiet_since = deployment.twilio, time.monotonic()
    replies = len(twilio.inbound)
    while time.monotonic() < min(deadline, quiet_since + QUIET_SECONDS):
        if skip_waits:
            deployment.installation.query(f"{SKIP_TO_THE_PROBE};{SKIP_THE_WAITS}")
        time.sleep(1)
        failed = [attempt_id(sms) for sms in twilio.outbound if sms.status == "failed"]
        if deployment.rows(
            UNSETTLED, failed=failed, replies=replies, awaits_second_tries=not skip_waits
        ):
            quiet_since = time.monotonic()
