"""These helpers run plain SQL, and give access to PostgreSQL's settings, locks and clock."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from typing import Any

import psycopg
from django.db import connection

_PSYCOPG_ONLY_PARAMETERS = {"context", "cursor_factory", "prepare_threshold"}
_TIMESTAMP = psycopg.adapters.types["timestamptz"].oid
# psycopg's own loader is many times faster than Django's, and the connection is in UTC.
_TIMESTAMP_LOADER: Any = psycopg.adapters.get_loader(_TIMESTAMP, psycopg.pq.Format.TEXT)


def libpq_parameters() -> dict[str, Any]:
    """Return Django's connection parameters, for other connections and for libpq's programs."""
    parameters = connection.get_connection_params()
    return {
        name: value for name, value in parameters.items() if name not in _PSYCOPG_ONLY_PARAMETERS
    }


def release_connection() -> None:
    """Return this thread's connection to the pool before a call to a server that may hang."""
    if not connection.in_atomic_block:
        connection.close()


def fetch_rows(sql: str, parameters: Mapping[str, Any] | None = None) -> list[tuple[Any, ...]]:
    """Run a statement that is too frequent, or has too many rows, to go through the ORM."""
    with connection.cursor() as cursor:
        cursor.adapters.register_loader(_TIMESTAMP, _TIMESTAMP_LOADER)
        cursor.execute(sql, parameters)
        return list(cursor.fetchall())


def database_now() -> datetime:
    """Return PostgreSQL's time. Deadlines use this clock because every process shares it."""
    now: datetime = fetch_rows("SELECT clock_timestamp()")[0][0]
    return now


@contextmanager
def advisory_lock(number: int) -> Iterator[None]:
    """Take the lock with this number, waiting for any other process. No transaction is opened."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [number])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [number])


def lock_until_commit(name: str) -> None:
    """Take the lock with this name, waiting if necessary, for the rest of the transaction."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [name])
