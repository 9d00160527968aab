"""A backup is PostgreSQL's own archive of everything that ShiftSwap stores."""

import re
import tempfile
from pathlib import Path

from django.db import connection
from django.db.migrations.loader import MigrationLoader
from psycopg import sql

from claims.staff.refusals import Code, Refusal
from notifications.outbox import BEFORE_RESTORE
from shiftswap.runtime import archives
from shiftswap.runtime.schema import bring_up_to_date, close_connections

ARCHIVE_MARK = b"PGDMP"
BEFORE_RESTORE_SCRIPT = Path(__file__).with_name("before_restore.sql")
# Tables with these prefixes have rows even in an installation that nobody has used.
BOOKKEEPING_PREFIXES = (
    "django_",
    "auth_",
    "pgqueuer",
    "cache",
    "notifications_worker",
    "notifications_pace",
    "notifications_failover",
    "runtime_",
)


def back_up(file: Path) -> None:
    """Write a backup, which is safe while the site runs. The file appears whole or not at all."""
    if "staff_unit" not in _tables_with_data():
        raise Refusal(
            Code.NOT_FOUND, "This database has no units. Check SHIFTSWAP_DATA_DIR and DATABASE_URL."
        )
    if file.exists() and file.stat().st_size and not _is_archive(file):
        raise Refusal(Code.IN_USE, f"{file} exists and is not a backup, so it was left alone.")
    with tempfile.TemporaryDirectory(dir=file.parent, prefix=".backup-") as folder:
        dump_into(Path(folder)).replace(file)
    if trouble := why_unrestorable(file):
        raise Refusal(Code.FAILED, f"{file} was written, but could not be restored here. {trouble}")


def dump_into(folder: Path) -> Path:
    draft = folder / "draft"
    draft.touch(mode=0o600)  # The file contains everyone's phone number.
    archives.dump(draft)
    return draft


def rehearse_backup() -> str:
    """Return what would go wrong with a backup, or an empty string. No rows are read."""
    with tempfile.NamedTemporaryFile() as archive:
        try:
            archives.dump(Path(archive.name), "--schema-only")
        except Refusal as refusal:
            return cause_of(refusal)
        return why_unrestorable(Path(archive.name))


def why_unrestorable(archive: Path) -> str:
    """Return why the archive could not be restored here, or an empty string.

    The check reads the whole archive, and creates its tables as temporary tables.
    """
    if trouble := _missing_privileges():
        return trouble
    with tempfile.NamedTemporaryFile(suffix=".sql") as file:
        script = Path(file.name)
        try:
            archives.check_readable(archive)
            archives.write_script(archive, script, "--schema-only")
            temporary = script.read_text().replace(f"{archives.schema()}.", "pg_temp.")
            script.write_text(temporary.replace("CREATE UNLOGGED ", "CREATE "))
            archives.run_sql("--command", "BEGIN", "--file", script, "--command", "ROLLBACK")
        except Refusal as refusal:
            return cause_of(refusal)
    return ""


def cause_of(refusal: Refusal) -> str:
    return " ".join(str(refusal).replace(", and nothing was changed", "").split())


def _missing_privileges() -> str:
    our_tables = connection.introspection.django_table_names(only_existing=True)
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT current_user, has_schema_privilege(current_schema(), 'CREATE'), "
            "(SELECT min(relname::text) FROM pg_class "
            "WHERE oid = ANY(%s::regclass[]) AND NOT pg_has_role(relowner, 'USAGE'))",
            [our_tables],
        )
        user, may_create, unowned_table = cursor.fetchone()
    if not may_create:
        return f"The database user {user} may not create tables. Grant it CREATE on its schema."
    return (
        f"The database user {user} does not own the table {unowned_table}." if unowned_table else ""
    )


def restore(file: Path, *, replace: bool, name: str) -> None:
    """Load a backup in one transaction, so that a failure leaves the database as it was."""
    if not _is_archive(file):
        raise Refusal(Code.BAD_FILE, f"{name} is not a file made by `shiftswap backup`.")
    if not (found := re.search(r"TABLE DATA (.+) claims_posting ", archives.contents_of(file))):
        raise Refusal(Code.BAD_FILE, f"{name} is a backup of something other than ShiftSwap.")
    if found[1] != archives.schema().strip('"'):
        raise Refusal(Code.BAD_FILE, f"{name} can be restored only into a schema named {found[1]}.")
    if trouble := _missing_privileges():
        raise Refusal(Code.FAILED, f"Nothing was restored. {trouble}")
    if not replace and _tables_with_data():
        raise Refusal(
            Code.IN_USE,
            "This database already holds data, so nothing was restored. "
            "To erase it and load the backup in its place, add --replace.",
        )
    with tempfile.NamedTemporaryFile(suffix=".sql") as script:
        archives.write_script(file, Path(script.name))
        archives.run_sql(
            "--single-transaction",
            f"--file={BEFORE_RESTORE_SCRIPT}",
            f"--file={script.name}",
            "--command=RESET search_path",
            f"--command={_after_restore_sql()}",
            "--command=ANALYZE",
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

    tables = connection.introspection.django_table_names(only_existing=True)
    with connection.cursor() as cursor:
        return [
            table
            for table in tables
            if not table.startswith(BOOKKEEPING_PREFIXES) and has_rows(table)
        ]


def _after_restore_sql() -> str:
    known = [".".join(key) for key in MigrationLoader(None).disk_migrations]
    script = sql.SQL(Path(__file__).with_name("after_restore.sql").read_text())
    return script.format(known_migrations=known, before_restore=BEFORE_RESTORE).as_string()
