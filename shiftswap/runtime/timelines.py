"""This module detects a failover by the new timeline that a promoted standby starts.

The standby may have missed changes. A failover ends every connection, so checking each new
connection catches the failover before any other work is done. The settings import this module, so
it uses only psycopg.
"""

import logging
from typing import Any, Self

import psycopg
from psycopg import errors

log = logging.getLogger(__name__)

SEQUENCE_JUMP = 100_000
# Phones, calendars and other programs keep these numbers, so lost numbers must never be reused.
PUBLIC_NUMBERS = [
    ("claims_posting", "number"),
    ("claims_trade", "id"),
    ("roster_shift", "id"),
    ("hospital_revision", "id"),
]

# A WAL file's name begins with its timeline, in eight hexadecimal digits.
_KNOWN_AND_CURRENT = """
SELECT number, ('x' || left(pg_walfile_name(pg_current_wal_lsn()), 8))::bit(32)::bigint
FROM runtime_timeline
"""
_ADVANCE_SEQUENCE = """
SELECT setval(name, nextval(name) + %s) FROM pg_get_serial_sequence(%s, %s) AS name
"""
# Workers check in every few seconds, so the last check-in shows how current the standby was.
_RECORD_FAILOVER = """
INSERT INTO notifications_failover (at, known_until, compare_at)
SELECT now(), coalesce(max(seen_at), now() - interval '1 day'), now() FROM notifications_worker
"""
# The table is missing before the first migration. Some hosted servers do not report timelines.
_TIMELINE_UNAVAILABLE = (
    errors.UndefinedTable,
    errors.UndefinedFunction,
    errors.FeatureNotSupported,
    errors.InsufficientPrivilege,
    errors.ObjectNotInPrerequisiteState,
)


class FailoverAwareConnection(psycopg.Connection[Any]):
    @classmethod
    def connect(cls, conninfo: str = "", **options: Any) -> Self:
        connection = super().connect(conninfo, **options)
        try:
            _check_for_failover(connection)
        except psycopg.Error:
            connection.close()
            raise
        return connection


def _check_for_failover(connection: psycopg.Connection[Any]) -> None:
    try:
        [(known, current)] = connection.execute(_KNOWN_AND_CURRENT).fetchall()
    except _TIMELINE_UNAVAILABLE:
        return
    if known == current:
        return
    with connection.transaction():
        # Every process reconnects at once. The first handles the failover while the rest wait here.
        [(known, current)] = connection.execute(f"{_KNOWN_AND_CURRENT} FOR UPDATE").fetchall()
        connection.execute("UPDATE runtime_timeline SET number = %s", [current])
        if known not in {None, current}:
            # A skipped timeline made its own jump in the numbers, which was lost along with it.
            jump = SEQUENCE_JUMP * max(current - known, 1)
            for table, column in PUBLIC_NUMBERS:
                connection.execute(_ADVANCE_SEQUENCE, [jump, table, column])
            connection.execute(_RECORD_FAILOVER)
            log.warning("the database has failed over", extra={"was": known, "now": current})
