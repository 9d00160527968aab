"""These helpers give access to PostgreSQL's connection settings, locks and clock."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from django.db import connection

_PSYCOPG_ONLY_PARAMETERS = {"context", "cursor_factory", "prepare_threshold"}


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


def database_now() -> datetime:
    """Return PostgreSQL's time. Deadlines use this clock because every process shares it."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT clock_timestamp()")
        now: datetime = cursor.fetchone()[0]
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
