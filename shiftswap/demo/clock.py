"""This module makes PostgreSQL's clock settable, so real actions and timers can run in the past.

With `clock` ahead of `pg_catalog` in the search path, its functions replace the built-in
ones. The demo seeds its history this way, and the tests move time this way.
"""

from collections.abc import Callable
from datetime import datetime

from django.db import connection

from notifications.database import database_now
from notifications.queue.registry import run_in_order

SEARCH_PATH = "public, clock, pg_catalog"


def install() -> None:
    with connection.cursor() as cursor:
        cursor.execute("CREATE SCHEMA clock; CREATE TABLE clock.moment (at timestamptz)")
        for name in ["clock_timestamp", "statement_timestamp"]:
            cursor.execute(  # A plain SQL function would be planned again for every query.
                f"CREATE FUNCTION clock.{name}() RETURNS timestamptz LANGUAGE plpgsql AS "
                f"'BEGIN RETURN coalesce((SELECT at FROM clock.moment), pg_catalog.{name}()); END'"
            )


def set_to(moment: datetime | None) -> None:
    """Freeze the clock at `moment`, or restore the real time if `moment` is None."""
    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM clock.moment; INSERT INTO clock.moment VALUES (%s)", [moment])


def run_until(end: datetime, set_clock: Callable[[datetime], None] = set_to) -> None:
    """Run jobs until `end` as a worker would, moving the clock to each job's due time."""

    def catch_up_with(due: datetime) -> None:
        if due > database_now():
            set_clock(due)

    run_in_order(end, catch_up_with)
    set_clock(end)
