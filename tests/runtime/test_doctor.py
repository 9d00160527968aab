import re

from tests.support.installation import free_port

# Workers write to these all the time.
HOUSEKEEPING = "pgqueuer|notifications_worker"


def failures(installation, **environment):
    output = installation.run("doctor", succeeds=False, **environment)
    return dict(re.findall(r"^FAIL +(.+?): (.+)$", output, re.MULTILINE))


def row_counts(installation):
    ours = "SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename !~ %s"
    tables = [name for (name,) in installation.query(ours, HOUSEKEEPING)]
    tables.append("pgqueuer WHERE dedupe_key !~ '^chore/'")
    return {table: installation.query(f"SELECT count(*) FROM {table}") for table in tables}


def test_it_names_what_is_missing_at_each_step_toward_going_live(empty, twilio):
    assert "not applied" in failures(empty)["Migrations"]

    empty.serve("--no-worker", "--processes", 1)
    assert failures(empty) == {
        "Worker": "The program that sends texts is not running, "
        "so no texts or reminders are going out."
    }

    empty.start("worker")
    empty.wait_for_worker()
    before = row_counts(empty)
    assert empty.run("doctor").endswith("Ready to go live.\n")
    assert (row_counts(empty), twilio.sent) == (before, [])

    not_the_sites_own = empty.url.replace("127.0.0.1", "localhost")
    found = failures(empty, SHIFTSWAP_PUBLIC_URL=not_the_sites_own)
    assert "answered 403 to a signed webhook" in found["Public URL"]

    nowhere, twilio.auth_token = f"http://127.0.0.1:{free_port()}", "rotated"
    assert failures(empty, SHIFTSWAP_PUBLIC_URL=nowhere) == {
        "Public URL": f"{nowhere} does not answer (ConnectionError).",
        "Twilio": "Twilio rejects the account SID or auth token.",
    }
