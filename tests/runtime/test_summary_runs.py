from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

from tests.support.installation import eventually

DESK = "+12025550199"
WAITING_FOR_A_LOCK = "SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock'"


def zone_where_it_is_noon():
    """So that the unit's day cannot change under the test."""
    return f"Etc/GMT{datetime.now(UTC).hour - 12:+d}"


def test_two_overlapping_runs_and_a_rerun_send_one_summary(installation, twilio):
    with installation.database.in_use():
        installation.run("add_unit", "4 West", "--timezone", "UTC")
        installation.query(
            "UPDATE staff_unit SET desk_phone = %s, timezone = %s, summary_time = '23:00'",
            DESK,
            zone_where_it_is_noon(),
        )
        with ThreadPoolExecutor() as threads, installation.connect() as gate:
            gate.execute("SELECT FROM staff_unit FOR UPDATE")
            runs = [threads.submit(installation.run, "send_summary") for _ in range(2)]
            eventually(lambda: installation.query(WAITING_FOR_A_LOCK) == [(2,)])
        assert sorted("is queued" in run.result() for run in runs) == [False, True]

        installation.start("worker")
        installation.wait_for_texts()
        assert "already sent" in installation.run("send_summary")
        installation.wait_for_texts()

        assert [sms.to for sms in twilio.sent] == [DESK]
        reruns = installation.query("SELECT started_by FROM notifications_duplicate")
        assert len(set(reruns)) == 2
        assert all(who.startswith("command send_summary by ") for (who,) in reruns)
