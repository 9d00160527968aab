"""Deadlines are judged on PostgreSQL's clock, the one that every process shares."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from django.db import connection

_PSYCOPGS_OWN = {"context", "cursor_factory", "prepare_threshold"}


def libpq_parameters() -> dict[str, Any]:
    """What Django connects with. Every other connection is made from these, and by libpq too."""
    parameters = connection.get_connection_params()
    return {name: value for name, value in parameters.items() if name not in _PSYCOPGS_OWN}


def release_connection() -> None:
    """Return this thread's connection to the pool, before a call that another server may hang."""
    if not connection.in_atomic_block:
        connection.close()


def database_now() -> datetime:
    with connection.cursor() as cursor:
        cursor.execute("SELECT clock_timestamp()")
        now: datetime = cursor.fetchone()[0]
    return now


@contextmanager
def advisory_lock(number: int) -> Iterator[None]:
    """Wait until no other process has this number. The lock opens no transaction."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [number])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [number])


def lock_until_commit(name: str) -> None:
    """Wait until no other transaction has this name, and keep it until this one ends."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [name])
