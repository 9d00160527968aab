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


def test_it_names_what_is_missing_at_each_step_towards_going_live(empty, twilio):
    installation = empty
    assert "not applied" in failures(installation)["Migrations"]
    assert "not applied" in failures(installation)["Migrations"]  # it mends nothing by itself

    installation.serve("--no-worker", "--processes", 1)
    assert failures(installation) == {
        "Worker": "No worker is running, so no texts or timers are going out."
    }

    installation.start("worker")
    installation.wait_for_worker()
    before = row_counts(installation)
    assert installation.run("doctor").endswith("Ready to go live.\n")
    assert (row_counts(installation), twilio.sent) == (before, [])

    nowhere = f"http://127.0.0.1:{free_port()}"
    assert failures(installation, SHIFTSWAP_PUBLIC_URL=nowhere) == {
        "Public URL": f"{nowhere} does not answer (ConnectionError)."
    }

    not_the_sites_own = installation.url.replace("127.0.0.1", "localhost")
    found = failures(installation, SHIFTSWAP_PUBLIC_URL=not_the_sites_own)
    assert "answered 403 to a signed webhook" in found["Public URL"]

    twilio.auth_token = "rotated"
    assert failures(installation) == {"Twilio": "Twilio rejects the account SID or auth token."}
