import psycopg
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from notifications.database import advisory_lock
from shiftswap.runtime.poolers import require_own_sessions

_MIGRATION_LOCK = 0x5348_4946


def require_database() -> None:
    """Fails at once and says why, where the pool would wait and then report only a timeout."""
    with connection.wrap_database_errors:
        psycopg.connect(**connection.get_connection_params()).close()


def missing_migrations() -> list[str]:
    executor = MigrationExecutor(connection)
    plan = executor.migration_plan(executor.loader.graph.leaf_nodes())
    return [str(migration) for migration, _ in plan]


def bring_up_to_date() -> None:
    """Safe when several processes start at once: one migrates while the others wait."""
    require_own_sessions()  # the lock belongs to one
    with advisory_lock(_MIGRATION_LOCK):
        if missing_migrations():
            call_command("migrate", verbosity=0, skip_checks=True)


def close_connections() -> None:
    connection.close()
    connection.close_pool()  # type: ignore[attr-defined]
