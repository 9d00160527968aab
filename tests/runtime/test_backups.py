import os
import re
import time

import requests

from shiftswap.runtime.postgres import programs
from tests.support.installation import Phone, eventually, phone_number


def contents(installation):
    with installation.database.in_use():
        tables = installation.query("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        return {
            table: sorted(installation.query(f"SELECT stored::text FROM {table} stored"))
            for (table,) in tables
        }


def test_a_restore_has_everything_and_repeats_nothing(installation, empty, twilio, tmp_path):
    server, backup = installation.serve("--no-worker", "--processes", 1), tmp_path / "floor.dump"
    installation.open_floor(nurses=3, shifts=3)
    installation.query("UPDATE staff_person SET wants_offers = true, quiet_until = quiet_from")
    phones, (first, second, third) = installation.everyone_signed_in(), installation.shift_ids()
    phones["Nurse 1"].post(f"/postings/{installation.post(phones['Nurse 0'], first)}/claim/")
    still_open = installation.post(phones["Nurse 0"], second)  # its first offers are due
    token = {"Authorization": f"Bearer {installation.run('api_token', 'Payroll').strip()}"}
    installation.run("add_webhook", "http://127.0.0.1:1/never-called")
    feed = re.search(r"/feed/\S+ics", phones["Nurse 0"].get("/me/").text)[0]
    installation.run("backup", backup)
    backed_up = contents(installation)
    lost_number = installation.post(phones["Nurse 0"], third)
    twilio.receive(phone_number(2), f"TAKE {still_open}")
    installation.stop(server)

    assert "Restored 3 people and 3 shifts" in empty.run("restore", backup)

    restored = contents(empty)
    assert restored.keys() == backed_up.keys()
    changed = {table for table in restored if restored[table] != backed_up[table]}
    assert changed == {
        "pgqueuer",
        "notifications_message",
        "notifications_restore",
        "django_session",
        "staff_person",
        "hospital_token",
        "notifications_endpoint",
    }
    assert restored["django_session"] == []
    assert backup.stat().st_mode & 0o077 == 0

    empty.serve("--processes", 1)
    assert requests.get(f"{empty.url}/metrics", headers=token, timeout=60).status_code == 401
    empty.python("from notifications.carrier.polling import poll_replies; poll_replies.run()")
    assert empty.query("SELECT count(*) FROM notifications_reply") == [(1,)]
    eventually(lambda: empty.query("SELECT 1 FROM claims_posting WHERE wave = 2"))
    assert empty.query("SELECT kind, status FROM notifications_message ORDER BY id") == [
        *[("confirmation", "failed"), ("covered", "failed")],
        *[("offer", "dropped"), ("offer", "dropped")],
    ]
    assert (twilio.sent, empty.roster()[1]["name"]) == ([], "Nurse 0")

    poster = Phone(empty.run("signin_link", phone_number(0)).strip())
    assert poster.get(feed).status_code == 404  # it may have been reset since the backup
    assert "subscribe again" in poster.get("/me/").text
    new_number = empty.post(poster, third)
    assert new_number > lost_number + 100_000
    eventually(lambda: any(f"TAKE {new_number}" in sms.body for sms in twilio.sent))

    time.sleep(1)
    empty.run("restore", backup, "--replace")  # the same file again, under a running site
    assert empty.post(Phone(empty.run("signin_link", phone_number(0)).strip()), third) > new_number


def test_what_is_refused_loses_nothing(installation, tmp_path):
    backup, other = tmp_path / "floor.dump", tmp_path / "roster.csv"
    other.write_text("name,date")

    def refusal(*command):
        return installation.run(*command, succeeds=False)

    with installation.database.in_use():
        assert "has no units" in refusal("backup", backup)
        installation.run("add_unit", "4 West", "--timezone", "UTC")
        assert "is not a backup, so it was left alone" in refusal("backup", other)
        assert "cannot be written: No such file" in refusal("backup", tmp_path / "no" / "dump")
        installation.run("backup", backup)
        installation.query("INSERT INTO django_migrations VALUES (999, 'claims', '9999_x', now())")
        installation.run("backup", tmp_path / "newer.dump")
        (tmp_path / "cut.dump").write_bytes(backup.read_bytes()[:-300])
        before = contents(installation)

        assert "already holds data" in refusal("restore", backup)
        for name, cause in [
            ("roster.csv", "is not a file made by"),
            ("missing.dump", "cannot be read: No such file"),
            ("cut.dump", "pg_restore failed, and nothing was changed"),
            ("newer.dump", "made by a newer ShiftSwap"),
        ]:
            assert cause in refusal("restore", tmp_path / name, "--replace")

        assert contents(installation) == before
        assert other.read_text() == "name,date"


AS_AN_ADMINISTRATOR_WOULD = [
    "CREATE EXTENSION pg_stat_statements",
    "CREATE TABLE kept_by_the_administrator AS SELECT 1 AS one",
    "CREATE ROLE app LOGIN",
    "GRANT CREATE ON SCHEMA public TO app",
]
# What the programs of PostgreSQL 17 write, and those of 15 do not.
NEWER_PG_RESTORE = """#!/bin/sh
[ "$1" != --version ] || exec echo "pg_restore (PostgreSQL) 99.0"
{real} "$@" || exit
for one; do case $one in *.sql)
  sed -i 's/^SET lock_timeout/SET from_the_future = 0;\\n&/' "$one";; esac; done
"""


def test_a_guest_in_someone_elses_database_can_back_up_restore_and_work(empty, twilio, tmp_path):
    newer, backup = tmp_path / "pg_restore", tmp_path / "floor.dump"
    newer.write_text(NEWER_PG_RESTORE.format(real=programs() / "pg_restore"))
    newer.chmod(0o755)
    with empty.database.in_use():
        empty.query(";".join(AS_AN_ADMINISTRATOR_WOULD))
        options = "target_session_attrs=read-write&options=-c%20application_name%3Dguest"
        empty.environment["DATABASE_URL"] = (
            f"postgres://app@/postgres?host={empty.database.cluster}&{options}"
        )
        empty.environment["PATH"] = f"{tmp_path}:{os.environ['PATH']}"
        refusal = empty.run("migrate", succeeds=False)
        assert "lacks a privilege that it needs: permission denied to create extension" in refusal
        empty.query("CREATE EXTENSION btree_gist")
        empty.run("migrate")
        empty.open_floor(nurses=1, shifts=1)
        link = empty.run("signin_link", phone_number(0)).strip()

        empty.run("backup", backup)
        assert "Restored 1 people" in empty.run("restore", backup, "--replace")

        assert empty.query("SELECT * FROM kept_by_the_administrator") == [(1,)]
        server = empty.serve("--processes", 1)
        assert requests.get(link).status_code == 410
        twilio.forward(twilio.receive(phone_number(0), "SHIFTS"), empty.url)
        assert "You work" in eventually(lambda: twilio.sent)[0].body
        connections = "SELECT DISTINCT application_name FROM pg_stat_activity WHERE usename = 'app'"
        assert empty.query(connections) == [("guest",)]
        empty.stop(server)

        empty.query(
            "CREATE EXTENSION pg_trgm; CREATE INDEX ON staff_person USING gin (name gin_trgm_ops)"
        )
        assert "written, but could not be restored" in empty.run("backup", backup, succeeds=False)
        assert "FAIL  Backups: A backup could not be restored here" in empty.run(
            "doctor", succeeds=False
        )
