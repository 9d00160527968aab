"""A real primary is lost, and a standby that had fallen behind is promoted in its place."""

import shutil
import subprocess

import requests

from shiftswap.runtime.data_folder import locked
from shiftswap.runtime.postgres import programs
from tests.support.installation import Installation, eventually, phone_number, weeks_ahead


def alter_system(installation, setting):
    with installation.connect() as connection:
        connection.autocommit = True
        connection.execute(f"ALTER SYSTEM SET {setting}")
        connection.execute("SELECT pg_reload_conf()")


def copy_as_standby(primary, standby):
    source, target = primary.database.cluster, standby.database.cluster
    options = ["--write-recovery-conf", "--checkpoint=fast", "--no-sync", "--username=shiftswap"]
    subprocess.run([programs() / "pg_basebackup", *options, "-h", source, "-D", target], check=True)
    standby.folder.chmod(0o711)
    for path in [target, *target.rglob("*")]:
        shutil.chown(path, source.stat().st_uid, source.stat().st_gid)
    standby.database.start()


def test_a_claim_that_the_standby_missed_is_corrected_and_no_number_is_reused(
    installation, empty, twilio
):
    primary, site = installation, empty
    with Installation() as standby:
        primary.database.start()
        copy_as_standby(primary, standby)
        # The standby is named first, so each connection has to pass over it.
        hosts = f"{standby.database.cluster},{primary.database.cluster}"
        site.environment["DATABASE_URL"] = f"postgres://shiftswap@/postgres?host={hosts}"
        site.query = primary.query
        site.serve("--processes", 1)
        site.open_floor(nurses=3, shifts=45)
        primary.query("UPDATE staff_membership SET access = 2 WHERE id = 1")
        phones, (first, *others) = site.everyone_signed_in(), site.shift_ids()
        token = {"Authorization": f"Bearer {site.run('api_token', 'Payroll').strip()}"}
        number = site.post(phones["Nurse 0"], first)
        assert "warn  Standby: The standby is not synchronous" in site.run("doctor")
        eventually(lambda: standby.query("SELECT 1 FROM claims_posting"))

        alter_system(standby, "primary_conninfo = ''")
        eventually(lambda: not primary.query("SELECT 1 FROM pg_stat_replication"))
        phones["Nurse 1"].post(f"/postings/{number}/claim/")
        # A standby's sequence is up to 32 ahead, so it takes more than that to reuse a number.
        lost_numbers = [site.post(phones["Nurse 0"], shift_id) for shift_id in others[:40]]
        feed = f"{site.url}/api/v1/units/1/changes"
        cursor = requests.get(feed, headers=token, timeout=60).json()["next"]
        eventually(lambda: len(twilio.sent) == 2)
        assert "Confirmed" in twilio.texts_to(phone_number(1))[0]

        with locked(primary.database.control_lock):
            primary.database.stop("immediate")
        standby.query("SELECT pg_promote()")
        site.query = standby.query
        eventually(lambda: phones["Nurse 2"].post(f"/postings/{number}/claim/").status_code == 302)

        assert site.post(phones["Nurse 0"], others[-1]) > max(lost_numbers)
        assert standby.query("SELECT count(*) FROM notifications_failover") == [(1,)]
        assert requests.get(feed, {"after": cursor}, headers=token, timeout=60).status_code == 410
        day = f"{weeks_ahead(1):%a %b} {weeks_ahead(1).day}"
        [correction] = eventually(lambda: twilio.texts_to(phone_number(1))[1:])
        assert f"You are not working {day}." in correction
        site.wait_for_texts()
        assert ["Confirmed" in text for text in twilio.texts_to(phone_number(2))] == [True]
        board = phones["Nurse 0"].get("/board/").text.partition('id="forgotten"')[2]
        assert "Nurse 1" in board.partition("</article>")[0]
        assert "Nurse 2" not in board.partition("</article>")[0]
