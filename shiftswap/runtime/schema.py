"""These helpers reach the database and keep its schema up to date."""

import psycopg
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from notifications.database import advisory_lock
from shiftswap.runtime.poolers import require_dedicated_sessions

_MIGRATION_LOCK = 0x5348_4946


def require_database() -> None:
    """Fail at once, with the reason, if the database cannot be reached.

    The pool would wait, and then report only a timeout.
    """
    with connection.wrap_database_errors:
        psycopg.connect(**connection.get_connection_params()).close()


def missing_migrations() -> list[str]:
    executor = MigrationExecutor(connection)
    plan = executor.migration_plan(executor.loader.graph.leaf_nodes())
    return [str(migration) for migration, _ in plan]


def bring_up_to_date() -> None:
    """Apply missing migrations. If processes start together, one migrates and the rest wait."""
    require_dedicated_sessions()  # The advisory lock belongs to a database session.
    with advisory_lock(_MIGRATION_LOCK):
        if missing_migrations():
            call_command("migrate", verbosity=0, skip_checks=True)


def close_connections() -> None:
    connection.close()
    connection.close_pool()  # type: ignore[attr-defined]
