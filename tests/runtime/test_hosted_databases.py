"""PostgreSQL as hosts provide it: behind a pooler, read-only, or short of an extension."""

import pytest
import requests

from tests.support.installation import eventually
from tests.support.pgbouncer import pgbouncer

# As Azure answers until the extension is listed in azure.extensions.
REFUSE_EXTENSIONS = """
CREATE FUNCTION refuse() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN
    RAISE feature_not_supported USING MESSAGE = 'extension "btree_gist" is not allow-listed '
        'for users in Azure Database for PostgreSQL';
END $$;
CREATE EVENT TRIGGER allow_list ON ddl_command_start WHEN TAG IN ('CREATE EXTENSION')
    EXECUTE FUNCTION refuse()
"""


@pytest.mark.parametrize(
    ("options", "cause"),
    [("pool_mode=transaction", "transaction mode"), ("pool_mode=session", "allows 20 connections")],
)
def test_a_pooler_that_cannot_work_is_refused_with_the_cause(installation, options, cause):
    with installation.database.in_use(), pgbouncer(installation, options) as url:
        for command in [["serve", "--port", installation.port], ["doctor"]]:
            said = installation.run(*command, succeeds=False, timeout=60, DATABASE_URL=url)

            assert cause in said
            assert "Traceback" not in said


def test_a_session_pooler_with_room_carries_a_claim(installation):
    with installation.database.in_use(), pgbouncer(installation, "pool_size=32") as url:
        installation.environment["DATABASE_URL"] = url
        installation.serve("--processes", 1)
        installation.open_floor(nurses=2, shifts=1)
        phones = installation.everyone_signed_in()
        number = installation.post(phones["Nurse 0"], *installation.shift_ids())
        phones["Nurse 1"].post(f"/postings/{number}/claim/")
        installation.wait_for_texts()

        assert installation.query("SELECT status FROM claims_posting") == [("claimed",)]
        assert installation.run("doctor").endswith("Ready to go live.\n")


def test_a_server_that_has_turned_read_only_is_not_healthy_and_is_not_connected_to(installation):
    installation.serve("--no-worker", "--processes", 1)

    with installation.connect() as connection:
        connection.autocommit = True
        connection.execute("ALTER SYSTEM SET default_transaction_read_only = on")
        connection.execute("SELECT pg_reload_conf()")

    eventually(lambda: requests.get(f"{installation.url}/healthz", timeout=60).status_code == 503)
    assert "session is read-only" in installation.run("migrate", succeeds=False)


def test_an_extension_that_the_host_refuses_is_named_with_what_to_do(empty):
    with empty.database.in_use():
        empty.query(REFUSE_EXTENSIONS)

        said = empty.run("serve", "--port", empty.port, succeeds=False)

    assert "azure.extensions" in said
    assert "Traceback" not in said
