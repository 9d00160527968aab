"""Noticing a failover. A promoted standby starts a new timeline, and may have missed changes.

A failover ends every connection, so checking each new one catches it before any other work is
done. The settings import this module, so it uses psycopg alone.
"""

import logging
from typing import Any, Self

import psycopg
from psycopg import errors

log = logging.getLogger(__name__)

JUMP = 100_000
# Phones, calendars and other programs hold these, so the lost ones must never be given out again.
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
_JUMP = """
SELECT setval(name, nextval(name) + %s) FROM pg_get_serial_sequence(%s, %s) AS name
"""
# Workers check in every few seconds, so the last check-in shows how far the standby had got.
_RECORD = """
INSERT INTO notifications_failover (at, known_until, compare_at)
SELECT now(), coalesce(max(seen_at), now() - interval '1 day'), now() FROM notifications_worker
"""
# The table is missing before the first migration. Some hosted servers have no timelines to give.
_CANNOT_TELL = (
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
            _follow_the_timeline(connection)
        except psycopg.Error:
            connection.close()
            raise
        return connection


def _follow_the_timeline(connection: psycopg.Connection[Any]) -> None:
    try:
        [(known, current)] = connection.execute(_KNOWN_AND_CURRENT).fetchall()
    except _CANNOT_TELL:
        return
    if known == current:
        return
    with connection.transaction():
        # Every process reconnects at once. The first deals with it while the others wait here.
        [(known, current)] = connection.execute(f"{_KNOWN_AND_CURRENT} FOR UPDATE").fetchall()
        connection.execute("UPDATE runtime_timeline SET number = %s", [current])
        if known not in {None, current}:
            # If a timeline was skipped, it made a jump of its own that has been lost with it.
            jump = JUMP * max(current - known, 1)
            for table, column in PUBLIC_NUMBERS:
                connection.execute(_JUMP, [jump, table, column])
            connection.execute(_RECORD)
            log.warning("the database has failed over", extra={"was": known, "now": current})
