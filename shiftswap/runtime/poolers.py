"""These checks detect a connection pooler that would break ShiftSwap, before nurses notice."""

import select
from contextlib import ExitStack, closing, suppress
from typing import Any

import psycopg
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import connection

from notifications.database import libpq_parameters

TIMEOUT_SECONDS = 3
_COUNT_CONNECTIONS = (
    "SELECT count(*) FROM pg_stat_activity WHERE usename = user AND datname = current_database()"
)


def require_dedicated_sessions() -> None:
    """Refuse a pooler that passes one server connection among its clients."""
    if settings.PRIVATE_DATABASE:
        return
    with connection.wrap_database_errors, _connect() as first, _connect() as second:
        # This order shows sharing whether a pooler reuses its newest connection or its oldest.
        turns = [(client, _server_pid(client)) for client in (first, second, second, first)]
    if len(set(turns)) != 2 or len({pid for _, pid in turns}) != 2:
        raise ImproperlyConfigured(
            "DATABASE_URL leads to a connection pooler in transaction mode, which breaks prepared "
            "statements, locks and LISTEN. Use session mode, or connect directly to PostgreSQL."
        )


def require_room_in_any_pooler(needed: int) -> None:
    """Refuse a pooler that would leave some of this many connections waiting."""
    if settings.PRIVATE_DATABASE:
        return
    with connection.wrap_database_errors, _connect() as watcher, ExitStack() as others:
        if watcher.info.backend_pid == _server_pid(watcher):  # A pooler would report a made-up pid.
            return
        for _ in range(needed):
            if _value(watcher, _COUNT_CONNECTIONS) >= needed or not _accepts_another_client(others):
                break
        allowed = _value(watcher, _COUNT_CONNECTIONS)
    if allowed < needed:
        raise ImproperlyConfigured(
            f"DATABASE_URL leads to a connection pooler that allows {allowed} connections, and "
            f"ShiftSwap may need {needed}. Raise its pool size, or connect directly to PostgreSQL."
        )


def _accepts_another_client(kept_open: ExitStack) -> bool:
    """Open another connection, and return whether it gets an answer.

    A full pooler accepts a client, and then leaves the client's first query waiting.
    """
    with suppress(psycopg.OperationalError):
        client = kept_open.enter_context(_connect()).pgconn
        client.send_query(b"SELECT 1")
        return bool(select.select([client.socket], [], [], TIMEOUT_SECONDS)[0])
    return False


def _connect() -> closing[psycopg.Connection[Any]]:
    return closing(psycopg.connect(**libpq_parameters(), autocommit=True, prepare_threshold=None))


def _server_pid(client: psycopg.Connection[Any]) -> int:
    return _value(client, "SELECT pg_backend_pid()")


def _value(client: psycopg.Connection[Any], query: str) -> int:
    [(value,)] = client.execute(query).fetchall()
    return int(value)
