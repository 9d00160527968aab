"""For statements that run so often that PostgreSQL should keep their plans."""

from collections.abc import Mapping
from typing import Any

import psycopg
from django.db import connection
from django.db.backends.utils import CursorWrapper


def preparing(kind: type[psycopg.Cursor[Any]] = psycopg.Cursor) -> CursorWrapper:
    """A cursor. Django's own bind on the client, and so are never prepared."""
    connection.close_if_health_check_failed()
    connection.ensure_connection()
    wrap = connection.make_debug_cursor if connection.queries_logged else connection.make_cursor
    with connection.wrap_database_errors:
        return wrap(kind(connection.connection))  # type: ignore[arg-type]


def fetch_prepared(statement: str, parameters: Mapping[str, Any]) -> tuple[Any, ...] | None:
    with preparing() as cursor:
        cursor.execute(statement, parameters)
        row: tuple[Any, ...] | None = cursor.fetchone()
    return row
