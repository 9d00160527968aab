"""A backup is PostgreSQL's own archive of the whole database."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from psycopg import sql
from psycopg.conninfo import make_conninfo

from claims.staff.refusals import Code, Refusal
from notifications.outbox import BEFORE_RESTORE
from shiftswap.runtime.postgres import programs
from shiftswap.runtime.schema import bring_up_to_date, close_connections

ARCHIVE_MARK = b"PGDMP"
CLEAR = "DROP SCHEMA public CASCADE; CREATE SCHEMA public"
# These have rows even in an installation that nobody has used.
BOOKKEEPING = ("django_", "auth_", "pgqueuer", "cache", "notifications_worker")


def back_up(file: Path) -> None:
    """Safe while the site runs. The file appears whole or not at all."""
    if "staff_unit" not in _tables_with_data():
        raise Refusal(
            Code.NOT_FOUND, "This database has no units. Check SHIFTSWAP_DATA_DIR and DATABASE_URL."
        )
    if file.exists() and file.stat().st_size and not _is_archive(file):
        raise Refusal(Code.IN_USE, f"{file} exists and is not a backup, so it was left alone.")
    with tempfile.TemporaryDirectory(dir=file.parent, prefix=".backup-") as folder:
        draft = Path(folder) / "draft"
        draft.touch(mode=0o600)  # it holds everyone's phone number
        _run("pg_dump", "--format=custom", "--file", draft, "--dbname", _address())
        draft.replace(file)


def restore(file: Path, *, replace: bool) -> None:
    """All or nothing: whatever goes wrong, the database stays as it was."""
    if not _is_archive(file):
        raise Refusal(Code.BAD_FILE, f"{file} is not a file made by `shiftswap backup`.")
    if "TABLE DATA public claims_posting " not in _run("pg_restore", "--list", file):
        raise Refusal(Code.BAD_FILE, f"{file} is a backup of something other than ShiftSwap.")
    if not replace and _tables_with_data():
        raise Refusal(
            Code.IN_USE,
            "This database already holds data, so nothing was restored. "
            "To erase it and load the backup in its place, add --replace.",
        )
    with tempfile.NamedTemporaryFile(suffix=".sql") as script:
        _run("pg_restore", "--no-owner", "--no-privileges", "--file", script.name, file)
        _run(
            *["psql", "--no-psqlrc", "--quiet", "--single-transaction", "--dbname", _address()],
            *["--set=ON_ERROR_STOP=1", "--set=VERBOSITY=terse"],
            *["--command", f"SET client_min_messages = error; {CLEAR}", "--file", script.name],
            *["--command", "RESET search_path", "--command", _afterwards(), "--command", "ANALYZE"],
        )
    close_connections()
    bring_up_to_date()


def _is_archive(file: Path) -> bool:
    with file.open("rb") as opened:
        return opened.read(len(ARCHIVE_MARK)) == ARCHIVE_MARK


def _tables_with_data() -> list[str]:
    def has_rows(table: str) -> bool:
        cursor.execute(f"SELECT FROM {connection.ops.quote_name(table)} LIMIT 1")
        return bool(cursor.rowcount)

    tables = connection.introspection.table_names()
    with connection.cursor() as cursor:
        return [one for one in tables if not one.startswith(BOOKKEEPING) and has_rows(one)]


def _afterwards() -> str:
    known = [".".join(key) for key in MigrationLoader(None).disk_migrations]
    script = sql.SQL(Path(__file__).with_name("after_restore.sql").read_text())
    return script.format(known_migrations=known, before_restore=BEFORE_RESTORE).as_string()


def _address() -> str:
    """With no password, which would show in the list of processes."""
    return make_conninfo(**{
        name: value
        for name, value in connection.get_connection_params().items()
        if name in {"dbname", "host", "port", "user"} or name.startswith("ssl")
    })  # fmt: skip


def _run(program: str, *arguments: str | Path) -> str:
    password = connection.settings_dict["PASSWORD"]
    done = subprocess.run(
        [_find(program), *arguments],
        env=os.environ | ({"PGPASSWORD": password} if password else {}),
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise Refusal(
            Code.FAILED, f"{program} failed, and nothing was changed.\n{done.stderr.strip()}"
        )
    return done.stdout


def _find(program: str) -> str | Path:
    """The server's own version if it is here, since a newer one writes SQL that it may refuse."""
    try:
        return programs(str(connection.pg_version // 10_000)) / program  # type: ignore[attr-defined]
    except ImproperlyConfigured:
        if found := shutil.which(program):
            return found
    raise Refusal(Code.FAILED, f"{program} was not found. Install PostgreSQL's client programs.")
