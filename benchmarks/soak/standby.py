"""This module fails the database over to a real streaming standby.

The data folder's `postgres` entry stands in for a floating address. After a promotion it is a link
to the new primary, so the product can still restart its database after the other disruptions.
"""

import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import psycopg

from benchmarks.soak.journal import Failover
from shiftswap.runtime.postgres import PrivateDatabase, connection_settings, programs
from tests.support.installation import Installation, eventually

PUBLIC_NUMBERS = {
    "claims_posting": "number",
    "claims_trade": "id",
    "roster_shift": "id",
    "hospital_revision": "id",
}
REPLICATION = "SELECT sync_state FROM pg_stat_replication WHERE state = 'streaming'"


class Standby:
    def __init__(self, primary: Installation) -> None:
        """Copy the primary, and start streaming from it."""
        self.primary = primary
        self.folder = Path(tempfile.mkdtemp(prefix="db-", dir=primary.folder))
        self.folder.chmod(0o711)
        self.database = PrivateDatabase(self.folder)
        source, target = primary.database.cluster, self.database.cluster
        options = ["--write-recovery-conf", "--checkpoint=fast", "--no-sync", "-U", "shiftswap"]
        command = [programs() / "pg_basebackup", *options, "-h", source, "-D", target]
        copied = subprocess.run(command, capture_output=True, text=True)
        assert copied.returncode == 0, copied.stderr
        (target / "server.log").unlink()
        owner = source.stat()
        for path in [target, *target.rglob("*")]:
            os.chown(path, owner.st_uid, owner.st_gid)
        self.database.start()

    def make_synchronous(self) -> None:
        _configure(self.primary.folder, "synchronous_standby_names = '*'")
        eventually(lambda: self.primary.query(REPLICATION) == [("sync",)])
        # Commits wait for the standby only once every process has read the new setting.
        time.sleep(1)
        self._catch_up()

    def fall_behind(self, failover: Failover) -> None:
        failover.safe_until = time.time()
        self._catch_up()
        _configure(self.folder, "primary_conninfo = ''")
        eventually(lambda: not self.primary.query(REPLICATION))

    def take_over(self, failover: Failover) -> None:
        """Crash the primary, and promote the standby. The caller must have the control lock."""
        given_out = _highest_numbers(self.primary.folder)
        self.primary.database.stop("immediate")
        [(is_promoted,)] = _run(self.folder, "SELECT pg_promote(wait_seconds => 120)")
        assert is_promoted
        failover.lost_numbers = {
            table: range(kept + 1, given_out[table] + 1)
            for table, kept in _highest_numbers(self.folder).items()
        }
        failover.promoted_at = time.time()
        self._move_address()

    def _catch_up(self) -> None:
        [(position,)] = self.primary.query("SELECT pg_current_wal_flush_lsn()::text")
        has_it = f"SELECT pg_last_wal_receive_lsn() >= '{position}'"
        eventually(lambda: _run(self.folder, has_it) == [(True,)])

    def _move_address(self) -> None:
        address = self.primary.database.cluster
        old = address.resolve()
        with (self.primary.folder / "former-primaries.log").open("ab") as logs:
            logs.write((old / "server.log").read_bytes())
        shutil.rmtree(old)
        address.unlink(missing_ok=True)
        address.symlink_to(self.database.cluster)


def database_logs(installation: Installation) -> str:
    paths = (
        installation.folder / "former-primaries.log",
        installation.database.cluster / "server.log",
    )
    return "".join(path.read_text() for path in paths if path.exists())


def _highest_numbers(folder: Path) -> dict[str, int]:
    return {
        table: _run(folder, f"SELECT coalesce(max({column}), 0) FROM {table}")[0][0]
        for table, column in PUBLIC_NUMBERS.items()
    }


def _configure(folder: Path, setting: str) -> None:
    _run(folder, f"ALTER SYSTEM SET {setting}")
    _run(folder, "SELECT pg_reload_conf()")


def _run(folder: Path, sql: str) -> list[tuple]:
    where = connection_settings(folder)
    with psycopg.connect(
        host=where["HOST"], user=where["USER"], dbname=where["NAME"], autocommit=True
    ) as connection:
        cursor = connection.execute(sql)
        return cursor.fetchall() if cursor.description else []
